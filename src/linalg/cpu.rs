//! The CPU's backend. Each row of a sparse product gathers its own terms.

use faer::{Mat, MatRef};
use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::backend::Backend;
use super::operator::{Direction, Outer};
use super::{Block, Operator};
use super::{SparseRows, Weight};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::simd::{LANES, Vector, sums};
use crate::compute::slices::{split_mut, tiles};
use crate::progress::stop_if_cancelled;

pub(super) struct CpuBackend<'a> {
    pub operator: &'a Operator<'a>,
    pub simd: SimdLevel,
}

impl Backend for CpuBackend<'_> {
    type Block = Block;

    fn store(&mut self, block: Block) -> Result<Block> {
        Ok(block)
    }

    fn fetch(&mut self, block: Block) -> Result<Block> {
        Ok(block)
    }

    fn multiply(&mut self, direction: Direction, block: &Block) -> Result<Block> {
        let mut product = sparse_product(self.operator.sparse(direction), block, self.simd);
        if let Some(Outer { left, right }) = self.operator.outer(direction) {
            let sums = block.weighted_sum(right);
            product.update(|row, cells| {
                for (cell, sum) in cells.iter_mut().zip(&sums) {
                    *cell -= (left[row] * sum) as f32;
                }
            });
        }
        Ok(product)
    }

    fn inner_products(&mut self, left: &Block, right: &Block) -> Result<Mat<f64>> {
        Ok(left.inner_products(right))
    }

    fn gram(&mut self, block: &Block) -> Result<Mat<f64>> {
        Ok(block.gram())
    }

    fn times(&mut self, block: &Block, small: MatRef<f64>) -> Result<Block> {
        Ok(block.times(small))
    }

    fn subtract_multiple(&mut self, block: &mut Block, multiple: f32, other: &Block) -> Result<()> {
        block.update(|row, cells| {
            for (cell, value) in cells.iter_mut().zip(other.row(row)) {
                *cell -= multiple * value;
            }
        });
        Ok(())
    }
}

pub(super) fn sparse_product(matrix: &SparseRows, dense: &Block, simd: SimdLevel) -> Block {
    let mut product = Block::zeros(matrix.len(), dense.width);
    sparse_product_into(
        matrix,
        &dense.values,
        dense.width,
        simd,
        &mut product.values,
    );
    product
}

/// `dense` and `product` lie row by row, with a `width` of 1 or of a whole number of vectors.
pub(crate) fn sparse_product_into(
    matrix: &SparseRows,
    dense: &[f32],
    width: usize,
    simd: SimdLevel,
    product: &mut [f32],
) {
    /// Words are far from equally common, so a task is measured in weights, not rows.
    const WEIGHTS_IN_TASK: usize = 1 << 14;
    let tasks = tiles(matrix.rows().map(|row| row.len() + 1), WEIGHTS_IN_TASK);
    if width == 1 {
        let parts = split_mut(product, tasks.iter().map(|rows| rows.len()));
        return (tasks, parts).into_par_iter().for_each(|(rows, cells)| {
            stop_if_cancelled();
            for (row, cell) in rows.zip(cells) {
                *cell = dot(matrix.row(row), dense);
            }
        });
    }
    let depth = width / LANES;
    // A few vectors of every row at a time, so that more of the dense rows stay in cache.
    for first in (0..depth).step_by(4) {
        let lengths = tasks.iter().map(|rows| rows.len() * depth);
        let parts = split_mut(product.as_chunks_mut().0, lengths);
        (&tasks, parts).into_par_iter().for_each(|(rows, cells)| {
            stop_if_cancelled();
            let dense = &dense.as_chunks().0[first..];
            dispatch!(simd.level, simd => {
                for (row, cells) in rows.clone().zip(cells.chunks_mut(depth)) {
                    let row = matrix.row(row);
                    let cells = &mut cells[first..];
                    match cells.len() {
                        1 => gather::<_, 1>(simd, row, dense, depth, cells),
                        2 => gather::<_, 2>(simd, row, dense, depth, cells),
                        3 => gather::<_, 3>(simd, row, dense, depth, cells),
                        _ => gather::<_, 4>(simd, row, dense, depth, cells),
                    }
                }
            });
        });
    }
}

/// Terms are added four at a time, so that few additions wait for the last.
fn dot(row: &[Weight], dense: &[f32]) -> f32 {
    let term = |weight: &Weight| weight.value * dense[weight.column as usize];
    let (fours, rest) = row.as_chunks::<4>();
    let fours = fours
        .iter()
        .map(|[a, b, c, d]| (term(a) + term(b)) + (term(c) + term(d)));
    fours
        .chain(rest.iter().map(term))
        .map(f64::from)
        .sum::<f64>() as f32
}

#[inline(always)]
fn gather<S: Simd, const N: usize>(
    simd: S,
    row: &[Weight],
    dense: &[Vector],
    depth: usize,
    cells: &mut [Vector],
) {
    let totals = sums::<S, N>(
        simd,
        row.len(),
        #[inline(always)]
        |at, sums| {
            let Weight { column, value } = row[at];
            for (sum, vector) in sums.iter_mut().zip(&dense[column as usize * depth..][..N]) {
                *sum = f32x16::load_array_ref(simd, vector).mul_add(value, *sum);
            }
        },
    );
    for (total, cell) in totals.into_iter().zip(cells) {
        total.store_array(cell);
    }
}
