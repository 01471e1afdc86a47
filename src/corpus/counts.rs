//! Documents as counts of a model's word ids: a sparse documents x words matrix.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

/// One distinct word of one document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    pub word: u32,
    pub count: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Counts {
    offsets: Vec<usize>,
    /// Document by document, each in word order.
    pub entries: Vec<Entry>,
}

impl Counts {
    /// `words_of` adds a document's word ids to an empty list, in any order.
    pub fn gather(documents: Range<usize>, words_of: impl Fn(usize, &mut Vec<u32>) + Sync) -> Self {
        let count = |(mut part, mut words): (Self, Vec<u32>), document| {
            words.clear();
            words_of(document, &mut words);
            words.sort_unstable();
            part.entries
                .extend(words.chunk_by(u32::eq).map(|run| Entry {
                    word: run[0],
                    count: u32::try_from(run.len()).unwrap_or(u32::MAX),
                }));
            part.offsets.push(part.entries.len());
            (part, words)
        };
        let parts = documents.into_par_iter().fold(Default::default, count);
        let parts: Vec<Self> = parts.map(|(part, _)| part).collect();
        let mut all = Self::default();
        let entries = parts.iter().map(|part| part.entries.len());
        all.entries.reserve_exact(entries.sum());
        for part in parts {
            let start = all.entries.len();
            all.offsets
                .extend(part.offsets[1..].iter().map(|end| start + end));
            all.entries.extend(part.entries);
        }
        all
    }

    /// The number of documents.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Where these documents lie in `entries`.
    pub fn span(&self, documents: Range<usize>) -> Range<usize> {
        self.offsets[documents.start]..self.offsets[documents.end]
    }

    pub fn row(&self, document: usize) -> &[Entry] {
        &self.entries[self.span(document..document + 1)]
    }

    pub fn tokens(&self, document: usize) -> usize {
        self.row(document).iter().map(|e| e.count as usize).sum()
    }
}

impl Default for Counts {
    fn default() -> Self {
        Self {
            offsets: vec![0],
            entries: Vec::new(),
        }
    }
}
