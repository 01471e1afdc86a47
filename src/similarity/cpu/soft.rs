//! Soft cosine with a sparse table. A row that has spread to its similar words is nearly dense, so
//! 16 rows go together, one in each lane, and both products with sparse rows are gathers.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::terms::sparse_products;
use crate::Result;
use crate::compute::Accumulator;
use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, LANES};
use crate::linalg::widened;
use crate::similarity::comparison::Comparer;
use crate::similarity::{Comparison, Rows, SparseRows};

pub struct Soft<'a> {
    comparison: &'a Comparison<'a>,
    simd: SimdLevel,
    factor: &'a SparseRows,
    right: SparseRows,
}

impl<'a> Soft<'a> {
    pub fn new(
        comparison: &'a Comparison<'a>,
        factor: &'a SparseRows,
        right: &SparseRows,
        simd: SimdLevel,
    ) -> Self {
        Self {
            comparison,
            simd,
            factor,
            right: comparison.scaled(right, 0..right.len(), false),
        }
    }
}

impl Comparer for Soft<'_> {
    fn fill(&mut self, left: &Rows, rows: Range<usize>, values: &mut [f32]) -> Result<()> {
        let band = self.comparison.scaled(&left.to_sparse(), rows, false);
        let others = self.right.len();
        let words = self.factor.len();
        let table = || Aligned::<f32>::zeroed(words * LANES);
        let scratch = || (table(), table(), Accumulator::new(words));
        let groups = values.par_chunks_mut(LANES * others).enumerate();
        groups.for_each_init(scratch, |(projected, spread, sums), (group, values)| {
            projected.fill(0.0);
            for lane in 0..values.len() / others {
                for (word, sum) in sums.product(widened(band.row(group * LANES + lane)), self.factor) {
                    projected.vectors_mut()[word as usize][lane] = sum as f32;
                }
            }
            dispatch!(self.simd.level, simd => {
                for (sums, row) in spread.vectors_mut().iter_mut().zip(self.factor.rows()) {
                    sparse_products(simd, row, projected.vectors()).store_array(sums);
                }
                for (other, row) in self.right.rows().enumerate() {
                    let cosines: f32x16<_> = sparse_products(simd, row, spread.vectors()).max(-1.0).min(1.0);
                    let cells = values[other..].iter_mut().step_by(others);
                    cells.zip(cosines.as_slice()).for_each(|(cell, &cosine)| *cell = cosine);
                }
            });
        });
        Ok(())
    }
}
