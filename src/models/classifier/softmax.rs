//! Probabilities and log odds, from one document's unnormalised log probabilities.
//!
//! With many classes this costs more than scoring, so the loops have no calls or branches and the
//! compiler vectorises them. They fuse no operations, so every SIMD level gives the same bits.

use std::f64::consts::LOG2_E;

use crate::compute::SimdLevel;
use crate::compute::dispatch;

/// A smaller exponential is taken as 0. Subnormal numbers are slow.
const MIN_EXPONENT: f64 = -690.0;
/// The log of a probability that is lost in rounding beside that log itself.
const NEGLIGIBLE_LOG: f64 = -50.0;

pub(super) fn to_probabilities(simd: SimdLevel, logs: &mut [f64]) {
    dispatch!(simd.level, _simd => {
        let most = largest(logs);
        for log in logs.iter_mut() {
            *log = exp(*log - most);
        }
        let total = fold(logs, 0.0, |value| value, |a, b| a + b);
        for odds in logs.iter_mut() {
            *odds /= total;
        }
    });
}

/// Gives each of two or more classes its log odds against the rest.
pub(super) fn to_log_odds(simd: SimdLevel, logs: &mut [f64]) {
    dispatch!(simd.level, _simd => {
        let sums = Sums::of(logs);
        for log in logs.iter_mut() {
            *log = sums.log_odds(*log);
        }
        logs[sums.best] = sums.log_odds_of_best;
    });
}

/// One class's value from [`to_log_odds`], to the bit. It spoils `logs`.
pub(super) fn log_odds_of(simd: SimdLevel, logs: &mut [f64], class: usize) -> f64 {
    dispatch!(simd.level, _simd => {
        let sums = Sums::of(logs);
        if class == sums.best { sums.log_odds_of_best } else { sums.log_odds(logs[class]) }
    })
}

/// What all the log odds of one document follow from.
struct Sums {
    best: usize,
    log_odds_of_best: f64,
    /// The log of the sum of all probabilities.
    total: f64,
}

impl Sums {
    /// It spoils the best class's log.
    #[inline(always)]
    fn of(logs: &mut [f64]) -> Self {
        let most = largest(logs);
        let best = logs.iter().position(|&log| log == most).unwrap_or(0);
        logs[best] = f64::NEG_INFINITY;
        // The others are summed at their own scale, since beside the best they may all underflow.
        let next = largest(logs);
        let scaled = fold(
            logs,
            0.0,
            #[inline(always)]
            |log| exp(log - next),
            |a, b| a + b,
        );
        let others = next + libm::log(scaled);
        Self {
            best,
            log_odds_of_best: most - others,
            total: most + libm::log1p(libm::exp(others - most)),
        }
    }

    /// For any class but the best.
    #[inline(always)]
    fn log_odds(&self, log: f64) -> f64 {
        let log = log - self.total;
        log - log_of_complement(exp(log.max(NEGLIGIBLE_LOG)))
    }
}

#[inline(always)]
fn largest(values: &[f64]) -> f64 {
    let larger = |a: f64, b: f64| if a > b { a } else { b };
    fold(values, f64::NEG_INFINITY, |value| value, larger)
}

/// Combines the values' terms in independent lanes, so that no step waits for the last.
#[inline(always)]
fn fold(
    values: &[f64],
    identity: f64,
    term: impl Fn(f64) -> f64,
    combine: impl Fn(f64, f64) -> f64,
) -> f64 {
    const LANES: usize = 16;
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [identity; LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = combine(*lane, term(value));
        }
    }
    let terms = rest.iter().map(|&value| term(value));
    lanes.into_iter().chain(terms).fold(identity, combine)
}

/// e^x for x <= 0, as 2^n e^r with a whole n and the Taylor series of the small r.
#[inline(always)]
fn exp(x: f64) -> f64 {
    // Adding this rounds to a whole number, and leaves that in the lowest bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    // ln 2 in two parts, of which the first times n is exact.
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const TERMS: [f64; 14] = {
        let mut terms = [1.0; 14];
        let mut power = 1;
        while power < terms.len() {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    let bounded = x.max(MIN_EXPONENT);
    let rounded = bounded * LOG2_E + ROUNDER;
    let whole = rounded - ROUNDER;
    let series = polynomial(TERMS, bounded - whole * LN_2_HIGH - whole * LN_2_LOW);
    let value = f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52));
    if x < MIN_EXPONENT { 0.0 } else { value }
}

/// ln(1 - p) for p <= 1/2, by the series of -2 atanh(p / (2 - p)).
#[inline(always)]
fn log_of_complement(p: f64) -> f64 {
    let terms: [f64; 16] = std::array::from_fn(|power| -2.0 / (2 * power + 1) as f64);
    let ratio = p / (2.0 - p);
    ratio * polynomial(terms, ratio * ratio)
}

/// The coefficients start with the constant.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: [f64; N], x: f64) -> f64 {
    let mut sum = coefficients[N - 1];
    for power in (0..N - 1).rev() {
        sum = sum * x + coefficients[power];
    }
    sum
}
