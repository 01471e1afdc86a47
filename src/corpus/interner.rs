//! Numbers distinct words in order of first appearance.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::store::Strings;

#[derive(Default)]
pub(super) struct Interner {
    words: Strings,
    table: HashTable<Entry>,
    hasher: RandomState,
}

const MAX_SHORT_BYTES: usize = 11;

/// A short word is known by `head` and `rest` alone, which saves two cache misses on most tokens.
struct Entry {
    head: u64,
    rest: u32,
    id: u32,
}

impl Interner {
    #[inline]
    pub fn get(&self, word: &str) -> Option<u32> {
        let head = head(word.as_bytes());
        let rest = rest(word.as_bytes());
        let same = |entry: &Entry| {
            entry.head == head
                && entry.rest == rest
                && (word.len() <= MAX_SHORT_BYTES || &self.words[entry.id as usize] == word)
        };
        let entry = self.table.find(hash(&self.hasher, word), same)?;
        Some(entry.id)
    }

    pub fn intern(&mut self, word: &str) -> u32 {
        self.get(word).unwrap_or_else(|| {
            let id = self.words.len() as u32;
            self.words.push(word);
            let entry = Entry {
                head: head(word.as_bytes()),
                rest: rest(word.as_bytes()),
                id,
            };
            let rehash = |entry: &Entry| hash(&self.hasher, &self.words[entry.id as usize]);
            self.table
                .insert_unique(hash(&self.hasher, word), entry, rehash);
            id
        })
    }

    pub fn words(&self) -> &Strings {
        &self.words
    }

    pub fn into_words(self) -> Strings {
        self.words
    }
}

#[inline]
fn hash(hasher: &RandomState, word: &str) -> u64 {
    hasher.hash_one(word)
}

/// Holds every byte of a word of up to eight, by reads that may overlap.
#[inline]
fn head(word: &[u8]) -> u64 {
    if let (Some(&first), Some(&last)) = (word.first_chunk(), word.last_chunk()) {
        u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))
    } else {
        word.iter().fold(0, |head, &b| head << 8 | u64::from(b))
    }
}

/// The length, up to 255, and the three bytes that [`head`] misses in a word of up to eleven.
#[inline]
fn rest(word: &[u8]) -> u32 {
    let len = word.len().min(255) as u8;
    match *word {
        [_, _, _, _, a, b, c, _, _, ..] => u32::from_le_bytes([len, a, b, c]),
        _ => len.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_differ_in_any_one_byte_or_in_length_get_their_own_ids() {
        let mut words = Vec::new();
        for len in (1..20).chain(254..258) {
            words.push("a".repeat(len));
            words.extend((0..len).map(|at| "a".repeat(at) + "b" + &"a".repeat(len - at - 1)));
        }
        for (at, word) in words.iter().enumerate() {
            let key = |word: &str| (head(word.as_bytes()), rest(word.as_bytes()));
            let mut earlier = words[..at].iter();
            assert!(word.len() > MAX_SHORT_BYTES || earlier.all(|other| key(other) != key(word)));
        }
        let mut interner = Interner::default();
        assert!(
            words
                .iter()
                .zip(0..)
                .all(|(word, id)| interner.intern(word) == id)
        );
    }
}
