//! Word-topic counts for many topics: for each word, a list of the topics that it occurs in.
//!
//! A list has room for as many topics as the word has tokens, so memory never grows past six bytes
//! a token, however many topics there are.

mod document;
mod sparse;

use std::ops::Range;

use fearless_simd::{prelude::*, u16x32};
use rayon::prelude::*;

use super::changes::{Change, ChangeLog};
use super::{Slice, Table};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::cache::prefetch;
use crate::compute::dispatch;
use crate::compute::slices::split_mut;
use crate::models::lda::gibbs::Chain;
use crate::models::lda::gibbs::WordTopics;

/// Kernels read whole vectors, which may reach this far past a list's end.
const OVERHANG: usize = 32;

pub(super) struct WordLists {
    pub topic_count: usize,
    /// One for each word, and a last one that marks the end.
    pub heads: Vec<Head>,
    /// Rising within a list.
    pub topics: Vec<u16>,
    pub counts: Vec<i32>,
}

/// It is packed, so that more of them stay in the cache.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Head {
    pub start: usize,
    pub len: u32,
}

impl Table for WordLists {
    type Scratch = sparse::Documents;

    fn new(chain: &Chain) -> Result<Self> {
        let topic_count = chain.topics;
        let word_totals = chain.word_totals();
        let rooms = || word_totals.iter().map(|&total| total.min(topic_count));
        let starts = rooms()
            .chain([0])
            .scan(0, |end, room| Some(std::mem::replace(end, *end + room)));
        let mut heads = Vec::from_iter(starts.map(|start| Head { start, len: 0 }));
        let len = rooms().sum::<usize>() + OVERHANG;
        let mut topics = vec![0; len];
        let mut counts = vec![0; len];
        // A frequent word has room for every topic's count, and a rare one for each token's topic.
        chain.visit_counted_tokens(|tokens| {
            for token in tokens {
                let head = &mut heads[token.word as usize];
                if word_totals[token.word as usize] >= topic_count {
                    counts[head.start + usize::from(token.to)] += 1;
                } else {
                    topics[head.start + head.len as usize] = token.to;
                    head.len += 1;
                }
            }
            Ok(())
        })?;
        let lists = (
            &mut heads[..word_totals.len()],
            split_mut(&mut topics, rooms()),
            split_mut(&mut counts, rooms()),
        );
        lists.into_par_iter().for_each(|(head, topics, counts)| {
            let list: Vec<(u16, i32)> = if topics.len() == topic_count {
                (0..=u16::MAX)
                    .zip(counts.iter().copied())
                    .filter(|entry| entry.1 > 0)
                    .collect()
            } else {
                topics.sort_unstable();
                topics
                    .chunk_by(u16::eq)
                    .map(|run| (run[0], run.len() as i32))
                    .collect()
            };
            head.len = list.len() as u32;
            counts.fill(0);
            for (at, entry) in list.into_iter().enumerate() {
                (topics[at], counts[at]) = entry;
            }
        });
        Ok(Self {
            topic_count,
            heads,
            topics,
            counts,
        })
    }

    fn scratch(&self) -> Self::Scratch {
        sparse::Documents::new(self.topic_count)
    }

    fn slots(&self) -> usize {
        self.topic_count
    }

    fn slot(&self, topic: usize) -> usize {
        topic
    }

    fn sample(&self, slice: &Slice, documents: &mut Self::Scratch, log: &mut ChangeLog) {
        dispatch!(slice.simd.level, simd => documents.run(simd, self, slice, log));
        log.count_gains();
    }

    fn apply<'c, I: Iterator<Item = &'c [Change]>>(
        &mut self,
        level: SimdLevel,
        ranges: &[Range<usize>],
        changes: impl Fn(usize) -> I + Sync,
    ) {
        let start = |word: usize| self.heads[word].start;
        let entries: Vec<Range<usize>> = ranges
            .iter()
            .map(|r| start(r.start)..start(r.end))
            .collect();
        let heads = split_mut(&mut self.heads, ranges.iter().map(Range::len));
        let topics = split_mut(&mut self.topics, entries.iter().map(Range::len));
        let counts = split_mut(&mut self.counts, entries.iter().map(Range::len));
        let parts = (heads, topics, counts)
            .into_par_iter()
            .with_max_len(1)
            .enumerate();
        parts.for_each(|(range, (heads, topics, counts))| {
            let mut part = Part {
                first_word: ranges[range].start,
                first_entry: entries[range].start,
                heads,
                topics,
                counts,
            };
            for changes in changes(range) {
                dispatch!(level.level, simd => part.apply(simd, changes));
            }
        });
    }

    fn word_topics(&self) -> WordTopics {
        let mut table = WordTopics::new();
        for head in &self.heads[..self.heads.len() - 1] {
            let list = head.start..head.start + head.len as usize;
            table.push_word(list.map(|at| (usize::from(self.topics[at]), self.counts[at] as u32)));
        }
        table
    }
}

/// The lists of one range of words.
struct Part<'a> {
    first_word: usize,
    first_entry: usize,
    heads: &'a mut [Head],
    topics: &'a mut [u16],
    counts: &'a mut [i32],
}

impl Part<'_> {
    #[inline(always)]
    fn apply<S: Simd>(&mut self, simd: S, changes: &[Change]) {
        const CHANGES_AHEAD: usize = 8;
        for (index, change) in changes.iter().enumerate() {
            if let Some(ahead) = changes.get(index + CHANGES_AHEAD) {
                let start = self.heads[ahead.word as usize - self.first_word].start;
                prefetch(self.topics, start - self.first_entry);
                prefetch(self.counts, start - self.first_entry);
            }
            let head = &mut self.heads[change.word as usize - self.first_word];
            let start = head.start - self.first_entry;
            let topics = &mut self.topics[start..];
            let counts = &mut self.counts[start..];
            let len = head.len as usize;

            let from = place(simd, topics, len, change.from);
            let to = place(simd, topics, len, change.to);
            let is_listed = to < len && topics[to] == change.to;
            counts[from] -= 1;
            let is_emptied = counts[from] == 0;
            if is_listed {
                counts[to] += 1;
                if is_emptied {
                    shift(topics, counts, from + 1..len, from);
                    head.len -= 1;
                }
                continue;
            }
            let to = if !is_emptied {
                head.len += 1;
                shift(topics, counts, to..len, to + 1);
                to
            } else if to > from {
                shift(topics, counts, from + 1..to, from);
                to - 1
            } else {
                shift(topics, counts, to..from, to + 1);
                to
            };
            (topics[to], counts[to]) = (change.to, 1);
        }
    }
}

#[inline(always)]
fn shift(topics: &mut [u16], counts: &mut [i32], entries: Range<usize>, to: usize) {
    topics.copy_within(entries.clone(), to);
    counts.copy_within(entries, to);
}

/// How many of the first `len` topics are below `topic`.
#[inline(always)]
fn place<S: Simd>(simd: S, topics: &[u16], len: usize, topic: u16) -> usize {
    const WIDTH: usize = 32;
    let mut start = 0;
    let mut left = len;
    while left > WIDTH {
        let half = left / 2;
        start = std::hint::select_unpredictable(topics[start + half] < topic, start + half, start);
        left -= half;
    }
    start
        + match topics[start..].first_chunk::<WIDTH>() {
            Some(window) => {
                let below = u16x32::load_array_ref(simd, window)
                    .simd_lt(topic)
                    .to_bitmask();
                (below & ((1 << left) - 1)).count_ones() as usize
            }
            None => topics[start..start + left].partition_point(|&listed| listed < topic),
        }
}
