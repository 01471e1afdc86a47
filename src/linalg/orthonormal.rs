//! Gram-Schmidt by way of a Cholesky factor of the Gram matrix.

use faer::Mat;

use super::backend::Backend;
use crate::Result;

/// A column is dependent if less than this part of its squared length is new. The rest is rounding.
const MIN_NEW_PART: f64 = 1e-12;

/// An orthonormal basis of the block's columns. A column that depends on those before it becomes zero.
pub(super) fn orthonormal<B: Backend>(backend: &mut B, block: B::Block) -> Result<B::Block> {
    let inverse = inverse_cholesky_factor(backend.gram(&block)?);
    backend.times(&block, inverse.as_ref())
}

/// A library's factorisation is not used, since it would fail at a dependent column.
fn inverse_cholesky_factor(gram: Mat<f64>) -> Mat<f64> {
    let width = gram.nrows();
    let mut lower = gram;
    let mut is_kept = vec![false; width];
    for j in 0..width {
        let (done, mut rest) = lower.as_mut().split_at_col_mut(j);
        let square = rest[(j, 0)];
        let mut column = rest.as_mut().col_mut(0);
        column -= done.as_ref() * done.as_ref().row(j).transpose();
        is_kept[j] = column[j] > MIN_NEW_PART * square;
        let scale = if is_kept[j] {
            column[j].sqrt().recip()
        } else {
            0.0
        };
        (0..width).for_each(|i| column[i] *= if i < j { 0.0 } else { scale });
    }
    let mut inverse = Mat::from_fn(width, width, |i, j| f64::from(i == j && is_kept[j]));
    (0..width)
        .filter(|&j| !is_kept[j])
        .for_each(|j| lower[(j, j)] = 1.0);
    lower
        .transpose()
        .solve_upper_triangular_in_place(&mut inverse);
    inverse
}
