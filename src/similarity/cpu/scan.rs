//! A few sparse rows, each against the second matrix where it lies. An index would not repay them.

use std::ops::Range;

use rayon::prelude::*;

use super::sparse_value::{Measured, Valuer};
use crate::Result;
use crate::linalg::{sum_of_squares, widened};
use crate::similarity::comparison::Comparer;
use crate::similarity::{Comparison, Rows, SparseRows, Weight};

const OTHERS_IN_TASK: usize = 1024;

pub struct Scan<'a> {
    pub comparison: &'a Comparison<'a>,
    pub right: &'a SparseRows,
}

impl Scan<'_> {
    /// `spread` has the row's value in every column.
    fn fill_row(&self, own: Measured, spread: &[f32], values: &mut [f32]) {
        let scratch = || (Valuer::new(self.comparison), Vec::new());
        let tasks = values.par_chunks_mut(OTHERS_IN_TASK).enumerate();
        tasks.for_each_init(scratch, |(valuer, scaled), (task, values)| {
            for (other, value) in (task * OTHERS_IN_TASK..).zip(values) {
                let weights = self.right.row(other);
                let is_shared = |weight: &Weight| spread[weight.column as usize] != 0.0;
                if !valuer.is_distance() && !weights.iter().any(is_shared) {
                    *value = 0.0;
                    continue;
                }
                let scale = self.comparison.scaling(sum_of_squares(widened(weights)));
                let pairs = widened(weights).map(scale).filter(|pair| pair.1 != 0.0);
                scaled.clear();
                scaled.extend(pairs.map(|(column, value)| Weight { column, value }));
                let product = widened(scaled).fold(0.0, |sum, (column, y)| {
                    sum + f64::from(spread[column as usize]) * y
                });
                *value = valuer.value(own, || Measured::new(scaled), product);
            }
        });
    }
}

impl Comparer for Scan<'_> {
    fn fill(&mut self, left: &Rows, rows: Range<usize>, values: &mut [f32]) -> Result<()> {
        let band = self.comparison.scaled(&left.to_sparse(), rows, false);
        for (own, values) in band.rows().zip(values.chunks_mut(self.right.len())) {
            let mut spread = vec![0.0; band.width()];
            for weight in own {
                spread[weight.column as usize] = weight.value;
            }
            self.fill_row(Measured::new(own), &spread, values);
        }
        Ok(())
    }
}
