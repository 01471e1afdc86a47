//! Special functions whose bits are the same on every system, since `libm` is plain Rust.

pub(crate) use libm::lgamma as ln_gamma;

/// The derivative of [`ln_gamma`], for positive `x`, to about 1e-13.
pub(crate) fn digamma(mut x: f64) -> f64 {
    let mut shift = 0.0;
    while x < 10.0 {
        shift += 1.0 / x;
        x += 1.0;
    }
    let y = 1.0 / (x * x);
    let coefficients = [
        1.0 / 132.0,
        1.0 / 240.0,
        1.0 / 252.0,
        1.0 / 120.0,
        1.0 / 12.0,
    ];
    let series = coefficients.iter().fold(0.0, |sum, c| y * (c - sum));
    libm::log(x) - 0.5 / x - series - shift
}

#[cfg(test)]
mod tests {
    #[test]
    fn digamma_matches_statrs() {
        for x in [1e-6, 0.01, 0.5, 1.0, 9.99, 10.0, 123.4, 1e9] {
            let ours = super::digamma(x);
            let theirs = statrs::function::gamma::digamma(x);
            assert!((ours - theirs).abs() < 1e-11 * theirs.abs().max(1.0), "{x}");
        }
    }
}
