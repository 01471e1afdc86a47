//! Consecutive documents, laid out as the device takes them.

use std::cmp::Reverse;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::kernels::ROUND_ENTRIES;
use crate::corpus::Counts;

/// The kernel reads this many entries ahead of the one that it works on.
const SPARE_ENTRIES: usize = 2;

/// Twin: shaders/cvb0/infer_shares.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Document {
    row: u32,
    start: u32,
    end: u32,
    tokens: f32,
    cursor: u32,
    passes: u32,
    moved: f32,
}

impl Document {
    fn len(&self) -> usize {
        (self.end - self.start) as usize
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    /// A place among the batch's words.
    row: u32,
    count: f32,
}

pub(super) struct Batch {
    /// The distinct words, rising.
    pub words: Vec<u32>,
    pub entries: Vec<Entry>,
    /// The longest come first, so that they start first and a workgroup's are alike.
    pub documents: Vec<Document>,
}

impl Batch {
    /// `words` is the size of the vocabulary.
    pub fn new(counts: &Counts, range: Range<usize>, words: usize) -> Self {
        let span = counts.span(range.clone());
        let own = &counts.entries[span.clone()];
        let mut is_present = vec![false; words];
        own.iter()
            .for_each(|entry| is_present[entry.word as usize] = true);
        let present = Vec::from_iter((0..words as u32).filter(|&word| is_present[word as usize]));
        let mut rows = vec![0; words];
        (0..)
            .zip(&present)
            .for_each(|(row, &word)| rows[word as usize] = row);
        let mut entries = Vec::with_capacity(own.len() + SPARE_ENTRIES);
        entries.par_extend(own.par_iter().map(|entry| Entry {
            row: rows[entry.word as usize],
            count: entry.count as f32,
        }));
        entries.extend([Entry::zeroed(); SPARE_ENTRIES]);

        let mut documents = Vec::from_iter(range.zip(0..).map(|(document, row)| {
            let own = counts.span(document..document + 1);
            let start = (own.start - span.start) as u32;
            Document {
                row,
                start,
                end: start + own.len() as u32,
                tokens: counts.tokens(document) as f32,
                cursor: start,
                ..Document::zeroed()
            }
        }));
        documents.sort_by_key(|document| Reverse(document.len()));
        Self {
            words: present,
            entries,
            documents,
        }
    }

    /// The rows of beliefs: one for each distinct word of each document.
    pub fn belief_rows(&self) -> usize {
        self.entries.len() - SPARE_ENTRIES
    }

    /// The room that its buffers take, with rows of `width` values.
    pub fn bytes(&self, width: usize) -> u64 {
        let rows = self.words.len() + self.belief_rows() + self.documents.len();
        (4 * rows * width + size_of_val(&self.entries[..]) + size_of_val(&self.documents[..]))
            as u64
    }

    pub fn entries_in_first_round(&self) -> usize {
        let lengths = self.documents.iter().map(Document::len);
        lengths.map(|len| len.min(ROUND_ENTRIES)).sum()
    }

    /// The rounds in a pass over the longest document.
    pub fn rounds_in_pass(&self) -> usize {
        self.documents[0].len().div_ceil(ROUND_ENTRIES)
    }

    /// Whether each document's counts, in rows of `width`, total its tokens.
    pub fn is_totalled_by(&self, counts: &[f32], width: usize) -> bool {
        self.documents.par_iter().all(|document| {
            let row = &counts[document.row as usize * width..][..width];
            let total: f64 = row.iter().copied().map(f64::from).sum();
            // Each entry's update rounds the counts once more.
            let allowed = 1e-3 + 1e-6 * document.len() as f64;
            let tokens = f64::from(document.tokens);
            (total - tokens).abs() <= allowed * tokens
        })
    }
}
