//! Which topics rise and fall together.

use ndarray::{Array1, Array2};

use crate::Result;
use crate::compute::products::scatter_about;
use crate::message::field;
use crate::models::topic::{LogisticNormal, Shares};
use crate::store::require_table;

/// A graph has a line for a correlation above this, and at most so many lines for each topic.
const MIN_DRAWN: f64 = 0.05;
const LINES_PER_TOPIC: usize = 2;

/// What [`Correlations`] are between. Either lean negative, since one topic's gain is the others' loss.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Correlated {
    /// The documents' shares.
    Shares,
    /// The centred logarithms of the shares, under a logistic-normal prior.
    LogShares,
    /// The same, less what the prevalence covariates explain.
    ResidualLogShares,
}

impl Correlated {
    /// As rows and figures write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Shares => "shares",
            Self::LogShares => "log shares",
            Self::ResidualLogShares => "residual log shares",
        }
    }
}

/// Pearson's correlations between topics.
#[derive(Debug, Clone, PartialEq)]
pub struct Correlations {
    /// Topics x topics. A topic that never varies has NaN.
    pub values: Array2<f64>,
    /// What they are between.
    pub of: Correlated,
}

/// Some topics and their strongest positive correlations.
pub(crate) struct CorrelationGraph {
    /// In an order that puts correlated topics side by side.
    pub topics: Vec<usize>,
    /// Two places in `topics` and their correlation, the strongest first.
    pub lines: Vec<(usize, usize, f64)>,
}

impl Correlations {
    /// Those that the model itself has learnt.
    pub fn of_prior(prior: &LogisticNormal) -> Self {
        let of = match prior.design {
            Some(_) => Correlated::ResidualLogShares,
            None => Correlated::LogShares,
        };
        Self::of_covariance(prior.covariance.clone(), of)
    }

    /// Over the documents that have a known word.
    pub fn of_shares(shares: &Shares) -> Result<Self> {
        let topics = shares.shares.ncols();
        let advice = format!("Lower {}.", field("threads"));
        require_table::<f64>((1 + rayon::current_num_threads()) * topics, topics, &advice)?;
        let documents =
            Vec::from_iter((0..shares.tokens.len()).filter(|&at| shares.tokens[at] > 0));
        let means = shares.weighted_mean(&documents, |_| 1);
        let row = |at: usize| shares.shares.row(documents[at]);
        let scatter = scatter_about(&means, documents.len(), row);
        Ok(Self::of_covariance(scatter, Correlated::Shares))
    }

    fn of_covariance(mut values: Array2<f64>, of: Correlated) -> Self {
        let spreads: Array1<f64> = values.diag().mapv(f64::sqrt);
        for ((row, column), value) in values.indexed_iter_mut() {
            *value = (*value / (spreads[row] * spreads[column])).clamp(-1.0, 1.0);
        }
        Self { values, of }
    }

    /// Each pair that `is_wanted` and that has a correlation, once, the highest first.
    pub fn pairs(&self, is_wanted: impl Fn(usize, usize) -> bool) -> Vec<(usize, usize, f64)> {
        let cells = self
            .values
            .indexed_iter()
            .map(|((a, b), &value)| (a, b, value));
        let mut pairs = Vec::from_iter(
            cells.filter(|&(a, b, value)| a < b && !value.is_nan() && is_wanted(a, b)),
        );
        pairs.sort_by(|a, b| b.2.total_cmp(&a.2));
        pairs
    }

    pub(crate) fn graph(&self, topics: &[usize]) -> CorrelationGraph {
        let pairs = self.pairs(|a, b| topics.contains(&a) && topics.contains(&b));
        let topics = chained(topics, &pairs);
        let place = |topic| {
            topics
                .iter()
                .position(|&other| other == topic)
                .expect("it was chosen")
        };
        let strong = pairs.iter().take_while(|pair| pair.2 > MIN_DRAWN);
        let lines = strong.take(LINES_PER_TOPIC * topics.len());
        CorrelationGraph {
            lines: lines
                .map(|&(a, b, value)| (place(a), place(b), value))
                .collect(),
            topics,
        }
    }
}

/// Joins the topics end to end into chains, by the strongest of `pairs` first.
fn chained(topics: &[usize], pairs: &[(usize, usize, f64)]) -> Vec<usize> {
    let mut chains = Vec::from_iter(topics.iter().map(|&topic| vec![topic]));
    chains.sort_unstable();
    chains.dedup();
    for &(a, b, _) in pairs {
        let ending_in = |topic| {
            let ends =
                |chain: &Vec<usize>| chain.first() == Some(&topic) || chain.last() == Some(&topic);
            chains.iter().position(ends)
        };
        if let (Some(first), Some(second)) = (ending_in(a), ending_in(b))
            && first != second
        {
            let mut tail = std::mem::take(&mut chains[second]);
            if tail[0] != b {
                tail.reverse();
            }
            if chains[first][0] == a {
                chains[first].reverse();
            }
            chains[first].extend(tail);
        }
    }
    chains.concat()
}
