//! The record of one run's texts: randomised response over a table of bits.
//!
//! A text's hash picks one bit. A bit that some training text picks is set with probability 15/16,
//! and any other with probability 3/16. So a set bit is at most 5 times as likely with a text as
//! without it, and a clear bit 13 times as likely without it. The noise is keyed by the sum of all
//! the texts' hashes, which is not stored: only someone who has every text can work it out.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher24;

use super::texts::{Hashing, Texts};
use crate::compute::random::mix64;

/// A bit's noise is one of this many values.
const LEVELS: u64 = 16;
/// How many of those set a bit that a training text has picked.
const PICKED_LEVELS: u64 = 15;
/// How many set any other bit.
const OTHER_LEVELS: u64 = 3;
/// The chance that a training text is marked.
pub(super) const TRAINED_RATE: f64 = PICKED_LEVELS as f64 / LEVELS as f64;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub(super) hashing: Hashing,
    /// How many distinct texts there were.
    pub(super) texts: usize,
    /// As [`Texts::are_whole`].
    pub(super) are_whole: bool,
    /// Of all the texts together, in any order.
    digest: u64,
    #[serde(skip)]
    pub(super) bits: Vec<u64>,
}

impl Batch {
    /// `hashes` must be distinct.
    pub(super) fn new(hashes: &[u64], hashing: Hashing, are_whole: bool) -> Self {
        let key = Key::of(hashes.iter().copied());
        let mut picked = vec![0u64; table_words(hashes.len())];
        for &hash in hashes {
            let (word, bit) = place(hash, picked.len());
            picked[word] |= 1 << bit;
        }
        let bits = (picked.into_iter().zip(0..)).map(|(picked, word)| key.respond(picked, word));
        Self {
            hashing,
            texts: hashes.len(),
            are_whole,
            digest: key.digest(),
            bits: bits.collect(),
        }
    }

    /// The length of `bits`.
    pub(super) fn words(&self) -> usize {
        table_words(self.texts)
    }

    pub(super) fn marks(&self, hash: u64) -> bool {
        let (word, bit) = place(hash, self.bits.len());
        self.bits[word] >> bit & 1 == 1
    }

    /// The chance that any other text is marked.
    pub(super) fn chance_rate(&self) -> f64 {
        let set: u64 = (self.bits.iter().map(|word| u64::from(word.count_ones()))).sum();
        set as f64 / (64 * self.bits.len()) as f64
    }

    /// Where the whole batch lies among the texts, if its own follow one another there in any order.
    pub(super) fn find(&self, texts: &Texts) -> Option<Range<usize>> {
        let hashes = &texts.hashes;
        let last_start = hashes.len().checked_sub(self.texts)?;
        let mut key = Key::of(hashes.iter().take(self.texts).copied());
        for start in 0..=last_start {
            let end = start + self.texts;
            if key.digest() == self.digest {
                return Some(start..end);
            }
            key = key.exchanging(hashes[start], *hashes.get_index(end)?);
        }
        None
    }
}

/// 32 bits a text, so that few texts share one. Past 64 KiB that falls to 4 bits, up to 16 MiB.
fn table_words(texts: usize) -> usize {
    (texts / 2).clamp(16, 1 << 13).max(texts / 16).min(1 << 21)
}

/// A hash's word of the table, and its bit there. A sample's hashes are all low, so they are mixed again.
fn place(hash: u64, words: usize) -> (usize, u64) {
    let mixed = mix64(hash);
    (((mixed / 64) % words as u64) as usize, mixed % 64)
}

/// The secret of a set of texts, as a key for SipHash.
#[derive(Clone, Copy)]
struct Key(u128);

impl Key {
    fn of(hashes: impl Iterator<Item = u64>) -> Self {
        Self(hashes.map(Self::term).fold(0, u128::wrapping_add))
    }

    fn term(hash: u64) -> u128 {
        u128::from(mix64(!hash)) << 64 | u128::from(hash)
    }

    fn exchanging(self, old: u64, new: u64) -> Self {
        let without = self.0.wrapping_sub(Self::term(old));
        Self(without.wrapping_add(Self::term(new)))
    }

    fn random(self, counter: u64) -> u64 {
        SipHasher24::new_with_key(&self.0.to_le_bytes()).hash(&counter.to_le_bytes())
    }

    fn digest(self) -> u64 {
        self.random(u64::MAX)
    }

    /// One word of the table, from the bits of it that texts have picked.
    fn respond(self, picked: u64, word: u64) -> u64 {
        let noise = [0, 1, 2, 3].map(|part| self.random(4 * word + part));
        let is_set = |&bit: &usize| {
            let level = (noise[bit / 16] >> (4 * (bit % 16))) % LEVELS;
            match picked >> bit & 1 {
                1 => level < PICKED_LEVELS,
                _ => level < OTHER_LEVELS,
            }
        };
        (0..64).filter(is_set).map(|bit| 1 << bit).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The worst case: all the other texts but one are known, and none of them picks the same bit.
    #[test]
    fn one_text_changes_the_odds_of_its_bit_by_no_more_than_the_stated_bounds() {
        const TRIALS: u64 = 20_000;
        let text = 7;
        let rate = |known: &[u64]| {
            let marks = |unknown: &u64| {
                let hashes = [known, &[mix64(*unknown)]].concat();
                Batch::new(&hashes, Hashing::AllWords, true).marks(text)
            };
            (0..TRIALS).filter(marks).count() as f64 / TRIALS as f64
        };
        let with = rate(&[1, 2, text]);
        let without = rate(&[1, 2]);
        // Each range is the bound with three standard errors of the simulation.
        assert!((4.78..5.22).contains(&(with / without)), "{with} {without}");
        let against = (1.0 - without) / (1.0 - with);
        assert!((11.9..14.1).contains(&against), "{against}");
    }

    #[test]
    fn the_table_is_small_beside_a_model() {
        let bytes = |texts| 8 * table_words(texts);
        assert_eq!(
            [2, 10_000, 100_000, 1_000_000].map(bytes),
            [128, 40_000, 65_536, 500_000]
        );
    }
}
