//! How alike the rows of two matrices are: every pair, or the nearest few of each row.
//!
//! ```
//! use ndarray::array;
//! use semlat::similarity::{Comparison, Metric, Rows};
//! use semlat::{Engine, Silent};
//!
//! let rows = Rows::from(array![[1.0f32, 0.0], [0.5, 0.5]]);
//! let comparison = Comparison::new(&rows, &rows, Metric::Hellinger)?;
//! let distances = comparison.matrix(&Engine::default(), &Silent)?;
//! assert!((distances[[0, 1]] - 0.541196).abs() < 1e-5);
//! # Ok::<(), semlat::Error>(())
//! ```

mod best;
mod comparison;
mod cpu;
mod extent;
mod gpu;
mod job;
mod matrix;
mod metric;
mod planes;
mod probe;
mod reference;
mod results;
mod rows;
pub(crate) mod samples;
mod size;
mod spelling;
mod table;
mod wide;
mod words;

pub use crate::linalg::{SparseRows, Weight};
pub use best::Match;
pub use comparison::Comparison;
pub(crate) use comparison::cut;
pub(crate) use job::{MIN_TERMS_FOR_GPU, TERMS_PER_CORE_SECOND};
pub use matrix::SharedMatrix;
pub use metric::Metric;
pub use reference::generalized_jensen_shannon;
pub use rows::Rows;
pub(crate) use size::MatrixSize;
pub use words::WordSimilarity;

/// How far any engine's value may be from the float64 one, or for a value over 1, by what part.
pub(crate) const TOLERANCE: f64 = 1e-5;

/// This module's GPU kernels, at ordinary and at extreme sizes.
#[cfg(test)]
pub(crate) fn kernel_variants(_: crate::compute::gpu::Lanes) -> Vec<crate::compute::gpu::Kernel> {
    gpu::kernel_variants()
}
