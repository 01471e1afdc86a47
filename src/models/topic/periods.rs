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
    /// The part of a period's training tokens that a topic holds. None if the period has no tokens.
    pub fn share(&self, period: usize, topic: usize) -> Option<f64> {
        /// Training leaves a trace of every topic in an empty period.
        const MIN_TOKENS: f64 = 0.5;
        let tokens = self.tokens.row(period).sum();
        (tokens >= MIN_TOKENS).then(|| self.tokens[[period, topic]] / tokens)
    }

    /// Periods x topics: every [`share`](Self::share), with NaN where there is none.
    pub fn shares(&self) -> Array2<f64> {
        let share = |(period, topic)| self.share(period, topic).unwrap_or(f64::NAN);
        Array2::from_shape_fn(self.tokens.dim(), share)
    }
}
