//! The settings that every topic model's training has, with their defaults and limits.

use super::SeedTopic;
use crate::message::field;
use crate::store::MIN_BYTES_PER_WORD;
use crate::{Error, Result};

/// Topics are 16-bit numbers, with one value set aside.
pub(crate) const MAX_TOPICS: usize = 65_535;

pub(crate) fn choose_topics(given: Option<usize>, documents: usize) -> Result<usize> {
    let topics = given.unwrap_or(match documents {
        ..100 => 5,
        100..1000 => 10,
        1000..10_000 => 20,
        10_000..100_000 => 50,
        100_000.. => 100,
    });
    if !(1..=MAX_TOPICS).contains(&topics) {
        let problem = format!(
            "{} must be from 1 to {MAX_TOPICS}, not {topics}",
            field("topics")
        );
        return Err(Error::setting(problem));
    }
    Ok(topics)
}

/// The number of topics. By default, seed words leave at least as many topics free as they take.
pub(crate) fn topics_with_seeds(
    given: Option<usize>,
    seeds: &[SeedTopic],
    documents: usize,
) -> Result<usize> {
    let topics = choose_topics(given, documents)?;
    let seeded = seeds.len();
    match given {
        None => choose_topics(Some(topics.max(2 * seeded)), documents),
        Some(_) if topics >= seeded => Ok(topics),
        Some(_) => Err(Error::setting(format!(
            "{} is {topics}, and the seed words name {seeded} topics",
            field("topics")
        ))),
    }
}

pub(crate) fn check_iterations(iterations: Option<u32>) -> Result<()> {
    match iterations {
        Some(0) => Err(Error::setting(format!(
            "{}, or {}, must be at least 1",
            field("iterations"),
            field("passes")
        ))),
        _ => Ok(()),
    }
}

impl super::TopicModel {
    /// No model with this many words has a smaller file. How many counts it has is not known
    /// before training.
    pub(crate) fn min_file_bytes(words: usize) -> u64 {
        const ROW_OFFSET_BYTES: u64 = 8;
        (MIN_BYTES_PER_WORD + ROW_OFFSET_BYTES) * words as u64
    }
}
