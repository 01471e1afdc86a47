//! The Dirichlet parts of the variational bound, and what Minka's update of the priors needs.
//!
//! Just after an M-step the bound is the entropy of the tokens' topics plus, for every document and
//! every topic, the Dirichlet-multinomial evidence of its expected counts. This holds whatever
//! weights the E-step used, so their floor and rounding cannot turn the bound into something else.

use super::documents::sum_over_rows;
use super::{Em, TopicCounts};
use crate::Result;
use crate::compute::special::{digamma, ln_gamma};

/// Sums over the rows of a table of counts under a Dirichlet prior.
pub(crate) struct Evidence {
    /// ln p(counts | prior).
    pub log: f64,
    /// For each topic, the sum of `digamma(prior + count) - digamma(prior)`.
    pub pulls: Vec<f64>,
    /// The same sum for the totals of the counts, under the total of the prior.
    pub resistance: f64,
}

impl Evidence {
    /// Of the documents' counts after the last step.
    pub fn of_documents(em: &mut Em, alpha: &[f64]) -> Result<Self> {
        let rises: Vec<Rise> = alpha.iter().map(|&alpha| Rise::new(alpha)).collect();
        let mut sums = em.documents()?.sum(2 * alpha.len(), |sums, counts| {
            let terms = sums.as_chunks_mut().0.iter_mut().zip(counts).zip(&rises);
            terms.for_each(|((sums, &count), rise)| rise.add(count, sums));
        });
        let mut of_totals = Rise::new(alpha.iter().sum()).summed(em.lengths().iter().copied());
        em.team.sum(&mut sums);
        em.team.sum(&mut of_totals);
        Ok(Self::new(sums.as_chunks().0, of_totals))
    }

    pub fn of_topics(counts: &TopicCounts, beta: f64) -> Self {
        let (words, topics, rise) = (counts.word_count(), counts.topic_count(), Rise::new(beta));
        let write = |word, row: &mut [f64]| counts.write_row(word, row);
        let sums = sum_over_rows(words, topics, write, 2 * topics, |sums, counts| {
            let terms = sums.as_chunks_mut().0.iter_mut().zip(counts);
            terms.for_each(|(sums, &count)| rise.add(count, sums));
        });
        Self::new(
            sums.as_chunks().0,
            Rise::new(beta * words as f64).summed(counts.totals()),
        )
    }

    fn new(of_counts: &[[f64; 2]], of_totals: [f64; 2]) -> Self {
        Self {
            log: of_counts.iter().map(|sums| sums[0]).sum::<f64>() - of_totals[0],
            pulls: of_counts.iter().map(|sums| sums[1]).collect(),
            resistance: of_totals[1],
        }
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
        let (near, far) = (rise.exact(step), rise.exact(2.0 * step));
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
