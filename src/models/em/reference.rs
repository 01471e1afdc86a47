//! The E-step and the sum by word in double precision, a document at a time.

use std::sync::Arc;

use ndarray::Array2;

use super::documents::{DocumentCounts, SavedDocuments, widen};
use super::host::Kernels;
use super::random_walk::smooth_word;
use super::{Batch, FLOOR, Logs, Rule, SeededCounts, TopicCounts, Weighting};
use crate::Result;

pub(super) struct ReferenceKernels {
    topics: usize,
    batch: Arc<Batch>,
    /// `t_wk` for each row.
    word_weights: Vec<Vec<f64>>,
    /// `n_dk` for each document.
    in_documents: Vec<Vec<f64>>,
    /// Each document's `eta`, which is empty unless the batch has positions.
    positions: Vec<Vec<f64>>,
}

impl ReferenceKernels {
    pub fn new(topics: usize) -> Self {
        Self {
            topics,
            batch: Arc::default(),
            word_weights: Vec::new(),
            in_documents: Vec::new(),
            positions: Vec::new(),
        }
    }

    /// One pass. It returns `e_dk`, and how each distinct word's tokens are shared among topics.
    fn share_out(&self, document: usize, rule: &Rule) -> (Vec<f64>, Vec<Shared>) {
        let counts = &self.in_documents[document];
        let weights = rule.prior.weights(counts, &self.positions[document]);
        let words = self.batch.counts.row(document).iter().map(|entry| {
            let row = entry.word as usize;
            let count = f64::from(entry.count);
            let products = || {
                weights
                    .iter()
                    .zip(&self.word_weights[row])
                    .map(|(e, t)| e * t)
            };
            let z: f64 = products().sum();
            Shared {
                row,
                log: count * z.ln(),
                tokens: products().map(|product| count * product / z).collect(),
            }
        });
        let words = words.collect();
        (weights, words)
    }

    fn settle(&mut self, document: usize, rule: &Rule) -> (Vec<f64>, Vec<Shared>) {
        let topics = self.topics;
        let length = self.batch.lengths[document];
        if !rule.warm {
            self.in_documents[document] = vec![length / topics as f64; topics];
        }
        let mut passes = 0;
        loop {
            let mut moved = rule.prior.normal().map_or(0.0, |prior| {
                let counts = (rule.warm || passes > 0).then(|| &self.in_documents[document][..]);
                let covariates = self.batch.covariates.row(document);
                prior.advance(&mut self.positions[document], covariates, counts, length)
            });
            let (weights, words) = self.share_out(document, rule);
            for (topic, count) in self.in_documents[document].iter_mut().enumerate() {
                let fresh: f64 = words.iter().map(|word| word.tokens[topic]).sum();
                moved += (fresh - std::mem::replace(count, fresh)).abs();
            }
            passes += 1;
            if passes == rule.max_passes || moved <= rule.tolerance * length {
                return (weights, words);
            }
        }
    }
}

/// One distinct word of a document.
struct Shared {
    row: usize,
    /// `count ln z`.
    log: f64,
    /// Its tokens in each topic.
    tokens: Vec<f64>,
}

fn sum_times_ln(counts: &[f64], weights: &[f64]) -> f64 {
    counts.iter().zip(weights).map(|(n, w)| n * w.ln()).sum()
}

impl Kernels for ReferenceKernels {
    fn with_topics(&self, topics: usize) -> Box<dyn Kernels> {
        Box::new(Self::new(topics))
    }

    fn smooth_words(&self, cells: &mut [f64], shares: &Array2<f64>, variances: &[f64]) {
        let shares = Vec::from_iter(shares.iter().copied());
        for counts in cells.chunks_mut(shares.len()) {
            smooth_word(counts, &shares, variances);
        }
    }

    fn load(&mut self, batch: Arc<Batch>) -> Result<()> {
        self.in_documents = vec![vec![0.0; self.topics]; batch.counts.len()];
        let position = vec![0.0; usize::from(batch.has_positions()) * self.topics];
        self.positions = vec![position; batch.counts.len()];
        self.batch = batch;
        Ok(())
    }

    fn restore(&mut self, saved: SavedDocuments) {
        for (rows, values) in [
            (&mut self.in_documents, saved.counts),
            (&mut self.positions, saved.positions),
        ] {
            let pairs = rows.iter_mut().zip(values.chunks(self.topics));
            pairs.for_each(|(row, values)| widen(values, row));
        }
    }

    fn write_word_weights(&self, row: usize, weights: &mut [f64]) {
        weights.copy_from_slice(&self.word_weights[row]);
    }

    fn weigh_words(&mut self, counts: &SeededCounts, rule: &Rule) -> f64 {
        let beta = rule.beta;
        let all_betas = counts.counts.smoothing(rule.beta);
        let mut scales = 0.0;
        self.word_weights.clear();
        for (&word, tokens) in self.batch.words.iter().zip(&self.batch.word_tokens) {
            let mut row = vec![0.0; self.topics];
            counts.write_row(word as usize, &mut row);
            for (cell, total) in row.iter_mut().zip(counts.totals()) {
                *cell = rule.words.ln_weight(*cell + beta, total + all_betas);
            }
            let largest = row.iter().copied().fold(f64::MIN, f64::max);
            let scaled = row.iter().map(|log| (log - largest).exp().max(FLOOR));
            self.word_weights.push(scaled.collect());
            scales += tokens * largest;
        }
        scales
    }

    fn step(&mut self, rule: &Rule, counts: Option<&mut TopicCounts>) -> Logs {
        let mut logs = Logs::default();
        let mut target = counts.map(TopicCounts::for_adding);
        for document in 0..self.in_documents.len() {
            if self.batch.lengths[document] == 0.0 {
                continue;
            }
            let (weights, words) = self.settle(document, rule);
            logs.documents += words.iter().map(|word| word.log).sum::<f64>();
            if rule.prior.has_posterior() {
                logs.documents -= sum_times_ln(&self.in_documents[document], &weights);
            }
            let Some((cells, gain)) = &mut target else {
                continue;
            };
            for Shared { row, tokens, .. } in words {
                if rule.words == Weighting::Digamma {
                    logs.words += sum_times_ln(&tokens, &self.word_weights[row]);
                }
                let cells = &mut cells[self.batch.words[row] as usize * self.topics..];
                cells
                    .iter_mut()
                    .zip(tokens)
                    .for_each(|(c, n)| *c += *gain * n);
            }
        }
        logs
    }
}

impl DocumentCounts for ReferenceKernels {
    fn write_document(&self, document: usize, counts: &mut [f64]) {
        counts.copy_from_slice(&self.in_documents[document]);
    }

    fn write_position(&self, document: usize, position: &mut [f64]) {
        position.copy_from_slice(&self.positions[document]);
    }
}
