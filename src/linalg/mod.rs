//! A sparse matrix and tall dense blocks on every engine, and the truncated SVD written once over them.
//!
//! A [`Backend`](backend::Backend) holds the blocks where it computes. Only matrices of
//! width x width come back to the host, which factorises them in double precision. L-BFGS is here too.

mod backend;
mod block;
mod covariance;
mod cpu;
mod decomposition;
mod generated;
mod gpu;
mod inverse;
mod lbfgs;
mod operator;
mod orthonormal;
mod projection;
mod reference;
mod sparse;
mod svd;

pub(crate) use block::Block;
pub(crate) use covariance::{is_tall, principal_axes};
pub(crate) use cpu::sparse_product_into;
#[cfg(test)]
pub(crate) use gpu::kernel_variants;
pub(crate) use inverse::Inverse;
pub(crate) use lbfgs::Lbfgs;
pub(crate) use operator::Operator;
pub(crate) use projection::Projection;
pub use sparse::{SparseRows, Weight};
pub(crate) use sparse::{sum_of_squares, widened};
pub(crate) use svd::{Decomposition, Svd};

/// How far a product on any engine may lie from the reference's, as a part of its largest value.
pub(crate) const AGREEMENT: f32 = 1e-5;
/// With fewer multiply-adds than this, the CPU has finished before a GPU would be open and loaded.
const MIN_WORK_FOR_GPU: usize = 1 << 35;
