//! Words that a model must recognise but must not hold, such as the names that a user removed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

/// A set of words, as their SipHash-1-3 values under a key of zero.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Stored>")]
pub(crate) struct HashedWords(BTreeSet<u64>);

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    Hash(u64),
    /// Format 1 spelt the words out.
    Word(String),
}

impl HashedWords {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, word: &str) -> bool {
        !self.is_empty() && self.0.contains(&hash(word))
    }

    pub fn extend(&mut self, words: impl Iterator<Item = impl AsRef<str>>) {
        self.0.extend(words.map(|word| hash(word.as_ref())));
    }
}

impl From<Vec<Stored>> for HashedWords {
    fn from(entries: Vec<Stored>) -> Self {
        let hashes = entries.into_iter().map(|entry| match entry {
            Stored::Hash(value) => value,
            Stored::Word(word) => hash(&word),
        });
        Self(hashes.collect())
    }
}

pub(super) fn hash(word: &str) -> u64 {
    SipHasher13::new().hash(word.as_bytes())
}
