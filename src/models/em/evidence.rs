//! The Dirichlet parts of the variational bound, and what Minka's update of the priors needs.
//!
//! Just after an M-step the bound is the entropy of the tokens' topics plus, for every document and
//! every topic, the Dirichlet-multinomial evidence of its expected counts. This holds whatever
//! weights the E-step used, so their floor and rounding cannot turn the bound into something else.

use super::TopicCounts;
use super::documents::{Documents, sum_over_rows};
use crate::compute::communicator::Communicator;
use crate::compute::special::{digamma, ln_gamma};

/// Sums over the rows of a table of counts under a Dirichlet prior.
#[derive(Debug, Clone, Default)]
pub(crate) struct Evidence {
    /// For each topic, the sums of the [`Rise`]s of its counts.
    pub(super) of_counts: Vec<[f64; 2]>,
    /// The same sums for the totals of the counts, under the total of the prior.
    pub(super) of_totals: [f64; 2],
}

impl Evidence {
    /// ln p(counts | prior).
    pub fn log(&self) -> f64 {
        self.of_counts.iter().map(|sums| sums[0]).sum::<f64>() - self.of_totals[0]
    }

    /// For each topic, the sum of `digamma(prior + count) - digamma(prior)`.
    pub fn pulls(&self) -> impl Iterator<Item = f64> {
        self.of_counts.iter().map(|sums| sums[1])
    }

    /// The same sum for the totals of the counts.
    pub fn resistance(&self) -> f64 {
        self.of_totals[1]
    }

    pub(super) fn of_documents(documents: &Documents, lengths: &[f64], alpha: &[f64]) -> Self {
        let rises: Vec<Rise> = alpha.iter().map(|&alpha| Rise::new(alpha)).collect();
        let sums = documents.sum(2 * alpha.len(), |sums, counts| {
            let terms = sums.as_chunks_mut().0.iter_mut().zip(counts).zip(&rises);
            terms.for_each(|((sums, &count), rise)| rise.add(count, sums));
        });
        Self {
            of_counts: sums.as_chunks().0.to_vec(),
            of_totals: Rise::new(alpha.iter().sum()).summed(lengths.iter().copied()),
        }
    }

    /// `of_totals` for documents, from each length and the number of documents that have it.
    pub(super) fn of_lengths(histogram: &[[f64; 2]], alpha: &[f64]) -> [f64; 2] {
        let rise = Rise::new(alpha.iter().sum());
        histogram
            .iter()
            .fold([0.0; 2], |sums, &[length, documents]| {
                let rises = rise.exact(length);
                [0, 1].map(|f| sums[f] + documents * rises[f])
            })
    }

    pub(super) fn of_topics(counts: &TopicCounts, beta: f64) -> Self {
        let topics = counts.topic_count();
        let rise = Rise::new(beta);
        let write = |word, row: &mut [f64]| counts.write_row(word, row);
        let sums = sum_over_rows(
            counts.word_count(),
            topics,
            write,
            2 * topics,
            |sums, counts| {
                let terms = sums.as_chunks_mut().0.iter_mut().zip(counts);
                terms.for_each(|(sums, &count)| rise.add(count, sums));
            },
        );
        Self {
            of_counts: sums.as_chunks().0.to_vec(),
            of_totals: Self::of_topic_totals(counts, beta),
        }
    }

    /// `of_totals` for topics.
    pub(super) fn of_topic_totals(counts: &TopicCounts, beta: f64) -> [f64; 2] {
        Rise::new(beta * counts.word_count() as f64).summed(counts.totals())
    }

    pub(super) fn sum_over(&mut self, communicator: &dyn Communicator) {
        communicator.sum(self.of_counts.as_flattened_mut());
        communicator.sum(&mut self.of_totals);
    }
}

/// `f(prior + count) - f(prior)`, for `ln_gamma` and for `digamma`.
struct Rise {
    prior: f64,
    at_prior: [f64; 2],
    /// Most counts are below this, where a parabola is within 1e-7 of `ln_gamma`, and far cheaper.
    small: f64,
    /// The coefficients of `count` and its square.
    parabolas: [[f64; 2]; 2],
}

impl Rise {
    fn new(prior: f64) -> Self {
        let mut rise = Self {
            prior,
            at_prior: [ln_gamma(prior), digamma(prior)],
            small: 0.015 * prior.min(1.0),
            parabolas: [[0.0; 2]; 2],
        };
        let step = rise.small / 2.0;
        let near = rise.exact(step);
        let far = rise.exact(2.0 * step);
        rise.parabolas = [0, 1].map(|f| {
            let square = (far[f] - 2.0 * near[f]) / (2.0 * step * step);
            [near[f] / step - square * step, square]
        });
        rise
    }

    fn summed(&self, counts: impl Iterator<Item = f64>) -> [f64; 2] {
        let mut sums = [0.0; 2];
        counts.for_each(|count| self.add(count, &mut sums));
        sums
    }

    fn exact(&self, count: f64) -> [f64; 2] {
        let x = self.prior + count;
        [
            ln_gamma(x) - self.at_prior[0],
            digamma(x) - self.at_prior[1],
        ]
    }

    #[inline(always)]
    fn add(&self, count: f64, sums: &mut [f64; 2]) {
        let rises = match count < self.small {
            true => self.parabolas.map(|[a, b]| count * (a + b * count)),
            false => self.exact(count),
        };
        *sums = [sums[0] + rises[0], sums[1] + rises[1]];
    }
}
