//! From a corpus to the weights of its documents' terms.

use std::ops::Range;

use rayon::prelude::*;

use super::{Idf, SparseVectors, TfIdf};
use crate::compute::Accumulator;
use crate::compute::slices::tiles;
use crate::corpus::KnownWords;
use crate::similarity::{MatrixSize, SparseRows};
use crate::store::Budget;
use crate::{Corpus, Event, Observer, Result};

/// A corpus that is ready to be weighed.
struct Weigher<'a> {
    model: &'a TfIdf,
    known: KnownWords<'a>,
    /// Each term's inverse document frequency. Empty for a corpus that needs only a few of them.
    weights: Vec<f64>,
}

impl TfIdf {
    /// The vector of every document of the corpus.
    pub fn transform(&self, corpus: &Corpus) -> Result<SparseVectors> {
        let weigher = Weigher::new(self, corpus)?;
        Ok(weigher.vectors(0..corpus.document_count(), Weigher::weigh))
    }

    /// About the size of what [`transform`](Self::transform) gives.
    pub(crate) fn vectors_size(&self, corpus: &Corpus) -> Result<MatrixSize> {
        let count = |sample: &Corpus| Ok(self.transform(sample)?.vectors.weights().len());
        Ok(MatrixSize {
            rows: corpus.document_count(),
            width: self.term_count(),
            weights: Some(corpus.extrapolate(self.params.ngrams, count)?),
        })
    }

    /// Hands the vectors on in input order, without ever holding them all. `cells` is the number of
    /// values that `receive` makes of each document, so that a batch leaves room for those.
    pub(crate) fn transform_in_batches(
        &self,
        corpus: &Corpus,
        cells: usize,
        observer: &dyn Observer,
        receive: &mut dyn FnMut(SparseVectors) -> Result<()>,
    ) -> Result<()> {
        const BATCH_CELLS: usize = 1 << 21;
        let weigher = Weigher::new(self, corpus)?;
        let total = corpus.document_count();
        let sizes = corpus
            .spans()
            .map(|span| 2 + cells + span.len() * self.params.ngrams);
        for documents in tiles(sizes, Budget::batch_len(BATCH_CELLS)) {
            let done = documents.end;
            receive(weigher.vectors(documents, Weigher::weigh))?;
            observer.report(Event::Inferred { done, total })?;
        }
        Ok(())
    }

    /// How often each term stands in each document, which is what a query is to BM25.
    pub(crate) fn count_terms(&self, corpus: &Corpus) -> Result<SparseVectors> {
        let weigher = Weigher::new(self, corpus)?;
        Ok(weigher.vectors(0..corpus.document_count(), |_, _, _| {}))
    }
}

impl<'a> Weigher<'a> {
    fn new(model: &'a TfIdf, corpus: &'a Corpus) -> Result<Self> {
        let known = model.vocabulary.known_words(corpus)?;
        if model.params.ngrams > 1 {
            corpus.require_word_order("this model's n-grams")?;
        }
        let mut weights = Vec::new();
        if corpus.token_count() > model.term_count() / 8 {
            weights = model.weights();
            model.ngrams.hash_keys();
        }
        Ok(Self {
            model,
            known,
            weights,
        })
    }

    /// `weigh` turns a document's counts into its values.
    fn vectors(
        &self,
        documents: Range<usize>,
        weigh: fn(&Self, usize, &mut [(u32, f64)]),
    ) -> SparseVectors {
        let terms = self.model.term_count();
        let row = |scratch: &mut Accumulator, document| {
            let mut row = self.model.counts(&self.known, document, scratch);
            weigh(self, document, &mut row);
            Vec::from_iter(row.into_iter().map(|(term, value)| (term, value as f32)))
        };
        let lengths = documents.clone().into_par_iter();
        SparseVectors {
            tokens: lengths
                .map(|document| self.known.length(document))
                .collect(),
            vectors: SparseRows::build(documents, terms, || Accumulator::new(terms), row),
        }
    }

    fn weight(&self, term: u32) -> f64 {
        let stored = self.weights.get(term as usize).copied();
        stored.unwrap_or_else(|| self.model.weight(term as usize))
    }

    fn weigh(&self, document: usize, row: &mut [(u32, f64)]) {
        if let Some(bm25) = &self.model.bm25 {
            let half_count = bm25.half_count(self.known.length(document));
            for (term, count) in row {
                *count = self.weight(*term) * *count / (*count + half_count);
            }
            return;
        }
        let params = self.model.params;
        for (term, count) in &mut *row {
            let frequency = match (params.sublinear, params.idf) {
                (true, _) => 1.0 + libm::log(*count),
                (false, Idf::Entropy) => libm::log1p(*count),
                (false, _) => *count,
            };
            *count = frequency * self.weight(*term);
            if params.damp_ngrams {
                *count /= self.model.words_of(*term as usize).count() as f64;
            }
        }
        let squares = row.iter().map(|(_, weight)| weight * weight);
        let length = squares.sum::<f64>().sqrt();
        if params.unit_length && length > 0.0 {
            row.iter_mut().for_each(|(_, weight)| *weight /= length);
        }
    }
}
