//! A new document's topic shares, by CVB0 (Asuncion, Welling, Smyth and Teh, 2009) with the topics
//! held fixed.
//!
//! Each distinct word has a belief over topics, proportional to `p(word | topic)` times the sum of
//! alpha and the document's expected count without this token. Beliefs are updated in turn until
//! they settle. Nothing is random, and each document stops by itself, so a row depends on its
//! document alone.

mod cpu;
pub(crate) mod gpu;
pub(crate) mod reference;

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, s};

use super::LdaModel;
use crate::compute::gpu::Gpu;
use crate::compute::{Engine, Job, SimdLevel};
use crate::corpus::{Bags, Corpus};
use crate::{Event, Observer, Result};

const MOST_PASSES: usize = 200;
/// A document has settled when a pass moves at most this part of its tokens' beliefs.
const TOLERANCE: f32 = 1e-4;
/// Shares that are worked out before they are handed on.
const BATCH_CELLS: usize = 1 << 21;

/// Topic shares of consecutive documents.
#[derive(Debug, Clone, PartialEq)]
pub struct Shares {
    /// Their places in the corpus.
    pub documents: Range<usize>,
    /// How many of each one's tokens the model knows. With none, its shares are the prior's.
    pub tokens: Vec<usize>,
    /// Documents x topics: `(expected count + alpha) / (tokens + sum of alpha)`.
    pub shares: Array2<f32>,
}

impl LdaModel {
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
            shares: Array2::zeros((corpus.document_count(), self.topic_count())),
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
        mut receive: impl FnMut(Shares) -> Result<()>,
    ) -> Result<()> {
        let bags = Bags::new(corpus, &self.vocabulary, 0)?;
        let inference = Inference {
            model: self,
            bags: &bags,
        };
        // Every batch crosses to the GPU and back, and no measurement yet shows that this pays.
        let mut inferrer = engine.start(&inference, false, observer)?;
        let (total, topics) = (corpus.document_count(), self.topic_count());
        let batch_len = BATCH_CELLS / topics;
        for start in (0..total).step_by(batch_len) {
            let documents = start..total.min(start + batch_len);
            let mut shares = Array2::zeros((documents.len(), topics));
            let cells = shares.as_slice_mut().unwrap_or_default();
            inferrer.expected_counts(documents.clone(), cells)?;
            cells
                .chunks_mut(topics)
                .for_each(|row| self.counts_to_shares(row));
            let done = documents.end;
            receive(Shares {
                tokens: documents.clone().map(|d| bags.span(d).len()).collect(),
                documents,
                shares,
            })?;
            observer.report(Event::Inferred { done, total })?;
        }
        Ok(())
    }

    fn counts_to_shares(&self, row: &mut [f32]) {
        let smoothed = |count: f32, alpha: f64| f64::from(count.max(0.0)) + alpha;
        let alpha = &self.priors.alpha;
        let sum: f64 = row.iter().zip(alpha).map(|(&n, &a)| smoothed(n, a)).sum();
        for (count, &alpha) in row.iter_mut().zip(alpha) {
            *count = (smoothed(*count, alpha) / sum) as f32;
        }
    }
}

trait Inferrer {
    /// Fills documents x topics, which starts as zeros.
    fn expected_counts(&mut self, documents: Range<usize>, counts: &mut [f32]) -> Result<()>;
}

#[derive(Clone, Copy)]
struct Inference<'a> {
    model: &'a LdaModel,
    bags: &'a Bags,
}

impl<'a> Job for Inference<'a> {
    type Running = Box<dyn Inferrer + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(reference::ReferenceInferrer(*self)))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        Ok(Box::new(cpu::CpuInferrer::new(*self, simd)))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        Ok(Box::new(gpu::GpuInferrer::new(*self, gpu)?))
    }
}

/// The model in single precision, for the two fast engines.
struct SinglePrecision<'a> {
    model: &'a LdaModel,
    alpha: Vec<f32>,
    /// p(word | topic) of a word that the topic has no token of.
    floors: Vec<f32>,
}

impl<'a> SinglePrecision<'a> {
    fn new(model: &'a LdaModel) -> Self {
        let topics = 0..model.topic_count();
        Self {
            model,
            alpha: model.priors.alpha.iter().map(|&a| a as f32).collect(),
            floors: topics.map(|k| model.probability(k, 0) as f32).collect(),
        }
    }

    /// Writes p(word | topic) to the start of `row`.
    fn write_probabilities(&self, word: u32, row: &mut [f32]) {
        row[..self.floors.len()].copy_from_slice(&self.floors);
        for (topic, count) in self.model.counts.row(word as usize) {
            row[topic] = self.model.probability(topic, count) as f32;
        }
    }
}
