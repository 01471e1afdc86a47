//! Least squares for many outcomes on one design.
//!
//! The design is made orthonormal, as Q. The coefficients of outcomes Y are then Q'Y. A contrast is a
//! row of weights on the design's terms, and becomes one on those coefficients as a design's row does.

use faer::{Mat, Side};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::compute::slices::for_each_in_order;
use crate::corpus::DesignRows;

/// Sums are taken over blocks of about this many documents, and then in order, whatever the threads.
pub(super) const BLOCK_DOCUMENTS: usize = 512;

pub(super) struct Regression<'a> {
    rows: &'a DesignRows,
    /// The columns' means, but 0 for the intercept.
    centres: Array1<f64>,
    /// Terms x terms: takes a centred row to a row of Q.
    whitening: Array2<f64>,
}

/// Some outcomes, regressed.
pub(super) struct Projection {
    /// Terms x outcomes, on Q.
    pub coefficients: Array2<f64>,
    /// Each outcome's sum of squared residuals.
    pub residual_squares: Array1<f64>,
}

impl<'a> Regression<'a> {
    /// None if the columns are collinear.
    pub fn new(rows: &'a DesignRows) -> Option<Self> {
        let (mut centres, mut scatter) = rows.moments();
        let (documents, terms) = rows.view().dim();
        centres[0] = 0.0;
        scatter[[0, 0]] = documents as f64;
        let factor = Mat::from_fn(terms, terms, |row, column| scatter[[row, column]]);
        let factor = factor.llt(Side::Lower).ok()?;
        let mut inverse = Mat::<f64>::identity(terms, terms);
        factor.L().solve_lower_triangular_in_place(inverse.as_mut());
        Some(Self {
            rows,
            centres,
            whitening: Array2::from_shape_fn((terms, terms), |(row, column)| {
                inverse[(column, row)]
            }),
        })
    }

    pub fn documents(&self) -> usize {
        self.rows.view().nrows()
    }

    pub fn terms(&self) -> usize {
        self.centres.len()
    }

    /// Rows of the design, or contrasts, on Q.
    pub fn whitened(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        let mut centred = rows.to_owned();
        for mut row in centred.rows_mut() {
            let intercept = row[0];
            row.scaled_add(-intercept, &self.centres);
        }
        centred.dot(&self.whitening)
    }

    /// These documents' rows of Q.
    pub fn basis(&self, documents: &[usize]) -> Array2<f64> {
        self.whitened(self.rows.view().select(Axis(0), documents).view())
    }

    /// `outcomes_of` gives the rows of some consecutive documents, each with `width` outcomes.
    pub fn project(
        &self,
        width: usize,
        outcomes_of: impl Fn(&[usize]) -> Array2<f64> + Sync,
    ) -> Projection {
        let documents = Vec::from_iter(0..self.documents());
        let blocks = Vec::from_iter(documents.chunks(BLOCK_DOCUMENTS));
        let sums = |block: &&[usize]| {
            let outcomes = outcomes_of(block);
            (
                self.basis(block).t().dot(&outcomes),
                squares(&outcomes, Axis(0)),
            )
        };
        let mut coefficients = Array2::zeros((self.terms(), width));
        let mut total_squares = Array1::zeros(width);
        for_each_in_order(&blocks, sums, |(products, squares)| {
            coefficients += &products;
            total_squares += &squares;
        });
        Projection {
            residual_squares: (total_squares - squares(&coefficients, Axis(0)))
                .mapv(|sum: f64| sum.max(0.0)),
            coefficients,
        }
    }
}

/// The sums of squares along an axis.
pub(super) fn squares(table: &Array2<f64>, axis: Axis) -> Array1<f64> {
    table.fold_axis(axis, 0.0, |sum, cell| sum + cell * cell)
}
