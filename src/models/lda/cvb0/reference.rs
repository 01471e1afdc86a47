//! Inference in double precision, a document at a time.

use super::{Inference, Inferrer, MAX_PASSES, TOLERANCE};
use crate::Result;
use crate::corpus::{Counts, Entry};

/// How far any share from another engine may lie from this one's.
pub(crate) const AGREEMENT: f32 = 1e-3;

pub(super) struct ReferenceInferrer<'a>(pub Inference<'a>);

impl Inferrer for ReferenceInferrer<'_> {
    fn expected_counts(&mut self, documents: &Counts, counts: &mut [f32]) -> Result<()> {
        let rows = counts.chunks_mut(self.0.model.topic_count());
        for (document, row) in rows.enumerate() {
            for (count, expected) in row.iter_mut().zip(self.infer(documents.row(document))) {
                *count = expected as f32;
            }
        }
        Ok(())
    }
}

impl ReferenceInferrer<'_> {
    fn infer(&self, entries: &[Entry]) -> Vec<f64> {
        let Inference { model, alpha, .. } = self.0;
        let topics = model.topic_count();
        let words: Vec<(Vec<f64>, f64)> = entries
            .iter()
            .map(|e| {
                (
                    model.word_probabilities(e.word as usize),
                    f64::from(e.count),
                )
            })
            .collect();
        let tokens: f64 = words.iter().map(|(_, count)| count).sum();
        let mut beliefs = vec![vec![0.0; topics]; words.len()];
        let mut expected = vec![0.0f64; topics];

        for pass in 0..MAX_PASSES {
            let mut moved = 0.0;
            for ((probabilities, count), belief) in words.iter().zip(&mut beliefs) {
                // The first pass takes each word alone, so that none gains from coming early.
                let others = |k: usize| {
                    if pass == 0 {
                        0.0
                    } else {
                        (expected[k] - belief[k]).max(0.0)
                    }
                };
                let weights: Vec<f64> = (0..topics)
                    .map(|k| probabilities[k] * (others(k) + alpha[k]))
                    .collect();
                let sum: f64 = weights.iter().sum();
                for k in 0..topics {
                    let gain = count * (weights[k] / sum - belief[k]);
                    belief[k] = weights[k] / sum;
                    expected[k] += gain;
                    moved += gain.abs();
                }
            }
            if moved <= f64::from(TOLERANCE) * tokens {
                break;
            }
        }
        expected
    }
}
