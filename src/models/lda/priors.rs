//! One step of Minka's fixed point (Estimating a Dirichlet distribution, 2000) for an asymmetric
//! alpha and a symmetric beta.
//!
//! A `pull` is the sum of `digamma(prior + count) - digamma(prior)` over the counts that a prior
//! smooths. The `resistance` is the same sum over their totals, under the prior's total.

use crate::models::topic::PRIOR_RANGE;

/// Each alpha has a Gamma prior of rate 1, and the modes of all those priors sum to this.
/// A large corpus outweighs it. On a small one it keeps alpha from falling so low that no document
/// can ever change its topic.
const ALPHA_SUM_MODE: f64 = 1.0;
/// A tiny corpus is best explained by no topics at all, and beta would grow until it erased them.
const MAX_LEARNED_BETA: f64 = 0.2;

pub(super) fn next_alpha(alpha: f64, pull: f64, resistance: f64, topics: usize) -> f64 {
    let next = (alpha * pull + ALPHA_SUM_MODE / topics as f64) / (resistance + 1.0);
    next.clamp(*PRIOR_RANGE.start(), *PRIOR_RANGE.end())
}

pub(super) fn next_beta(beta: f64, pull: f64, resistance: f64, words: usize) -> f64 {
    let next = beta * pull / (words as f64 * resistance);
    next.clamp(*PRIOR_RANGE.start(), MAX_LEARNED_BETA.max(beta))
}
