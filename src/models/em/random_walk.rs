//! The M-step for groups that are periods, from one to the next of which a word's log rate in a topic takes a
//! normal step.
//!
//! Each word in each topic is a chain of its own. Its expected count `y_t` in period t is taken as Poisson with
//! mean `m_t = n s_t r_t`, where `n` is its count in all periods, `s_t` the period's share of the topic's tokens,
//! and `ln r` the walk. With `L` the chain's Laplacian, weighted by the steps' precisions, the posterior's mode has
//! `y - m = L ln r`.
//!
//! A walk in `r` itself has a closed form, `(diag(n s) + L) r = y`, which is near that mode. Newton's steps go on
//! from there. So the result depends on the counts alone, and no engine keeps anything between iterations.
//!
//! This is the definition. Twins: `cpu/random_walk.rs` and shaders/em/groups/walk.wgsl.

pub(super) const NEWTON_STEPS: u32 = 2;
/// Every period is taken to have at least this part of the count that it would have without any drift.
pub(super) const LEAST_RATE: f64 = 1e-6;
/// In tokens. A word may have none in a topic.
pub(super) const LEAST_COUNT: f64 = 1e-20;
/// With a step of this variance, two periods are as good as unrelated. Single precision holds up to it.
pub(crate) const MAX_STEP_VARIANCE: f64 = 1e6;

/// Solves `(diag(weights) + L) x = targets`, as Kalman's smoother does. No difference is taken, so it is exact
/// for tiny weights and for variances of zero.
fn solve(weights: &[f64], targets: &[f64], variances: &[f64]) -> Vec<f64> {
    let mut precision = weights[0];
    let mut sum = targets[0];
    let mut gains = Vec::new();
    let mut values = Vec::new();
    for (step, variance) in variances.iter().enumerate() {
        let gain = 1.0 / (1.0 + variance * precision);
        gains.push(gain);
        values.push(variance * gain * sum);
        precision = gain * precision + weights[step + 1];
        sum = gain * sum + targets[step + 1];
    }
    values.push(sum / precision);
    for (step, gain) in gains.iter().enumerate().rev() {
        values[step] += gain * values[step + 1];
    }
    values
}

/// One chain's counts, as they would be if all the topic's tokens were of each period. Averaged by `shares`, they
/// are its count in all periods.
fn smooth_chain(counts: &[f64], shares: &[f64], variances: &[f64]) -> Vec<f64> {
    let periods = 0..counts.len();
    // The equations are divided by the count in all periods, which keeps their terms near 1.
    let pooled = counts.iter().sum::<f64>().max(LEAST_COUNT);
    let variances = Vec::from_iter(variances.iter().map(|variance| variance * pooled));
    let seen = (periods.clone()).map(|t| counts[t] / pooled + LEAST_RATE * shares[t]);
    let seen = Vec::from_iter(seen);
    let mut rates = solve(shares, &seen, &variances);
    for _ in 0..NEWTON_STEPS {
        let mut weights = Vec::new();
        let mut targets = Vec::new();
        for t in periods.clone() {
            let expected = shares[t] * rates[t];
            // The true curvature is `expected`. Where more is seen, a step by that alone would overshoot.
            let weight = expected.max((expected + seen[t]) / 2.0);
            weights.push(weight);
            targets.push(weight * libm::log(rates[t]) + seen[t] - expected);
        }
        let logs = solve(&weights, &targets, &variances);
        rates = logs.into_iter().map(libm::exp).collect();
    }
    let mean: f64 = periods.map(|t| shares[t] * rates[t]).sum();
    rates.iter().map(|rate| pooled * rate / mean).collect()
}

/// Smooths one word's chains. `counts` and `shares` are periods x topics, and `variances` has one for each step.
pub(super) fn smooth_word(counts: &mut [f64], shares: &[f64], variances: &[f64]) {
    let topics = counts.len() / (variances.len() + 1);
    for topic in 0..topics {
        let chain = |table: &[f64]| Vec::from_iter(table[topic..].iter().step_by(topics).copied());
        let smoothed = smooth_chain(&chain(counts), &chain(shares), variances);
        for (period, count) in smoothed.into_iter().enumerate() {
            counts[period * topics + topic] = count;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COUNTS: [f64; 5] = [40.0, 3.0, 0.0, 0.0, 12.0];
    /// The third period is all but empty.
    const SHARES: [f64; 5] = [0.3, 0.1, 1e-12, 0.4, 0.2];

    /// The posterior's mode, by many small steps along its gradient.
    fn mode(variances: &[f64]) -> Vec<f64> {
        let pooled: f64 = COUNTS.iter().sum();
        let mut logs = [0.0_f64; 5];
        for _ in 0..20_000 {
            let mut gradient =
                [0, 1, 2, 3, 4].map(|t| COUNTS[t] - pooled * SHARES[t] * logs[t].exp());
            for (t, variance) in variances.iter().enumerate() {
                let pull = (logs[t + 1] - logs[t]) / variance;
                gradient[t] += pull;
                gradient[t + 1] -= pull;
            }
            (0..5).for_each(|t| logs[t] += 0.004 * gradient[t]);
        }
        logs.iter().map(|log| pooled * log.exp()).collect()
    }

    #[test]
    fn a_chain_ends_near_the_mode_of_its_posterior() {
        for scale in [0.02, 0.2, 1.0] {
            let variances = [1.0, 2.0, 1.0, 3.0].map(|gap| gap * scale);
            let found = smooth_chain(&COUNTS, &SHARES, &variances);
            for (found, exact) in found.iter().zip(mode(&variances)) {
                assert!((found / exact).ln().abs() < 0.05, "{found} for {exact}");
            }
        }
    }

    #[test]
    fn without_drift_every_period_has_the_pooled_count_and_with_endless_drift_its_own() {
        for count in smooth_chain(&COUNTS, &SHARES, &[0.0; 4]) {
            assert!((count - 55.0).abs() < 1e-6, "{count}");
        }
        let free = smooth_chain(&COUNTS, &SHARES, &[MAX_STEP_VARIANCE; 4]);
        for t in [0, 1, 3, 4] {
            assert!((free[t] - COUNTS[t] / SHARES[t]).abs() < 1e-2, "{free:?}");
        }
    }
}
