//! One estimate of a regression, with its uncertainty.

use ndarray::{Array2, ArrayView1};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::analysis::statistics::CONFIDENCE;

/// Beyond this, Student's distribution is the normal one to three digits, and its functions grow slow.
const MAX_DEGREES_OF_FREEDOM: f64 = 1e4;

/// A coefficient or a predicted share of one topic.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Effect {
    /// In shares, so that 0.05 is five percentage points.
    pub estimate: f64,
    /// None where the estimate rests on one document or cluster, or where the share never varies.
    pub uncertainty: Option<Uncertainty>,
}

/// How well an [`Effect`] is known.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Uncertainty {
    /// The estimate's standard error.
    pub std_error: f64,
    /// Those of the t distribution behind the interval and `p`.
    pub degrees_of_freedom: f64,
    /// The 95% interval.
    pub interval: (f64, f64),
    /// The two-sided p-value against a true value of 0.
    pub p: f64,
}

impl Effect {
    /// The estimate in standard errors.
    pub(super) fn t(&self) -> Option<f64> {
        Some(self.estimate / self.uncertainty?.std_error)
    }

    /// For a share, which a linear model can put outside 0 to 1.
    pub(super) fn clamp_to_share(&mut self) {
        self.estimate = self.estimate.clamp(0.0, 1.0);
        if let Some(Uncertainty { interval, .. }) = &mut self.uncertainty {
            *interval = (interval.0.clamp(0.0, 1.0), interval.1.clamp(0.0, 1.0));
        }
    }

    /// The 95% interval, if there is one.
    pub fn interval(&self) -> Option<(f64, f64)> {
        Some(self.uncertainty?.interval)
    }
}

/// Contrasts x topics, from tables of that shape. A contrast whose degrees of freedom are NaN has no
/// uncertainty.
pub(super) fn effects_of(
    estimates: &Array2<f64>,
    variances: &Array2<f64>,
    degrees_of_freedom: ArrayView1<f64>,
) -> Array2<Effect> {
    let students = Vec::from_iter(degrees_of_freedom.iter().map(|&freedom| {
        let student = StudentsT::new(0.0, 1.0, freedom.clamp(1.0, MAX_DEGREES_OF_FREEDOM)).ok()?;
        Some((student, student.inverse_cdf((1.0 + CONFIDENCE) / 2.0)))
    }));
    Array2::from_shape_fn(estimates.dim(), |cell @ (contrast, _)| {
        let estimate = estimates[cell];
        let std_error = variances[cell].sqrt();
        let student = students[contrast].filter(|_| std_error > 0.0);
        let uncertainty = student.map(|(student, critical)| Uncertainty {
            std_error,
            degrees_of_freedom: degrees_of_freedom[contrast],
            interval: (
                estimate - critical * std_error,
                estimate + critical * std_error,
            ),
            p: 2.0 * student.sf(estimate.abs() / std_error),
        });
        Effect {
            estimate,
            uncertainty,
        }
    })
}
