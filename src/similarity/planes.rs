//! What the `cpu` and `gpu` kernels read: rows with all that does not depend on a pair worked out.

use std::ops::Range;

use fearless_simd::{Level, Simd};
use rayon::prelude::*;

use super::rows::largest_magnitude;
use super::wide::{self, Real};
use super::{Comparison, Metric, Rows, SparseRows};
use crate::compute::Accumulator;
use crate::compute::dispatch;
use crate::compute::simd::Aligned;
use crate::linalg::{sum_of_squares, widened};

/// Smaller shares would make subnormal products.
const MIN_SHARE: f64 = 1e-30;
/// A row's length or sum in this range has lost nothing to overflow or underflow.
const SOUND_SIZES: Range<f64> = 1e-100..1e100;
/// Stands for ln 0. Times any share but zero, it passes [`LARGEST_DIVERGENCE`].
const LOG_OF_ZERO: f64 = -1e37;
/// A Kullback-Leibler divergence past this is infinite. No finite one of doubles reaches 750.
pub(super) const LARGEST_DIVERGENCE: f32 = 1e4;
/// More than rounding can move a value and a bound on it together.
pub(super) const BOUND_SLACK: f32 = 1e-4;
/// On wider rows, rounding in a bound's plain sums could pass the slack.
pub(super) const MAX_BOUNDED_WIDTH: usize = 4096;

/// What a dense kernel sums over the columns, and what it does with the sum.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Formula {
    Product,
    /// The root of the squared differences, times `factor`, and at most `most`.
    Distance {
        factor: f32,
        most: f32,
    },
    KullbackLeibler,
    JensenShannon,
}

/// A form of a row's values.
#[derive(Debug, Clone, Copy)]
pub(super) enum Plane {
    Unit,
    Scaled(f64),
    /// p, the row as a distribution.
    Share,
    /// p, never rounded down to zero.
    Weight,
    Root,
    Log,
    /// p log2(2 p).
    Entropy,
}

/// Rows that are packed together, each padded with zeros to `depth` columns.
#[derive(Debug, Clone, Copy)]
pub(super) struct Panel {
    pub rows: usize,
    pub depth: usize,
}

impl Panel {
    /// The values in the panels that hold this many rows.
    pub fn len_for(self, rows: usize) -> usize {
        rows.next_multiple_of(self.rows) * self.depth
    }
}

impl Comparison<'_> {
    /// With the main plane of the first matrix, and of the second.
    pub(super) fn formula(&self) -> (Formula, [Plane; 2]) {
        let distance = |factor: f64, most| Formula::Distance {
            factor: factor as f32,
            most,
        };
        match self.metric {
            Metric::Cosine | Metric::SoftCosine => (Formula::Product, [Plane::Unit; 2]),
            Metric::Euclidean => (
                distance(self.scale.recip(), f32::MAX),
                [Plane::Scaled(self.scale); 2],
            ),
            Metric::Hellinger => (distance(0.5f64.sqrt(), 1.0), [Plane::Root; 2]),
            Metric::KullbackLeibler => (Formula::KullbackLeibler, [Plane::Weight, Plane::Log]),
            Metric::JensenShannon => (Formula::JensenShannon, [Plane::Share; 2]),
        }
    }

    /// Sparse rows, scaled so that plain products give the metric.
    ///
    /// Soft cosine is (x N N') y over the lengths of x N and y N. So only rows of the first matrix
    /// need to `spread` to their similar words, and the second stays as sparse as it is.
    pub(super) fn scaled(&self, all: &SparseRows, rows: Range<usize>, spread: bool) -> SparseRows {
        let scratch = || Accumulator::new(self.table.map_or(0, |_| all.width()));
        SparseRows::build(rows, all.width(), scratch, |scratch, row| {
            let own = widened(all.row(row));
            let Some(table) = self.table else {
                let scale = self.scaling(sum_of_squares(own.clone()));
                return own.map(scale).collect();
            };
            let projected = scratch.product(own.clone(), &table.factor);
            let scale = self.scaling(sum_of_squares(projected.iter().copied()));
            match spread {
                true => scratch
                    .product(projected.into_iter(), &table.transposed)
                    .into_iter()
                    .map(scale)
                    .collect(),
                false => own.map(scale).collect(),
            }
        })
    }

    /// Scales a column's value as the metric asks of a sparse row with this squared length.
    pub(super) fn scaling(&self, square: f64) -> impl Fn((u32, f64)) -> (u32, f32) {
        let factor = match square {
            _ if self.metric == Metric::Euclidean => self.scale,
            0.0 => 0.0,
            square => square.sqrt().recip(),
        };
        move |(column, value)| (column, (value * factor) as f32)
    }
}

impl Plane {
    /// What a row is divided by. A length or sum is not finite if any value is not.
    #[inline(always)]
    pub fn size<S: Simd, T: Real>(self, simd: S, row: &[T]) -> f64 {
        match self {
            Self::Unit => wide::sum(simd, row, true).sqrt(),
            Self::Scaled(scale) => scale.recip(),
            _ => wide::sum(simd, row, false),
        }
    }

    /// Writes this form of a row, which has this [`size`](Self::size), at the start of `plane`.
    #[inline(always)]
    pub fn write<S: Simd, T: Real>(self, simd: S, row: &[T], size: f64, plane: &mut [f32]) {
        if SOUND_SIZES.contains(&size) {
            self.write_divided(simd, row, size, plane);
        } else {
            self.write_slowly(row.iter().map(|&x| x.into()).collect(), plane);
        }
    }

    /// The same bits, for a caller that has no instruction set, and for rows of any size.
    fn write_slowly(self, mut row: Vec<f64>, plane: &mut [f32]) {
        dispatch!(Level::baseline(), simd => {
            let mut size = self.size(simd, &row);
            if !SOUND_SIZES.contains(&size) {
                size = 1.0;
                let largest = largest_magnitude(&row);
                if largest > 0.0 {
                    row.iter_mut().for_each(|x| *x /= largest);
                    size = self.size(simd, &row);
                }
            }
            self.write_divided(simd, &row, size, plane);
        });
    }

    #[inline(always)]
    fn write_divided<S: Simd, T: Real>(self, simd: S, row: &[T], size: f64, plane: &mut [f32]) {
        let inverse = size.recip();
        match self {
            Self::Unit | Self::Scaled(_) => wide::scale(simd, row, inverse, plane),
            Self::Share => map_into(row, plane, |x| share(x * inverse)),
            Self::Root => map_into(row, plane, |x| share(x * inverse).sqrt()),
            Self::Weight => map_into(row, plane, |x| match x / size {
                0.0 => 0.0,
                weight => weight.max(MIN_SHARE) as f32,
            }),
            // Only a division makes a row's single value exactly 1, with a logarithm of 0.
            Self::Log => map_into(row, plane, |x| (x / size).ln().max(LOG_OF_ZERO) as f32),
            Self::Entropy => map_into(row, plane, |x| {
                let share = f64::from(share(x * inverse));
                (share * (2.0 * share).log2().max(LOG_OF_ZERO)) as f32
            }),
        }
    }

    /// Panels of `lanes` rows, each as `depth` columns x `lanes`, padded with zeros.
    pub fn pack(self, all: &Rows, rows: &[usize], lanes: usize, depth: usize) -> Aligned<f32> {
        let panel = Panel { rows: lanes, depth };
        let len = panel.len_for(rows.len());
        let mut packed = Aligned::zeroed(len);
        let values = |at: usize| rows.get(at).map(|&row| all.values(row));
        self.pack_into::<1>(&mut packed[..len], panel, values);
        packed
    }

    /// Fills zeroed panels, in which the rows take turns with `RUN` columns each. `values` gives the
    /// row for a place, if there is one.
    pub fn pack_into<const RUN: usize>(
        self,
        packed: &mut [f32],
        panel: Panel,
        values: impl Fn(usize) -> Option<Vec<f64>> + Sync,
    ) {
        let panels = packed
            .par_chunks_mut(panel.rows * panel.depth)
            .enumerate()
            .with_min_len(16);
        panels.for_each(|(number, cells)| {
            let rows = (0..panel.rows).map_while(|at| values(number * panel.rows + at));
            for (at, row) in rows.enumerate() {
                let mut plane = vec![0.0; panel.depth];
                self.write_slowly(row, &mut plane);
                let runs = cells.as_chunks_mut::<RUN>().0[at..].iter_mut();
                runs.step_by(panel.rows)
                    .zip(plane.as_chunks::<RUN>().0)
                    .for_each(|(run, values)| *run = *values);
            }
        });
    }
}

#[inline(always)]
fn map_into<T: Real>(row: &[T], plane: &mut [f32], value: impl Fn(f64) -> f32) {
    for (cell, &x) in plane.iter_mut().zip(row) {
        *cell = value(x.into());
    }
}

#[inline(always)]
fn share(x: f64) -> f32 {
    if x < MIN_SHARE { 0.0 } else { x as f32 }
}
