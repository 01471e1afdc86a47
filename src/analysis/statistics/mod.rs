//! Tests of whether samples differ. All are two-sided, and take finite values.

mod adjustment;
mod anderson_darling;
mod kolmogorov;

pub use adjustment::Adjustment;
pub(crate) use anderson_darling::ANDERSON_DARLING_P_RANGE;
pub use anderson_darling::anderson_darling;
pub use kolmogorov::kolmogorov_smirnov;
use statrs::distribution::{ContinuousCDF, StudentsT};

pub(crate) const CONFIDENCE: f64 = 0.95;

/// The result of a test of whether samples share one distribution.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Test {
    /// The test's statistic, which is larger the more the samples differ.
    pub statistic: f64,
    /// The p-value: the chance of a statistic at least this large if they do share one.
    pub p: f64,
}

/// The result of Welch's t test of whether two samples' means differ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Welch {
    /// The t statistic, which is positive where the first mean is the higher.
    pub t: f64,
    /// The degrees of freedom, by the Welch-Satterthwaite equation.
    pub degrees_of_freedom: f64,
    /// The two-sided p-value.
    pub p: f64,
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// It reorders the values, of which there must be one at least.
pub(super) fn median(values: &mut [f64]) -> f64 {
    let is_even = values.len().is_multiple_of(2);
    let middle = values.len() / 2;
    let (lower, &mut upper, _) = values.select_nth_unstable_by(middle, f64::total_cmp);
    match is_even {
        true => (lower.iter().copied().fold(f64::NEG_INFINITY, f64::max) + upper) / 2.0,
        false => upper,
    }
}

/// The unbiased variance, which is exactly 0 for equal values.
pub(super) fn variance(values: &[f64]) -> f64 {
    let shifted = Vec::from_iter(values.iter().map(|x| x - values[0]));
    let centre = mean(&shifted);
    shifted.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / (values.len() as f64 - 1.0)
}

/// Student's 95% interval for the mean. It is NaN for under two values.
pub fn mean_interval(values: &[f64]) -> (f64, f64) {
    let n = values.len() as f64;
    let t = StudentsT::new(0.0, 1.0, n - 1.0)
        .map_or(f64::NAN, |t| t.inverse_cdf((1.0 + CONFIDENCE) / 2.0));
    let margin = t * (variance(values) / n).sqrt();
    (mean(values) - margin, mean(values) + margin)
}

/// The ends of Wilson's interval for a proportion. `pull` is the square of the quantile, over the number of trials.
pub(crate) fn wilson_interval(proportion: f64, pull: f64) -> (f64, f64) {
    let centre = (proportion + pull / 2.0) / (1.0 + pull);
    let margin = (pull * (proportion * (1.0 - proportion) + pull / 4.0)).sqrt() / (1.0 + pull);
    (
        (centre - margin).min(proportion).max(0.0),
        (centre + margin).max(proportion).min(1.0),
    )
}

/// The t test for unequal variances. None if a sample has under two values, or neither varies.
pub fn welch(a: &[f64], b: &[f64]) -> Option<Welch> {
    let [(error_a, free_a), (error_b, free_b)] =
        [a, b].map(|x| (variance(x) / x.len() as f64, x.len() as f64 - 1.0));
    let t = (mean(a) - mean(b)) / (error_a + error_b).sqrt();
    let degrees_of_freedom =
        (error_a + error_b).powi(2) / (error_a.powi(2) / free_a + error_b.powi(2) / free_b);
    let student = StudentsT::new(0.0, 1.0, degrees_of_freedom)
        .ok()
        .filter(|_| t.is_finite())?;
    Some(Welch {
        t,
        degrees_of_freedom,
        p: 2.0 * student.sf(t.abs()),
    })
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_unstable_by(f64::total_cmp);
    values
}
