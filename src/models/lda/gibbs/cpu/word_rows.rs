//! Word-topic counts for few topics: for each word, one row of whole vectors.
//!
//! Lane `l` of a row's vectors holds the consecutive topics from `l * depth`. A running sum in
//! topic order is then a sum down the vectors and one scan across the lanes.

use std::ops::Range;

use rayon::prelude::*;

use super::changes::{Change, ChangeLog};
use super::dense;
use super::dense_state::Documents;
use super::{Slice, Table};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::cache::prefetch;
use crate::compute::simd::{Aligned, LANES};
use crate::compute::slices::split_mut;
use crate::models::lda::gibbs::Chain;
use crate::models::lda::gibbs::WordTopics;
use crate::store::Charge;

const CHANGES_AHEAD: usize = 32;

/// Threads that share a table keep taking its lines from each other's caches. A few are quicker with
/// one each, though each must then apply every change.
pub(in crate::models::lda::gibbs) fn spare_tables(bytes: u64, threads: usize) -> usize {
    if threads <= 4 && bytes <= 32 << 20 {
        threads - 1
    } else {
        0
    }
}

pub(super) struct WordRows {
    topics: usize,
    /// Vectors in a row.
    depth: usize,
    counts: Aligned<i32>,
}

impl Table for WordRows {
    type Scratch = Box<Documents>;

    fn new(chain: &Chain) -> Result<Self> {
        let depth = chain.topics.div_ceil(LANES);
        let mut table = Self {
            topics: chain.topics,
            depth,
            counts: Aligned::zeroed(chain.bags.vocabulary_size() * depth * LANES),
        };
        let slots: Vec<usize> = (0..chain.topics).map(|topic| table.slot(topic)).collect();
        chain.visit_counted_tokens(|tokens| {
            for token in tokens {
                table.counts[token.word as usize * depth * LANES + slots[usize::from(token.to)]] +=
                    1;
            }
            Ok(())
        })?;
        Ok(table)
    }

    fn copies(&self, threads: usize) -> Option<(Vec<Self>, Charge)> {
        let bytes = size_of_val(&*self.counts) as u64;
        let count = spare_tables(bytes, threads);
        let charge = Charge::hold(bytes * count as u64).ok()?;
        let copy = |_| {
            let mut counts = Aligned::zeroed(self.counts.len());
            counts.copy_from_slice(&self.counts);
            Self { counts, ..*self }
        };
        Some(((0..count).map(copy).collect(), charge))
    }

    fn scratch(&self) -> Self::Scratch {
        bytemuck::zeroed_box()
    }

    fn slots(&self) -> usize {
        self.depth * LANES
    }

    fn slot(&self, topic: usize) -> usize {
        topic % self.depth * LANES + topic / self.depth
    }

    fn sample(&self, slice: &Slice, documents: &mut Self::Scratch, log: &mut ChangeLog) {
        macro_rules! by_depth {
            ($($depth:literal)*) => {
                match self.depth {
                    $($depth => dense::sample::<$depth>(&self.counts, self.topics, slice, documents, log),)*
                    _ => unreachable!("more topics take the sparse kernel"),
                }
            };
        }
        by_depth!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
    }

    fn apply<'c, I: Iterator<Item = &'c [Change]>>(
        &mut self,
        _: SimdLevel,
        ranges: &[Range<usize>],
        changes: impl Fn(usize) -> I + Sync,
    ) {
        let slots = self.slots();
        let parts = split_mut(&mut self.counts, ranges.iter().map(|r| r.len() * slots));
        let parts = parts.into_par_iter().with_max_len(1).enumerate();
        parts.for_each(|(range, counts)| {
            let first_word = ranges[range].start;
            let row_of = move |change: &Change| (change.word as usize - first_word) * slots;
            for changes in changes(range) {
                for (index, change) in changes.iter().enumerate() {
                    prefetch(changes, index + 8 * CHANGES_AHEAD);
                    if let Some(ahead) = changes.get(index + CHANGES_AHEAD) {
                        prefetch(counts, row_of(ahead) + usize::from(ahead.from));
                        prefetch(counts, row_of(ahead) + usize::from(ahead.to));
                    }
                    counts[row_of(change) + usize::from(change.from)] -= 1;
                    counts[row_of(change) + usize::from(change.to)] += 1;
                }
            }
        });
    }

    fn word_topics(&self) -> WordTopics {
        let slots: Vec<usize> = (0..self.topics).map(|topic| self.slot(topic)).collect();
        WordTopics::build(self.counts.len() / self.slots(), |words, table| {
            for row in words.map(|word| &self.counts[word * self.slots()..]) {
                table.push_word(slots.iter().map(|&slot| row[slot] as u32).enumerate());
            }
        })
    }
}
