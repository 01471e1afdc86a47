//! A Gram matrix that is accurate in its small directions, from a device with single precision alone.
//!
//! Rounding moves each inner product by about 1e-7 of the two columns' lengths. That is harmless while
//! the columns are far from dependent. Otherwise the block is first turned to the principal axes of its
//! rough Gram matrix. A small direction is then a short column, whose rounding is as small as it is.

use faer::{Mat, Side};

use crate::Result;
use crate::linalg::backend::unsettled;

/// The least eigenvalue of the columns' cosines at which the rough matrix will do.
const MIN_EIGENVALUE: f64 = 1.0 / 32.0;

/// A change of basis for a block whose columns are nearly dependent.
pub(super) struct Axes {
    /// What the block is to be multiplied by.
    pub rotation: Mat<f64>,
    inverse: Mat<f64>,
}

impl Axes {
    /// There are none if the `rough` Gram matrix is accurate as it is.
    pub fn of(rough: &Mat<f64>) -> Result<Option<Self>> {
        let width = rough.nrows();
        let lengths = Vec::from_iter((0..width).map(|i| rough[(i, i)].sqrt()));
        let reciprocal = |&length: &f64| if length > 0.0 { length.recip() } else { 0.0 };
        let scales = Vec::from_iter(lengths.iter().map(reciprocal));
        // A column of zeros counts as independent, since it has no rounding. The shift moves no axis.
        let shifted_cosines = Mat::from_fn(width, width, |i, j| match i == j {
            true => 1.0 - MIN_EIGENVALUE,
            false => rough[(i, j)] * scales[i] * scales[j],
        });
        if shifted_cosines.llt(Side::Lower).is_ok() {
            return Ok(None);
        }
        let eigen = shifted_cosines
            .self_adjoint_eigen(Side::Lower)
            .map_err(unsettled)?;
        Ok(Some(Self {
            rotation: Mat::from_fn(width, width, |i, j| scales[i] * eigen.U()[(i, j)]),
            inverse: Mat::from_fn(width, width, |i, j| eigen.U()[(j, i)] * lengths[j]),
        }))
    }

    /// The block's own Gram matrix, from that of the block times the rotation.
    pub fn turn_back(&self, turned: &Mat<f64>) -> Mat<f64> {
        self.inverse.transpose() * turned * &self.inverse
    }
}
