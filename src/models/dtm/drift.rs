//! Choosing the drift: a walk along a ladder of values, to the one under which held-out documents are likeliest.
//!
//! The drift cannot be fitted from the topics' own steps, since those are shrunk by it and would shrink it in turn.

use serde::{Deserialize, Serialize};

use crate::corpus::Timeline;

/// The variances that are tried, for the walk from the first period to the last.
const LADDER: [f64; 10] = [
    0.0,
    1.0 / 64.0,
    1.0 / 16.0,
    0.25,
    1.0,
    4.0,
    16.0,
    64.0,
    256.0,
    1024.0,
];
/// Most corpora's best is near this rung.
const FIRST_RUNG: usize = 5;
/// Each rung but the first two is this many times the one below.
const RATIO: f64 = 4.0;
/// A larger drift must gain this much for each held-out token, which is 0.02% of the perplexity.
const MIN_GAIN: f64 = 2e-4;
/// No search tries more rungs.
pub(super) const MAX_TRIALS: usize = FIRST_RUNG + 1;

/// The time that the ladder's variances are for. A few long gaps, as after wrong dates, do not add to it.
pub(super) fn usual_span(timeline: &Timeline) -> f64 {
    let mut gaps = Vec::from_iter(timeline.gaps());
    gaps.sort_unstable_by(f64::total_cmp);
    gaps[(gaps.len() - 1) / 2] * gaps.len() as f64
}

/// Each rung that has been tried, with the held-out documents' bound for each token.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Search(Vec<(usize, f64)>);

impl Search {
    pub fn trials(&self) -> usize {
        self.0.len()
    }

    fn score(&self, rung: usize) -> Option<f64> {
        let trial = self.0.iter().find(|trial| trial.0 == rung);
        trial.map(|&(_, score)| score)
    }

    /// The lowest rung that is as good as any.
    fn best(&self) -> Option<usize> {
        let highest = self.0.iter().map(|trial| trial.1).fold(f64::MIN, f64::max);
        let good = self.0.iter().filter(|trial| trial.1 >= highest - MIN_GAIN);
        good.map(|&(rung, _)| rung).min()
    }

    /// A neighbour of the best rung that has not been tried, the lower first.
    fn next_rung(&self) -> Option<usize> {
        let Some(best) = self.best() else {
            return self.0.is_empty().then_some(FIRST_RUNG);
        };
        let neighbours = best.saturating_sub(1)..LADDER.len().min(best + 2);
        neighbours
            .into_iter()
            .find(|&rung| self.score(rung).is_none())
    }

    /// Makes the next trial, of a variance over the whole span. It returns the score.
    pub fn try_next<E>(&mut self, score_of: impl FnOnce(f64) -> Result<f64, E>) -> Result<f64, E> {
        let rung = self.next_rung().expect("the search is not over");
        let score = score_of(LADDER[rung])?;
        self.0.push((rung, score));
        Ok(score)
    }

    /// The drift for each unit of time, to two figures, once the search is over. Between rungs it is at the top of
    /// a parabola in its logarithm.
    pub fn choice(&self, span: f64) -> Option<f64> {
        let best = self.best().filter(|_| self.next_rung().is_none())?;
        let around = || {
            Some([
                self.score(best - 1)?,
                self.score(best)?,
                self.score(best + 1)?,
            ])
        };
        let shift = match (best > 1).then(around).flatten() {
            Some([below, at, above]) if 2.0 * at > below + above => {
                ((above - below) / (2.0 * (2.0 * at - below - above))).clamp(-0.5, 0.5)
            }
            _ => 0.0,
        };
        let drift = LADDER[best] * libm::pow(RATIO, shift) / span;
        Some(format!("{drift:.1e}").parse().expect("it is a number"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The choice for a span of 10.
    fn search(score: impl Fn(f64) -> f64) -> f64 {
        let mut search = Search::default();
        while search.choice(10.0).is_none() {
            search
                .try_next(|variance| Ok::<_, ()>(score(variance)))
                .unwrap();
        }
        assert!(search.trials() <= MAX_TRIALS);
        search.choice(10.0).unwrap()
    }

    #[test]
    fn the_search_finds_the_top_of_a_parabola_on_either_side_of_its_start() {
        for best in [0.13, 2.5, 4.0, 90.0] {
            let found = search(|variance| -(variance.max(1e-9) / best).ln().powi(2));
            assert!(
                (found * 10.0 / best - 1.0).abs() < 1e-9,
                "{found} for {best}"
            );
        }
    }

    #[test]
    fn it_ends_at_zero_if_drift_gains_next_to_nothing_and_at_the_top_if_more_always_gains() {
        assert_eq!(search(|variance| 1e-5 * variance), 0.0);
        assert_eq!(search(|variance| variance), 100.0);
    }
}
