//! The changes that wait for a slice to end, sorted by the thread that will apply them.

use std::ops::Range;

use crate::compute::cache::prefetch_to_write;
pub(super) use crate::models::lda::gibbs::Change;
use crate::models::lda::gibbs::document_counts::Gain;

/// Cuts the vocabulary into runs of words with about equally many tokens.
pub(super) struct WordRanges {
    ranges: Vec<Range<usize>>,
    range_of_word: Vec<u8>,
}

impl WordRanges {
    pub fn new(word_totals: &[usize], threads: usize) -> Self {
        // Rare words miss the cache more, so spare ranges let a quick thread help a slow one.
        const RANGES_PER_THREAD: usize = 2;
        let count = if threads == 1 {
            1
        } else {
            (threads * RANGES_PER_THREAD).min(256)
        };
        let tokens: usize = word_totals.iter().sum();
        let mut before = 0;
        let range_of_word: Vec<u8> = word_totals
            .iter()
            .map(|total| {
                before += total;
                ((before - total) * count / (tokens + 1)) as u8
            })
            .collect();
        let start = |range| range_of_word.partition_point(|&r| usize::from(r) < range);
        Self {
            ranges: (0..count).map(|r| start(r)..start(r + 1)).collect(),
            range_of_word,
        }
    }

    pub fn all(&self) -> &[Range<usize>] {
        &self.ranges
    }
}

/// One thread's changes in one slice.
pub(super) struct ChangeLog {
    /// Longer than `len`, so that a kernel can write its draws before it knows how many are changes.
    entries: Vec<Change>,
    len: usize,
    /// The entries of the closed slice. They stay until the next one is sampled.
    closed: usize,
    /// Those again, unless there is only one range.
    by_range: Vec<Vec<Change>>,
    slot_gains: Vec<i32>,
    pub document_gains: Vec<Gain>,
}

impl ChangeLog {
    pub fn new(ranges: &WordRanges, slots: usize) -> Self {
        Self {
            entries: Vec::new(),
            len: 0,
            closed: 0,
            by_range: vec![Vec::new(); ranges.ranges.len()],
            slot_gains: vec![0; slots],
            document_gains: Vec::new(),
        }
    }

    /// Room for `draws` more. [`keep`](Self::keep) then says how many were written.
    #[inline(always)]
    pub fn room(&mut self, draws: usize) -> &mut [Change] {
        if self.entries.len() < self.len + draws {
            self.entries.resize(self.len + draws, Change::default());
        }
        // Other cores read them after the last slice.
        const AHEAD: usize = 64;
        prefetch_to_write(self.entries.as_ptr().wrapping_add(self.len + AHEAD));
        &mut self.entries[self.len..]
    }

    #[inline(always)]
    pub fn keep(&mut self, changes: usize) {
        self.len += changes;
    }

    /// Every kept change must also be counted, here or by [`count_gains`](Self::count_gains).
    /// Huge documents may wrap a gain round for a while, but a slice's gains are small in the end.
    #[inline(always)]
    pub fn add_gains(&mut self, by_slot: &[i32], sign: i32) {
        self.slot_gains
            .iter_mut()
            .zip(by_slot)
            .for_each(|(gain, count)| *gain = gain.wrapping_add(sign * count));
    }

    /// Counts all changes of the open slice.
    pub fn count_gains(&mut self) {
        for change in &self.entries[..self.len] {
            self.slot_gains[usize::from(change.from)] -= 1;
            self.slot_gains[usize::from(change.to)] += 1;
        }
    }

    /// Keeps and counts changes that name topics instead of slots.
    pub fn add_foreign(&mut self, changes: &[Change], slot_of: &[u16]) {
        self.room(changes.len());
        for (entry, change) in self.entries[self.len..].iter_mut().zip(changes) {
            *entry = change.renamed(slot_of);
            self.slot_gains[usize::from(entry.from)] -= 1;
            self.slot_gains[usize::from(entry.to)] += 1;
        }
        self.keep(changes.len());
    }

    /// Closes the slice: its changes replace those of the last one.
    pub fn sort(&mut self, ranges: &WordRanges) {
        self.by_range.iter_mut().for_each(Vec::clear);
        self.closed = std::mem::take(&mut self.len);
        let changes = &self.entries[..self.closed];
        for &change in changes.iter().take_while(|_| ranges.ranges.len() > 1) {
            let range = ranges.range_of_word[change.word as usize];
            self.by_range[usize::from(range)].push(change);
        }
    }

    /// Those of the closed slice.
    pub fn all(&self) -> &[Change] {
        &self.entries[..self.closed]
    }

    pub fn in_range(&self, range: usize) -> &[Change] {
        match self.by_range.len() {
            1 => self.all(),
            _ => &self.by_range[range],
        }
    }

    pub fn move_gains_to(&mut self, slot_totals: &mut [i64]) {
        for (total, gain) in slot_totals.iter_mut().zip(&mut self.slot_gains) {
            *total += i64::from(std::mem::take(gain));
        }
    }
}
