//! What a dynamic model knows of time.

use ndarray::Array2;

use crate::corpus::Timeline;

/// The periods of a model whose topics drift. Their words are its [variants](super::TopicModel::variants).
#[derive(Debug, Clone, PartialEq)]
pub struct Periods {
    /// When they are, and how a document's is found.
    pub timeline: Timeline,
    /// The variance of the step that a word's log weight takes in one unit of time.
    pub drift: f64,
    /// Periods x topics: the training tokens that each topic holds in each period.
    pub tokens: Array2<f64>,
}

impl Periods {
    /// The part of a period's training tokens that a topic holds.
    pub fn share(&self, period: usize, topic: usize) -> f64 {
        self.tokens[[period, topic]] / self.tokens.row(period).sum().max(f64::MIN_POSITIVE)
    }
}
