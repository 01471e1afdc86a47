//! The documents of a step, with their words numbered afresh so that no other word costs anything.

use crate::corpus::Counts;
use crate::progress::{CHUNK_LEN, tracked};

#[derive(Default)]
pub(crate) struct Batch {
    /// An entry's `word` is a row: a place in `words`.
    pub counts: Counts,
    /// The vocabulary's id of each row, rising.
    pub words: Vec<u32>,
    /// The tokens of each row.
    pub word_tokens: Vec<f64>,
    /// The tokens of each document.
    pub lengths: Vec<f64>,
    pub tokens: f64,
}

impl Batch {
    pub fn new(mut counts: Counts) -> Self {
        let last_words = (0..counts.len()).filter_map(|d| counts.row(d).last());
        let end = last_words.map(|entry| entry.word as usize + 1).max();
        let mut tokens = vec![0u64; end.unwrap_or(0)];
        for entry in tracked("counting words", counts.entries.chunks(CHUNK_LEN)).flatten() {
            tokens[entry.word as usize] += u64::from(entry.count);
        }
        let mut words = Vec::new();
        let mut word_tokens = Vec::new();
        let mut rows = vec![0; tokens.len()];
        for (word, &tokens) in tokens.iter().enumerate().filter(|(_, n)| **n > 0) {
            rows[word] = words.len() as u32;
            words.push(word as u32);
            word_tokens.push(tokens as f64);
        }
        for entry in tracked("numbering words", counts.entries.chunks_mut(CHUNK_LEN)).flatten() {
            entry.word = rows[entry.word as usize];
        }
        Self {
            lengths: Vec::from_iter((0..counts.len()).map(|d| counts.tokens(d) as f64)),
            tokens: word_tokens.iter().sum(),
            counts,
            words,
            word_tokens,
        }
    }
}
