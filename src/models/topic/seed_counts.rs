//! Guided topics. A seed word has a fixed, whole pseudo-count in its topic, which every draw and every
//! E-step sees beside the real counts. The priors are learned, and the model is stored, without them.
//!
//! They are not added to their topic's total. There they would make it less likely for every other word,
//! and the harder a topic was steered, the smaller it would become.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Regrouping;
use crate::message::field;
use crate::{Error, Observer, Result, Vocabulary};

/// The seed words of a topic weigh this part of an average topic, or else their own tokens if those
/// are more.
const PART_OF_TOPIC: f64 = 0.1;

/// A topic to steer toward some words. The n-th one becomes topic n.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeedTopic {
    /// The name that the topic gets.
    pub name: String,
    /// The words to steer toward. Each is read as the documents were, and one that ends in `*`
    /// stands for all words that start so.
    pub words: Vec<String>,
}

pub(crate) fn check_seed_weight(weight: f64) -> Result<()> {
    match (0.001..=100.0).contains(&weight) {
        true => Ok(()),
        false => Err(Error::setting(format!(
            "{} must be from 0.001 to 100, not {weight}",
            field("seed_weight")
        ))),
    }
}

/// What a checkpoint's identity says of the seed words.
pub(crate) fn seed_words_in_brief(seeds: &[SeedTopic]) -> String {
    let lines = Vec::from_iter(seeds.iter().map(|seed| seed.words.join("\t")));
    let checksum = crc32fast::hash(lines.join("\n").as_bytes());
    format!("a list with checksum {checksum:08x}")
}

/// The pseudo-count that steers one topic toward one seed word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SeedCount {
    /// The word's place in the vocabulary.
    pub word: u32,
    /// The number of the topic that is steered.
    pub topic: u16,
    /// The tokens that training adds to the word's real count in the topic.
    pub count: u32,
}

/// The pseudo-counts of all of a model's seed words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeedCounts(Vec<SeedCount>);

impl FromIterator<SeedCount> for SeedCounts {
    fn from_iter<I: IntoIterator<Item = SeedCount>>(seed_counts: I) -> Self {
        let mut seed_counts = Vec::from_iter(seed_counts);
        seed_counts.sort_unstable();
        Self(seed_counts)
    }
}

impl SeedCounts {
    /// `weight` multiplies the usual counts.
    pub(crate) fn new(
        (seeds, weight): (&[SeedTopic], f64),
        topics: usize,
        vocabulary: &Vocabulary,
        observer: &dyn Observer,
    ) -> Result<Self> {
        if seeds.is_empty() {
            return Ok(Self::default());
        }
        let of_topic = vocabulary.counts().iter().sum::<u64>() as f64 / topics as f64;
        let mut seed_counts = Vec::new();
        let mut unknown = Vec::new();
        let index = vocabulary.list_index();
        for (topic, seed) in (0..=u16::MAX).zip(seeds) {
            let mut words = BTreeSet::new();
            for entry in &seed.words {
                words.extend(index.find(entry, &mut unknown));
            }
            if words.is_empty() {
                let problem = format!(
                    "none of the words of `{:.60}` is in the vocabulary\n  \
                     They are not in the documents, or a filter such as {} or {} dropped them.",
                    seed.name,
                    field("min_df"),
                    field("max_df")
                );
                return Err(Error::input("the seed words", problem));
            }
            let tokens = |word: u32| vocabulary.counts()[word as usize] as f64;
            let all: f64 = words.iter().copied().map(tokens).sum();
            let each = weight * (PART_OF_TOPIC * of_topic / all).max(1.0);
            for word in words {
                let count = u32::try_from((each * tokens(word)).ceil() as u64).map_err(|_| {
                    Error::limit(format!(
                        "the seed word `{:.40}` would have a pseudo-count of over {}; lower {}",
                        &vocabulary.words()[word as usize],
                        u32::MAX,
                        field("seed_weight")
                    ))
                })?;
                seed_counts.push(SeedCount { word, topic, count });
            }
        }
        if !unknown.is_empty() {
            let shown = Vec::from_iter(unknown.iter().take(20).map(|word| format!("`{word:.40}`")));
            observer.warn(&format!(
                "seed words that are not in the vocabulary have no effect: {}{}",
                shown.join(", "),
                if unknown.len() > shown.len() {
                    ", ..."
                } else {
                    ""
                }
            ))?;
        }
        Ok(Self::from_iter(seed_counts))
    }

    /// The seed topics with their words as the vocabulary spells them, and without those that it lacks.
    pub(crate) fn as_used(&self, seeds: &[SeedTopic], vocabulary: &Vocabulary) -> Vec<SeedTopic> {
        let seeded = |(topic, seed): (usize, &SeedTopic)| {
            let seed_counts = self
                .0
                .iter()
                .filter(|seed_count| usize::from(seed_count.topic) == topic);
            let words = seed_counts
                .map(|seed_count| vocabulary.words()[seed_count.word as usize].to_owned());
            SeedTopic {
                name: seed.name.clone(),
                words: words.collect(),
            }
        };
        seeds.iter().enumerate().map(seeded).collect()
    }

    /// A merged topic has the seed words of all its parts, and a dropped topic's go with it.
    pub(super) fn regrouped(&self, regrouping: &Regrouping) -> Self {
        let moved = self.0.iter().filter_map(|seed_count| {
            let topic = regrouping.place_of(seed_count.topic.into())? as u16;
            Some(SeedCount {
                topic,
                ..*seed_count
            })
        });
        let mut all = Self::from_iter(moved);
        all.0.dedup_by(|next, first| {
            let is_same = (next.word, next.topic) == (first.word, first.topic);
            if is_same {
                first.count = first.count.saturating_add(next.count);
            }
            is_same
        });
        all
    }

    /// Every pseudo-count, in the order of their words and then of their topics.
    pub fn all(&self) -> &[SeedCount] {
        &self.0
    }

    /// Whether no topic is seeded.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many topics are seeded. They are the first.
    pub fn topic_count(&self) -> usize {
        let last = self
            .0
            .iter()
            .map(|seed_count| usize::from(seed_count.topic))
            .max();
        last.map_or(0, |last| last + 1)
    }

    pub(crate) fn of_word(&self, word: usize) -> &[SeedCount] {
        let rest = &self.0[self
            .0
            .partition_point(|seed_count| (seed_count.word as usize) < word)..];
        &rest[..rest.partition_point(|seed_count| seed_count.word as usize == word)]
    }

    /// Each word's tokens with its pseudo-counts.
    pub(crate) fn added_to(&self, word_totals: &[usize]) -> Vec<usize> {
        let mut totals = word_totals.to_vec();
        for seed_count in &self.0 {
            totals[seed_count.word as usize] += seed_count.count as usize;
        }
        totals
    }

    pub(super) fn fit(&self, words: usize, topics: usize) -> bool {
        let is_known = |seed_count: &SeedCount| (seed_count.word as usize) < words;
        self.0.is_sorted() && self.0.iter().all(is_known) && self.topic_count() <= topics
    }
}
