//! The few operations that an engine supplies for one sparse matrix and blocks of one width.

use faer::{Mat, MatRef};

use super::Block;
use super::operator::Direction;
use crate::Error;
use crate::Result;
use crate::message::field;

/// A backend has room for two blocks on each side of its matrix at once.
pub(super) trait Backend {
    /// A tall dense matrix, held where the backend computes.
    type Block;

    fn store(&mut self, block: Block) -> Result<Self::Block>;

    fn fetch(&mut self, block: Self::Block) -> Result<Block>;

    /// The sparse matrix or its transpose, centred if the operator is, times `block`.
    fn multiply(&mut self, direction: Direction, block: &Self::Block) -> Result<Self::Block>;

    /// The transpose of `left` times `right`, to single precision.
    fn inner_products(&mut self, left: &Self::Block, right: &Self::Block) -> Result<Mat<f64>>;

    /// The transpose of `block` times itself. That squares its condition, so it must be accurate
    /// even in the directions in which the block is a millionth of its own size.
    fn gram(&mut self, block: &Self::Block) -> Result<Mat<f64>>;

    /// `block` times a small matrix, which has no more columns than rows.
    fn times(&mut self, block: &Self::Block, small: MatRef<f64>) -> Result<Self::Block>;

    /// Takes `multiple` times `other` from `block`.
    fn subtract_multiple(
        &mut self,
        block: &mut Self::Block,
        multiple: f32,
        other: &Self::Block,
    ) -> Result<()>;

    /// Fails with `problem` if the backend is one that may be faulty, unless an invariant `holds`.
    fn ensure(&self, _holds: impl FnOnce() -> bool, _problem: &str) -> Result<()> {
        Ok(())
    }
}

pub(super) fn unsettled(cause: impl std::fmt::Debug) -> Error {
    Error::limit(format!(
        "the eigenvalues did not settle ({cause:?}); try another {}",
        field("seed")
    ))
}
