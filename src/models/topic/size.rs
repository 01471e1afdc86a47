//! The settings that every topic model's training has, with their defaults and limits.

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
