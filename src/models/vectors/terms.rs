//! A corpus's words as a model of word vectors sees them: each with a vector, and a weight.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;

use super::WordVectors;
use crate::compute::Accumulator;
use crate::models::embedding::Weighting;
use crate::models::tfidf::Idf;
use crate::similarity::SparseRows;
use crate::store::{Charge, FEWER_DOCUMENTS, reserve_table};
use crate::{Corpus, Result};

/// What one of the corpus's words adds to a document.
enum Term {
    Known(usize),
    Composed(Vec<f32>),
    Unknown,
}

pub(crate) struct Terms<'a> {
    pub(super) model: &'a WordVectors,
    pub(super) corpus: &'a Corpus,
    tokens: &'a [u32],
    /// For each of the corpus's words, like the weights.
    terms: Vec<Term>,
    /// None is under 1.
    pub(super) weights: Vec<f64>,
    /// For the vectors that n-grams make.
    _memory: Charge,
}

impl WordVectors {
    /// Whether TF-IDF weights are those of the training text. Else they come from the documents given.
    pub(crate) fn has_document_counts(&self) -> bool {
        self.training.is_some() && !self.vocabulary.is_verbatim()
    }

    /// Weights that the model lacks come from `collection`, so that a query gets those of the
    /// documents that it is compared with.
    pub(crate) fn terms<'a>(
        &'a self,
        corpus: &'a Corpus,
        weighting: Weighting,
        collection: &Corpus,
    ) -> Result<Terms<'a>> {
        let corpus = self.vocabulary.phrased(corpus)?;
        let ids = self.vocabulary.map(corpus)?;
        let words = corpus.words();
        let unknown = ids.iter().filter(|id| id.is_none()).count();
        let composed = self.ngrams.map_or(0, |_| unknown);
        let memory = reserve_table::<f32>(composed, self.dimensions, FEWER_DOCUMENTS)?;
        let terms = ids.into_par_iter().enumerate().map(|(word, id)| {
            Ok(match id {
                Some(id) => Term::Known(id as usize),
                None => self
                    .compose_token(&words[word])?
                    .map_or(Term::Unknown, Term::Composed),
            })
        });
        let terms: Vec<Term> = terms.collect::<Result<_>>()?;
        let weights = match (
            weighting,
            self.training
                .as_ref()
                .filter(|_| self.has_document_counts()),
        ) {
            (Weighting::Count, _) => vec![1.0; terms.len()],
            (Weighting::Tfidf, Some(training)) => {
                let documents = |term: &Term| match *term {
                    Term::Known(id) => self.vocabulary.document_counts()[id],
                    _ => 0,
                };
                terms
                    .iter()
                    .map(|term| Idf::Smooth.weight(training.documents, documents(term)))
                    .collect()
            }
            (Weighting::Tfidf, None) => inverse_frequencies(corpus, collection)?,
        };
        Ok(Terms {
            model: self,
            corpus,
            tokens: corpus.tokens()?,
            terms,
            weights,
            _memory: memory,
        })
    }
}

fn inverse_frequencies(corpus: &Corpus, collection: &Corpus) -> Result<Vec<f64>> {
    let frequencies =
        collection.frequencies(collection.words().len(), |word| Some(word as usize))?;
    let documents: HashMap<&str, u64> = collection
        .words()
        .iter()
        .zip(frequencies.iter().map(|f| f.documents))
        .collect();
    let weight = |word| {
        Idf::Smooth.weight(
            collection.document_count() as u64,
            documents.get(word).copied().unwrap_or(0),
        )
    };
    Ok(corpus.words().iter().map(weight).collect())
}

impl<'a> Terms<'a> {
    /// With the TF-IDF weights of a collection of so many `documents`, of which `frequency` says how
    /// many have a token.
    pub fn weighted_by(
        mut self,
        documents: usize,
        frequency: &dyn Fn(&str) -> Result<u64>,
    ) -> Result<Self> {
        for (weight, word) in self.weights.iter_mut().zip(self.corpus.words().iter()) {
            *weight = Idf::Smooth.weight(documents as u64, frequency(word)?);
        }
        Ok(self)
    }

    /// A document's tokens that have a vector, as the corpus numbers them.
    pub(super) fn of(&self, document: usize) -> impl Iterator<Item = usize> {
        let words = self.tokens[self.corpus.span(document)]
            .iter()
            .map(|&word| word as usize);
        words.filter(|&word| !matches!(self.terms[word], Term::Unknown))
    }

    /// How many of each document's tokens have a vector.
    pub fn lengths(&self) -> Vec<usize> {
        let documents = (0..self.corpus.document_count()).into_par_iter();
        documents
            .map(|document| self.of(document).count())
            .collect()
    }

    /// Empty for a word that has none.
    pub fn vector(&self, word: usize) -> Result<Cow<'_, [f32]>> {
        match &self.terms[word] {
            Term::Known(id) => self.model.vectors.row(*id),
            Term::Composed(vector) => Ok(vector.into()),
            Term::Unknown => Ok(Cow::default()),
        }
    }

    /// The same for all of the corpus's words that the model takes as one.
    pub fn name(&self, word: usize) -> Cow<'a, str> {
        let token = &self.corpus.words()[word];
        match self.terms[word] {
            Term::Known(id) => self.model.vocabulary.words()[id].into(),
            _ => self.model.vocabulary.form(token).unwrap_or(token.into()),
        }
    }

    /// Documents x the corpus's words: counts times weights, each weight less `discount`.
    pub fn weighted_counts(&self, discount: f64) -> SparseRows {
        let documents = 0..self.corpus.document_count();
        let words = self.terms.len();
        SparseRows::build(
            documents,
            words,
            || Accumulator::new(words),
            |sums, document| {
                self.of(document)
                    .for_each(|word| sums.add(word as u32, self.weights[word] - discount));
                sums.take()
                    .into_iter()
                    .map(|(word, sum)| (word, sum as f32))
                    .collect()
            },
        )
    }
}
