//! Naive Bayes over counts, or over any weights that are not negative.

use serde::{Deserialize, Serialize};

use super::Labelled;
use crate::compute::special::ln_gamma;
use crate::linalg::{Weight, widened};

/// How naive Bayes works out the probability of a document's words in a class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum BayesMethod {
    /// Word probabilities are estimated, with additive smoothing
    Multinomial,
    /// Word probabilities are integrated out, so that a word's repeats count for less
    #[cfg_attr(feature = "cli", value(alias = "dirichlet"))]
    #[serde(alias = "dirichlet")]
    Bayesian,
}

/// Features x classes: each feature's sum over a class's documents.
pub(super) fn count(data: &Labelled) -> Vec<f32> {
    let mut sums = vec![0.0; data.rows.width() * data.classes];
    for (row, &class) in data.rows.rows().zip(data.labels) {
        widened(row)
            .for_each(|(feature, value)| sums[feature as usize * data.classes + class] += value);
    }
    sums.into_iter().map(|sum| sum as f32).collect()
}

pub(super) struct Bayes<'a> {
    method: BayesMethod,
    smoothing: f64,
    counts: &'a [f32],
    /// For each class, with the smoothing.
    totals: Vec<f64>,
}

impl<'a> Bayes<'a> {
    pub fn new(method: BayesMethod, smoothing: f64, counts: &'a [f32], classes: usize) -> Self {
        let mut totals = vec![0.0; classes];
        for row in counts.chunks(classes) {
            totals
                .iter_mut()
                .zip(row)
                .for_each(|(total, &count)| *total += f64::from(count) + smoothing);
        }
        Self {
            method,
            smoothing,
            counts,
            totals,
        }
    }

    fn smoothed(&self, feature: usize, class: usize) -> f64 {
        f64::from(self.counts[feature * self.totals.len() + class]) + self.smoothing
    }

    /// The log probability of the document's words, in the order that they came, given a class.
    pub fn log_likelihood(&self, row: &[Weight], class: usize) -> f64 {
        // ln of a^x, or of a (a + 1) ... (a + x - 1).
        let power = |a: f64, x: f64| match self.method {
            BayesMethod::Multinomial => x * libm::log(a),
            BayesMethod::Bayesian => ln_gamma(a + x) - ln_gamma(a),
        };
        let words =
            widened(row).map(|(feature, x)| power(self.smoothed(feature as usize, class), x));
        words.sum::<f64>() - power(self.totals[class], widened(row).map(|(_, x)| x).sum())
    }

    /// For each feature, p ln(p / q), with p its probability in the class and q in the others.
    pub fn telling(&self, class: usize) -> impl Iterator<Item = f64> {
        let classes = self.totals.len();
        let rest = self.totals.iter().sum::<f64>() - self.totals[class];
        (0..self.counts.len() / classes).map(move |feature| {
            if self.counts[feature * classes + class] == 0.0 {
                return 0.0;
            }
            let others = (0..classes)
                .filter(|&other| other != class)
                .map(|other| self.smoothed(feature, other));
            let p = self.smoothed(feature, class) / self.totals[class];
            p * libm::log(p * rest / others.sum::<f64>())
        })
    }
}
