//! Temperature scaling (Guo and others, 2017): dividing all scores by one number, so that the
//! probabilities of held-out documents have the least log loss. It changes no document's class.

use super::design::stride;
use super::loss::{Batch, Loss, NO_SCORE};
use crate::Result;
use crate::linalg::Lbfgs;

const OPTIMISER: Lbfgs = Lbfgs {
    history: 1,
    tolerance: 1e-6,
    max_iterations: 100,
};

/// The scores of documents that the weights were not fitted on.
pub(super) struct HeldOut {
    columns: usize,
    /// Documents x columns, in rows that are padded with zeros.
    scores: Vec<f32>,
    labels: Vec<usize>,
    weights: Vec<f32>,
}

pub(super) struct Calibration {
    pub temperature: f64,
    /// The log loss at that temperature, less the log of the temperature's prior.
    pub loss: f64,
}

impl HeldOut {
    pub fn new(columns: usize) -> Self {
        Self {
            columns,
            scores: Vec::new(),
            labels: Vec::new(),
            weights: Vec::new(),
        }
    }

    pub fn push(&mut self, scores: impl Iterator<Item = f32>, label: usize, weight: f32) {
        self.labels.push(label);
        self.weights.push(weight);
        self.scores.extend(scores);
        self.scores
            .resize(self.labels.len() * stride(self.columns), 0.0);
    }

    /// A few documents that are all predicted well would ask for a temperature of 0, so its
    /// logarithm has a standard normal prior.
    pub fn calibrate(&self) -> Result<Calibration> {
        let mut biases = vec![0.0; self.columns];
        biases.resize(stride(self.columns), NO_SCORE);
        // The curvature grows with the documents, and the optimiser wants it near 1.
        let unit = (1.0 + self.labels.len() as f64).sqrt().recip();
        let mut slopes = vec![0.0; self.scores.len()];
        let mut objective = |point: &[f32], gradient: &mut [f32]| {
            let log_temperature = unit * f64::from(point[0]);
            let factor = libm::exp(-log_temperature);
            for (scaled, score) in slopes.iter_mut().zip(&self.scores) {
                *scaled = score * factor as f32;
            }
            let loss = Loss::Log.differentiate(Batch {
                scores: &mut slopes,
                biases: &biases,
                labels: &self.labels,
                weights: &self.weights,
            });
            let terms = slopes.iter().zip(&self.scores);
            let by_factor: f64 = terms.map(|(slope, score)| f64::from(slope * score)).sum();
            gradient[0] = (unit * (log_temperature - factor * by_factor)) as f32;
            loss + log_temperature * log_temperature / 2.0
        };
        let mut point = vec![0.0];
        OPTIMISER.minimise(&mut objective, &mut point, &|_| Ok(()))?;
        Ok(Calibration {
            temperature: libm::exp(unit * f64::from(point[0])),
            loss: objective(&point, &mut [0.0]),
        })
    }
}
