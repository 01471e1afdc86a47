//! Collapsed Gibbs sampling (Griffiths and Steyvers, 2004), with the same bits on every engine.
//!
//! A token of word w in document d takes topic k with probability proportional to
//! `(n_wk + beta) (n_dk + alpha_k) / (n_k + V beta)`, where no count includes the token itself.
//!
//! A sweep is cut into slices ([`schedule`]). Within one, `n_wk` and `n_k` are frozen while each
//! document updates its own `n_dk`; the changes are applied as integer sums when it ends.
//! Weights become integers before they are summed ([`weights`]), so no engine's order of addition
//! can change a draw. [`reference`] is the definition that the other two engines must equal.

mod cpu;
pub(crate) mod gpu;
mod reference;
mod schedule;
mod statistics;
#[cfg(test)]
mod tests;
mod train;
mod weights;

use std::sync::Arc;

use crate::compute::gpu::Gpu;
use crate::compute::random::{Stream, below};
use crate::compute::{Job, SimdLevel};
use crate::corpus::Bags;
use crate::models::topic::{self, Priors};
use crate::{Error, Result};
use schedule::Schedule;

type WordTopics = topic::WordTopics<u32>;

/// With more topics than this, a draw visits only those that its word occurs in.
pub(crate) const MOST_DENSE_TOPICS: usize = 256;
/// Counts are signed 32-bit numbers, which every vector unit converts to floats.
const MOST_TOKENS: usize = i32::MAX as usize;

/// The chain on one engine.
pub(crate) trait Sampler: Send {
    /// Draws a new topic for every token. It may return before the work has finished.
    fn sweep(&mut self, stream: Stream, priors: &Priors) -> Result<()>;

    /// Waits for the sweeps so far.
    fn finish(&self) -> Result<()> {
        Ok(())
    }

    /// Each token's topic, in the order of [`Bags::words`].
    fn assignments(&self) -> Result<Vec<u16>>;

    /// The engine's own table, not a recount of the assignments.
    fn word_topics(&self) -> Result<WordTopics>;
}

/// What is fixed for the whole of a run.
pub(crate) struct Chain<'a> {
    bags: &'a Bags,
    schedule: Schedule,
    topics: usize,
    seed: u64,
    /// Each token's topic at the start, if it is not random.
    start: Option<Vec<u16>>,
}

impl<'a> Chain<'a> {
    pub fn new(bags: &'a Bags, topics: usize, seed: u64) -> Result<Self> {
        if bags.words.len() > MOST_TOKENS {
            return Err(Error::Limit(format!(
                "Gibbs sampling takes at most {MOST_TOKENS} tokens, and there are {} after filtering",
                bags.words.len()
            )));
        }
        Ok(Self {
            bags,
            schedule: Schedule::new(bags),
            topics,
            seed,
            start: None,
        })
    }

    /// Sweeps count from 1.
    pub fn stream(&self, sweep: u32) -> Stream {
        Stream::new(self.seed, sweep)
    }

    fn is_sparse(&self) -> bool {
        self.topics > MOST_DENSE_TOPICS
    }

    fn first_assignments(&self) -> impl Iterator<Item = u16> {
        let stream = self.stream(0);
        let positions = 0..self.bags.words.len() as u32;
        positions.map(move |position| match &self.start {
            Some(topics) => topics[position as usize],
            None => below(stream.at(position), self.topics as u32) as u16,
        })
    }
}

impl<'a> Job for &'a Chain<'a> {
    type Running = Box<dyn Sampler + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(reference::ReferenceSampler::new(self)?))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        Ok(cpu::sampler(self, simd))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        Ok(Box::new(gpu::GpuSampler::new(self, gpu)?))
    }

    /// WGSL lets an adapter round either way, so a short run shows whether this one agrees.
    fn defect(&self, gpu: &Arc<Gpu>) -> Result<Option<String>> {
        let bags = Bags::scattered(40, 200, 100);
        let chain = &Chain::new(&bags, self.topics, self.seed)?;
        let priors = Priors {
            alpha: (0..self.topics).map(|k| 0.3 / (1 + k % 7) as f64).collect(),
            beta: 0.037,
        };
        let run = |mut sampler: Box<dyn Sampler + '_>| {
            (1..=2).try_for_each(|sweep| sampler.sweep(chain.stream(sweep), &priors))?;
            sampler.assignments()
        };
        let agrees = run(chain.on_gpu(gpu)?)? == run(chain.on_cpu(SimdLevel::best())?)?;
        Ok((!agrees).then(|| {
            let adapter = gpu.adapter();
            format!(
                "{adapter} does not draw the same topics as the CPU; `semlat selftest` says more"
            )
        }))
    }
}
