//! Documents as weighted bags of words, with how alike those words are.
//!
//! Only the words that occur are numbered, those of the others first. A word's similar words are
//! sought among those of the others, so a document's scores do not depend on what it came with.

use std::borrow::Cow;

use indexmap::IndexSet;
use ndarray::{Array2, ArrayView1};

use super::Pairing;
use super::pairing::Side;
use super::space_options::{SpaceOptions, WordSource};
use crate::message::field;
use crate::models::Model;
use crate::models::vectors::{Weighting, WordVectors};
use crate::similarity::{Metric, Rows, SparseRows, WordSimilarity};
use crate::{Corpus, Engine, Error, Observer, Result};

pub(super) const DEFAULT_NEIGHBORS: usize = 20;
/// Word vectors keep their stop words, and at the usual least weight of 1 those would swamp a bag.
const COMMON_WORD_DISCOUNT: f64 = 0.9;

#[derive(Default)]
struct Words<'a> {
    names: IndexSet<Cow<'a, str>, foldhash::fast::RandomState>,
    /// One after another, if the model has vectors.
    vectors: Vec<f32>,
}

/// Documents with columns of their own, and the shared word that each column is.
struct Bags<'a> {
    name: &'a str,
    rows: SparseRows,
    tokens: Vec<usize>,
    words: Vec<u32>,
}

impl<'a> Words<'a> {
    fn add(
        &mut self,
        model: &'a Model,
        options: &SpaceOptions,
        corpus: &'a Corpus,
        others: &Corpus,
    ) -> Result<Bags<'a>> {
        let (rows, tokens, words);
        match model {
            Model::Vectors(model) => {
                let terms = model.terms(corpus, options.weighting(), others)?;
                (rows, tokens) = (terms.weighted_counts(COMMON_WORD_DISCOUNT), terms.lengths());
                words = number_columns(&rows, |column| {
                    let (word, is_new) = self.names.insert_full(terms.name(column));
                    if is_new {
                        self.vectors.extend(&*terms.vector(column)?);
                    }
                    Ok(word)
                })?;
            }
            Model::TfIdf(model) => {
                let all = model.transform(corpus)?;
                (rows, tokens) = (all.vectors, all.tokens);
                words = number_columns(&rows, |column| {
                    Ok(self.names.insert_full(model.term(column)).0)
                })?;
            }
            _ => unreachable!("`Space::new` refuses soft cosine for other models"),
        }
        Ok(Bags {
            name: corpus.name(),
            rows,
            tokens,
            words,
        })
    }
}

/// Calls `number` once for each column that is used, in order.
fn number_columns(
    rows: &SparseRows,
    mut number: impl FnMut(usize) -> Result<usize>,
) -> Result<Vec<u32>> {
    let mut is_used = vec![false; rows.width()];
    rows.weights()
        .iter()
        .for_each(|weight| is_used[weight.column as usize] = true);
    let numbered = |(column, is_used)| Ok(if is_used { number(column)? as u32 } else { 0 });
    is_used.into_iter().enumerate().map(numbered).collect()
}

impl Bags<'_> {
    fn into_side(self, width: usize, min_tokens: usize) -> Side {
        let renumber = |(): &mut (), row| {
            Vec::from_iter(
                self.rows
                    .row(row)
                    .iter()
                    .map(|w| (self.words[w.column as usize], w.value)),
            )
        };
        let rows = SparseRows::build(0..self.rows.len(), width, || (), renumber);
        Side::new(Rows::from(rows).named(self.name), self.tokens, min_tokens)
    }
}

pub(super) fn pair<'a>(
    model: &'a Model,
    options: &SpaceOptions,
    first: Option<&'a Corpus>,
    others: &'a Corpus,
    engine: &Engine,
    observer: &dyn Observer,
) -> Result<Pairing> {
    let mut words = Words::default();
    let other_bags = words.add(model, options, others, others)?;
    let candidates = words.names.len();
    let bags = first
        .map(|first| words.add(model, options, first, others))
        .transpose()?;
    let names = Vec::from_iter(words.names.iter().map(|name| &**name));
    let neighbors = options.word_neighbors;
    let nearest = |vectors| {
        WordSimilarity::nearest(
            vectors,
            candidates,
            neighbors.unwrap_or(DEFAULT_NEIGHBORS),
            engine,
            observer,
        )
    };
    let similarity = match options.word_source {
        _ if candidates == 0 => None,
        Some(WordSource::Levenshtein) => Some(WordSimilarity::levenshtein(
            &names,
            candidates,
            neighbors.unwrap_or(DEFAULT_NEIGHBORS),
        )?),
        Some(WordSource::Vectors(source)) => Some(nearest(look_up(source, &names, observer)?)?),
        None => {
            let vectors = Array2::from_shape_vec((names.len(), model.width()), words.vectors)
                .unwrap_or_default();
            Some(if neighbors.is_some() {
                nearest(vectors)?
            } else {
                WordSimilarity::dense(vectors)?
            })
        }
    };
    let side = |bags: Bags| bags.into_side(names.len(), options.min_tokens);
    Pairing::new(
        bags.map(side),
        side(other_bags),
        Metric::SoftCosine,
        similarity,
    )
}

/// Another model's vectors for these words. One that it lacks gets zeros.
fn look_up(source: &WordVectors, words: &[&str], observer: &dyn Observer) -> Result<Array2<f32>> {
    // Read as text, a word finds its stem or its n-grams, and a phrase the mean of its words.
    let corpus = source
        .vocabulary()
        .read_queries(words, source.vocabulary().tokenizer());
    let terms = source.terms(&corpus, Weighting::Count, &corpus)?;
    let mut vectors = terms.means(0..words.len())?.vectors;
    for (mut row, id) in vectors
        .rows_mut()
        .into_iter()
        .zip(source.vocabulary().ids_of(words.iter().copied()))
    {
        if let Some(id) = id.map(|id| id as usize) {
            row.assign(&ArrayView1::from(&*source.rows(id..id + 1)?));
        }
    }
    let lacking = vectors
        .rows()
        .into_iter()
        .filter(|row| row.iter().all(|&x| x == 0.0))
        .count();
    if lacking == words.len() {
        return Err(Error::input(
            field("word_similarity"),
            "the word vectors have none of the documents' words",
        ));
    } else if 2 * lacking > words.len() {
        let all = words.len();
        observer.warn(&format!(
            "{lacking} of {all} words have no word vector, so each of them is like itself alone"
        ))?;
    }
    Ok(vectors)
}
