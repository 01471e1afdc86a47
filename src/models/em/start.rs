//! The topics that training starts from.
//!
//! From random topics, variational EM soon fixes each word in the topics that it first met. Tempered
//! pLSI commits slowly, so some steps of it find a far better start. Too much tempering melts all
//! topics into one, and where that happens depends on the corpus. The power therefore follows how
//! distinct the documents have become.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Blend, Em, Rule, TopicCounts};
use crate::corpus::Counts;
use crate::models::topic::{Sample, merge_spares, with_spares};
use crate::{Event, Observer, Result};

pub(super) const STEPS: u64 = 40;
const STEPS_WITH_SPARES: u64 = 25;
const PASSES: u32 = 5;
const SAMPLE_STEPS: u64 = 30;
/// The power falls from 1 to this as [`Em::distinctness`] rises through the range.
const LEAST_POWER: f64 = 0.8;
const TEMPERED_RANGE: (f64, f64) = (0.3, 0.6);

#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub done: u64,
    /// With the spare ones, until they are merged.
    pub topics: usize,
    power: f64,
}

impl Em {
    /// Topics for the loaded documents, whose counts are left to go on from.
    pub fn first_topics(
        &mut self,
        words: usize,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<TopicCounts<'static>> {
        let topics = self.topics;
        let (mut start, mut counts) = self.begin(words, seed)?;
        while start.done < STEPS {
            self.starting_step(&mut start, &mut counts, topics, observer)?;
        }
        Ok(counts)
    }

    pub(super) fn begin(
        &mut self,
        words: usize,
        seed: u64,
    ) -> Result<(Start, TopicCounts<'static>)> {
        self.set_topics(with_spares(self.topics))?;
        let start = Start {
            done: 0,
            topics: self.topics,
            power: 1.0,
        };
        Ok((start, TopicCounts::random(words, self.topics, seed)))
    }

    /// `topics` is the number to end with.
    pub(super) fn starting_step(
        &mut self,
        start: &mut Start,
        counts: &mut TopicCounts,
        topics: usize,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (done, mut passes) = (start.done + 1, PASSES);
        if done > STEPS_WITH_SPARES && self.topics > topics {
            self.merge_spares(counts, topics)?;
            // The documents start afresh.
            passes *= 4;
        }
        let zeros = vec![0.0; self.topics];
        self.update(
            &Rule::plsi(&zeros, start.power, passes),
            counts,
            Blend::REPLACE,
        )?;
        *start = Start {
            done,
            topics: self.topics,
            power: self.next_power(),
        };
        observer.report(Event::Step {
            unit: "starting step",
            done,
            planned: STEPS,
            tokens: self.tokens() as u64 * done,
            objective: None,
        })
    }

    /// Goes on from [`first_topics`](Self::first_topics) of one sample, with a fresh one each step,
    /// until the topics are those of a corpus of `tokens` tokens.
    pub fn widen_topics(
        &mut self,
        counts: &mut TopicCounts,
        tokens: f64,
        sample: impl Fn(u64) -> Counts,
        observer: &dyn Observer,
    ) -> Result<()> {
        counts.multiply(tokens / self.tokens());
        let (zeros, mut seen) = (vec![0.0; self.topics], 0.0);
        for done in 1..=SAMPLE_STEPS {
            let rule = Rule {
                // Lets a word into a topic that no sample so far has shown it in.
                beta: 0.01,
                ..Rule::plsi(&zeros, self.next_power(), 2 * PASSES)
            };
            self.load(sample(done));
            let blend = Blend {
                keep: 0.5,
                gain: 0.5 * tokens / self.tokens(),
            };
            self.update(&rule, counts, blend)?;
            seen += self.tokens();
            observer.report(Event::Step {
                unit: "starting sample",
                done,
                planned: SAMPLE_STEPS,
                tokens: seen as u64,
                objective: None,
            })?;
        }
        Ok(())
    }

    fn merge_spares(&mut self, counts: &mut TopicCounts, topics: usize) -> Result<()> {
        let of_word = |word, row: &mut [f64]| counts.write_row(word, row);
        let (team, own, width) = (Arc::clone(&self.team), self.lengths().len(), self.topics);
        let (shares, documents) = (team.gather_one(own), self.documents()?);
        let places = (shares[..team.rank()].iter().sum()..).take(own);
        let of_document = |document, row: &mut [f64]| documents.write(document, row);
        let sample = Sample::gather((places, shares.iter().sum()), width, of_document, &*team);
        let numbers = merge_spares(
            (self.topics, topics, self.pins.0.topic_count()),
            (counts.word_count(), of_word),
            &sample,
        );
        counts.merge(&numbers, topics);
        self.set_topics(topics)
    }

    fn next_power(&self) -> f64 {
        let (low, high) = TEMPERED_RANGE;
        let depth = ((self.distinctness() - low) / (high - low)).clamp(0.0, 1.0);
        1.0 - (1.0 - LEAST_POWER) * depth
    }

    /// After an update: 0 if all documents have the same shares, up to 1 if each has one topic.
    ///
    /// It is the logarithm, to base K, of 1 + chi-square / tokens for the table of documents x topics.
    pub fn distinctness(&self) -> f64 {
        let of_topics = self.topic_sums.iter();
        let ratio: f64 = of_topics
            .map(|[square, total]| square / total.max(1e-9))
            .sum();
        libm::log(ratio.max(1.0)) / libm::log(self.topics.max(2) as f64)
    }
}
