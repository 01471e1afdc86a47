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
mod document_counts;
mod gpu;
pub(crate) mod probe;
mod reference;
mod resources;
mod schedule;
mod seed_counts;
mod split_words;
mod stages;
mod statistics;
mod stopping;
#[cfg(test)]
mod tests;
mod train;
mod trial;
mod weights;
#[cfg(test)]
mod wide_tests;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::compute::communicator::{Alone, Communicator};
use crate::compute::gpu::Gpu;
use crate::compute::random::{Stream, another, below};
use crate::compute::slices::tiles;
use crate::compute::{Job, SimdLevel, Trial};
use crate::corpus::Bags;
use crate::models::topic::{self, Priors, SeedCounts};
use crate::progress::tracked;
use crate::store::Spill;
use crate::{Error, Result};
#[cfg(test)]
pub(crate) use gpu::kernel_variants;
use schedule::Schedule;
pub(crate) use split_words::split_frequent_words;
pub(crate) use stages::{Progress, Rules, Snapshot, Stages, Text};
use statistics::{Histogram, WordCounts};
pub(crate) use train::least_starting_beta;

type WordTopics = topic::WordTopics<u32>;

/// With more topics than this, a draw visits only those that its word occurs in.
pub(crate) const MAX_DENSE_TOPICS: usize = 256;
/// The most tokens in a document, or in a row of the word table. Their counts are signed 32-bit
/// numbers, which every vector unit converts to floats.
const MAX_COUNT: usize = i32::MAX as usize;
/// With more, the long documents could not be numbered in 32 bits.
const MAX_TOKENS: u64 = 1_000_000_000_000;

/// A token of `word` has moved between two topics, or between two of an engine's slots for them.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Change {
    word: u32,
    from: u16,
    to: u16,
}

impl Change {
    /// The same change, with `names` in place of its topics or slots.
    #[inline(always)]
    fn renamed(self, names: &[u16]) -> Self {
        Self {
            word: self.word,
            from: names[usize::from(self.from)],
            to: names[usize::from(self.to)],
        }
    }
}

/// The chain on one engine. It has one process's share of the tokens, and the counts of all.
pub(crate) trait Sampler: Send {
    /// Draws a new topic for every token. It may return before the work has finished.
    fn sweep(&mut self, stream: Stream, priors: &Priors) -> Result<()>;

    /// Waits for the sweeps so far.
    fn finish(&self) -> Result<()> {
        Ok(())
    }

    /// Shows the topics of some whole documents at a time, in order, with their start in [`Bags::words`].
    fn visit_assignments(&self, visit: &mut dyn FnMut(usize, &[u16])) -> Result<()>;

    /// The topics of all `tokens`.
    fn assignments(&self, tokens: usize) -> Result<Spill<u16>> {
        let mut all = Spill::zeroed(tokens)?;
        self.visit_assignments(&mut |start, topics| {
            all[start..][..topics.len()].copy_from_slice(topics)
        })?;
        Ok(all)
    }

    /// For each topic, its counts in this member's documents, if the engine has a quicker way to them
    /// than through the assignments.
    fn in_documents(&self) -> Result<Option<Vec<Histogram>>> {
        Ok(None)
    }

    /// The same for the counts of words, if it has a quicker way than through the whole table.
    fn word_counts(&self) -> Result<Option<WordCounts>> {
        Ok(None)
    }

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
    start: Option<Spill<u16>>,
    communicator: &'a dyn Communicator,
    seed_counts: SeedCounts,
    /// Tokens that each topic's total has besides the corpus's. They are zero but in the probe and in
    /// tests, which so reach the totals of a huge corpus.
    extra_totals: Vec<i64>,
    /// The most sweeps that are to come, by which `auto` judges whether a GPU is worth trying.
    planned_sweeps: u32,
}

impl<'a> Chain<'a> {
    pub fn new(bags: &'a Bags, topics: usize, seed: u64) -> Result<Self> {
        if bags.all_tokens as u64 > MAX_TOKENS {
            return Err(Error::limit(format!(
                "Gibbs sampling takes at most {MAX_TOKENS} tokens, and there are {} after filtering",
                bags.all_tokens
            )));
        }
        if let Some(document) = bags.spans().find(|span| span.len() > MAX_COUNT) {
            return Err(Error::limit(format!(
                "Gibbs sampling takes at most {MAX_COUNT} tokens in one document, and one has {}",
                document.len()
            )));
        }
        Ok(Self {
            bags,
            schedule: Schedule::new(bags, topics),
            topics,
            seed,
            start: None,
            communicator: &Alone,
            seed_counts: SeedCounts::default(),
            extra_totals: vec![0; topics],
            planned_sweeps: 0,
        })
    }

    /// Sweeps count from 1.
    pub fn stream(&self, sweep: u32) -> Stream {
        Stream::new(self.seed, sweep)
    }

    fn is_sparse(&self) -> bool {
        self.topics > MAX_DENSE_TOPICS
    }

    fn first_assignments(&self) -> impl Iterator<Item = u16> {
        const TOKENS_TOGETHER: usize = 1 << 18;
        let parts = tiles(self.bags.spans().map(|span| span.len()), TOKENS_TOGETHER);
        tracked("assigning topics", parts.into_iter()).flat_map(|documents| match &self.start {
            Some(topics) => topics[self.bags.span(documents)].to_vec(),
            None => documents
                .into_par_iter()
                .flat_map_iter(|document| self.random_topics(document))
                .collect(),
        })
    }

    fn random_topics(&self, document: usize) -> impl Iterator<Item = u16> {
        let stream = self.stream(0);
        let span = self.bags.span(document..document + 1);
        let len = span.len();
        let first = self.bags.origins[document].position;
        let seeds = self.seeds_in(&self.bags.words[span]);
        (first..first + len as u64).map(move |position| {
            let random = stream.in_era_of(position).at(position as u32);
            seed_counts::followed(&seeds, len, another(random))
                .unwrap_or(below(random, self.topics as u32) as u16)
        })
    }

    /// Shows the tokens of all processes, some at a time, as changes to their first topics.
    fn visit_first_tokens(&self, visit: impl FnMut(&[Change]) -> Result<()>) -> Result<()> {
        const TOGETHER: usize = 1 << 18;
        let mut topics = self.first_assignments();
        let parts = self.bags.words.chunks(TOGETHER).map(|words| {
            Vec::from_iter(words.iter().zip(&mut topics).map(|(&word, to)| Change {
                word,
                from: 0,
                to,
            }))
        });
        self.communicator.broadcast_parts(parts, visit)
    }

    /// Has the tokens of the slice after this one read from disk meanwhile.
    fn prefetch_after(&self, slice: usize, topics: &Spill<u16>) {
        let groups = &self.bags.groups;
        let next = self
            .bags
            .span(groups[(slice + 1) % groups.len()].documents.clone());
        self.bags.words.prefetch(next.clone());
        topics.prefetch(next);
    }
}

impl<'a> Job for &'a Chain<'a> {
    type Running = Box<dyn Sampler + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(reference::ReferenceSampler::new(self)?))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        cpu::sampler(self, simd)
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        gpu::sampler(self, gpu)
    }

    fn describe(&self) -> String {
        format!("Gibbs sampling with {} topics", self.topics)
    }

    fn probe(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        probe::agrees(self.topics, gpu)
    }

    fn resident_bytes(&self) -> u64 {
        gpu::bytes(
            self.topics,
            &self.word_totals(),
            self.bags.origins.len() as u64,
        )
    }

    fn trial(&self) -> Option<Trial<'_>> {
        self.timing_trial()
    }
}
