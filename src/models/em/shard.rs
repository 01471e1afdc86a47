//! Runs of documents that fit a cache or a binding, each with its entries indexed by word.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::Batch;
use crate::Result;
use crate::store::Spill;

/// The most that a shard may have. One document is a shard whatever its size.
pub(super) struct Limits {
    pub documents: usize,
    pub entries: usize,
    pub rows: usize,
}

/// Where a word occurs, counted from the shard's first document and first entry.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Posting {
    pub document: u32,
    pub entry: u32,
}

pub(super) struct Shard {
    pub documents: Range<usize>,
    /// The batch's rows that occur here, rising.
    pub rows: Spill<u32>,
    offsets: Spill<u32>,
    /// Row by row, each in document order.
    pub postings: Spill<Posting>,
}

impl Shard {
    pub fn cut(batch: &Batch, limits: Limits) -> Result<Vec<Self>> {
        let mut ranges = Vec::<Range<usize>>::new();
        let mut last_shard = vec![0; batch.words.len()];
        let mut rows = 0;
        for document in 0..batch.counts.len() {
            let entries = batch.counts.row(document);
            let shard = ranges.len();
            let is_new = |row: u32| last_shard[row as usize] != shard;
            rows += entries.iter().filter(|entry| is_new(entry.word)).count();
            match ranges.last_mut() {
                Some(range)
                    if range.len() < limits.documents
                        && rows <= limits.rows
                        && batch.counts.span(range.start..document + 1).len() <= limits.entries =>
                {
                    range.end += 1;
                }
                _ => {
                    ranges.push(document..document + 1);
                    rows = entries.len();
                }
            }
            for entry in entries {
                last_shard[entry.word as usize] = ranges.len();
            }
        }
        let index = |documents| Self::new(batch, documents);
        ranges.into_par_iter().map(index).collect()
    }

    pub fn new(batch: &Batch, documents: Range<usize>) -> Result<Self> {
        let entries = &batch.counts.entries[batch.counts.span(documents.clone())];
        let mut cursors = vec![0; batch.words.len()];
        entries.iter().for_each(|e| cursors[e.word as usize] += 1);
        let used = cursors.iter().filter(|&&count| count > 0).count();
        let mut rows = Spill::zeroed(used)?;
        let mut offsets = Spill::zeroed(used + 1)?;
        let used = cursors.iter_mut().enumerate().filter(|(_, n)| **n > 0);
        for (index, (row, cursor)) in used.enumerate() {
            offsets[index + 1] = offsets[index] + std::mem::replace(cursor, offsets[index]);
            rows[index] = row as u32;
        }
        let mut postings = Spill::zeroed(entries.len())?;
        let mut entry = 0;
        for (document, in_batch) in (0..).zip(documents.clone()) {
            for row in batch.counts.row(in_batch).iter().map(|e| e.word as usize) {
                postings[cursors[row] as usize] = Posting { document, entry };
                cursors[row] += 1;
                entry += 1;
            }
        }
        Ok(Self {
            documents,
            rows,
            offsets,
            postings,
        })
    }

    /// Where the postings of `rows[index]` lie.
    pub fn span(&self, index: usize) -> Range<usize> {
        self.offsets[index] as usize..self.offsets[index + 1] as usize
    }
}
