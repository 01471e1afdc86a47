//! Turning dense features onto their principal axes.
//!
//! A rotation changes neither the scores nor the L2 penalty. It leaves the features uncorrelated,
//! so that scaling each weight alone is a good preconditioner.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};

/// Wider features stay as they are, since finding their axes would cost more than it saves.
const MAX_WIDTH: usize = 1536;
/// The axes come from a sample of at least this many rows for each feature. Any rotation is exact.
const ROWS_PER_FEATURE: usize = 8;

pub(super) struct Rotation {
    /// Features x axes.
    axes: Mat<f32>,
}

impl Rotation {
    /// `rows` are centred, and lie one after another. None if they are too wide or too few to gain.
    pub fn of(rows: &[f32], width: usize) -> Option<Self> {
        let count = rows.len() / width;
        if width > MAX_WIDTH || count < width {
            return None;
        }
        let stride = (count / (ROWS_PER_FEATURE * width)).max(1) * width;
        let taken = rows.len() / stride;
        let sample = MatRef::from_row_major_slice(&rows[..taken * stride], taken, stride);
        let sample = sample.subcols(0, width);
        let mut gram = Mat::<f32>::zeros(width, width);
        matmul(
            gram.as_mut(),
            Accum::Replace,
            sample.transpose(),
            sample,
            1.0,
            Par::Seq,
        );
        let gram = Mat::from_fn(width, width, |i, j| f64::from(gram[(i, j)]));
        let eigen = gram.self_adjoint_eigen(Side::Lower).ok()?;
        Some(Self {
            axes: Mat::from_fn(width, width, |i, j| eigen.U()[(i, j)] as f32),
        })
    }

    /// Turns rows of features into rows of coordinates along the axes.
    pub fn apply(&self, rows: &mut [f32]) {
        let width = self.axes.nrows();
        let count = rows.len() / width;
        let before = rows.to_vec();
        let before = MatRef::from_row_major_slice(&before, count, width);
        let after = MatMut::from_row_major_slice_mut(rows, count, width);
        matmul(
            after,
            Accum::Replace,
            before,
            self.axes.as_ref(),
            1.0,
            Par::Seq,
        );
    }

    /// Turns a table with a row of weights for each axis into one with a row for each feature.
    pub fn undo(&self, weights: &mut [f32]) {
        let width = self.axes.nrows();
        let columns = weights.len() / width;
        let before = weights.to_vec();
        let before = MatRef::from_row_major_slice(&before, width, columns);
        let after = MatMut::from_row_major_slice_mut(weights, width, columns);
        matmul(
            after,
            Accum::Replace,
            self.axes.as_ref(),
            before,
            1.0,
            Par::Seq,
        );
    }
}
