//! How many documents have each length, which takes little memory however many there are.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use rayon::prelude::*;

/// Documents with no token are left out.
#[derive(Default)]
pub(super) struct LengthCounts(BTreeMap<usize, usize>);

impl LengthCounts {
    pub fn of(lengths: impl ParallelIterator<Item = usize>) -> Self {
        let filled = lengths.filter(|&length| length > 0);
        let parts = filled.fold(Self::default, |all, length| all.with((length, 1)));
        parts.reduce(Self::default, |all, part| {
            part.0.into_iter().fold(all, Self::with)
        })
    }

    fn with(mut self, (length, count): (usize, usize)) -> Self {
        *self.0.entry(length).or_default() += count;
        self
    }

    pub fn documents(&self) -> u64 {
        self.0.values().map(|&count| count as u64).sum()
    }

    pub fn tokens(&self) -> u64 {
        let tokens = |(&length, &count): (&usize, &usize)| (length * count) as u64;
        self.0.iter().map(tokens).sum()
    }

    /// Every document's length, the longest first.
    pub fn falling(&self) -> impl Iterator<Item = usize> {
        let lengths = self.0.iter().rev();
        lengths.flat_map(|(&length, &count)| repeat_n(length, count))
    }

    /// The lower of two middle values.
    pub fn median(&self) -> Option<usize> {
        self.falling().nth(self.documents() as usize / 2)
    }
}
