//! The k-sample Anderson-Darling test of Scholz and Stephens (1987), in its form for ties.

use super::{Test, sorted};

/// Their table gives no p-value outside this range, so one at an end means "at most" or "at least".
pub(crate) const ANDERSON_DARLING_P_RANGE: (f64, f64) = (0.001, 0.25);

/// A level, and its critical value as `b0 + b1 / sqrt(k - 1) + b2 / (k - 1)`: their table 2.
const CRITICAL_VALUES: [(f64, [f64; 3]); 7] = [
    (0.25, [0.675, -0.245, -0.105]),
    (0.1, [1.281, 0.25, -0.305]),
    (0.05, [1.645, 0.678, -0.362]),
    (0.025, [1.96, 1.149, -0.391]),
    (0.01, [2.326, 1.822, -0.396]),
    (0.005, [2.573, 2.364, -0.345]),
    (0.001, [3.085, 3.615, -0.154]),
];

/// Tests whether the samples share one distribution, and gives the standardised statistic. None
/// without two samples, four values and two distinct ones.
pub fn anderson_darling(samples: &[&[f64]]) -> Option<Test> {
    let pooled = sorted(&samples.concat());
    if samples.len() < 2
        || pooled.len() < 4
        || pooled.first() == pooled.last()
        || samples.iter().any(|s| s.is_empty())
    {
        return None;
    }
    let total = pooled.len() as f64;
    let departure = |sample: &&[f64]| {
        let sample = sorted(sample);
        let mut sum = 0.0;
        let mut own_before = 0;
        let mut all_before = 0;
        for tied in pooled.chunk_by(f64::eq) {
            let own = sample[own_before..]
                .iter()
                .take_while(|&&x| x == tied[0])
                .count();
            // Tied values count half.
            let own_rank = own_before as f64 + own as f64 / 2.0;
            let rank = all_before as f64 + tied.len() as f64 / 2.0;
            let gap = total * own_rank - sample.len() as f64 * rank;
            let ties = tied.len() as f64;
            sum += ties * gap * gap / (rank * (total - rank) - total * ties / 4.0);
            (own_before, all_before) = (own_before + own, all_before + tied.len());
        }
        sum / sample.len() as f64
    };
    let raw = samples.iter().map(departure).sum::<f64>() * (total - 1.0) / (total * total);
    let freedom = samples.len() as f64 - 1.0;
    let statistic = (raw - freedom) / null_variance(samples).sqrt();
    statistic.is_finite().then(|| Test {
        statistic,
        p: p_value(statistic, freedom),
    })
}

/// Their equation 4.
fn null_variance(samples: &[&[f64]]) -> f64 {
    let total: usize = samples.iter().map(|sample| sample.len()).sum();
    let inverse_sizes: f64 = samples.iter().map(|sample| 1.0 / sample.len() as f64).sum();
    let mut h = 0.0;
    let mut g = 0.0;
    for j in (1..total).rev() {
        g += h / (total - j) as f64;
        h += 1.0 / j as f64;
    }
    let k = samples.len() as f64;
    let n = total as f64;
    let coefficients = [
        (4.0 * g - 6.0) * (k - 1.0) + (10.0 - 6.0 * g) * inverse_sizes,
        (2.0 * g - 4.0) * k * k + 8.0 * h * k + (2.0 * g - 14.0 * h - 4.0) * inverse_sizes
            - 8.0 * h
            + 4.0 * g
            - 6.0,
        (6.0 * h + 2.0 * g - 2.0) * k * k
            + (4.0 * h - 4.0 * g + 6.0) * k
            + (2.0 * h - 6.0) * inverse_sizes
            + 4.0 * h,
        (2.0 * h + 6.0) * k * k - 4.0 * h * k,
    ];
    coefficients.iter().fold(0.0, |sum, c| sum * n + c) / ((n - 1.0) * (n - 2.0) * (n - 3.0))
}

/// From the least-squares parabola through the table's log levels, as SciPy has it.
fn p_value(statistic: f64, freedom: f64) -> f64 {
    let xs = CRITICAL_VALUES.map(|(_, [b0, b1, b2])| b0 + b1 / freedom.sqrt() + b2 / freedom);
    if statistic < xs[0] {
        return ANDERSON_DARLING_P_RANGE.1;
    } else if statistic > xs[xs.len() - 1] {
        return ANDERSON_DARLING_P_RANGE.0;
    }
    // Gram-Schmidt on 1, x and x squared, each with its value at the statistic carried along last.
    let logs = CRITICAL_VALUES.map(|(level, _)| level.ln());
    let dot = |a: &[f64], b: &[f64]| {
        a.iter()
            .zip(b)
            .take(xs.len())
            .map(|(a, b)| a * b)
            .sum::<f64>()
    };
    let mut basis = Vec::<Vec<f64>>::new();
    let mut log_p = 0.0;
    for power in 0..3 {
        let mut next = Vec::from_iter(xs.iter().chain([&statistic]).map(|x| x.powi(power)));
        for earlier in &basis {
            let part = dot(&next, earlier) / dot(earlier, earlier);
            next.iter_mut()
                .zip(earlier)
                .for_each(|(x, e)| *x -= part * e);
        }
        log_p += dot(&next, &logs) / dot(&next, &next) * next[xs.len()];
        basis.push(next);
    }
    log_p.exp()
}
