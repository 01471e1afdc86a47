//! The direction that all of a model's document vectors share.
//!
//! Negative sampling pushes every word the same way, and a mean of many words keeps that push while
//! their differences cancel. It says how general a text's words are, and little of its subject.

use ndarray::{Array1, aview1};

use super::WordVectors;
use crate::Result;
use crate::models::tfidf::Idf;

/// Shorter vectors have no direction to spare.
const MIN_DIMENSIONS: usize = 10;

impl WordVectors {
    /// Records the direction of the training text's own vector, with TF-IDF weights.
    pub(crate) fn with_common_direction(self, documents: u64) -> Result<Self> {
        let mut sum = Array1::<f64>::zeros(self.dimensions);
        let counts = self.vocabulary.counts().iter();
        let frequencies = counts.zip(self.vocabulary.document_counts());
        for (word, (&count, &having)) in frequencies.enumerate() {
            let weight = count as f64 * Idf::Smooth.weight(documents, having);
            let vector = self.vectors.row(word)?;
            sum.zip_mut_with(&aview1(&vector), |sum, &x| *sum += weight * f64::from(x));
        }
        let length = sum.dot(&sum).sqrt();
        let is_usable = self.dimensions >= MIN_DIMENSIONS && length.is_normal();
        let common_direction = is_usable.then(|| sum.iter().map(|x| (x / length) as f32).collect());
        Ok(Self {
            common_direction,
            ..self
        })
    }
}
