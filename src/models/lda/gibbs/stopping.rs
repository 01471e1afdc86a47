//! How long a run is, when no number of sweeps is given. The chain burns in until its likelihood
//! levels off, and then goes on for the samples that the model is the mean of.

use std::ops::RangeInclusive;

use crate::models::topic::SAMPLED_SWEEPS;

pub(super) const MAX_SWEEPS: u32 = 1000;
/// Sweeps between updates of the priors and checks of the likelihood.
pub(super) const CHECK_INTERVAL: u32 = 10;
/// A run has spare topics for this many sweeps, or for its first half.
pub(super) const SWEEPS_WITH_SPARES: u32 = 60;
/// A shorter run is still climbing when it ends, so it has no spare topics, and keeps its last sample.
pub(super) const LONG_RUN: u32 = 100;
/// The checks in each of the two windows that are compared.
const WINDOW: usize = 2;
/// A rise in the log-likelihood per token, from one window to the next.
const MIN_GAIN: f64 = 0.01;
/// The likelihood dips for a while after the priors are first refitted, which is no plateau.
const MIN_BURN_IN: u32 = 160;
/// A small corpus's likelihood is too noisy to stop by, and its sweeps cost next to nothing.
const MIN_DRAWS: u64 = 100_000_000;

/// From the fewest sweeps that a run on this many tokens may take, to the most.
pub(super) fn possible_sweeps(tokens: u64) -> RangeInclusive<u64> {
    let burn_in = MIN_DRAWS.div_ceil(tokens).max(MIN_BURN_IN.into());
    let fewest = burn_in + u64::from(SAMPLED_SWEEPS);
    fewest.min(MAX_SWEEPS.into())..=MAX_SWEEPS.into()
}

/// The run's last sweep, if the last check of `history` ends the burn-in.
pub(super) fn last_sweep(history: &[(u32, f64)], tokens: u64) -> Option<u32> {
    let last = history.last()?.0 + SAMPLED_SWEEPS;
    let mean = |checks: &[(u32, f64)]| checks.iter().map(|c| c.1).sum::<f64>() / WINDOW as f64;
    let mut windows = history.rchunks_exact(WINDOW).map(mean);
    let gain = windows.next()? - windows.next()?;
    (gain < MIN_GAIN && possible_sweeps(tokens).contains(&last.into())).then_some(last)
}

#[cfg(test)]
mod tests {
    use super::last_sweep;

    #[test]
    fn the_burn_in_ends_on_a_plateau_but_not_on_a_climb_or_at_the_start() {
        let curve = |checks: u32, gain_per_check: f64| -> Vec<(u32, f64)> {
            let point = |check| (10 * check, -8.0 + gain_per_check * f64::from(check));
            (1..=checks).map(point).collect()
        };
        let million = 1_000_000;
        assert_eq!(last_sweep(&curve(20, 0.004), million), Some(240));
        assert_eq!(last_sweep(&curve(20, 0.006), million), None);
        assert_eq!(last_sweep(&curve(15, 0.0), 100 * million), None);
        // A small corpus goes on, and no run passes the limit.
        assert_eq!(last_sweep(&curve(20, 0.0), million / 10), None);
        assert_eq!(last_sweep(&curve(97, 0.0), million), None);
    }
}
