//! A paired bootstrap of the difference between two classifiers' macro F1.
//!
//! Texts are drawn with replacement, and both classifiers are scored on the same draw. Texts with
//! the same true and given labels are of one kind, and a common kind is drawn all at once, so the
//! time depends more on the number of kinds than on that of texts.

use std::collections::BTreeMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::Binomial;
use rayon::prelude::*;

use super::intervals::{Interval, TAIL};
use super::tally::Tally;
use crate::compute::random::mix64;
use crate::{Event, Observer, Result};

const MAX_RESAMPLES: usize = 10_000;
const MIN_RESAMPLES: usize = 1000;
/// Between those limits, the resamples take about this many steps in all.
const MAX_STEPS: usize = 1 << 29;
const RESAMPLES_PER_REPORT: usize = 100;
/// From this many texts of a kind on, one binomial draw is quicker than drawing each.
const MIN_COMMON_TEXTS: u64 = 32;
/// A smaller difference is one of rounding.
const TIE: f64 = 1e-12;

/// One document's true label, and the labels that the two classifiers gave it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair {
    pub truth: u32,
    pub given: [u32; 2],
}

/// The second classifier's macro F1 less the first's.
pub(super) struct Bootstrap {
    pub difference: f64,
    /// The middle 95% of the resamples.
    pub interval: Interval,
    /// Twice the share of the resamples that lie at 0 or beyond it, on the less common side.
    pub p: f64,
    pub resamples: usize,
}

/// The distinct pairs of a text's documents, each with its count.
type Kind = Vec<(Pair, i64)>;

struct Texts {
    labels: usize,
    /// The pairs of all kinds, each with its kind's place and its count in one text.
    cells: Vec<(usize, Pair, i64)>,
    /// How many texts there are of each kind.
    counts: Vec<u64>,
    common_kinds: Vec<usize>,
    /// The kind of each text whose kind is not common.
    rare_texts: Vec<u32>,
}

impl Bootstrap {
    /// Each of `texts` has its documents' pairs in order, with places among this many `labels`.
    pub fn new(
        texts: &[&[Pair]],
        labels: usize,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let texts = Texts::new(texts, labels);
        let steps = texts.rare_texts.len() + texts.cells.len() + labels;
        let resamples = (MAX_STEPS / steps).clamp(MIN_RESAMPLES, MAX_RESAMPLES);
        let resample = |number: usize| {
            let seed = mix64(seed).wrapping_add(number as u64);
            texts.difference(&texts.draw(&mut Xoshiro256PlusPlus::seed_from_u64(seed)))
        };
        let mut differences = Vec::new();
        for start in (0..resamples).step_by(RESAMPLES_PER_REPORT) {
            let end = resamples.min(start + RESAMPLES_PER_REPORT);
            differences.par_extend((start..end).into_par_iter().map(resample));
            observer.report(Event::Iterated {
                unit: "resample",
                done: end as u64,
                planned: resamples as u64,
            })?;
        }

        differences.sort_unstable_by(f64::total_cmp);
        let outside = (TAIL * resamples as f64) as usize;
        let not_above = differences.partition_point(|&value| value <= TIE);
        let not_below = resamples - differences.partition_point(|&value| value < -TIE);
        // Adding 1 keeps a finite number of resamples from claiming a p of 0.
        let tail = (not_above.min(not_below) + 1) as f64 / (resamples + 1) as f64;
        Ok(Self {
            difference: texts.difference(&texts.counts),
            interval: Interval {
                low: differences[outside],
                high: differences[resamples - 1 - outside],
            },
            p: (2.0 * tail).min(1.0),
            resamples,
        })
    }
}

impl Texts {
    fn new(texts: &[&[Pair]], labels: usize) -> Self {
        let mut kinds = BTreeMap::<Kind, u64>::new();
        for text in texts {
            let runs = text.chunk_by(|a, b| a == b);
            let kind = runs.map(|run| (run[0], run.len() as i64)).collect();
            *kinds.entry(kind).or_default() += 1;
        }
        let mut all = Self {
            labels,
            cells: Vec::new(),
            counts: kinds.values().copied().collect(),
            common_kinds: Vec::new(),
            rare_texts: Vec::new(),
        };
        for (at, (kind, count)) in kinds.into_iter().enumerate() {
            let cells = kind.into_iter().map(|(pair, times)| (at, pair, times));
            all.cells.extend(cells);
            match count >= MIN_COMMON_TEXTS {
                true => all.common_kinds.push(at),
                false => all.rare_texts.extend((0..count).map(|_| at as u32)),
            }
        }
        all
    }

    /// How many texts of each kind one resample has.
    fn draw(&self, random: &mut Xoshiro256PlusPlus) -> Vec<u64> {
        let mut drawn = vec![0; self.counts.len()];
        let mut texts_left: u64 = self.counts.iter().sum();
        let mut draws_left = texts_left;
        for &kind in &self.common_kinds {
            let share = self.counts[kind] as f64 / texts_left as f64;
            let binomial = Binomial::new(draws_left, share).expect("a share is at most 1");
            drawn[kind] = random.sample(binomial);
            draws_left -= drawn[kind];
            texts_left -= self.counts[kind];
        }
        for _ in 0..draws_left {
            let text = random.random_range(0..self.rare_texts.len());
            drawn[self.rare_texts[text] as usize] += 1;
        }
        drawn
    }

    /// The difference on a set with this many texts of each kind.
    fn difference(&self, counts: &[u64]) -> f64 {
        let mut tallies = [Tally::new(self.labels), Tally::new(self.labels)];
        for &(kind, pair, in_text) in &self.cells {
            let times = in_text * counts[kind] as i64;
            for (tally, given) in tallies.iter_mut().zip(pair.given) {
                tally.add(pair.truth as usize, given as usize, times);
            }
        }
        tallies[1].macro_f1() - tallies[0].macro_f1()
    }
}
