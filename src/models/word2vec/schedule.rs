//! Which windows a step takes, and what each one draws. It depends on the corpus, the settings and
//! the seed alone. Twin: shaders/word2vec/gather.wgsl.
//!
//! An epoch's tokens, after subsampling, are cut into as many lanes as a step has runs. Each step
//! takes the next [`RUN`] windows of every lane. A window may reach past its run, so documents of any
//! length are trained whole.

use std::ops::Range;

use super::Noise;
use crate::compute::random::{Stream, another, below};
use crate::store::Spill;

/// Neighbouring windows share their words, which are then fetched and updated once for all.
pub(super) const RUN: usize = 16;
/// Marks a document's first token. No window reaches across it.
pub(super) const FIRST: u32 = 1 << 31;

pub(super) struct Epoch {
    /// Word ids, some with [`FIRST`]. No document has only one, so each is the centre of a window.
    pub tokens: Spill<u32>,
    pub stream: Stream,
    pub runs: usize,
    pub negatives: usize,
    /// The learning rate at the start and at the end.
    pub rates: (f64, f64),
}

impl Epoch {
    pub fn steps(&self) -> usize {
        self.tokens.len().div_ceil(self.runs * RUN)
    }

    pub fn rate(&self, step: usize) -> f32 {
        let (start, end) = self.rates;
        (start + (end - start) * step as f64 / self.steps() as f64) as f32
    }

    /// The gradients of one step all see the same frozen row, so many together would overshoot.
    /// A row that gets n of them, more than this, moves by this / n of their sum.
    pub fn max_hits(&self, step: usize) -> f32 {
        // With 20 distinct words and 5 negatives, training diverges at three times this.
        const MAX_TOTAL_RATE: f32 = 0.7;
        let steepness = ((1 + self.negatives) as f32 / 6.0).max(1.0).sqrt();
        MAX_TOTAL_RATE / (steepness * self.rate(step))
    }

    /// The centres of a run's windows. The last lanes may have none left.
    pub fn centres(&self, step: usize, run: usize) -> Range<usize> {
        let start = (run * self.steps() + step) * RUN;
        start.min(self.tokens.len())..(start + RUN).min(self.tokens.len())
    }

    /// The number of windows in these steps.
    pub fn windows(&self, steps: Range<usize>) -> usize {
        let start = |step: usize, run: usize| self.centres(step, run).start;
        let of_run = |run: usize| start(steps.end, run) - start(steps.start, run);
        (0..self.runs).map(of_run).sum()
    }

    #[inline(always)]
    pub fn word(&self, position: usize) -> usize {
        (self.tokens[position] & !FIRST) as usize
    }

    /// A window has a random number for its reach, and then one for each negative. Those follow
    /// from 32 bits, so there are no new ones for windows that lie 2^32 apart, and they share theirs.
    #[inline(always)]
    pub fn first_draw(&self, centre: usize) -> u32 {
        self.stream.at(centre as u32)
    }

    #[inline(always)]
    pub fn next_draw(random: u32) -> u32 {
        another(random)
    }

    /// From 1 to `widest` tokens each way, so that near words count for more.
    #[inline(always)]
    pub fn reach(first_draw: u32, widest: usize) -> usize {
        1 + below(first_draw, widest as u32) as usize
    }

    /// The positions that a window spans.
    pub fn window(&self, centre: usize, widest: usize) -> Range<usize> {
        let reach = Self::reach(self.first_draw(centre), widest);
        let mut start = centre;
        let mut end = centre + 1;
        while centre - start < reach && self.tokens[start] < FIRST {
            start -= 1;
        }
        while end - centre <= reach && self.tokens.get(end).is_some_and(|&token| token < FIRST) {
            end += 1;
        }
        start..end
    }

    /// Endless. One that is the centre's own word is to be skipped, not replaced.
    pub fn negatives(&self, centre: usize, noise: &Noise) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.first_draw(centre)), |&random| {
            Some(Self::next_draw(random))
        })
        .skip(1)
        .map(|random| noise.draw(random) as usize)
    }
}
