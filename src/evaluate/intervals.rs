//! 95% intervals for the accuracy and the macro F1 of a cross-validation.
//!
//! The variance is the jackknife's, with one group of documents left out at a time, so copies and
//! the pieces of a text are not taken for independent evidence. It gives the number of independent
//! documents that would vary as much, and the interval is Wilson's for that number.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::tally::{Tally, Verdict};
use crate::analysis::statistics::{CONFIDENCE, wilson_interval};

/// The share of each tail that a 95% interval leaves out.
pub(super) const TAIL: f64 = (1.0 - CONFIDENCE) / 2.0;

/// Each document helps to train the models that label the others, so their errors are correlated.
/// That multiplies the variance by between about 1 and 2, and one cross-validation cannot tell by
/// how much. docs/classifier-scores.md has the coverage that this factor gives.
const VARIANCE_INFLATION: f64 = 1.75;

/// A 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// `verdicts` has one for each document, and there are two `groups` of documents or more.
pub(super) fn of_accuracy(verdicts: &[Verdict], groups: &[Vec<usize>]) -> Interval {
    let is_right = |&document: &usize| verdicts[document].truth == verdicts[document].given;
    let right = (0..verdicts.len()).filter(is_right).count();
    let without = |group: &Vec<usize>| {
        let own = group.iter().copied().filter(is_right).count();
        (right - own) as f64 / (verdicts.len() - group.len()) as f64
    };
    let accuracy = right as f64 / verdicts.len() as f64;
    let jackknifed = Vec::from_iter(groups.iter().map(without));
    wilson(accuracy, &jackknifed, verdicts.len())
}

/// As [`of_accuracy`]. The verdicts have places among this many `labels`.
pub(super) fn of_macro_f1(verdicts: &[Verdict], groups: &[Vec<usize>], labels: usize) -> Interval {
    let mut tally = Tally::new(labels);
    for verdict in verdicts {
        tally.add(verdict.truth, verdict.given, 1);
    }
    let macro_f1 = tally.macro_f1();
    let (sum, count) = tally.f1_sum(0..labels);
    let without = |group: &Vec<usize>| {
        let own = || group.iter().map(|&document| verdicts[document]);
        let mut changed = Vec::from_iter(own().flat_map(|verdict| [verdict.truth, verdict.given]));
        changed.sort_unstable();
        changed.dedup();
        let (old_sum, old_count) = tally.f1_sum(changed.iter().copied());
        own().for_each(|verdict| tally.add(verdict.truth, verdict.given, -1));
        let (new_sum, new_count) = tally.f1_sum(changed.iter().copied());
        own().for_each(|verdict| tally.add(verdict.truth, verdict.given, 1));
        (sum - old_sum + new_sum) / (count - old_count + new_count) as f64
    };
    let jackknifed = Vec::from_iter(groups.iter().map(without));
    wilson(macro_f1, &jackknifed, verdicts.len())
}

/// `jackknifed` has the score without each group.
fn wilson(score: f64, jackknifed: &[f64], documents: usize) -> Interval {
    let groups = jackknifed.len() as f64;
    let mean = jackknifed.iter().sum::<f64>() / groups;
    let squares: f64 = jackknifed.iter().map(|value| (value - mean).powi(2)).sum();
    let variance = squares * (groups - 1.0) / groups;
    let independent = match score > 0.0 && score < 1.0 {
        true => (score * (1.0 - score) / variance).min(documents as f64),
        // Nothing varies, so nothing shows how far a group's documents are independent.
        false => groups,
    };
    let quantile = student_quantile(groups - 1.0);
    let (low, high) = wilson_interval(
        score,
        quantile * quantile * VARIANCE_INFLATION / independent,
    );
    Interval { low, high }
}

/// The standard errors on each side of a 95% interval, with these degrees of freedom.
pub(super) fn student_quantile(freedom: f64) -> f64 {
    // Beyond this the quantile barely changes, and is found less exactly.
    const MAX_FREEDOM: f64 = 10_000.0;
    let student = StudentsT::new(0.0, 1.0, freedom.min(MAX_FREEDOM));
    student
        .expect("there are two groups")
        .inverse_cdf(1.0 - TAIL)
}
