//! McNemar's exact test of whether two classifiers are right equally often.
//!
//! A text's lead is how many more of its documents one classifier got right than the other. If the
//! two are equally good, each lead is as likely to have the other sign. A text of one document
//! leads by 1 at most, and then this is the binomial test on the documents that only one got right.

use std::f64::consts::{LN_2, SQRT_2};

use statrs::function::factorial::ln_binomial;

/// With more leads of over 1, their sum is taken to be normal.
const MAX_EXACT_LARGE_LEADS: usize = 1000;

/// The two-sided p-value: the chance that random signs give the leads a sum as far from 0.
pub(super) fn p_value(leads: &[i64]) -> f64 {
    let sizes = || leads.iter().map(|lead| lead.unsigned_abs() as usize);
    let observed = leads.iter().sum::<i64>().unsigned_abs() as usize;
    if observed == 0 {
        return 1.0;
    }
    let large = Vec::from_iter(sizes().filter(|&size| size > 1));
    if large.len() > MAX_EXACT_LARGE_LEADS {
        let variance: f64 = sizes().map(|size| (size as f64).powi(2)).sum();
        // Sums go in steps of 2, so the correction for continuity is 1.
        return libm::erfc((observed - 1) as f64 / (SQRT_2 * variance.sqrt()));
    }

    // A sum is as far out if the leads of one sign add up to no more than this.
    let limit = (sizes().sum::<usize>() - observed) / 2;
    let mut chances = vec![0.0; limit + 1];
    chances[0] = 1.0;
    for size in large {
        for total in (0..=limit).rev() {
            let with_it = total.checked_sub(size).map_or(0.0, |rest| chances[rest]);
            chances[total] = (chances[total] + with_it) / 2.0;
        }
    }
    let ones = sizes().filter(|&size| size == 1).count() as u64;
    let mut at_most = 0.0;
    let mut tail = 0.0;
    for (taken, chance) in (0..).zip(chances.into_iter().rev()) {
        if taken <= ones {
            at_most += libm::exp(ln_binomial(ones, taken) - ones as f64 * LN_2);
        }
        tail += at_most * chance;
    }
    (2.0 * tail).min(1.0)
}
