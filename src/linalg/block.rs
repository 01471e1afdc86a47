//! Tall dense matrices on the host. Work is cut at fixed rows and summed in order, so threads change no bit.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::compute::random::Stream;
use crate::compute::simd::{Aligned, LANES};
use crate::progress::stop_if_cancelled;

const ROWS_TOGETHER: usize = 1024;
/// Partial products that are held at once.
const PARTS_TOGETHER: usize = 16;

/// Row by row, with a width that is a whole number of vectors.
#[derive(Clone)]
pub(crate) struct Block {
    pub rows: usize,
    pub width: usize,
    pub values: Aligned<f32>,
}

impl Block {
    /// Columns past `width` are padding, and stay zero.
    pub fn zeros(rows: usize, width: usize) -> Self {
        let width = width.next_multiple_of(LANES);
        Self {
            rows,
            width,
            values: Aligned::zeroed(rows * width),
        }
    }

    pub fn from_fn(rows: usize, width: usize, value: impl Fn(usize, usize) -> f32 + Sync) -> Self {
        let mut block = Self::zeros(rows, width);
        block.update(|row, cells| {
            cells[..width]
                .iter_mut()
                .enumerate()
                .for_each(|(column, cell)| *cell = value(row, column))
        });
        block
    }

    /// Values from -1 to 1. A column is the same whatever the width.
    pub fn random(rows: usize, width: usize, seed: u64) -> Self {
        Self::from_fn(rows, width, |row, column| {
            Stream::new(seed, column as u32).at(row as u32) as i32 as f32 / i32::MAX as f32
        })
    }

    pub(super) fn from_matrix(matrix: MatRef<f64>) -> Self {
        Self::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)] as f32)
    }

    pub(super) fn to_matrix(&self) -> Mat<f64> {
        widen(MatRef::from_row_major_slice(
            &self.values,
            self.rows,
            self.width,
        ))
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    pub fn update(&mut self, change: impl Fn(usize, &mut [f32]) + Sync) {
        self.values
            .par_chunks_mut(self.width)
            .enumerate()
            .for_each(|(row, cells)| change(row, cells));
    }

    fn part(&self, part: usize) -> MatRef<'_, f32> {
        stop_if_cancelled();
        let rows = ROWS_TOGETHER.min(self.rows - part * ROWS_TOGETHER);
        MatRef::from_row_major_slice(
            &self.values[part * ROWS_TOGETHER * self.width..][..rows * self.width],
            rows,
            self.width,
        )
    }

    fn sum_parts(
        &self,
        mut total: Mat<f64>,
        of_part: impl Fn(usize) -> Mat<f64> + Sync,
    ) -> Mat<f64> {
        let parts = Vec::from_iter(0..self.rows.div_ceil(ROWS_TOGETHER));
        for parts in parts.chunks(PARTS_TOGETHER) {
            let terms: Vec<Mat<f64>> = parts.par_iter().map(|&part| of_part(part)).collect();
            terms.iter().for_each(|term| total += term);
        }
        total
    }

    /// Its transpose times itself, in double precision, since that squares its condition.
    pub(super) fn gram(&self) -> Mat<f64> {
        self.sum_parts(Mat::zeros(self.width, self.width), |part| {
            let wide = widen(self.part(part).transpose());
            &wide * wide.transpose()
        })
    }

    /// Its transpose times `other`.
    pub(super) fn inner_products(&self, other: &Self) -> Mat<f64> {
        self.sum_parts(Mat::zeros(self.width, other.width), |part| {
            widen((self.part(part).transpose() * other.part(part)).as_ref())
        })
    }

    /// The sum of its rows, each times its weight.
    pub fn weighted_sum(&self, weights: &[f64]) -> Vec<f64> {
        let sum = self.sum_parts(Mat::zeros(self.width, 1), |part| {
            let weights = &weights[part * ROWS_TOGETHER..][..self.part(part).nrows()];
            widen(self.part(part).transpose())
                * MatRef::from_column_major_slice(weights, weights.len(), 1)
        });
        sum.col_as_slice(0).to_vec()
    }

    /// Itself times a small matrix.
    pub(super) fn times(&self, small: MatRef<f64>) -> Self {
        let mut product = Self::zeros(self.rows, small.ncols());
        let width = product.width;
        let small = Mat::from_fn(self.width, width, |i, j| {
            if j < small.ncols() {
                small[(i, j)] as f32
            } else {
                0.0
            }
        });
        product
            .values
            .par_chunks_mut(ROWS_TOGETHER * width)
            .enumerate()
            .for_each(|(part, cells)| {
                let cells = MatMut::from_row_major_slice_mut(cells, self.part(part).nrows(), width);
                matmul(
                    cells,
                    Accum::Replace,
                    self.part(part),
                    &small,
                    1.0,
                    Par::Seq,
                );
            });
        product
    }

    /// The largest difference from `truth`, as a part of its largest value. A NaN makes it NaN.
    pub fn gap(&self, truth: &Self) -> f32 {
        let pairs = self.values.iter().zip(truth.values.iter());
        let gap = largest_magnitude(pairs.map(|(found, truth)| found - truth));
        gap / largest_magnitude(truth.values.iter().copied()).max(f32::MIN_POSITIVE)
    }
}

fn largest_magnitude(values: impl Iterator<Item = f32>) -> f32 {
    values.map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0)
}

fn widen(values: MatRef<f32>) -> Mat<f64> {
    Mat::from_fn(values.nrows(), values.ncols(), |i, j| values[(i, j)].into())
}
