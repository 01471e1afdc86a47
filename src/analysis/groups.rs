//! Whether groups of documents differ in their scores. There is one score for each document, since
//! pairs that share a document are not independent.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::statistics::{self, Test, Welch};
use crate::corpus::Column;
use crate::message::field_is;
use crate::{Error, Observer, Result};

/// Each pair of groups is tested, so their number is limited.
const MAX_GROUPS: usize = 200;

/// The scores of the documents that have one value in a column.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// The value that its documents share.
    pub name: String,
    /// Its documents' scores, in rising order. There are at least two.
    pub scores: Vec<f64>,
    /// The arithmetic mean of the scores.
    pub mean: f64,
    /// Student's 95% interval for the mean.
    pub interval: (f64, f64),
    /// The middle score, or the mean of the middle two.
    pub median: f64,
}

/// The tests of whether two groups' scores differ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Contrast<'a> {
    /// The two groups, in the order of their names.
    pub groups: [&'a Group; 2],
    /// The two-sample Kolmogorov-Smirnov test of whether their distributions differ.
    pub kolmogorov_smirnov: Test,
    /// Welch's test of whether their means differ. None if neither group's scores vary.
    pub welch: Option<Welch>,
}

/// A group's distribution at one score.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CurvePoint {
    /// The score at which the distribution is evaluated.
    pub score: f64,
    /// The density, by Gaussian kernels with Scott's bandwidth. None if the scores do not vary.
    pub density: Option<f64>,
    /// The share of the group at or under this score.
    pub cumulative: f64,
}

/// The scores of two or more groups of documents, with tests of whether they differ.
#[derive(Debug, Clone, PartialEq)]
pub struct Groups(Vec<Group>);

impl Groups {
    /// Fails now if the column has too few or too many values to compare.
    pub(crate) fn check(column: &Column) -> Result<()> {
        Self::gather(
            &column.as_single_labels()?,
            &vec![None; column.values.len()],
        )
        .map(drop)
    }

    fn gather<'a>(
        column: &'a Column,
        scores: &[Option<f64>],
    ) -> Result<BTreeMap<&'a str, Vec<f64>>> {
        let mut groups = BTreeMap::<_, Vec<f64>>::new();
        let named = column
            .values
            .iter()
            .zip(scores)
            .filter(|(name, _)| !name.is_empty());
        named.for_each(|(name, score)| groups.entry(name).or_default().extend(score));
        if !(2..=MAX_GROUPS).contains(&groups.len()) {
            let problem = format!(
                "compare takes 2 to {MAX_GROUPS} groups, and its values make {}",
                groups.len()
            );
            return Err(Error::input(
                format_args!("column `{}`", column.name),
                problem,
            ));
        }
        Ok(groups)
    }

    /// Groups `scores` by the values of `column`. A document without a score, or with an empty
    /// cell, is in no group.
    pub(crate) fn new(
        column: &Column,
        scores: &[Option<f64>],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let name = format!("column `{}`", column.name);
        if scores.iter().flatten().any(|score| !score.is_finite()) {
            let problem = format!(
                "some divergences are infinite, so there are no means; use {}",
                field_is("metric", "jensen-shannon")
            );
            return Err(Error::input("the scores", problem));
        }
        let mut groups = Vec::new();
        for (name, mut scores) in Self::gather(&column.as_single_labels()?, scores)? {
            if scores.len() < 2 {
                observer.warn(&format!(
                    "group `{name}` is left out, since under two of its documents have a score"
                ))?;
                continue;
            }
            let median = statistics::median(&mut scores);
            scores.sort_unstable_by(f64::total_cmp);
            let mean = statistics::mean(&scores);
            let interval = statistics::mean_interval(&scores);
            groups.push(Group {
                name: name.to_owned(),
                scores,
                mean,
                interval,
                median,
            });
        }
        match groups.len() {
            ..2 => Err(Error::input(
                name,
                "under two groups have two or more documents with a score",
            )),
            _ => Ok(Self(groups)),
        }
    }

    /// The groups, in the order of their names.
    pub fn groups(&self) -> &[Group] {
        &self.0
    }

    /// Tests each pair of groups once. The p-values are not corrected for their number.
    pub fn contrasts(&self) -> Vec<Contrast<'_>> {
        let pairs = self
            .0
            .iter()
            .enumerate()
            .flat_map(|(at, a)| self.0[at + 1..].iter().map(move |b| [a, b]));
        let tested = Vec::from_iter(pairs)
            .into_par_iter()
            .map(|groups @ [a, b]| Contrast {
                groups,
                kolmogorov_smirnov: statistics::kolmogorov_smirnov(&a.scores, &b.scores),
                welch: statistics::welch(&a.scores, &b.scores),
            });
        tested.collect()
    }

    /// The k-sample Anderson-Darling test of whether all groups could share one distribution. None
    /// if every score is the same. Its p-value is clamped to the range from 0.001 to 0.25.
    pub fn anderson_darling(&self) -> Option<Test> {
        statistics::anderson_darling(&Vec::from_iter(
            self.0.iter().map(|group| &group.scores[..]),
        ))
    }

    /// The lowest score and the highest.
    pub fn range(&self) -> (f64, f64) {
        let all = || self.0.iter().flat_map(|group| &group.scores).copied();
        (
            all().fold(f64::MAX, f64::min),
            all().fold(f64::MIN, f64::max),
        )
    }

    /// A group's distribution at evenly spaced scores across the [`range`](Self::range).
    pub fn curve(&self, group: &Group, points: usize) -> Vec<CurvePoint> {
        let ((low, high), n) = (self.range(), group.scores.len() as f64);
        let bandwidth = statistics::variance(&group.scores).sqrt() * n.powf(-0.2);
        let point = |point: usize| {
            let part = point as f64 / (points.max(2) - 1) as f64;
            let score = if part == 1.0 {
                high
            } else {
                low + part * (high - low)
            };
            let kernels = group
                .scores
                .iter()
                .map(|x| (-0.5 * ((x - score) / bandwidth).powi(2)).exp());
            CurvePoint {
                score,
                density: (bandwidth > 0.0)
                    .then(|| kernels.sum::<f64>() / (n * bandwidth * std::f64::consts::TAU.sqrt())),
                cumulative: group.scores.partition_point(|&x| x <= score) as f64 / n,
            }
        };
        (0..points).into_par_iter().map(point).collect()
    }
}
