//! Documents' topic shares with no pull toward a prior, for averaging and for regression.
//!
//! Inference shrinks a short document's shares toward the corpus's, which shrinks every difference
//! between groups too. A structural model pulls them toward what the covariates predict instead,
//! which makes up differences. This estimate is linear in the words' frequencies, and does neither.
//!
//! With n_wk tokens of word w in topic k, a document's raw shares are the mean over its tokens of
//! n_wk / n_w. Words belong to several topics, so their expectation is M theta, where
//! M_kj = sum_w n_wk n_wj / (n_w n_j). Solving for theta undoes that mixing. The result sums to 1 and
//! is right on average, given the topics, though one document's shares may be negative.

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::TopicModel;
use crate::compute::slices::for_each_in_order;
use crate::linalg::Inverse;
use crate::message::field;
use crate::store::{FEWER_DOCUMENTS, require_table, zeroed_table};
use crate::{Corpus, Event, Observer, Result, Silent};

const BLOCK_DOCUMENTS: usize = 256;
const BLOCK_WORDS: usize = 4096;
/// Added to eigenvalues that run from 0 to 1, so that two topics with the same words split their
/// documents evenly.
const RIDGE: f64 = 1e-5;

impl TopicModel {
    /// Documents x topics. A document with no known word has the shares of the training text.
    pub(crate) fn unbiased_shares(
        &self,
        corpus: &Corpus,
        observer: &dyn Observer,
    ) -> Result<Array2<f32>> {
        if let Some(edit) = &self.edit {
            let of_parts = edit.trained.unbiased_shares(corpus, observer)?;
            return self.regroup_unbiased(&edit.regrouping, &of_parts);
        }
        let periods = self.periods().map(|_| self.variant_of_each(corpus));
        self.tell_of_periods(corpus, observer)?;
        match periods.transpose()?.flatten() {
            Some(periods) => self.unmixed_by_period(corpus, &periods),
            None => self.unmixed_shares(corpus, observer),
        }
    }

    /// With the topics of all periods together, a word that moves between topics would pass for a change of shares.
    fn unmixed_by_period(&self, corpus: &Corpus, periods: &[u32]) -> Result<Array2<f32>> {
        let mut shares = zeroed_table::<f32>(periods.len(), self.topic_count(), FEWER_DOCUMENTS)?;
        let mut in_time = Vec::from_iter(0..periods.len());
        in_time.sort_by_key(|&document| periods[document]);
        for documents in in_time.chunk_by(|&a, &b| periods[a] == periods[b]) {
            let topics = self.in_variant(periods[documents[0]] as usize);
            let own = topics.unmixed_shares(&corpus.subset(documents)?, &Silent)?;
            for (&document, row) in documents.iter().zip(own.rows()) {
                shares.row_mut(document).assign(&row);
            }
        }
        Ok(shares)
    }

    fn unmixed_shares(&self, corpus: &Corpus, observer: &dyn Observer) -> Result<Array2<f32>> {
        let total = corpus.document_count();
        let known = self.vocabulary.known_words(corpus)?;
        let mean = Array1::from(self.topic_shares());
        let word_totals = self.word_totals();
        let unmixing = self.unmixing(&word_totals)?;
        let mut shares = zeroed_table::<f32>(total, self.topic_count(), FEWER_DOCUMENTS)?;

        // A document's raw shares, less the mean.
        let deviation = |document: usize, row: &mut [f64]| {
            let mut tokens = 0.0;
            let words = known.of(document).map(|word| word as usize);
            for word in words.filter(|&word| word_totals[word] > 0.0) {
                tokens += 1.0;
                let weight = word_totals[word].recip();
                self.counts
                    .row(word)
                    .for_each(|(topic, count)| row[topic] += weight * count);
            }
            if tokens > 0.0 {
                row.iter_mut()
                    .zip(&mean)
                    .for_each(|(sum, mean)| *sum = *sum / tokens - mean);
            }
        };
        for batch in self.batches(corpus) {
            let mut rows = shares.slice_mut(ndarray::s![batch.clone(), ..]);
            let blocks = Vec::from_iter(rows.axis_chunks_iter_mut(Axis(0), BLOCK_DOCUMENTS));
            blocks
                .into_par_iter()
                .enumerate()
                .for_each(|(number, mut block)| {
                    let mut raw = Array2::<f64>::zeros(block.dim());
                    let documents = batch.start + number * BLOCK_DOCUMENTS..;
                    for (mut row, document) in raw.rows_mut().into_iter().zip(documents) {
                        deviation(document, row.as_slice_mut().expect("rows are contiguous"));
                    }
                    block.zip_mut_with(&(raw.dot(&unmixing) + &mean), |cell, &share| {
                        *cell = share as f32
                    });
                });
            observer.report(Event::Inferred {
                done: batch.end,
                total,
            })?;
        }
        Ok(shares)
    }

    fn word_totals(&self) -> Vec<f64> {
        let total = |word| self.counts.row(word).map(|(_, count)| count).sum();
        (0..self.vocabulary.len()).map(total).collect()
    }

    /// The transposed inverse of M. Scaled by the roots of the topics' sizes, M is symmetric.
    fn unmixing(&self, word_totals: &[f64]) -> Result<Array2<f64>> {
        let topics = self.topic_count();
        let tables = 4 + rayon::current_num_threads();
        let advice = format!("Choose another {}.", field("method"));
        require_table::<f64>(tables * topics, topics, &advice)?;
        let roots = Vec::from_iter(self.topic_totals.iter().map(|total| total.sqrt()));

        let lower_triangle = |&first: &usize| {
            let mut sums = Array2::<f64>::zeros((topics, topics));
            let cells = sums.as_slice_mut().expect("rows are contiguous");
            let mut row = Vec::new();
            for (word, total) in word_totals.iter().enumerate().skip(first).take(BLOCK_WORDS) {
                row.clear();
                row.extend(
                    self.counts
                        .row(word)
                        .map(|(topic, count)| (topic, count / roots[topic])),
                );
                for (at, &(topic, count)) in row.iter().enumerate() {
                    let weight = count / total;
                    let cells = &mut cells[topic * topics..];
                    row[..=at]
                        .iter()
                        .for_each(|&(other, count)| cells[other] += weight * count);
                }
            }
            sums
        };
        let mut overlaps = Array2::<f64>::eye(topics) * RIDGE;
        let firsts = Vec::from_iter((0..word_totals.len()).step_by(BLOCK_WORDS));
        for_each_in_order(&firsts, lower_triangle, |sums| overlaps += &sums);

        let inverse = Inverse::of(&overlaps)
            .expect("a sum of outer products, with a ridge, is positive definite")
            .matrix;
        Ok(Array2::from_shape_fn(
            (topics, topics),
            |(raw, topic)| match roots[raw] > 0.0 {
                true => inverse[[raw, topic]] * roots[topic] / roots[raw],
                false => 0.0,
            },
        ))
    }
}
