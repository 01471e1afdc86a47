//! New documents' topic shares, a batch at a time, by the inference of the model's own kind.
//!
//! Nothing is random, and each document stops by itself, so a row depends on its document alone.

use std::ops::Range;

use ndarray::{Array2, s};
use rayon::prelude::*;

use super::TopicModel;
use crate::compute::Engine;
use crate::compute::slices::tiles;
use crate::corpus::{Corpus, Counts};
use crate::store::{Charge, FEWER_DOCUMENTS, zeroed_table};
use crate::{Event, Observer, Result};

/// The shares, or the tokens if those are more, of the documents that are worked on together. Sums over
/// a corpus go by batch, so it does not follow the budget.
const BATCH_CELLS: usize = 1 << 21;

/// Topic shares of consecutive documents.
#[derive(Debug, Clone, PartialEq)]
pub struct Shares {
    /// The documents' places in the corpus.
    pub documents: Range<usize>,
    /// How many of each one's tokens the model knows. With none, its shares are those of LDA's
    /// prior, of pLSI's training text, or at the mean of a CTM's or an STM's prior.
    /// Tokens that go to [dropped topics](TopicModel::edit) do not count.
    pub tokens: Vec<usize>,
    /// Documents x topics: `(expected count + alpha) / (tokens + sum of alpha)`. pLSI's alpha is 0.
    /// A CTM or an STM has the shares at the mode of the posterior.
    pub shares: Array2<f32>,
}

/// Consecutive documents, as inference gets them.
pub(crate) struct Batch {
    /// Their places in the run's corpus, which has their columns.
    pub documents: Range<usize>,
    pub counts: Counts,
}

/// Fills documents x topics, which starts as zeros, with expected counts.
type Infer<'a> = &'a mut dyn FnMut(&Batch, &mut [f32]) -> Result<()>;

/// The inference of a whole corpus, which a [family](super::TopicFamily) does the arithmetic of.
pub(crate) struct InferenceRun<'a> {
    pub model: &'a TopicModel,
    /// For the documents' columns. Their words are in each [`Batch`], and may be only some of these.
    pub corpus: &'a Corpus,
    pub engine: &'a Engine,
    pub observer: &'a dyn Observer,
    words_of: &'a (dyn Fn(usize, &mut Vec<u32>) + Sync),
    receive: &'a mut dyn FnMut(Shares) -> Result<()>,
    /// The documents whose shares have been handed on.
    done: usize,
}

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

    /// The shares by which groups of documents are compared. They come from the words alone, since a
    /// group that an STM's prior pulls one way would seem to differ, whatever its words.
    pub(crate) fn transform_words_alone(
        &self,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Shares> {
        let neutral = self.without_covariates();
        let model = neutral.as_ref().unwrap_or(self);
        model.transform(corpus, engine, observer)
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
        self.infer(corpus, words_of, engine, observer, receive)
    }

    /// Reserves the shares of a whole corpus, and as much again for work on them.
    pub(crate) fn reserve_shares(&self, corpus: &Corpus) -> Result<Charge> {
        /// For a document's length, label, group and text.
        const BYTES_PER_DOCUMENT: usize = 80;
        let shares = 2 * self.topic_count() * size_of::<f32>();
        corpus.reserve(
            "holding the topic shares of",
            corpus.footprint(shares + BYTES_PER_DOCUMENT),
        )
    }

    /// The ranges in which a corpus's documents are taken.
    pub(crate) fn batches(&self, corpus: &Corpus) -> Vec<Range<usize>> {
        /// A document's offset and length take as much memory as this many shares.
        const MIN_CELLS: usize = 8;
        let least = self.topic_count().max(MIN_CELLS);
        tiles(
            corpus.spans().map(|span| span.len().max(least)),
            BATCH_CELLS,
        )
    }

    /// The shares of the corpus's documents, from the word ids that `words_of` gives for each.
    pub(crate) fn infer(
        &self,
        corpus: &Corpus,
        words_of: impl Fn(usize, &mut Vec<u32>) + Sync,
        engine: &Engine,
        observer: &dyn Observer,
        mut receive: impl FnMut(Shares) -> Result<()>,
    ) -> Result<()> {
        let trained = self.unedited();
        let mut receive = |batch| match &self.edit {
            Some(edit) => receive(self.regroup_shares(edit, batch)),
            None => receive(batch),
        };
        trained.family.infer(&mut InferenceRun {
            model: trained,
            corpus,
            engine,
            observer,
            words_of: &words_of,
            receive: &mut receive,
            done: 0,
        })
    }

    fn counts_to_shares(&self, row: &mut [f32], tokens: usize) {
        let smoothed = |topic, count: f32| {
            f64::from(count.max(0.0)) + self.family.added_count(self, topic, tokens)
        };
        let sum: f64 = row.iter().enumerate().map(|(k, &n)| smoothed(k, n)).sum();
        for (topic, count) in row.iter_mut().enumerate() {
            *count = (smoothed(topic, *count) / sum) as f32;
        }
    }
}

impl InferenceRun<'_> {
    /// Infers the documents that are left. After a failure, a second engine goes on from there.
    pub fn finish_with(&mut self, infer: Infer) -> Result<()> {
        let total = self.corpus.document_count();
        let first = self.done;
        for documents in self
            .model
            .batches(self.corpus)
            .into_iter()
            .skip_while(|batch| batch.start < first)
        {
            let done = documents.end;
            let shares = self.shares_of(documents, infer)?;
            (self.receive)(shares)?;
            self.done = done;
            self.observer.report(Event::Inferred { done, total })?;
        }
        Ok(())
    }

    /// The known tokens of all the documents, judged from some that are evenly spaced.
    pub fn estimate_tokens(&self) -> usize {
        const SAMPLED_DOCUMENTS: usize = 256;
        let total = self.corpus.document_count();
        let step = total.div_ceil(SAMPLED_DOCUMENTS).max(1);
        let mut words = Vec::new();
        let length = |document| {
            words.clear();
            (self.words_of)(document, &mut words);
            words.len()
        };
        step * (0..total).step_by(step).map(length).sum::<usize>()
    }

    fn shares_of(&self, documents: Range<usize>, infer: Infer) -> Result<Shares> {
        let model = self.model;
        let counts = Counts::gather(documents.clone(), self.words_of);
        let tokens = Vec::from_iter((0..counts.len()).map(|d| counts.tokens(d)));
        let batch = Batch { documents, counts };
        let mut shares = Array2::zeros((tokens.len(), model.topic_count()));
        let cells = shares.as_slice_mut().expect("rows are contiguous");
        infer(&batch, cells)?;
        let rows = cells.par_chunks_mut(model.topic_count()).zip(&tokens);
        rows.for_each(|(row, &tokens)| model.counts_to_shares(row, tokens));
        Ok(Shares {
            documents: batch.documents,
            tokens,
            shares,
        })
    }
}
