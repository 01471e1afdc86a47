//! Sparse rows on a GPU, through an index of each tile by column.
//!
//! A band or a tile is an array of pairs of words, and a start is a place in it. In order, it has:
//! - each row's start and length, and then where the last row ends;
//! - the rows' columns and values, which a tile needs only for a distance;
//! - in a tile, the start of each column's postings and the end of the last, two to a pair;
//! - in a tile, the postings: a row of the tile, and its value at unit length.

use std::ops::Range;

use super::{Costs, Kernels, Layout, Shape};
use crate::compute::gpu::{Kernel, wgsl};
use crate::compute::simd::TERMS_TOGETHER;
use crate::linalg::{sum_of_squares, widened};
use crate::similarity::{Comparison, Metric, Rows, SparseRows, Weight};

/// Their products fill the 16 KiB of workgroup memory that every adapter has.
const MAX_TILE_ROWS: usize = 4096;
/// Under this part of the squared lengths, a distance from a product has lost too many digits.
const MIN_SOUND_PART: f32 = 0.25;

pub(super) struct Sparse<'a> {
    pub comparison: &'a Comparison<'a>,
    pub right: &'a SparseRows,
}

/// It is never too small to divide by.
fn length(row: &[Weight]) -> f32 {
    (sum_of_squares(widened(row)).sqrt() as f32).max(1e-30)
}

fn pack_rows(rows: &SparseRows, with_weights: bool) -> Vec<u32> {
    let lengths = rows.rows().map(length).chain([0.0]);
    let heads = rows.offsets().iter().zip(lengths);
    let mut words = Vec::from_iter(heads.flat_map(|(&offset, length)| {
        let start = rows.len() + 1 + if with_weights { offset } else { 0 };
        [start as u32, length.to_bits()]
    }));
    if with_weights {
        words.extend_from_slice(bytemuck::cast_slice(rows.weights()));
    }
    words
}

impl Sparse<'_> {
    fn is_distance(&self) -> bool {
        self.comparison.metric == Metric::Euclidean
    }

    fn starts_len(&self) -> usize {
        (self.right.width() + 1).next_multiple_of(2)
    }
}

impl Layout for Sparse<'_> {
    fn kernels(&self) -> Kernels {
        let constants = [
            ("IS_DISTANCE", self.is_distance().into()),
            ("MAX_OTHERS", MAX_TILE_ROWS as u32),
            ("TERMS_TOGETHER", TERMS_TOGETHER as u32),
            ("MIN_SOUND_PART_BITS", MIN_SOUND_PART.to_bits()),
        ];
        let parts = [
            wgsl!("similarity/pairs"),
            wgsl!("similarity/candidates"),
            wgsl!("similarity/sparse"),
        ];
        Kernels {
            pairs: Kernel::new("pairwise_sparse", 256, &constants, &parts),
            block: Shape {
                rows: 1,
                others: MAX_TILE_ROWS,
            },
            exact: None,
        }
    }

    fn costs(&self) -> Costs {
        Costs {
            operations_per_pair: 4 * self.comparison.right.mean_row_len(),
            max_tile_rows: MAX_TILE_ROWS,
            band_overhead: 2,
            tile_overhead: 2 + self.starts_len(),
        }
    }

    fn left_len(&self, left: &Rows, row: usize) -> usize {
        match self.comparison.table {
            // A row that spreads to similar words may reach every column.
            Some(_) => 2 + 2 * left.width(),
            None => 2 + 2 * left.row_len(row),
        }
    }

    fn right_len(&self, row: usize) -> usize {
        let copies = 1 + usize::from(self.is_distance());
        2 + 2 * copies * self.right.row(row).len()
    }

    fn pack_left(&self, left: &Rows, rows: Range<usize>) -> Vec<u32> {
        pack_rows(&self.comparison.scaled(&left.to_sparse(), rows, true), true)
    }

    fn pack_right(&self, ids: &[u32]) -> Vec<u32> {
        let chosen = self.right.select(ids.iter().map(|&id| id as usize));
        let tile = self.comparison.scaled(&chosen, 0..ids.len(), false);
        let lengths = Vec::from_iter(tile.rows().map(length));
        let by_column = tile.transposed();
        let mut words = pack_rows(&tile, self.is_distance());
        let before_postings = words.len() + self.starts_len();
        let starts = by_column.offsets().iter();
        words.extend(starts.map(|offset| (before_postings / 2 + offset) as u32));
        words.resize(before_postings, 0);
        words.extend(by_column.weights().iter().flat_map(|posting| {
            let value = posting.value / lengths[posting.column as usize];
            [posting.column, value.to_bits()]
        }));
        words
    }
}
