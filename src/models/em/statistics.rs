//! All that comes back from a step.

use ndarray::Array2;

use super::{Evidence, Moments, NormalPrior};
use crate::compute::communicator::Communicator;

/// What a curve of [`Statistics::laplace_bound`] is called.
pub(crate) const LAPLACE_BOUND: &str = "laplace_bound";

/// The sums from which a step's objective is put together. With `z_dw = sum_k e_dk t_wk`:
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Logs {
    /// `count_dw ln z_dw`, less `n_dk ln e_dk` if the documents' prior has a posterior.
    pub(super) documents: f64,
    /// Each word's tokens times the logarithm of what its weights were divided by.
    pub(super) word_scales: f64,
    /// `n_wk ln t_wk`, if the step summed by word under the digamma weighting.
    pub(super) words: f64,
}

impl Logs {
    /// The entropy of the tokens' topics, after a step of variational LDA.
    pub fn entropy(self) -> f64 {
        self.documents - self.words
    }

    /// Under the topics that the step began with: pLSI's log-likelihood, or LDA's bound without the
    /// documents' [`Evidence`].
    pub fn of_words(self) -> f64 {
        self.documents + self.word_scales
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Statistics {
    pub logs: Logs,
    /// Of the documents' counts under a Dirichlet prior. Under any other it is empty.
    pub evidence: Evidence,
    /// For each topic, the sums of `n_dk^2 / n_d` and of `n_dk`. An E-step alone has none.
    pub(super) by_topic: Vec<[f64; 2]>,
    /// Of the documents' positions under a logistic-normal prior.
    pub moments: Option<Moments>,
    /// Groups x topics: each group's share of each topic's tokens, after an M-step with several groups.
    pub group_shares: Option<Array2<f64>>,
}

impl Statistics {
    /// Laplace's approximation to ln p(documents), after a step under this prior.
    pub fn laplace_bound(&self, prior: &NormalPrior) -> f64 {
        let moments = self.moments.as_ref().expect("the prior is logistic-normal");
        self.logs.of_words() + moments.ln_prior(prior)
    }

    /// A lower bound on ln p(documents | topics, alpha), after a step under a Dirichlet prior in which the
    /// words' weights were their probabilities.
    pub fn bound_of_documents(&self) -> f64 {
        self.logs.of_words() + self.evidence.log()
    }

    /// The tokens that the documents have in each topic.
    pub(super) fn totals(&self) -> impl Iterator<Item = f64> {
        self.by_topic.iter().map(|&[_, total]| total)
    }

    /// 0 if all documents have the same shares, up to 1 if each has one topic.
    ///
    /// It is the logarithm, to base K, of 1 + chi-square / tokens for the table of documents x topics.
    pub fn distinctness(&self) -> f64 {
        let of_topics = self.by_topic.iter();
        let ratio: f64 = of_topics
            .map(|[square, total]| square / total.max(1e-9))
            .sum();
        libm::log(ratio.max(1.0)) / libm::log(self.by_topic.len().max(2) as f64)
    }

    /// Turns one process's sums into those of all processes.
    pub(super) fn summed_over(mut self, communicator: &dyn Communicator) -> Self {
        let mut logs = [self.logs.documents, self.logs.word_scales, self.logs.words];
        communicator.sum(&mut logs);
        communicator.sum(self.by_topic.as_flattened_mut());
        self.evidence.sum_over(communicator);
        if let Some(moments) = &mut self.moments {
            moments.sum_over(communicator);
        }
        let [documents, word_scales, words] = logs;
        self.logs = Logs {
            documents,
            word_scales,
            words,
        };
        self
    }
}
