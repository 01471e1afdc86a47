//! The principal axes of a tall dense matrix, as the eigenvectors of its covariance.
//!
//! It takes one pass over the rows and no copy of them. The centred [`Svd`](super::Svd) of the same
//! rows is what it is checked against.

use faer::{Mat, Side};
use ndarray::{Array2, Axis};

use super::Block;
use super::backend::unsettled;
use super::svd::{Factors, MIN_VALUE, fix_signs};
use crate::{Event, Observer, Result};

/// Past this width, the eigenvectors alone take longer than subspace iteration does.
const MAX_WIDTH: usize = 2048;
const MIN_ROWS_PER_COLUMN: usize = 10;
const ROWS_TOGETHER: usize = 8192;
/// Products are summed in single precision, so a smaller share of the variance is rounding.
const MIN_VARIANCE_SHARE: f64 = 1e-6;

/// Whether [`principal_axes`] is the quicker way for a matrix of this shape.
pub(crate) fn is_tall((rows, columns): (usize, usize)) -> bool {
    columns <= MAX_WIDTH && rows >= MIN_ROWS_PER_COLUMN * columns
}

/// The factors of `rows` less their mean, up to this many `dimensions`.
pub(crate) fn principal_axes(
    rows: &Array2<f32>,
    dimensions: usize,
    observer: &dyn Observer,
) -> Result<Factors> {
    let (count, width) = rows.dim();
    let sums = rows.fold_axis(Axis(0), 0.0, |sum, &x| sum + f64::from(x));
    let means = (sums / count as f64).to_vec();
    let mut products = Mat::<f64>::zeros(width, width);
    let batches = rows.axis_chunks_iter(Axis(0), ROWS_TOGETHER);
    let planned = batches.len() as u64;
    for (batch, done) in batches.zip(1..) {
        let centred = Block::from_fn(batch.nrows(), width, |row, column| {
            (f64::from(batch[[row, column]]) - means[column]) as f32
        });
        let padded = centred.inner_products(&centred);
        products += padded.submatrix(0, 0, width, width);
        observer.report(Event::Iterated {
            unit: "batch",
            done,
            planned,
        })?;
    }

    let scatter: f64 = (0..width).map(|at| products[(at, at)]).sum();
    let offset = count as f64 * means.iter().map(|mean| mean * mean).sum::<f64>();
    let rounding = (MIN_VARIANCE_SHARE * scatter).max(MIN_VALUE.powi(2) * offset);
    let eigen = products
        .self_adjoint_eigen(Side::Lower)
        .map_err(unsettled)?;
    let order = (0..width).rev().take(dimensions);
    let order = Vec::from_iter(order.take_while(|&at| eigen.S()[at] > rounding));
    let mut vectors = Block::from_fn(width, dimensions, |row, axis| {
        order
            .get(axis)
            .map_or(0.0, |&at| eigen.U()[(row, at)] as f32)
    });
    fix_signs(&mut vectors);
    Ok(Factors {
        values: order.iter().map(|&at| eigen.S()[at].sqrt()).collect(),
        vectors,
        means,
        scatter,
        iterations: 0,
        has_settled: true,
    })
}
