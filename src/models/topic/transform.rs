//! A new document's topic shares: by [`cvb0`](super::cvb0) for LDA, and by folding-in for pLSI.
//!
//! Nothing is random, and each document stops by itself, so a row depends on its document alone.

use std::ops::Range;

use ndarray::{Array2, s};
use rayon::prelude::*;

use super::cvb0::Inference;
use super::{Family, TopicModel};
use crate::compute::Engine;
use crate::corpus::{Corpus, Counts};
use crate::models::em::FixedTopics;
use crate::store::{FEWER_DOCUMENTS, zeroed_table};
use crate::{Event, Observer, Result};

/// Shares that are worked out before they are handed on.
const BATCH_CELLS: usize = 1 << 21;

/// Topic shares of consecutive documents.
#[derive(Debug, Clone, PartialEq)]
pub struct Shares {
    /// Their places in the corpus.
    pub documents: Range<usize>,
    /// How many of each one's tokens the model knows. With none, its shares are those of LDA's
    /// prior, or of pLSI's training text.
    pub tokens: Vec<usize>,
    /// Documents x topics: `(expected count + alpha) / (tokens + sum of alpha)`. pLSI's alpha is 0.
    pub shares: Array2<f32>,
}

/// Fills documents x topics, which starts as zeros, with expected counts.
type Infer<'a> = dyn FnMut(&Counts, &mut [f32]) -> Result<()> + 'a;

impl TopicModel {
    /// The shares of every document of the corpus.
    pub fn transform(
        &self,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Shares> {
        let mut all = Shares {
            documents: 0..corpus.document_count(),
            tokens: Vec::new(),
            shares: zeroed_table(corpus.document_count(), self.topic_count(), FEWER_DOCUMENTS)?,
        };
        self.transform_in_batches(corpus, engine, observer, |batch| {
            all.tokens.extend(batch.tokens);
            all.shares
                .slice_mut(s![batch.documents, ..])
                .assign(&batch.shares);
            Ok(())
        })?;
        Ok(all)
    }

    /// Hands the shares on in input order, without ever holding them all.
    pub fn transform_in_batches(
        &self,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
        receive: impl FnMut(Shares) -> Result<()>,
    ) -> Result<()> {
        let known = self.vocabulary.known_words(corpus)?;
        let words_of = |document, words: &mut Vec<u32>| words.extend(known.of(document));
        self.infer(corpus.document_count(), words_of, engine, observer, receive)
    }

    /// The ranges in which `total` documents are taken.
    pub(crate) fn batches(&self, total: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let len = BATCH_CELLS / self.topic_count();
        let starts = (0..total).step_by(len);
        starts.map(move |start| start..total.min(start + len))
    }

    /// The shares of `total` documents, whose word ids `words_of` gives.
    pub(crate) fn infer(
        &self,
        total: usize,
        words_of: impl Fn(usize, &mut Vec<u32>) + Sync,
        engine: &Engine,
        observer: &dyn Observer,
        mut receive: impl FnMut(Shares) -> Result<()>,
    ) -> Result<()> {
        let mut batches = self.batches(total).peekable();
        // A batch is left behind only once it is handed on, so a second engine goes on from there.
        let mut infer_rest = |infer: &mut Infer| {
            while let Some(documents) = batches.peek().cloned() {
                let done = documents.end;
                receive(self.shares_of(documents, &words_of, infer)?)?;
                batches.next();
                observer.report(Event::Inferred { done, total })?;
            }
            Ok(())
        };
        match &self.family {
            Family::Lda(priors) => {
                let inference = Inference {
                    model: self,
                    alpha: &priors.alpha,
                    tokens: estimate_tokens(total, &words_of),
                };
                engine.run(&inference, observer, |mut inferrer| {
                    infer_rest(&mut |documents, cells| inferrer.expected_counts(documents, cells))
                })
            }
            &Family::Plsi { tempering } => {
                let mut topics = FixedTopics::start(self, engine, observer)?;
                infer_rest(&mut |documents, cells| topics.fold_in(documents, tempering, cells))
            }
        }
    }

    fn shares_of(
        &self,
        documents: Range<usize>,
        words_of: impl Fn(usize, &mut Vec<u32>) + Sync,
        infer: &mut Infer,
    ) -> Result<Shares> {
        let counts = Counts::gather(documents.clone(), words_of);
        let tokens = Vec::from_iter((0..counts.len()).map(|d| counts.tokens(d)));
        let mut shares = Array2::zeros((documents.len(), self.topic_count()));
        let cells = shares.as_slice_mut().expect("rows are contiguous");
        infer(&counts, cells)?;
        let rows = cells.par_chunks_mut(self.topic_count()).zip(&tokens);
        rows.for_each(|(row, &tokens)| self.counts_to_shares(row, tokens));
        Ok(Shares {
            documents,
            tokens,
            shares,
        })
    }

    fn counts_to_shares(&self, row: &mut [f32], tokens: usize) {
        let added = |topic: usize| match &self.family {
            Family::Lda(priors) => priors.alpha[topic],
            Family::Plsi { .. } if tokens == 0 => self.topic_totals[topic] + self.beta(),
            Family::Plsi { .. } => 0.0,
        };
        let smoothed = |topic, count: f32| f64::from(count.max(0.0)) + added(topic);
        let sum: f64 = row.iter().enumerate().map(|(k, &n)| smoothed(k, n)).sum();
        for (topic, count) in row.iter_mut().enumerate() {
            *count = (smoothed(topic, *count) / sum) as f32;
        }
    }
}

/// The known tokens of `total` documents, judged from some that are evenly spaced.
fn estimate_tokens(total: usize, words_of: impl Fn(usize, &mut Vec<u32>)) -> usize {
    const SAMPLED_DOCUMENTS: usize = 256;
    let step = total.div_ceil(SAMPLED_DOCUMENTS).max(1);
    let mut words = Vec::new();
    let length = |document| {
        words.clear();
        words_of(document, &mut words);
        words.len()
    };
    step * (0..total).step_by(step).map(length).sum::<usize>()
}
