//! When the rounds of the search come, and which is the last.
//!
//! A run that stopped by itself is repeated by one that is given its number of sweeps.

use std::ops::RangeInclusive;

/// The topics must have formed before they are judged, which takes longest where there is little text.
/// So the first round comes after this many draws, but within this range of sweeps.
const FIRST_DRAWS: u64 = 40_000_000;
const FIRST_ROUND: RangeInclusive<u32> = 40..=200;
const SWEEPS_APART: u32 = 10;
const MAX_ROUNDS: u32 = 40;
/// The sweeps over the whole corpus, of which the second half gives the samples.
const LAST_STAGE: u32 = 80;
/// The number has settled when it moves by no more than this part of itself, or half a topic.
const TOLERANCE: f64 = 0.015;

/// The sweep of each round so far, and the number of topics that it left.
type Rounds<'a> = &'a [(u32, usize)];

#[derive(Clone, Copy)]
pub(super) struct Schedule {
    iterations: Option<u32>,
    /// Over how many rounds the number must not move.
    patience: usize,
    first_round: u32,
}

impl Schedule {
    pub fn new(iterations: Option<u32>, tokens: u64) -> Self {
        // A split is found by chance, and a small corpus's rounds cost next to nothing.
        let patience = (2_500_000 / tokens.max(1)).clamp(3, 8) as usize;
        let (earliest, latest) = FIRST_ROUND.into_inner();
        Self {
            iterations,
            patience,
            first_round: ((FIRST_DRAWS / tokens.max(1)) as u32).clamp(earliest, latest)
                / SWEEPS_APART
                * SWEEPS_APART,
        }
    }

    pub fn last_stage(self) -> u32 {
        let half = self.iterations.map(|sweeps| sweeps.div_ceil(2));
        half.map_or(LAST_STAGE, |half| half.min(LAST_STAGE))
    }

    /// From the fewest sweeps that the search may take to the most.
    pub fn search_sweeps(self) -> RangeInclusive<u32> {
        let of_rounds = |rounds: u32| self.first_round + SWEEPS_APART * (rounds - 1);
        match self.iterations {
            Some(sweeps) => sweeps - self.last_stage()..=sweeps - self.last_stage(),
            None => of_rounds(self.patience as u32 + 2)..=of_rounds(MAX_ROUNDS),
        }
    }

    /// The most sweeps of the whole run.
    pub fn planned(self) -> u32 {
        self.search_sweeps().end() + self.last_stage()
    }

    /// The sweep after which the next round comes.
    pub fn next_round(self, rounds: Rounds) -> u32 {
        if let Some(&(sweep, _)) = rounds.last() {
            return sweep + SWEEPS_APART;
        }
        // A short run begins its rounds earlier, to leave room for them.
        let end = *self.search_sweeps().end();
        let in_time = end.saturating_sub(SWEEPS_APART * (self.patience as u32 + 1));
        in_time
            .clamp(*FIRST_ROUND.start(), self.first_round)
            .min(end)
    }

    /// The run's last sweep, if the next round is to end the search.
    pub fn last_sweep(self, rounds: Rounds) -> Option<u32> {
        let sweep = self.next_round(rounds);
        let is_late = self.search_sweeps().end().saturating_sub(sweep) < SWEEPS_APART;
        let is_last = is_late || (self.iterations.is_none() && self.has_settled(rounds));
        is_last.then(|| self.iterations.unwrap_or(sweep + LAST_STAGE))
    }

    /// Whether the number has no trend, though it may still go up and down.
    pub fn has_settled(self, rounds: Rounds) -> bool {
        let half = self.patience.div_ceil(2);
        let Some(recent) = rounds.rchunks_exact(self.patience + 1).next() else {
            return false;
        };
        let mean =
            |rounds: Rounds| rounds.iter().map(|round| round.1).sum::<usize>() as f64 / half as f64;
        let earlier = mean(&recent[..half]);
        let later = mean(&recent[recent.len() - half..]);
        (later - earlier).abs() <= (TOLERANCE * later).max(0.5)
    }
}

#[cfg(test)]
mod tests {
    use super::Schedule;

    #[test]
    fn a_number_that_wavers_has_settled_and_one_that_climbs_has_not() {
        let has_settled = |sizes: &[usize]| {
            let rounds = Vec::from_iter((0..).zip(sizes.iter().copied()));
            Schedule::new(None, 100_000).has_settled(&rounds)
        };
        assert!(has_settled(&[64, 45, 43, 46, 48, 43, 47, 44, 46, 47]));
        assert!(!has_settled(&[50, 51, 51, 52, 52, 53, 53, 54, 55]));
        assert!(!has_settled(&[8, 8, 8]));
    }
}
