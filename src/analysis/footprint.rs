//! The memory that comparing documents takes, which is reserved before their vectors are made.

use super::soft_cosine::DEFAULT_NEIGHBORS;
use super::space_options::{SpaceOptions, WordSource};
use crate::models::Model;
use crate::models::vectors::Weighting;
use crate::similarity::{MatrixSize, Metric, Weight};
use crate::store::{Charge, FEWER_DOCUMENTS, reserve_memory};
use crate::{Corpus, Result};

/// For a document's length, its place and its result.
const BYTES_PER_DOCUMENT: usize = 32;
/// For a term's weight, and the sums of two threads.
const BYTES_PER_COLUMN: usize = 32;

/// What the vectors of a corpus take while they are held.
pub(super) fn held_bytes(size: MatrixSize, corpus: &Corpus) -> usize {
    let of_terms = size.weights.map_or(0, |_| size.width * BYTES_PER_COLUMN);
    size.bytes() + of_terms + corpus.footprint(BYTES_PER_DOCUMENT)
}

/// What comparing so many `rows` with all of `others` takes, beside the two matrices.
pub(crate) fn comparison_bytes(rows: usize, others: MatrixSize, metric: Metric) -> usize {
    // A band has a row for each thread. Two are held, and each row again in double precision.
    let band = rows.min(rayon::current_num_threads()) * others.rows * 2 * size_of::<f64>();
    others.bytes_to_compare(rows, metric) + band
}

/// Reserves a [`Pairing`](super::Pairing) of `first` with `others`, or of `others` alone, and `extra`
/// bytes for each document.
pub(super) fn reserve_pairing(
    model: &Model,
    metric: Metric,
    options: &SpaceOptions,
    first: Option<&Corpus>,
    others: &Corpus,
    extra: usize,
) -> Result<Charge> {
    let size_in = |corpus| vectors_size(model, metric, corpus);
    let size = size_in(others)?;
    let rows = first.unwrap_or(others).document_count();
    let mut held = held_bytes(size, others) + size.rows * extra;
    let mut passing = comparison_bytes(rows, size, metric).max(size.bytes_to_make());
    if let Some(first) = first {
        let size = size_in(first)?;
        held += held_bytes(size, first) + size.rows * extra;
        passing = passing.max(size.bytes_to_make());
    }
    if metric == Metric::SoftCosine {
        // The bags are held in each corpus's own words, and again in those of both.
        let corpora = first.into_iter().chain([others]);
        held = 2 * held
            + corpora
                .map(|corpus| soft_cosine_bytes(model, options, corpus))
                .sum::<usize>();
    }
    let what = format!("comparing {rows} documents with {}", size.rows);
    reserve_memory(held + passing, &what, FEWER_DOCUMENTS)
}

/// Soft cosine takes word vectors' documents as bags of words.
fn vectors_size(model: &Model, metric: Metric, corpus: &Corpus) -> Result<MatrixSize> {
    let (Model::Vectors(model), Metric::SoftCosine) = (model, metric) else {
        return model.vectors_size(corpus);
    };
    let count = |sample: &Corpus| {
        let terms = model.terms(sample, Weighting::Count, sample)?;
        Ok(terms.weighted_counts(0.0).weights().len())
    };
    Ok(MatrixSize {
        rows: corpus.document_count(),
        width: corpus.words().len(),
        weights: Some(corpus.extrapolate(1, count)?),
    })
}

/// What says how alike a corpus's words are, and any dense sums of its documents.
fn soft_cosine_bytes(model: &Model, options: &SpaceOptions, corpus: &Corpus) -> usize {
    let words = corpus.words().len();
    let dimensions = match (options.word_source, model) {
        (Some(WordSource::Vectors(source)), _) => source.dimensions(),
        (None, model) => model.width(),
        (Some(WordSource::Levenshtein), _) => 0,
    };
    let vector = dimensions * size_of::<f32>();
    if options.word_source.is_none() && options.word_neighbors.is_none() {
        // A document's sum is in double precision, and is also set up for the kernels.
        return words * vector + corpus.document_count() * vector * 7 / 2;
    }
    // The neighbours are searched for in two copies of the vectors, and held in three tables.
    let neighbors = options.word_neighbors.unwrap_or(DEFAULT_NEIGHBORS);
    words * 3 * (vector + neighbors * size_of::<Weight>())
}
