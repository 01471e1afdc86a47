//! The settings of one step.

use super::{DocumentPrior, Factors, GroupPrior, NormalPrior, Weighting};
use crate::models::topic::{DEFAULT_BETA, PLSI_BETA, Priors};

/// How far a group's use of a word is expected to lie from the common one: by about a third.
const GROUP_VARIANCE: f64 = 0.1;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rule<'a> {
    pub prior: DocumentPrior<'a>,
    /// Added to a word's counts.
    pub beta: f64,
    pub words: Weighting,
    /// Whether a document goes on from its counts of the last step, or starts from even ones.
    pub warm: bool,
    pub max_passes: u32,
    /// A document has settled when a pass moves at most this part of its tokens.
    pub tolerance: f64,
    /// It matters only where there are several [groups](super::groups).
    pub groups: GroupPrior<'a>,
}

impl<'a> Rule<'a> {
    pub fn lda(priors: &'a Priors) -> Self {
        Self {
            prior: DocumentPrior::Dirichlet(&priors.alpha),
            beta: priors.beta,
            words: Weighting::Digamma,
            warm: true,
            max_passes: 100,
            tolerance: 1e-3,
            groups: GroupPrior::SAME,
        }
    }

    pub fn laplace(prior: &'a NormalPrior, passes: u32) -> Self {
        Self {
            prior: DocumentPrior::LogisticNormal(prior),
            beta: DEFAULT_BETA,
            groups: GroupPrior::Factors(Factors {
                of_words: GROUP_VARIANCE,
                in_topics: GROUP_VARIANCE,
            }),
            ..Self::plsi(1.0, passes)
        }
    }

    /// `variances` are those of the steps from each period to the next.
    pub fn dynamic(alpha: &'a [f64], variances: &'a [f64], passes: u32) -> Self {
        Self {
            prior: DocumentPrior::Dirichlet(alpha),
            beta: DEFAULT_BETA,
            groups: GroupPrior::RandomWalk(variances),
            ..Self::plsi(1.0, passes)
        }
    }

    pub fn plsi(tempering: f64, passes: u32) -> Self {
        Self {
            prior: DocumentPrior::Tempered(tempering),
            beta: PLSI_BETA,
            words: Weighting::Power(tempering),
            warm: true,
            max_passes: passes,
            tolerance: 1e-3,
            groups: GroupPrior::SAME,
        }
    }
}
