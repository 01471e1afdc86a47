//! One class's ROC curve, counted without holding the scores of the other classes' documents.
//!
//! The curve turns only at the scores of the class's own documents. Once those are known, each other
//! document need only be counted, at one of those scores or in the gap between two.

/// One point of a class's ROC curve.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RocPoint {
    /// Margins or log odds at or above this count as the class. None at the start, where nothing does.
    pub threshold: Option<f64>,
    /// The share of the other classes' documents that reach the threshold.
    pub false_positive_rate: f64,
    /// The share of the class's own documents that reach the threshold.
    pub true_positive_rate: f64,
}

/// The documents that have one score, or whose scores lie in one gap.
#[derive(Clone, Copy)]
struct Step {
    /// The lowest of their scores.
    threshold: f64,
    positives: u64,
    negatives: u64,
}

const EMPTY_GAP: Step = Step {
    threshold: f64::INFINITY,
    positives: 0,
    negatives: 0,
};

pub(super) struct Roc {
    /// The distinct scores of the class's own documents, from the highest.
    scores: Vec<f64>,
    /// Gaps and scores in turn, with a gap at each end.
    steps: Vec<Step>,
}

impl Roc {
    /// The most memory that a curve takes for each of the class's own documents.
    pub const BYTES_PER_POSITIVE: usize = size_of::<f64>() + 2 * size_of::<Step>();

    /// Starts from the scores of all the class's own documents.
    pub fn new(mut positives: Vec<f64>) -> Self {
        positives.sort_unstable_by(|a, b| b.total_cmp(a));
        let mut steps = Vec::with_capacity(2 * positives.len() + 1);
        steps.push(EMPTY_GAP);
        for tied in positives.chunk_by(|a, b| a == b) {
            let step = Step {
                threshold: tied[0],
                positives: tied.len() as u64,
                negatives: 0,
            };
            steps.extend([step, EMPTY_GAP]);
        }
        positives.dedup();
        Self {
            scores: positives,
            steps,
        }
    }

    /// Counts a document of another class.
    pub fn add_negative(&mut self, score: f64) {
        // With many classes, most fall below every positive.
        let higher = match self.scores.last() {
            Some(&lowest) if score < lowest => self.scores.len(),
            _ => self.scores.partition_point(|&own| own > score),
        };
        let is_tied = self.scores.get(higher) == Some(&score);
        let step = &mut self.steps[2 * higher + usize::from(is_tied)];
        step.negatives += 1;
        step.threshold = step.threshold.min(score);
    }

    /// The numbers of positives and of negatives, unless either is 0.
    fn totals(&self) -> Option<(f64, f64)> {
        let positives: u64 = self.steps.iter().map(|step| step.positives).sum();
        let negatives: u64 = self.steps.iter().map(|step| step.negatives).sum();
        (positives > 0 && negatives > 0).then_some((positives as f64, negatives as f64))
    }

    /// The share of the pairs of a positive and a negative in which the positive scores higher. A
    /// tie counts half.
    pub fn area(&self) -> Option<f64> {
        let (positives, negatives) = self.totals()?;
        let mut higher = 0;
        let mut half_pairs = 0;
        for step in &self.steps {
            half_pairs += u128::from(step.negatives) * u128::from(2 * higher + step.positives);
            higher += step.positives;
        }
        Some(half_pairs as f64 / (2.0 * positives * negatives))
    }

    pub fn points(&self) -> Option<Vec<RocPoint>> {
        let (positives, negatives) = self.totals()?;
        let mut points = vec![RocPoint {
            threshold: None,
            false_positive_rate: 0.0,
            true_positive_rate: 0.0,
        }];
        let mut right = 0;
        let mut wrong = 0;
        let is_filled = |step: &&Step| step.positives + step.negatives > 0;
        for step in self.steps.iter().filter(is_filled) {
            right += step.positives;
            wrong += step.negatives;
            points.push(RocPoint {
                threshold: Some(step.threshold),
                false_positive_rate: wrong as f64 / negatives,
                true_positive_rate: right as f64 / positives,
            });
        }
        Some(points)
    }
}
