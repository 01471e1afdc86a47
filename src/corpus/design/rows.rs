//! A design matrix, and which of its columns repeat what others say.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::compute::products::scatter_about;
use crate::store::Spill;

/// A column is collinear if the earlier ones leave less than this part of its variance.
const MIN_OWN_VARIANCE: f64 = 1e-10;
/// An earlier column takes part in a collinearity if its standardised weight is larger than this.
const MIN_WEIGHT: f64 = 1e-4;

/// Documents x terms, unstandardised. What the memory budget has no room for is in a scratch file.
#[derive(Debug)]
pub struct DesignRows {
    pub(super) cells: Spill<f64>,
    pub(super) terms: usize,
}

/// A column that is a weighted sum of earlier ones.
pub(super) struct Collinearity {
    pub column: usize,
    /// Without the intercept, so there are none if the column is constant.
    pub earlier: Vec<usize>,
}

impl DesignRows {
    /// The whole matrix, whose rows are contiguous.
    pub fn view(&self) -> ArrayView2<'_, f64> {
        let shape = (self.cells.len() / self.terms, self.terms);
        ArrayView2::from_shape(shape, &self.cells).expect("it has whole rows")
    }

    /// One document's row. It starts with the intercept's 1.
    pub fn row(&self, document: usize) -> &[f64] {
        &self.cells[document * self.terms..][..self.terms]
    }

    /// The columns' means, and the terms x terms sums of their products about those.
    pub fn moments(&self) -> (Array1<f64>, Array2<f64>) {
        let rows = self.view();
        let means = rows.sum_axis(Axis(0)) / rows.nrows().max(1) as f64;
        let scatter = scatter_about(&means, rows.nrows(), |document| rows.row(document));
        (means, scatter)
    }

    pub(crate) fn is_collinear(&self) -> bool {
        self.collinearity().is_some()
    }

    /// The first column that adds nothing, found by a Cholesky factorisation of the correlations.
    pub(super) fn collinearity(&self) -> Option<Collinearity> {
        let rows = self.view();
        let (_, scatter) = self.moments();
        let lengths = scatter.diag().mapv(f64::sqrt);
        // Centring has taken the intercept out, so its row and column stay zero.
        let mut factor = Array2::<f64>::zeros(scatter.dim());
        for column in 1..self.terms {
            if rows
                .column(column)
                .iter()
                .all(|&cell| cell == rows[[0, column]])
            {
                let earlier = Vec::new();
                return Some(Collinearity { column, earlier });
            }
            let mut row = Array1::<f64>::zeros(self.terms);
            for other in 1..column {
                let correlation = scatter[[column, other]] / (lengths[column] * lengths[other]);
                row[other] = (correlation - row.dot(&factor.row(other))) / factor[[other, other]];
            }
            let own_variance = 1.0 - row.dot(&row);
            if own_variance < MIN_OWN_VARIANCE {
                for other in (1..column).rev() {
                    let later = row
                        .slice(s![other + 1..])
                        .dot(&factor.slice(s![other + 1.., other]));
                    row[other] = (row[other] - later) / factor[[other, other]];
                }
                let earlier = (1..column).filter(|&other| row[other].abs() > MIN_WEIGHT);
                let earlier = earlier.collect();
                return Some(Collinearity { column, earlier });
            }
            row[column] = own_variance.sqrt();
            factor.row_mut(column).assign(&row);
        }
        None
    }
}
