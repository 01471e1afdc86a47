//! The [unbiased shares](super::unbiased) of an edited model.
//!
//! Those are linear, so a merged topic has the sum of its parts'. With dropped topics the rest are divided by
//! their total, which is mostly noise where it is small.

use ndarray::Array2;

use super::{Regrouping, TopicModel};
use crate::store::{FEWER_DOCUMENTS, zeroed_table};
use crate::{Corpus, Result, Silent};

/// A document needs this part of its tokens outside the dropped topics to have shares of its own.
const MIN_KEPT_SHARE: f64 = 0.2;

impl TopicModel {
    /// Each document's known tokens, or 0 if so many go to dropped topics that it should not be regressed.
    pub(crate) fn regressed_lengths(&self, corpus: &Corpus) -> Result<Vec<usize>> {
        let mut lengths = self.vocabulary.known_words(corpus)?.lengths();
        let dropped = self.dropped_topics();
        if !dropped.is_empty() {
            let shares = self.unedited().unbiased_shares(corpus, &Silent)?;
            for (length, row) in lengths.iter_mut().zip(shares.rows()) {
                let gone: f64 = dropped.iter().map(|&topic| f64::from(row[topic])).sum();
                if 1.0 - gone < MIN_KEPT_SHARE {
                    *length = 0;
                }
            }
        }
        Ok(lengths)
    }

    /// From the trained model's. A document with too little left is pulled toward the mean.
    pub(super) fn regroup_unbiased(
        &self,
        regrouping: &Regrouping,
        of_parts: &Array2<f32>,
    ) -> Result<Array2<f32>> {
        let means = self.topic_shares();
        let mut shares = zeroed_table::<f32>(of_parts.nrows(), means.len(), FEWER_DOCUMENTS)?;
        for (mut row, of_parts) in shares.rows_mut().into_iter().zip(of_parts.rows()) {
            let sums = regrouping.sums(of_parts.as_slice().expect("rows are contiguous"));
            let kept: f64 = sums.iter().sum();
            for ((share, sum), mean) in row.iter_mut().zip(sums).zip(&means) {
                *share = (mean + (sum - mean * kept) / kept.max(MIN_KEPT_SHARE)) as f32;
            }
        }
        Ok(shares)
    }
}
