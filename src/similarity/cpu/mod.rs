//! The `cpu` engine. A pair's value depends on its two rows alone, whatever tile it falls in.

mod dense;
mod soft;
mod sparse;
mod terms;

pub(super) use dense::Dense;
pub(super) use soft::Soft;
pub(super) use sparse::Sparse;
