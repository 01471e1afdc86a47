//! The textbook sequential sampler, and a held-out perplexity. They share no code with semlat's.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub struct Setup {
    pub topics: usize,
    pub words: usize,
    pub alpha: f64,
    pub beta: f64,
    pub sweeps: u32,
}

impl Setup {
    /// p(word | topic), a row for each word: the mean after every fifth of the last 40 sweeps.
    pub fn train(&self, documents: &[Vec<usize>], seed: u64) -> Vec<Vec<f64>> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut of_word = vec![vec![self.beta; self.topics]; self.words];
        let mut of_document = vec![vec![self.alpha; self.topics]; documents.len()];
        let mut totals = vec![self.words as f64 * self.beta; self.topics];
        let mut tokens = Vec::new();
        for (d, document) in documents.iter().enumerate() {
            for &w in document {
                let k = random.random_range(0..self.topics);
                of_word[w][k] += 1.0;
                of_document[d][k] += 1.0;
                totals[k] += 1.0;
                tokens.push((d, w, k));
            }
        }
        let mut weights = vec![0.0; self.topics];
        let mut mean = vec![vec![0.0; self.topics]; self.words];
        for sweeps_left in (0..self.sweeps).rev() {
            for (d, w, k) in &mut tokens {
                let of_word = &mut of_word[*w];
                let of_document = &mut of_document[*d];
                of_word[*k] -= 1.0;
                of_document[*k] -= 1.0;
                totals[*k] -= 1.0;
                let mut sum = 0.0;
                for topic in 0..self.topics {
                    sum += of_word[topic] * of_document[topic] / totals[topic];
                    weights[topic] = sum;
                }
                let point = random.random::<f64>() * sum;
                *k = weights.partition_point(|&through| through < point);
                of_word[*k] += 1.0;
                of_document[*k] += 1.0;
                totals[*k] += 1.0;
            }
            if sweeps_left < 40 && sweeps_left % 5 == 0 {
                for (mean, counts) in mean.iter_mut().zip(&of_word) {
                    (0..self.topics).for_each(|k| mean[k] += counts[k] / totals[k] / 8.0);
                }
            }
        }
        mean
    }

    /// Fits each document's shares on its even tokens by EM, and scores the odd ones.
    pub fn perplexity(&self, probabilities: &[Vec<f64>], documents: &[Vec<usize>]) -> f64 {
        let mixture = |shares: &[f64], word: usize| -> f64 {
            shares
                .iter()
                .zip(&probabilities[word])
                .map(|(s, p)| s * p)
                .sum()
        };
        let mut log_likelihood = 0.0;
        let mut scored = 0.0;
        for document in documents {
            let mut shares = vec![1.0 / self.topics as f64; self.topics];
            for _ in 0..30 {
                let mut counts = vec![self.alpha; self.topics];
                for &word in document.iter().step_by(2) {
                    let whole = mixture(&shares, word);
                    for topic in 0..self.topics {
                        counts[topic] += shares[topic] * probabilities[word][topic] / whole;
                    }
                }
                let sum: f64 = counts.iter().sum();
                shares = counts.iter().map(|count| count / sum).collect();
            }
            for &word in document.iter().skip(1).step_by(2) {
                log_likelihood += mixture(&shares, word).ln();
                scored += 1.0;
            }
        }
        (-log_likelihood / scored).exp()
    }
}
