//! A linear SVM with an L2 penalty and the squared hinge loss, one class against the rest.
//!
//! Terms outnumber documents or nearly so, and the dual converges in a few dozen passes. On a few
//! dense features it crawls, and the primal is quick.

use super::dual;
use super::linear::{Labelled, Linear};
use super::loss::Loss;
use super::primal::{Primal, Problem};
use super::progress::Progress;
use crate::{Observer, Result};

const TOLERANCE: f64 = 1e-5;

pub(crate) fn fit(
    data: &Labelled,
    cost: f64,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Linear> {
    let linear = match data.rows.as_sparse() {
        Some(rows) => dual::fit(rows, data, cost, seed, observer)?,
        None => fit_primal(data, cost, observer)?,
    };
    Ok(linear.for_each_class(1.0))
}

fn fit_primal(data: &Labelled, cost: f64, observer: &dyn Observer) -> Result<Linear> {
    let mut primal = Primal::new(data, Loss::SquaredHinge, 0, observer)?;
    let problem = Problem {
        cost,
        weights: &data.document_weights(),
        tolerance: TOLERANCE,
    };
    let progress = Progress::fitting(observer, 1);
    let mut weights = primal.zeros();
    let has_converged =
        primal.minimise(problem, &mut weights, &|share| progress.report(0, share))?;
    Ok(primal.into_linear(weights, has_converged))
}
