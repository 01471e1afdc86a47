//! Cubic B-splines with knots at quantiles: R's `bs(x, df)`, which stm's `s(x)` calls.

use serde::{Deserialize, Serialize};

const DEGREE: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Spline {
    /// The least value, the inner knots and the greatest value, in rising order.
    knots: Vec<f64>,
}

impl Spline {
    /// `sorted` has all the values, and `distinct` each of them once. There must be more of those
    /// than `columns`.
    pub fn fit(sorted: &[f64], distinct: &[f64], columns: usize) -> Self {
        let spans = columns - DEGREE + 1;
        let at_quantiles = |values: &[f64]| Self {
            knots: Vec::from_iter((0..=spans).map(|at| quantile(values, at, spans))),
        };
        // Where many documents share a value, knots would coincide and leave a column of zeros.
        Some(at_quantiles(sorted))
            .filter(Self::is_valid)
            .unwrap_or_else(|| at_quantiles(distinct))
    }

    pub fn is_valid(&self) -> bool {
        self.knots.len() >= 2 && self.knots.is_sorted_by(|a, b| a < b)
    }

    /// The first B-spline is left out, since with it they would sum to the intercept.
    pub fn columns(&self) -> usize {
        self.knots.len() + DEGREE - 2
    }

    /// Fills `row`, which starts as zeros, by the Cox-de Boor recursion. A value outside the knots
    /// counts as the nearer end, since a cubic runs wild beyond its data.
    pub fn evaluate(&self, value: f64, row: &mut [f64]) {
        let last = self.knots.len() - 1;
        let value = value.clamp(self.knots[0], self.knots[last]);
        let span = self.knots[1..last].partition_point(|&knot| knot <= value);
        let mut basis = [0.0; DEGREE + 1];
        basis[0] = 1.0;
        for degree in 1..=DEGREE {
            let mut carried = 0.0;
            for (at, part) in basis[..degree].iter_mut().enumerate() {
                // The end knots count as repeated.
                let left = self.knots[(span + at + 1).saturating_sub(degree)];
                let right = self.knots[(span + at + 1).min(last)];
                let weight = *part / (right - left);
                *part = carried + (right - value) * weight;
                carried = (value - left) * weight;
            }
            basis[degree] = carried;
        }
        for (place, part) in (span..).zip(basis).filter(|&(place, _)| place > 0) {
            row[place - 1] = part;
        }
    }
}

/// The quantile `part / whole`, interpolated as R does by default.
fn quantile(sorted: &[f64], part: usize, whole: usize) -> f64 {
    let scaled = (sorted.len() - 1) * part;
    let below = scaled / whole;
    match scaled % whole {
        0 => sorted[below],
        over => sorted[below] + (sorted[below + 1] - sorted[below]) * over as f64 / whole as f64,
    }
}
