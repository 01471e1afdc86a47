//! Each operation as the textbook has it, in double precision.

use faer::{Mat, MatRef};

use super::backend::Backend;
use super::operator::{Direction, Outer};
use super::{Block, Operator};
use super::{SparseRows, widened};
use crate::Result;

pub(super) struct ReferenceBackend<'a>(pub &'a Operator<'a>);

impl Backend for ReferenceBackend<'_> {
    type Block = Mat<f64>;

    fn store(&mut self, block: Block) -> Result<Mat<f64>> {
        Ok(block.to_matrix())
    }

    fn fetch(&mut self, block: Mat<f64>) -> Result<Block> {
        Ok(Block::from_matrix(block.as_ref()))
    }

    fn multiply(&mut self, direction: Direction, block: &Mat<f64>) -> Result<Mat<f64>> {
        let mut product = sparse_product(self.0.sparse(direction), block);
        if let Some(Outer { left, right }) = self.0.outer(direction) {
            let left = MatRef::from_column_major_slice(left, left.len(), 1);
            let right = MatRef::from_row_major_slice(right, 1, right.len());
            product -= left * (right * block);
        }
        Ok(product)
    }

    fn inner_products(&mut self, left: &Mat<f64>, right: &Mat<f64>) -> Result<Mat<f64>> {
        Ok(left.transpose() * right)
    }

    fn gram(&mut self, block: &Mat<f64>) -> Result<Mat<f64>> {
        self.inner_products(block, block)
    }

    fn times(&mut self, block: &Mat<f64>, small: MatRef<f64>) -> Result<Mat<f64>> {
        Ok(block * small)
    }

    fn subtract_multiple(
        &mut self,
        block: &mut Mat<f64>,
        multiple: f32,
        other: &Mat<f64>,
    ) -> Result<()> {
        *block -= other * f64::from(multiple);
        Ok(())
    }
}

pub(super) fn sparse_product(matrix: &SparseRows, dense: &Mat<f64>) -> Mat<f64> {
    Mat::from_fn(matrix.len(), dense.ncols(), |row, column| {
        widened(matrix.row(row))
            .map(|(inner, weight)| weight * dense[(inner as usize, column)])
            .sum()
    })
}
