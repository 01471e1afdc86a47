//! The M-step for topics whose words differ between groups of documents.
//!
//! The table has a row for each word in each group, and a word's rows are neighbours. To the E-step
//! and the sum by word those are ordinary words. In group a, topic k gives word w a probability in
//! proportion to `y_kw g_aw u_akw`, where `y` are the expected counts. That is the log-linear model of the
//! structural topic model, with `g` the group's own use of the word and `u` its use in one topic.
//!
//! Both factors have Gamma priors of mean 1, so each is a ratio of counts, `(1 + v seen) / (1 + v expected)`,
//! for a prior variance `v`. The rows are then scaled so that every group has the whole of each topic's total.
//!
//! Groups that are periods follow a [random walk](super::random_walk) instead, and are scaled likewise.

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::documents::sum_over_rows;
use crate::Result;

/// In tokens. It keeps the ratios of an empty topic finite.
const LEAST_TOTAL: f64 = 1e-6;

/// The prior variances of the factors by which groups differ. At 0 all groups have the same topics.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Factors {
    /// Of `g`, a group's use of a word in all topics.
    pub of_words: f64,
    /// Of `u`, its use in one topic.
    pub in_topics: f64,
}

/// What ties the groups' topics together.
#[derive(Debug, Clone, Copy)]
pub(crate) enum GroupPrior<'a> {
    Factors(Factors),
    /// The groups are periods in order, and these are the variances of the steps between them.
    RandomWalk(&'a [f64]),
}

impl GroupPrior<'_> {
    /// All groups have the same topics.
    pub const SAME: Self = Self::Factors(Factors {
        of_words: 0.0,
        in_topics: 0.0,
    });
}

/// A table of counts by word, group and topic, wherever an engine keeps it. Arrays are groups x topics.
pub(super) trait GroupedCounts {
    fn sum_by_group(&mut self) -> Result<Array2<f64>>;

    /// Does to each word what [`shrink_word`] defines.
    fn shrink(&mut self, shares: &Array2<f64>, variances: Factors) -> Result<()>;

    /// Does to each word what [`smooth_word`](super::random_walk::smooth_word) defines.
    fn smooth(&mut self, shares: &Array2<f64>, variances: &[f64]) -> Result<()>;

    fn multiply(&mut self, factors: &Array2<f64>) -> Result<()>;

    /// Turns sums by word into the groups' topics. It returns each group's share of each topic's tokens.
    fn fit_groups(&mut self, prior: GroupPrior) -> Result<Array2<f64>> {
        let seen = self.sum_by_group()? + LEAST_TOTAL;
        let totals = seen.sum_axis(Axis(0));
        let shares = seen / &totals;
        match prior {
            GroupPrior::Factors(variances) => self.shrink(&shares, variances)?,
            GroupPrior::RandomWalk(variances) => self.smooth(&shares, variances)?,
        }
        let fitted = self.sum_by_group()? + LEAST_TOTAL;
        self.multiply(&(fitted.mapv(f64::recip) * &totals))?;
        Ok(shares)
    }
}

/// Replaces one word's counts, as groups x topics, by those that each topic would have if all its tokens
/// were of that group. Averaged by `shares`, they are the word's counts over all groups.
fn shrink_word(counts: &mut [f64], shares: &[f64], variances: Factors, scratch: &mut [f64]) {
    let topics = scratch.len() / 2;
    let ratio = |variance: f64, seen: f64, expected: f64| {
        (1.0 + variance * seen) / (1.0 + variance * expected)
    };
    scratch.fill(0.0);
    let (pooled, mean_lifts) = scratch.split_at_mut(topics);
    for row in counts.chunks(topics) {
        pooled.iter_mut().zip(row).for_each(|(sum, n)| *sum += n);
    }
    for (row, shares) in counts.chunks_mut(topics).zip(shares.chunks(topics)) {
        let expected = shares.iter().zip(&*pooled).map(|(share, n)| share * n);
        let of_group = ratio(variances.of_words, row.iter().sum(), expected.sum());
        for k in 0..topics {
            let expected = shares[k] * pooled[k] * of_group;
            row[k] = of_group * ratio(variances.in_topics, row[k], expected);
            mean_lifts[k] += shares[k] * row[k];
        }
    }
    for lifts in counts.chunks_mut(topics) {
        for k in 0..topics {
            lifts[k] *= pooled[k] / mean_lifts[k];
        }
    }
}

/// A host engine's form of [`GroupedCounts::smooth`], on all the cells.
pub(super) type Smooth<'a> = &'a dyn Fn(&mut [f64], &Array2<f64>, &[f64]);

/// The table on the host.
pub(super) struct GroupedCells<'a> {
    pub cells: &'a mut [f64],
    pub groups: usize,
    pub topics: usize,
    pub smooth: Smooth<'a>,
}

impl GroupedCounts for GroupedCells<'_> {
    fn sum_by_group(&mut self) -> Result<Array2<f64>> {
        let len = self.groups * self.topics;
        let cells = &*self.cells;
        let write = |word: usize, row: &mut [f64]| row.copy_from_slice(&cells[word * len..][..len]);
        let sums = sum_over_rows(cells.len() / len, len, write, len, |sums, counts| {
            sums.iter_mut().zip(counts).for_each(|(sum, n)| *sum += n);
        });
        Ok(Array2::from_shape_vec((self.groups, self.topics), sums).expect("it has whole rows"))
    }

    fn shrink(&mut self, shares: &Array2<f64>, variances: Factors) -> Result<()> {
        let shares = Vec::from_iter(shares.iter().copied());
        let topics = self.topics;
        self.cells.par_chunks_mut(shares.len()).for_each_init(
            || vec![0.0; 2 * topics],
            |scratch, counts| shrink_word(counts, &shares, variances, scratch),
        );
        Ok(())
    }

    fn smooth(&mut self, shares: &Array2<f64>, variances: &[f64]) -> Result<()> {
        (self.smooth)(self.cells, shares, variances);
        Ok(())
    }

    fn multiply(&mut self, factors: &Array2<f64>) -> Result<()> {
        let factors = Vec::from_iter(factors.iter().copied());
        self.cells.par_chunks_mut(factors.len()).for_each(|counts| {
            counts.iter_mut().zip(&factors).for_each(|(n, f)| *n *= f);
        });
        Ok(())
    }
}
