//! The counts behind accuracy and F1, to which documents can be added and from which they can be taken.

/// One labelled document, with places among the labels that are scored.
#[derive(Debug, Clone, Copy)]
pub(super) struct Verdict {
    pub document: usize,
    pub truth: usize,
    pub given: usize,
}

#[derive(Clone)]
pub(super) struct Tally {
    /// For each label, the documents that rightly got it.
    right: Vec<i64>,
    /// For each label, the documents that have it plus those that got it.
    involved: Vec<i64>,
}

impl Tally {
    pub fn new(labels: usize) -> Self {
        Self {
            right: vec![0; labels],
            involved: vec![0; labels],
        }
    }

    /// Counts `times` documents, or takes them away if that is negative.
    pub fn add(&mut self, truth: usize, given: usize, times: i64) {
        self.right[truth] += times * i64::from(truth == given);
        self.involved[truth] += times;
        self.involved[given] += times;
    }

    /// The sum of these labels' F1, and how many have one. A label that no document has or got does not.
    pub fn f1_sum(&self, labels: impl Iterator<Item = usize>) -> (f64, usize) {
        let mut sum = 0.0;
        let mut count = 0;
        for label in labels.filter(|&label| self.involved[label] > 0) {
            sum += 2.0 * self.right[label] as f64 / self.involved[label] as f64;
            count += 1;
        }
        (sum, count)
    }

    pub fn macro_f1(&self) -> f64 {
        let (sum, count) = self.f1_sum(0..self.right.len());
        sum / count as f64
    }
}
