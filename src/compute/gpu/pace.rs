//! How much work one submission may hold, learnt from the time that earlier ones took.

use std::time::Duration;

/// Long enough to hide its own cost, and short enough for a screen and for a watchdog.
const SUBMISSION_TIME: Duration = Duration::from_millis(100);

/// In the caller's unit of work. It starts at nothing, so the first submission is a single dispatch.
#[derive(Default)]
pub(super) struct Pace(f64);

impl Pace {
    /// How many of the first items make a submission: one at least.
    pub fn take(&self, works: impl Iterator<Item = usize>) -> usize {
        let totals = works.scan(0, |total, work| {
            *total += work;
            Some(*total as f64)
        });
        totals.take_while(|&total| total <= self.0).count().max(1)
    }

    /// It grows by steps, since like amounts of work can take unlike times.
    pub fn took(&mut self, work: usize, time: Duration) {
        let fitting = work as f64 * SUBMISSION_TIME.div_duration_f64(time);
        self.0 = fitting.min(2.0 * self.0.max(work as f64));
    }

    /// For a submission that was over before anyone waited for it.
    pub fn took_at_most(&mut self, work: usize, time: Duration) {
        let before = self.0;
        self.took(work, time);
        self.0 = self.0.max(before);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_settle_at_100_ms_on_fast_and_slow_devices() {
        let mut pace = Pace::default();
        for (microseconds_each, wanted) in [(10, 10_000), (5000, 20), (100, 1000), (300_000, 1)] {
            let mut taken = 0;
            for _ in 0..20 {
                taken = pace.take(std::iter::repeat_n(7, 1 << 20));
                let time = Duration::from_micros(taken as u64 * microseconds_each);
                pace.took(7 * taken, time);
            }
            assert!(taken.abs_diff(wanted) <= 1, "{taken} for {wanted}");
        }
    }

    #[test]
    fn a_late_look_at_the_clock_does_not_slow_the_pace() {
        let mut pace = Pace(50.0);
        pace.took_at_most(50, Duration::from_secs(9));
        assert_eq!(pace.take(std::iter::repeat_n(1, 99)), 50);
    }
}
