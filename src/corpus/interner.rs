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

/// A short word is known by `head` alone, which saves two cache misses on most tokens.
struct Entry {
    head: u64,
    len: u32,
    id: u32,
}

impl Interner {
    #[inline]
    pub fn get(&self, word: &str) -> Option<u32> {
        let (head, len) = (head(word.as_bytes()), word.len() as u32);
        let same = |entry: &Entry| {
            entry.head == head
                && entry.len == len
                && (word.len() <= 8 || &self.words[entry.id as usize] == word)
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
                len: word.len() as u32,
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
