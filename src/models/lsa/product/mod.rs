//! A sparse matrix times a tall dense one. Each row of the result gathers its own terms.

pub(crate) mod gpu;

use std::sync::Arc;

use fearless_simd::{dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::Block;
use crate::Result;
use crate::compute::gpu::{Gpu, tiles};
use crate::compute::simd::{LANES, Vector, sums};
use crate::compute::{Job, SimdLevel};
use crate::similarity::{SparseRows, Weight, widened};

pub(crate) type Multiply<'a> = Box<dyn FnMut(&Block) -> Result<Block> + 'a>;

/// Sets each matrix up for products on one engine.
pub(crate) struct Products<'a, const N: usize>(pub [&'a SparseRows; N]);

impl<'a, const N: usize> Job for Products<'a, N> {
    type Running = Vec<Multiply<'a>>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(self
            .0
            .map(|matrix| {
                Box::new(move |dense: &Block| Ok(on_reference(matrix, dense))) as Multiply
            })
            .into())
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        Ok(self
            .0
            .map(|matrix| {
                Box::new(move |dense: &Block| Ok(on_cpu(matrix, dense, simd))) as Multiply
            })
            .into())
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        let upload = |matrix| {
            let mut resident = gpu::Resident::new(matrix, gpu)?;
            Ok(Box::new(move |dense: &Block| resident.times(dense)) as Multiply)
        };
        self.0.into_iter().map(upload).collect()
    }
}

fn on_reference(matrix: &SparseRows, dense: &Block) -> Block {
    let mut product = Block::zeros(matrix.len(), dense.width);
    for (row, cells) in matrix.rows().zip(product.values.chunks_mut(dense.width)) {
        for (column, cell) in cells.iter_mut().enumerate() {
            *cell = widened(row)
                .map(|(inner, x)| x * f64::from(dense.row(inner as usize)[column]))
                .sum::<f64>() as f32;
        }
    }
    product
}

fn on_cpu(matrix: &SparseRows, dense: &Block, simd: SimdLevel) -> Block {
    /// Words are far from equally common, so a task is measured in weights, not rows.
    const WEIGHTS_IN_TASK: usize = 1 << 14;
    let (mut product, depth) = (Block::zeros(matrix.len(), dense.width), dense.width / LANES);
    let tasks = tiles(matrix.rows().map(|row| row.len() + 1), WEIGHTS_IN_TASK);
    // A few vectors of every row at a time, so that more of the dense rows stay in cache.
    for first in (0..depth).step_by(4) {
        let mut rest = product.values.vectors_mut();
        let parts = Vec::from_iter(tasks.iter().map(|rows| {
            (
                rows,
                rest.split_off_mut(..rows.len() * depth).unwrap_or_default(),
            )
        }));
        parts.into_par_iter().for_each(|(rows, cells)| {
            let dense = &dense.values.vectors()[first..];
            dispatch!(simd.level, simd => {
                for (row, cells) in rows.clone().zip(cells.chunks_mut(depth)) {
                    let (row, cells) = (matrix.row(row), &mut cells[first..]);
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
    product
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
