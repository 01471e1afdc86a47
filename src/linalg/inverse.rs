//! The inverse of a small symmetric matrix, in double precision.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use ndarray::Array2;

#[derive(Debug, Clone)]
pub(crate) struct Inverse {
    pub matrix: Array2<f64>,
    /// Of the matrix that was inverted.
    pub ln_determinant: f64,
}

impl Inverse {
    /// None unless the matrix is positive definite. Only its lower triangle is read.
    pub fn of(matrix: &Array2<f64>) -> Option<Self> {
        let size = matrix.nrows();
        let lower = Mat::from_fn(size, size, |i, j| matrix[[i, j]]);
        let cholesky = lower.llt(Side::Lower).ok()?;
        let ln_roots = (0..size).map(|i| libm::log(cholesky.L()[(i, i)]));
        let ln_determinant = 2.0 * ln_roots.sum::<f64>();
        let inverse = cholesky.inverse();
        ln_determinant.is_finite().then(|| Self {
            matrix: Array2::from_shape_fn((size, size), |(i, j)| inverse[(j, i)]),
            ln_determinant,
        })
    }

    /// Of a positive multiple of the identity.
    pub fn of_multiple(size: usize, multiple: f64) -> Self {
        Self {
            matrix: Array2::eye(size) / multiple,
            ln_determinant: size as f64 * libm::log(multiple),
        }
    }
}
