//! A document's expected topic counts under LDA, by CVB0 (Asuncion, Welling, Smyth and Teh, 2009)
//! with the topics held fixed.
//!
//! Each distinct word has a belief over topics, proportional to `p(word | topic)` times the sum of
//! alpha and the document's expected count without this token. Beliefs are updated in turn until
//! they settle.

mod cpu;
pub(crate) mod gpu;
pub(crate) mod reference;

use std::sync::Arc;

use super::TopicModel;
use crate::Result;
use crate::compute::gpu::Gpu;
use crate::compute::{Job, SimdLevel};
use crate::corpus::Counts;

const MOST_PASSES: usize = 200;
/// A document has settled when a pass moves at most this part of its tokens' beliefs.
const TOLERANCE: f32 = 1e-4;

pub(super) trait Inferrer {
    /// Fills documents x topics, which starts as zeros.
    fn expected_counts(&mut self, documents: &Counts, counts: &mut [f32]) -> Result<()>;
}

#[derive(Clone, Copy)]
pub(super) struct Inference<'a> {
    pub model: &'a TopicModel,
    pub alpha: &'a [f64],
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
    model: &'a TopicModel,
    alpha: Vec<f32>,
    /// p(word | topic) of a word that the topic has no token of.
    floors: Vec<f32>,
}

impl<'a> SinglePrecision<'a> {
    fn new(Inference { model, alpha }: Inference<'a>) -> Self {
        let topics = 0..model.topic_count();
        Self {
            model,
            alpha: alpha.iter().map(|&a| a as f32).collect(),
            floors: topics.map(|k| model.probability(k, 0.0) as f32).collect(),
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

/// This module's GPU kernels, at ordinary and at extreme sizes.
#[cfg(test)]
pub(crate) fn kernel_variants(_: crate::compute::gpu::Lanes) -> Vec<crate::compute::gpu::Kernel> {
    Vec::new()
}
