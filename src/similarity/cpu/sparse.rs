//! Sparse rows, through an index of the second matrix by column.

use std::ops::Range;

use rayon::prelude::*;

use crate::Result;
use crate::compute::Accumulator;
use crate::linalg::{sum_of_squares, widened};
use crate::similarity::comparison::Comparer;
use crate::similarity::reference::squared_distance;
use crate::similarity::{Comparison, Metric, Rows, SparseRows};

/// Under this part of the squared lengths, a distance from a product has lost too many digits.
const MIN_SOUND_PART: f64 = 1e-6;

pub struct Sparse<'a> {
    comparison: &'a Comparison<'a>,
    right: SparseRows,
    by_column: SparseRows,
    squares: Vec<f64>,
}

impl<'a> Sparse<'a> {
    pub fn new(comparison: &'a Comparison<'a>, right: &SparseRows) -> Self {
        let right = comparison.scaled(right, 0..right.len(), false);
        Self {
            comparison,
            by_column: right.transposed(),
            squares: right
                .rows()
                .map(|row| sum_of_squares(widened(row)))
                .collect(),
            right,
        }
    }
}

impl Comparer for Sparse<'_> {
    fn fill(&mut self, left: &Rows, rows: Range<usize>, values: &mut [f32]) -> Result<()> {
        let band = self.comparison.scaled(&left.to_sparse(), rows, false);
        let others = self.right.len();
        let scratch = || (vec![0.0; others], Accumulator::new(band.width()));
        let rows = values.par_chunks_mut(others).enumerate();
        rows.for_each_init(scratch, |(products, scratch), (row, values)| {
            let own = widened(band.row(row));
            for (column, x) in own.clone() {
                for (other, y) in widened(self.by_column.row(column as usize)) {
                    products[other as usize] += x * y;
                }
            }
            let cells = values
                .iter_mut()
                .zip(products.iter_mut().map(std::mem::take));
            if self.comparison.metric != Metric::Euclidean {
                return cells.for_each(|(value, product)| *value = product.clamp(-1.0, 1.0) as f32);
            }
            let square = sum_of_squares(own.clone());
            for (other, (value, product)) in cells.enumerate() {
                let squares = square + self.squares[other];
                let mut squared = squares - 2.0 * product;
                if squared <= MIN_SOUND_PART * squares {
                    squared =
                        squared_distance(scratch, own.clone(), widened(self.right.row(other)));
                }
                *value = (squared.sqrt() / self.comparison.scale) as f32;
            }
        });
        Ok(())
    }
}
