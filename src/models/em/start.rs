//! The topics that training starts from.
//!
//! From random topics, variational EM soon fixes each word in the topics that it first met. Tempered
//! pLSI commits slowly, so some steps of it find a far better start. Too much tempering melts all
//! topics into one, and where that happens depends on the corpus. The power therefore follows how
//! distinct the documents have become.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Blend, Em, GroupPrior, Rule, Statistics, TopicCounts};
use crate::Result;
use crate::corpus::Counts;
use crate::models::topic::{Sample, merge_spares, with_spares};
use crate::train::Step;

pub(super) const STEPS: u64 = 40;
const STEPS_WITH_SPARES: u64 = 25;
pub(super) const PASSES: u32 = 5;
const SAMPLE_STEPS: u64 = 30;
/// The power falls from 1 to this as [`Statistics::distinctness`] rises through the range.
const MIN_POWER: f64 = 0.8;
const TEMPERED_RANGE: (f64, f64) = (0.3, 0.6);

/// The steps that find topics for the loaded documents, whose counts are left to go on from.
#[derive(Serialize, Deserialize)]
pub(crate) struct Start {
    pub(super) done: u64,
    /// With the spare ones, until they are merged.
    pub(super) topics: usize,
    power: f64,
}

impl Start {
    /// Gives `em` random topics, with spares.
    pub fn begin(em: &mut Em, words: usize, topics: usize, seed: u64) -> Result<Self> {
        let topics = with_spares(topics);
        em.restore(TopicCounts::random(words, topics, seed))?;
        Ok(Self {
            done: 0,
            topics,
            power: 1.0,
        })
    }

    pub fn is_over(&self) -> bool {
        self.done >= STEPS
    }

    /// `topics` is the number to end with.
    pub fn step(&mut self, em: &mut Em, topics: usize) -> Result<Step> {
        self.step_in_groups(em, topics, GroupPrior::SAME)
    }

    /// As [`step`](Self::step), where groups may already differ.
    pub(super) fn step_in_groups(
        &mut self,
        em: &mut Em,
        topics: usize,
        groups: GroupPrior,
    ) -> Result<Step> {
        let mut passes = PASSES;
        self.done += 1;
        if self.done > STEPS_WITH_SPARES && self.topics > topics {
            drop_spares(em, topics)?;
            self.topics = topics;
            // The documents start afresh.
            passes *= 4;
        }
        let rule = Rule {
            groups,
            ..Rule::plsi(self.power, passes)
        };
        self.power = next_power(&em.iterate(&rule, Blend::REPLACE)?);
        Ok(Step {
            unit: "starting step",
            done: self.done,
            planned: STEPS,
            tokens: em.tokens() as u64 * self.done,
            objective: None,
            is_last: false,
        })
    }

    /// Goes on from a start on one sample, toward the topics of a corpus of `tokens` tokens.
    pub fn widen(&self, em: &mut Em, tokens: f64) -> Result<Widening> {
        let mut counts = em.take_topics()?;
        counts.multiply(tokens / em.tokens());
        em.restore(counts)?;
        Ok(Widening {
            done: 0,
            power: self.power,
            tokens,
            seen: 0.0,
        })
    }
}

/// Further steps of the start, each on a fresh sample of a large corpus.
pub(crate) struct Widening {
    done: u64,
    power: f64,
    /// Those of the corpus, and those of the samples so far.
    tokens: f64,
    seen: f64,
}

impl Widening {
    pub fn is_over(&self) -> bool {
        self.done >= SAMPLE_STEPS
    }

    /// `sample` draws the sample of a number, from 1.
    pub fn step(&mut self, em: &mut Em, sample: impl FnOnce(u32) -> Counts) -> Result<Step> {
        self.done += 1;
        em.load(sample(self.done as u32));
        let rule = Rule {
            // Lets a word into a topic that no sample so far has shown it in.
            beta: 0.01,
            ..Rule::plsi(self.power, 2 * PASSES)
        };
        let blend = Blend {
            keep: 0.5,
            gain: 0.5 * self.tokens / em.tokens(),
        };
        self.power = next_power(&em.iterate(&rule, blend)?);
        self.seen += em.tokens();
        Ok(Step {
            unit: "starting sample",
            done: self.done,
            planned: SAMPLE_STEPS,
            tokens: self.seen as u64,
            objective: None,
            is_last: false,
        })
    }
}

/// Merges topics until `kept` are left. This happens once in a run, on the host.
fn drop_spares(em: &mut Em, kept: usize) -> Result<()> {
    let communicator = Arc::clone(&em.communicator);
    let topics = em.topic_count();
    let documents = em.documents()?;
    let shares = communicator.gather_one(documents.len);
    let places = (shares[..communicator.rank()].iter().sum()..).take(documents.len);
    let of_document = |document, row: &mut [f64]| documents.write(document, row);
    let sample = Sample::gather(
        (places, shares.iter().sum()),
        topics,
        of_document,
        &*communicator,
    );
    let mut counts = em.take_topics()?;
    let of_word = |word, row: &mut [f64]| counts.write_row(word, row);
    let numbers = merge_spares(
        (topics, kept, em.seed_counts().topic_count()),
        (counts.word_count(), of_word),
        &sample,
    );
    counts.merge(&numbers, kept);
    em.restore(counts)
}

fn next_power(statistics: &Statistics) -> f64 {
    let (low, high) = TEMPERED_RANGE;
    let depth = ((statistics.distinctness() - low) / (high - low)).clamp(0.0, 1.0);
    1.0 - (1.0 - MIN_POWER) * depth
}
