//! Documents as counts of a model's word ids: a sparse documents x words matrix.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::Result;
use crate::progress::stop_if_cancelled;
use crate::store::Spill;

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
    pub entries: Spill<Entry>,
}

impl Counts {
    /// `words_of` adds a document's word ids to an empty list, in any order.
    pub fn gather(documents: Range<usize>, words_of: impl Fn(usize, &mut Vec<u32>) + Sync) -> Self {
        type Part = (Vec<Entry>, Vec<usize>, Vec<u32>);
        let count = |(mut entries, mut ends, mut words): Part, document| {
            words.clear();
            words_of(document, &mut words);
            words.sort_unstable();
            entries.extend(words.chunk_by(u32::eq).map(|run| Entry {
                word: run[0],
                count: u32::try_from(run.len()).unwrap_or(u32::MAX),
            }));
            ends.push(entries.len());
            (entries, ends, words)
        };
        let parts: Vec<Part> = documents
            .into_par_iter()
            .fold(Default::default, count)
            .collect();
        let mut all = Vec::with_capacity(parts.iter().map(|part| part.0.len()).sum());
        let mut offsets = vec![0];
        for (entries, ends, _) in parts {
            offsets.extend(ends.iter().map(|end| all.len() + end));
            all.extend(entries);
        }
        Self {
            offsets,
            entries: all.into(),
        }
    }

    /// One after another, within the memory budget.
    pub fn joined(parts: impl Iterator<Item = Self>) -> Result<Self> {
        let mut all = Self::default();
        for part in parts {
            all.offsets
                .extend(part.offsets[1..].iter().map(|end| all.entries.len() + end));
            all.entries.extend_from_slice(&part.entries)?;
        }
        Ok(all)
    }

    /// The number of documents.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Where these documents lie in `entries`.
    pub fn span(&self, documents: Range<usize>) -> Range<usize> {
        stop_if_cancelled();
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
            entries: Spill::default(),
        }
    }
}
