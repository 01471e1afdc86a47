//! What the SVM and logistic regression both learn from, and what they learn.

use crate::linalg::{Weight, widened};
use crate::message::field;
use crate::similarity::Rows;

/// The advice for a table with a row for each term.
pub(super) fn fewer_terms() -> String {
    format!("Raise {}, or lower {}.", field("min_df"), field("ngrams"))
}

/// Rows, each with its class.
pub(crate) struct Labelled<'a> {
    pub rows: &'a Rows,
    pub labels: &'a [usize],
    /// For each class, how much one of its documents counts.
    pub class_weights: &'a [f64],
}

impl Labelled<'_> {
    pub fn classes(&self) -> usize {
        self.class_weights.len()
    }

    pub(super) fn document_weights(&self) -> Vec<f32> {
        let labels = self.labels.iter();
        labels
            .map(|&label| self.class_weights[label] as f32)
            .collect()
    }

    pub(super) fn columns(&self) -> usize {
        column_count(self.classes())
    }
}

/// How many columns of weights are learned. Two classes share one, which favours the second.
pub(super) fn column_count(classes: usize) -> usize {
    match classes {
        2 => 1,
        classes => classes,
    }
}

/// Scores that are linear in the features.
pub(crate) struct Linear {
    /// Features x classes.
    pub weights: Vec<f32>,
    pub biases: Vec<f64>,
    pub has_converged: bool,
}

impl Linear {
    /// Turns the column that two classes share into one for each: `factor` times it for the
    /// second, and the opposite for the first. Any other table stays as it is.
    pub(super) fn for_each_class(self, factor: f32) -> Self {
        let [bias] = self.biases[..] else {
            return self;
        };
        let factors = [-factor, factor];
        let weights = self.weights.iter();
        Self {
            weights: weights
                .flat_map(|weight| factors.map(|factor| factor * weight))
                .collect(),
            biases: factors.map(|factor| f64::from(factor) * bias).to_vec(),
            ..self
        }
    }
}

/// Adds a row's product with `weights`, which are features x classes, to each class's score.
pub(crate) fn add_products(weights: &[f32], row: &[Weight], scores: &mut [f64]) {
    for (feature, x) in widened(row) {
        let own = &weights[feature as usize * scores.len()..];
        for (score, &weight) in scores.iter_mut().zip(own) {
            *score += x * f64::from(weight);
        }
    }
}
