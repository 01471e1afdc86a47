//! The prior on a document's shares, which decides how its counts become its weights.
//!
//! Nothing else in a step depends on the model of a document. A further prior is a variant here, an arm
//! in `cpu/document.rs` and in `host.rs`, and on a GPU an arm in `gpu/prior.rs` with a file in
//! shaders/em/prior/.

use super::{FLOOR, NormalPrior, Weighting, softmax};

#[derive(Debug, Clone, Copy)]
pub(crate) enum DocumentPrior<'a> {
    /// LDA's, with an alpha for each topic.
    Dirichlet(&'a [f64]),
    /// pLSI has none: its shares are a point estimate, raised to this power.
    Tempered(f64),
    /// CTM's and STM's. The weights are the shares at the document's position.
    LogisticNormal(&'a NormalPrior),
}

/// A prior without its parameters, which is all that a kernel is built for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PriorKind {
    Dirichlet,
    Tempered,
    LogisticNormal,
}

impl<'a> DocumentPrior<'a> {
    /// Its parameters, if it is logistic-normal.
    pub fn normal(self) -> Option<&'a NormalPrior> {
        match self {
            Self::LogisticNormal(prior) => Some(prior),
            Self::Dirichlet(_) | Self::Tempered(_) => None,
        }
    }

    pub fn kind(self) -> PriorKind {
        match self {
            Self::Dirichlet(_) => PriorKind::Dirichlet,
            Self::Tempered(_) => PriorKind::Tempered,
            Self::LogisticNormal(_) => PriorKind::LogisticNormal,
        }
    }

    /// Whether the weights stand for a distribution over shares, so that the bound has `n_dk ln e_dk`.
    pub(super) fn has_posterior(self) -> bool {
        match self {
            Self::Dirichlet(_) => true,
            Self::Tempered(_) | Self::LogisticNormal(_) => false,
        }
    }

    /// What is added to a document's count of each topic, if anything is.
    pub(super) fn pseudo_counts(&self) -> &[f64] {
        match self {
            Self::Dirichlet(alpha) => alpha,
            Self::Tempered(_) | Self::LogisticNormal(_) => &[],
        }
    }

    /// The definition of `e_dk`, for a document with these counts and this position.
    pub(super) fn weights(self, counts: &[f64], position: &[f64]) -> Vec<f64> {
        let logs: Vec<f64> = match self {
            Self::Dirichlet(alpha) => {
                let smoothed = || counts.iter().zip(alpha).map(|(n, alpha)| n + alpha);
                let largest = smoothed().fold(0.0, f64::max);
                smoothed()
                    .map(|count| Weighting::Digamma.ln_weight(count, largest))
                    .collect()
            }
            Self::Tempered(power) => {
                let length = counts.iter().sum();
                let log = |&count| Weighting::Power(power).ln_weight(count, length);
                counts.iter().map(log).collect()
            }
            Self::LogisticNormal(_) => softmax(position).into_iter().map(f64::ln).collect(),
        };
        logs.iter().map(|log| log.exp().max(FLOOR)).collect()
    }
}
