//! Rough cosines of a few rows with single-precision rows where they lie, at the speed of memory.
//!
//! They only rule panels out of the top N. The values that are given come from the usual kernel.

use std::ops::{Range, RangeInclusive};

use fearless_simd::{f32x16, prelude::*};

use super::panels::Packer;
use super::sweep::Sweep;
use crate::compute::SimdLevel;
use crate::compute::cache::Lines;
use crate::compute::dispatch;
use crate::compute::simd::{LANES, Vector};
use crate::similarity::Rows;
use crate::similarity::best::Best;
use crate::similarity::planes::{BOUND_SLACK, Formula, MAX_BOUNDED_WIDTH, Plane};
use crate::similarity::rows::Values;

/// Each row takes a pass of its own, so for more of them packing a panel is faster.
const MAX_ROWS: usize = 4;
/// A squared length in this range has lost nothing to overflow or underflow.
const SOUND_SQUARES: RangeInclusive<f32> = 1e-20..=1e30;

pub struct Estimates<'a> {
    simd: SimdLevel,
    /// The second matrix, row after row.
    cells: &'a [f32],
    width: usize,
    /// The rows of the first matrix, at unit length.
    units: Vec<Vec<f32>>,
    /// One for each of the last 16 columns that lies beyond the whole vectors, and else zero.
    rest: Vector,
}

impl<'a> Estimates<'a> {
    /// There is none where it would not be sound, or not faster.
    pub fn new(sweep: &Sweep, left: &Rows, rows: &[usize], right: &'a Rows) -> Option<Self> {
        let width = right.width();
        let suits = sweep.formula == Formula::Product
            && rows.len() <= MAX_ROWS
            && (LANES..=MAX_BOUNDED_WIDTH).contains(&width);
        let Values::Single(values) = &right.values else {
            return None;
        };
        suits.then(|| {
            let mut packer = Packer::new(sweep.simd, left);
            let units = packer.stage(Plane::Unit, rows);
            Self {
                simd: sweep.simd,
                cells: values.cells(),
                width,
                units: Vec::from_iter(units.map(|unit| unit.as_flattened()[..width].to_vec())),
                rest: std::array::from_fn(|lane| f32::from(lane + width % LANES >= LANES)),
            }
        })
    }

    /// Whether none of these others can get into any list. One that is not finite is never ruled out.
    pub fn rules_out(&self, others: Range<usize>, best: &[Best]) -> bool {
        let (panel, later) =
            self.cells[others.start * self.width..].split_at(others.len() * self.width);
        let mut ahead = later.chunks(self.width);
        dispatch!(self.simd.level, simd => {
            for other in panel.chunks(self.width) {
                Lines::of(ahead.next().unwrap_or_default()).prefetch();
                for (unit, best) in self.units.iter().zip(best) {
                    let (product, square) = self.product_and_square(simd, unit, other);
                    let least = -best.limit - BOUND_SLACK;
                    if !(SOUND_SQUARES.contains(&square) && product < least * square.sqrt()) {
                        return false;
                    }
                }
            }
            true
        })
    }

    #[inline(always)]
    fn product_and_square<S: Simd>(&self, simd: S, unit: &[f32], other: &[f32]) -> (f32, f32) {
        let last = self.width - LANES;
        let y = f32x16::from_slice(simd, &other[last..]) * f32x16::load_array_ref(simd, &self.rest);
        let mut products = y * f32x16::from_slice(simd, &unit[last..]);
        let mut squares = y * y;
        for (x, y) in unit.as_chunks().0.iter().zip(other.as_chunks().0) {
            let y = f32x16::load_array_ref(simd, y);
            products = y.mul_add(f32x16::load_array_ref(simd, x), products);
            squares = y.mul_add(y, squares);
        }
        (products.reduce_sum(), squares.reduce_sum())
    }
}
