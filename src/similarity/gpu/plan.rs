//! How a comparison is cut into bands and tiles that fit a GPU. No value depends on the cuts.

use std::ops::Range;

use super::band::{Band, Slot};
use super::{Layout, Shape, keep_kernel};
use crate::Result;
use crate::compute::gpu::{Gpu, halving, if_it_fits};
use crate::compute::slices::tiles;
use crate::similarity::comparison::Compare;
use crate::similarity::comparison::cut;

/// The pairs of one band and one tile. They fill a large GPU several times over.
const MAX_PAIRS: usize = 1 << 24;
/// With fewer pairs than this a GPU would idle, and tiles had better pass through.
const MIN_RESIDENT_PAIRS: usize = 1 << 18;
/// The words of a band, or of a tile. A larger one would gain nothing.
const MAX_WORDS: usize = 1 << 25;
/// Whole blocks of the dense kernel have a multiple of this many rows.
const BLOCK: usize = 128;
/// A tile has at most this many times the rows before it, so it yields about as many times N candidates.
const TILE_GROWTH: usize = 3;

pub(super) struct Plan {
    pub band: Band,
    /// The most words that a band's rows may take.
    pub band_words: usize,
    /// Stretches of the second matrix, in the order that its rows are visited.
    pub tiles: Vec<Range<usize>>,
    /// One for each tile, or a single one that they all pass through.
    pub slots: Vec<Slot>,
}

pub(super) struct Planner<'a> {
    pub job: &'a Compare<'a>,
    pub layout: &'a dyn Layout,
    pub gpu: &'a Gpu,
    /// The second matrix's rows, in the order that they are visited.
    pub ids: &'a [u32],
}

fn whole_blocks(rows: usize) -> usize {
    match rows {
        ..BLOCK => rows.max(1),
        _ => rows / BLOCK * BLOCK,
    }
}

impl Planner<'_> {
    pub fn plan(&self) -> Result<Plan> {
        let pairs = MAX_PAIRS
            .min(self.gpu.tile_len() / 2)
            .min(
                self.gpu
                    .dispatch_len(self.layout.costs().operations_per_pair),
            )
            .min(self.job.comparison.left.len().max(1) * self.ids.len());
        let min_pairs = MIN_RESIDENT_PAIRS.min(pairs);
        match if_it_fits(halving(pairs, min_pairs, |pairs| {
            self.allocate(pairs, true)
        }))? {
            Some(plan) => Ok(plan),
            None => halving(pairs, 1, |pairs| self.allocate(pairs, false)),
        }
    }

    /// About square, unless one of the matrices is too short for that.
    fn shape(&self, pairs: usize) -> Shape {
        let max_others = self.layout.costs().max_tile_rows.min(self.ids.len());
        let max_rows = self.job.band_len().min(self.job.comparison.left.len());
        let rows = whole_blocks(pairs.isqrt()).max(pairs / max_others);
        let rows = rows.min(max_rows).max(1);
        let others = match pairs / rows {
            others if others >= max_others => max_others,
            others => whole_blocks(others),
        };
        Shape { rows, others }
    }

    /// The words that rows may take in a buffer that also holds `overhead`, which should not outweigh them.
    fn words_beside(&self, overhead: usize) -> usize {
        let all = self.gpu.tile_len().min(MAX_WORDS);
        all.saturating_sub(overhead).max(overhead)
    }

    fn row_lens(&self, tile: &Range<usize>) -> impl Iterator<Item = usize> {
        let ids = self.ids[tile.clone()].iter();
        ids.map(|&id| self.layout.right_len(id as usize))
    }

    fn cut_tiles(&self, max_len: usize) -> Vec<Range<usize>> {
        let words = self.words_beside(self.layout.costs().tile_overhead);
        let mut all = Vec::new();
        let mut start = 0;
        while start < self.ids.len() {
            let len = match self.job.top_on_gpu() {
                Some(top) => (TILE_GROWTH * start).max(top.next_multiple_of(BLOCK)),
                None => max_len,
            };
            let stretch = start..self.ids.len().min(start + len.min(max_len));
            let parts = tiles(self.row_lens(&stretch), words).into_iter();
            all.extend(parts.map(|part| start + part.start..start + part.end));
            start = stretch.end;
        }
        all
    }

    fn band_words(&self, max_rows: usize) -> usize {
        let left = &self.job.comparison.left;
        let len = |row| self.layout.left_len(left, row);
        let fullest = cut(0..left.len(), max_rows).map(|rows| rows.map(len).sum());
        let longest_row = (0..left.len()).map(len).max().unwrap_or(0);
        let allowed = self.words_beside(self.layout.costs().band_overhead);
        allowed.min(fullest.max().unwrap_or(0)).max(longest_row)
    }

    fn allocate(&self, pairs: usize, is_resident: bool) -> Result<Plan> {
        let costs = self.layout.costs();
        let top = self.job.top_on_gpu();
        let mut shape = self.shape(pairs);
        let tiles = self.cut_tiles(shape.others);
        shape.others = tiles.iter().map(Range::len).max().unwrap_or(0);
        let band_words = self.band_words(shape.rows);
        let band = Band::new(
            self.gpu,
            self.job.comparison,
            top.unwrap_or(0),
            shape,
            band_words + costs.band_overhead,
        )?;

        let kernels = self.layout.kernels();
        let keep = top.map(keep_kernel);
        let slot = |others, words| band.slot(&kernels, keep.as_ref(), others, words);
        let words = |tile| costs.tile_overhead + self.row_lens(tile).sum::<usize>();
        let slots = match is_resident {
            true => Result::from_iter(tiles.iter().map(|tile| slot(tile.len(), words(tile))))?,
            false => vec![slot(
                shape.others,
                tiles.iter().map(words).max().unwrap_or(0),
            )?],
        };
        Ok(Plan {
            band,
            band_words,
            tiles,
            slots,
        })
    }
}
