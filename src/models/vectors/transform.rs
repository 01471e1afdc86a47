//! A document's vector: the mean of its tokens' vectors, plain or weighted by TF-IDF.

use std::ops::Range;

use ndarray::Array2;
use rayon::prelude::*;

use super::WordVectors;
use crate::{Corpus, Event, Observer, Result};

/// Values that are worked out before they are handed on.
const BATCH_VALUES: usize = 1 << 21;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Weighting {
    /// Every token alike
    #[value(alias = "mean")]
    Count,
    /// Each token by ln((1 + documents) / (1 + documents with its word)) + 1
    #[value(alias = "tf-idf")]
    Tfidf,
}

/// Of consecutive documents.
#[derive(Debug, Clone, PartialEq)]
pub struct DocumentVectors {
    /// Their places in the corpus.
    pub documents: Range<usize>,
    /// How many of each one's tokens have a vector. With none, its own is zero.
    pub tokens: Vec<usize>,
    /// Documents x dimensions.
    pub vectors: Array2<f32>,
}

/// What one of the corpus's words adds to a document.
enum Term {
    Known(usize),
    Composed(Vec<f32>),
    Unknown,
}

impl WordVectors {
    /// Whether TF-IDF weights are those of the training text. Else they come from the documents given.
    pub fn has_document_counts(&self) -> bool {
        self.training.is_some() && !self.vocabulary.is_verbatim()
    }

    /// Hands the vectors on in input order, without ever holding them all.
    pub fn transform_in_batches(
        &self,
        corpus: &Corpus,
        weighting: Weighting,
        observer: &dyn Observer,
        mut receive: impl FnMut(DocumentVectors) -> Result<()>,
    ) -> Result<()> {
        let (tokens, terms) = (corpus.tokens()?, self.terms(corpus)?);
        let weights = match weighting {
            Weighting::Count => vec![1.0; terms.len()],
            Weighting::Tfidf => self.inverse_frequencies(corpus, &terms)?,
        };
        let write_mean = |(mean, document): (&mut [f32], usize)| {
            let (mut sums, mut total, mut known) = (vec![0.0; self.dimensions], 0.0, 0);
            for word in tokens[corpus.span(document)]
                .iter()
                .map(|&word| word as usize)
            {
                let vector = match &terms[word] {
                    Term::Known(id) => self.vectors.row(*id)?,
                    Term::Composed(vector) => vector.into(),
                    Term::Unknown => continue,
                };
                (sums.iter_mut().zip(&*vector))
                    .for_each(|(sum, &x)| *sum += weights[word] * f64::from(x));
                (total, known) = (total + weights[word], known + 1);
            }
            (mean.iter_mut().zip(sums))
                .for_each(|(mean, sum)| *mean = (sum / f64::max(total, 1.0)) as f32);
            Ok(known)
        };
        let (total, batch_len) = (
            corpus.document_count(),
            BATCH_VALUES.div_ceil(self.dimensions),
        );
        for start in (0..total).step_by(batch_len) {
            let (documents, done) = (
                start..total.min(start + batch_len),
                total.min(start + batch_len),
            );
            let mut vectors = Array2::zeros((documents.len(), self.dimensions));
            let rows = vectors
                .as_slice_mut()
                .unwrap_or_default()
                .par_chunks_mut(self.dimensions);
            let tokens = rows
                .zip(documents.clone())
                .map(write_mean)
                .collect::<Result<_>>()?;
            receive(DocumentVectors {
                documents,
                tokens,
                vectors,
            })?;
            observer.report(Event::Inferred { done, total })?;
        }
        Ok(())
    }

    fn terms(&self, corpus: &Corpus) -> Result<Vec<Term>> {
        let (ids, words) = (self.vocabulary.map(corpus)?, corpus.words());
        let terms = ids.into_par_iter().enumerate().map(|(word, id)| {
            Ok(match id {
                Some(id) => Term::Known(id as usize),
                None => self
                    .compose(&words[word])?
                    .map_or(Term::Unknown, Term::Composed),
            })
        });
        terms.collect()
    }

    /// For each of the corpus's words. None is under 1.
    fn inverse_frequencies(&self, corpus: &Corpus, terms: &[Term]) -> Result<Vec<f64>> {
        let (documents, frequencies) = match self
            .training
            .as_ref()
            .filter(|_| self.has_document_counts())
        {
            Some(training) => {
                let frequency = |term: &Term| match *term {
                    Term::Known(id) => self.vocabulary.document_counts()[id],
                    _ => 0,
                };
                (training.documents, terms.iter().map(frequency).collect())
            }
            None => {
                let frequencies = corpus.frequencies(terms.len(), |word| Some(word as usize))?;
                (
                    corpus.document_count() as u64,
                    Vec::from_iter(frequencies.iter().map(|f| f.documents)),
                )
            }
        };
        let weight =
            |frequency: u64| libm::log((1 + documents) as f64 / (1 + frequency) as f64) + 1.0;
        Ok(frequencies.into_iter().map(weight).collect())
    }
}
