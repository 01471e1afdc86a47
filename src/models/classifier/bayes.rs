//! Naive Bayes over counts, or over any weights that are not negative.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::linear::Labelled;
use crate::compute::Accumulator;
use crate::compute::special::ln_gamma;
use crate::linalg::{SparseRows, Weight, widened};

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

/// Features x classes: each feature's weighted sum over a class's documents.
pub(super) fn count(data: &Labelled) -> SparseRows {
    let groups = Vec::from_iter(data.labels.iter().copied().map(Some));
    let members = super::members(&groups, data.classes());
    let rows = data.rows.to_sparse();
    let width = rows.width();
    let of_class = |sums: &mut Accumulator, class: usize| {
        for &document in &members[class] {
            widened(rows.row(document)).for_each(|(feature, value)| sums.add(feature, value));
        }
        let weighted = |(feature, sum)| (feature, (data.class_weights[class] * sum) as f32);
        sums.take().into_iter().map(weighted).collect()
    };
    SparseRows::build(
        0..members.len(),
        width,
        || Accumulator::new(width),
        of_class,
    )
    .transposed()
}

/// For each class, the log of its share of the documents' weight.
pub(super) fn log_priors(data: &Labelled) -> Vec<f64> {
    let mut sizes = vec![0.0; data.classes()];
    data.labels.iter().for_each(|&label| sizes[label] += 1.0);
    let shares = sizes.iter().zip(data.class_weights);
    let log = |(size, weight): (&f64, &f64)| libm::log(size * weight / data.labels.len() as f64);
    shares.map(log).collect()
}

/// Every class that never met a feature gives it the same smoothed count. So a document is scored
/// as if no class had met its features, and only the classes that have are corrected.
#[derive(Clone)]
pub(super) struct Bayes {
    method: BayesMethod,
    smoothing: f64,
    /// Features x classes.
    counts: SparseRows,
    /// For each of the counts, the [`base`](BayesMethod::base) of its smoothed value.
    bases: Vec<f64>,
    /// For each class, its total with the smoothing, and the base of that.
    totals: Vec<(f64, f64)>,
}

impl BayesMethod {
    /// The part of [`log_power`](Self::log_power) that is the same for every document.
    fn base(self, a: f64) -> f64 {
        match self {
            Self::Multinomial => libm::log(a),
            Self::Bayesian => ln_gamma(a),
        }
    }

    /// The log of a^x, or of a (a + 1) ... (a + x - 1).
    fn log_power(self, a: f64, base: f64, x: f64) -> f64 {
        match self {
            Self::Multinomial => x * base,
            Self::Bayesian => ln_gamma(a + x) - base,
        }
    }
}

impl Bayes {
    pub fn new(method: BayesMethod, smoothing: f64, counts: SparseRows) -> Self {
        let mut totals = vec![smoothing * counts.len() as f64; counts.width()];
        widened(counts.weights()).for_each(|(class, count)| totals[class as usize] += count);
        let cells = counts.weights().par_iter();
        Self {
            method,
            smoothing,
            bases: cells
                .map(|cell| method.base(f64::from(cell.value) + smoothing))
                .collect(),
            totals: Vec::from_iter(totals.into_iter().map(|total| (total, method.base(total)))),
            counts,
        }
    }

    /// Features x classes.
    pub fn counts(&self) -> &SparseRows {
        &self.counts
    }

    /// Adds to each class's score the log probability of the document's words, in the order that
    /// they came, given that class.
    pub fn add_log_likelihoods(&self, row: &[Weight], scores: &mut [f64]) {
        let Self {
            method, smoothing, ..
        } = *self;
        let unmet_base = method.base(smoothing);
        let mut all_unmet = 0.0;
        let mut length = 0.0;
        for (feature, x) in widened(row) {
            let unmet = method.log_power(smoothing, unmet_base, x);
            all_unmet += unmet;
            length += x;
            let bases = &self.bases[self.counts.offsets()[feature as usize]..];
            for ((class, count), &base) in widened(self.counts.row(feature as usize)).zip(bases) {
                scores[class as usize] += method.log_power(count + smoothing, base, x) - unmet;
            }
        }
        for (score, &(total, base)) in scores.iter_mut().zip(&self.totals) {
            *score += all_unmet - method.log_power(total, base, length);
        }
    }

    /// For each class and each feature that it met, p ln(p / q), with p the feature's probability
    /// in the class and q in the others.
    pub fn telling(&self) -> Vec<Vec<(u32, f64)>> {
        let classes = self.totals.len();
        let all: f64 = self.totals.iter().map(|(total, _)| total).sum();
        let mut scores = vec![Vec::new(); classes];
        for (feature, counts) in (0..).zip(self.counts.rows()) {
            let everywhere: f64 = widened(counts).map(|(_, count)| count).sum();
            for (class, count) in widened(counts) {
                let total = self.totals[class as usize].0;
                let elsewhere = everywhere - count + (classes - 1) as f64 * self.smoothing;
                let p = (count + self.smoothing) / total;
                scores[class as usize]
                    .push((feature, p * libm::log(p * (all - total) / elsewhere)));
            }
        }
        scores
    }
}
