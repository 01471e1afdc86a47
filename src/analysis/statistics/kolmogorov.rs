//! The two-sample Kolmogorov-Smirnov test.

use std::f64::consts::PI;

use super::{Test, sorted};
use crate::compute::special::ln_gamma;
use crate::progress::stop_if_cancelled;

/// With a larger sample, the one-sample distribution stands in, as in SciPy.
const LARGEST_EXACT_SAMPLE: usize = 10_000;
/// The series for that distribution is too coarse up to this size, so there the count stays exact.
const SMALL_EFFECTIVE_SIZE: f64 = 140.0;

/// The largest gap between the samples' cumulative distributions. Ties make the p-value cautious.
pub fn kolmogorov_smirnov(a: &[f64], b: &[f64]) -> Test {
    let a = sorted(a);
    let b = sorted(b);
    let m = a.len();
    let n = b.len();
    // In units of 1 / (m n), where it is whole.
    let gap_at =
        |x: &f64| (a.partition_point(|a| a <= x) * n).abs_diff(b.partition_point(|b| b <= x) * m);
    let gap = a.iter().chain(&b).map(gap_at).max().unwrap_or(0);
    let statistic = gap as f64 / (m * n).max(1) as f64;
    let effective = ((m * n) as f64 / (m + n) as f64).round_ties_even();
    let p = match gap {
        0 => 1.0,
        _ if m.max(n) <= LARGEST_EXACT_SAMPLE || effective <= SMALL_EFFECTIVE_SIZE => {
            exact(m, n, gap)
        }
        _ if effective * statistic * statistic >= 2.2 => 2.0 * one_sided(effective, statistic),
        _ => 1.0 - pelz_good(effective, statistic),
    };
    Test {
        statistic,
        p: p.clamp(0.0, 1.0),
    }
}

/// The chance that a random merge of the samples ever opens this gap. The chance of leaving is summed,
/// not that of staying, so a tiny p-value keeps its digits.
fn exact(m: usize, n: usize, gap: usize) -> f64 {
    // For each count taken from the second sample, the chance of being there with the gap not yet opened.
    let mut arriving = vec![0.0; n + 1];
    let mut escaped = 0.0;
    let mut first = 0;
    let mut last = 0;
    arriving[0] = 1.0;
    for i in 0..=m {
        stop_if_cancelled();
        let mut from_left = 0.0;
        let mut j = first;
        while j <= n && (j <= last || from_left > 0.0) {
            let here = std::mem::take(&mut arriving[j]) + std::mem::take(&mut from_left);
            if (i * n).abs_diff(j * m) >= gap {
                escaped += here;
                first += usize::from(j == first);
            } else if here > 1e-300 && i + j < m + n {
                let each = here / (m + n - i - j) as f64;
                (arriving[j], from_left) = (each * (m - i) as f64, each * (n - j) as f64);
                last = last.max(j);
            }
            j += 1;
        }
    }
    escaped
}

/// The one-sided, one-sample tail, by the sum of Birnbaum and Tingey (1951).
fn one_sided(n: f64, d: f64) -> f64 {
    let term = |j: f64| {
        let choose = ln_gamma(n + 1.0) - ln_gamma(j + 1.0) - ln_gamma(n - j + 1.0);
        (choose + (n - j) * (1.0 - d - j / n).max(0.0).ln() + (j - 1.0) * (d + j / n).ln()).exp()
    };
    d * (0..=(n * (1.0 - d)) as usize)
        .map(|j| term(j as f64))
        .sum::<f64>()
}

/// The one-sample distribution, by the series of Pelz and Good (1976).
fn pelz_good(n: f64, d: f64) -> f64 {
    let z = n.sqrt() * d;
    let s = n * d * d;
    // Over (pi (k + shift))^2 for every whole k. The sum is symmetric, and has no term at zero.
    let series = |shift: f64, factor: &dyn Fn(f64) -> f64| {
        let squares = (0..20).map(|k| (PI * (f64::from(k) + shift)).powi(2));
        (2.0 * PI).sqrt()
            * squares
                .map(|t| factor(t) * (-t / (2.0 * s)).exp())
                .sum::<f64>()
    };
    let second = |t: f64| {
        6.0 * s.powi(3) + 2.0 * s * s + t * (2.0 * s * s - 5.0 * s) + t * t * (1.0 - 2.0 * s)
    };
    let third = |t: f64| {
        t.powi(3) * (5.0 - 30.0 * s)
            + t * t * (212.0 * s * s - 60.0 * s)
            + t * (135.0 * s * s - 96.0 * s.powi(3))
            - (30.0 * s.powi(3) + 90.0 * s.powi(4))
    };
    let orders = [
        series(0.5, &|_| 1.0) / z,
        series(0.5, &|t| t - s) / (6.0 * z.powi(4)),
        series(0.5, &second) / (72.0 * z.powi(7)) - series(1.0, &|t| t) / (36.0 * z.powi(3)),
        series(0.5, &third) / (6480.0 * z.powi(10))
            + series(1.0, &|t| t * (3.0 * s - t)) / (216.0 * z.powi(6)),
    ];
    orders
        .iter()
        .rev()
        .fold(0.0, |sum, order| sum / n.sqrt() + order)
}
