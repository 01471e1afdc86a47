//! What the `cpu` and `gpu` kernels read: rows with all that does not depend on a pair worked out.

use std::ops::Range;

use rayon::prelude::*;

use super::rows::{to_distribution, to_unit_length};
use super::{Comparison, Metric, Rows, SparseRows};
use crate::compute::Accumulator;
use crate::compute::simd::Aligned;
use crate::linalg::{sum_of_squares, widened};

/// Smaller shares would make subnormal products.
const MIN_SHARE: f64 = 1e-30;
/// Stands for ln 0. Times any share but zero, it passes [`LARGEST_DIVERGENCE`].
const LOG_OF_ZERO: f64 = -1e37;
/// A Kullback-Leibler divergence past this is infinite. No finite one of doubles reaches 750.
pub(super) const LARGEST_DIVERGENCE: f32 = 1e4;
/// More than rounding can move a value and a bound on it together.
pub(super) const BOUND_SLACK: f32 = 1e-4;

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
            let projected = match self.table {
                Some(table) => scratch.product(own.clone(), &table.factor),
                None => own.clone().collect(),
            };
            let factor = match sum_of_squares(projected.iter().copied()) {
                _ if self.metric == Metric::Euclidean => self.scale,
                0.0 => 0.0,
                square => square.sqrt().recip(),
            };
            let scale = |(column, value): (u32, f64)| (column, (value * factor) as f32);
            match self.table.filter(|_| spread) {
                Some(table) => scratch
                    .product(projected.into_iter(), &table.transposed)
                    .into_iter()
                    .map(scale)
                    .collect(),
                None => own.map(scale).collect(),
            }
        })
    }
}

impl Plane {
    fn of(self, mut row: Vec<f64>) -> Vec<f64> {
        match self {
            Self::Unit => to_unit_length(&mut row),
            Self::Scaled(_) => {}
            _ => to_distribution(&mut row),
        }
        for x in &mut row {
            let share = if *x < MIN_SHARE {
                0.0
            } else {
                f64::from(*x as f32)
            };
            *x = match self {
                Self::Unit => *x,
                Self::Scaled(scale) => *x * scale,
                Self::Share => share,
                Self::Root => share.sqrt(),
                Self::Weight if *x == 0.0 => 0.0,
                Self::Weight => x.max(MIN_SHARE),
                Self::Log => x.ln().max(LOG_OF_ZERO),
                Self::Entropy => share * (2.0 * share).log2().max(LOG_OF_ZERO),
            };
        }
        row
    }

    /// Panels of `lanes` rows, each as `depth` columns x `lanes`, padded with zeros.
    pub fn pack(self, all: &Rows, rows: Range<usize>, lanes: usize, depth: usize) -> Aligned<f32> {
        let panel = Panel { rows: lanes, depth };
        let len = panel.len_for(rows.len());
        let mut packed = Aligned::zeroed(len);
        let values = |at| (at < rows.len()).then(|| all.values(rows.start + at));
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
                let mut row = self.of(row);
                row.resize(panel.depth, 0.0);
                let runs = cells.as_chunks_mut::<RUN>().0[at..].iter_mut();
                runs.step_by(panel.rows)
                    .zip(row.as_chunks::<RUN>().0)
                    .for_each(|(run, values)| *run = values.map(|x| x as f32));
            }
        });
    }
}
