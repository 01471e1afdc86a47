//! Elementary and special functions on 16 lanes, to about one part in a million.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::{f32x16, i32x16, prelude::*};

/// The value at `x` of a polynomial whose coefficients start at the highest power.
#[inline(always)]
pub(crate) fn polynomial<S: Simd, const N: usize>(
    x: f32x16<S>,
    coefficients: [f32; N],
) -> f32x16<S> {
    let mut value = f32x16::splat(x.simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        value = value.mul_add(x, coefficient);
    }
    value
}

/// For `x` up to 80. Below -80 it gives `exp(-80)`, so that no result is subnormal.
#[inline(always)]
pub(crate) fn exp<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    // The first part has so few bits that its product with `power` is exact.
    const LN_2_PARTS: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let x = x.max(-80.0);
    let power = (x * LOG2_E).round_ties_even();
    let rest = power.mul_add(-LN_2_PARTS[1], power.mul_add(-LN_2_PARTS[0], x));
    let series = [
        1.0 / 720.0,
        1.0 / 120.0,
        1.0 / 24.0,
        1.0 / 6.0,
        0.5,
        1.0,
        1.0,
    ];
    let scale = (power.to_int::<i32x16<S>>() + 127) << 23;
    polynomial(rest, series) * scale.bitcast::<f32x16<S>>()
}

/// `x` as a power of two times a number from 0.71 to 1.41.
#[inline(always)]
fn split<S: Simd>(x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let bits = x.bitcast::<i32x16<S>>();
    let power = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    (power.to_float(), (bits - (power << 23)).bitcast())
}

/// For normal, positive `x`.
#[inline(always)]
pub(crate) fn ln<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let (power, near_one) = split(x);
    let s = (near_one - 1.0) / (near_one + 1.0);
    let series = polynomial(s * s, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]);
    power.mul_add(LN_2, s * series)
}

/// Within 4e-7 and rounding, with no division. It is finite at zero.
#[inline(always)]
pub(crate) fn rough_log2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    // The polynomial with the least greatest error on the range of `split`.
    const FITTED: [f32; 7] = [
        0.170_634_51,
        -0.272_698,
        0.297_262_6,
        -0.358_961_85,
        0.480_465_02,
        -0.721_375_9,
        1.442_699_7,
    ];
    let (power, near_one) = split(x);
    let t = near_one - 1.0;
    polynomial(t, FITTED).mul_add(t, power)
}

/// `exp(digamma(x))` as `factor * exp(exponent)`, for `x` from 1e-30 to 1e18.
///
/// The product itself underflows from `x` = 0.01 down, so callers rescale the exponent first.
/// Twin: shaders/em/exp_digamma.wgsl.
#[inline(always)]
pub(crate) fn exp_digamma<S: Simd>(x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    // digamma(x) = digamma(x + 4) - 1/x - 1/(x + 3) - 1/(x + 1) - 1/(x + 2)
    let outer = x * (x + 3.0);
    let exponent = x.mul_add(-2.0, -3.0) * (1.0 / outer + 1.0 / (outer + 2.0));
    // The asymptotic series of exp(digamma(u + 1/2)).
    let u = x + 3.5;
    let inverse = 1.0 / u;
    let series = [10_313.0 / 2_903_040.0, -37.0 / 5760.0, 1.0 / 24.0];
    let factor = polynomial(inverse * inverse, series).mul_add(inverse, u);
    (factor, exponent)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::compute::SimdLevel;
    use crate::compute::dispatch;

    #[test]
    fn each_function_matches_its_double_precision_form_at_every_level() {
        for level in SimdLevel::available() {
            for x in (-600..1200).map(|step| 10f32.powf(step as f32 / 100.0)) {
                let (log, log2, back, (factor, exponent)) = dispatch!(level.level, simd => {
                    let x = f32x16::splat(simd, x);
                    let (factor, exponent) = exp_digamma(x);
                    (ln(x)[0], rough_log2(x)[0], exp(-ln(x))[0], (factor[0], exponent[0]))
                });
                let x = f64::from(x);
                let log = f64::from(log);
                let back = f64::from(back);
                assert!((log - x.ln()).abs() <= 3e-7 * x.ln().abs(), "ln {x}");
                assert!(
                    (f64::from(log2) - x.log2()).abs() <= 4e-7 + 1e-7 * x.log2().abs(),
                    "log2 {x}"
                );
                assert!((back * log.exp() - 1.0).abs() < 4e-7, "exp {log}");
                let digamma = statrs::function::gamma::digamma(x);
                let found = f64::from(factor).ln() + f64::from(exponent);
                assert!(
                    (found - digamma).abs() < 1e-6 * digamma.abs().max(1.0),
                    "{x}"
                );
            }
        }
    }
}
