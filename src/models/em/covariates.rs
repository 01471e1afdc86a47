//! What a logistic-normal model knows of its documents beside their words.

use std::ops::Range;

use crate::store::Spill;

/// No covariate is further from zero, which bounds a GPU's sums in fixed point.
pub(super) const MAX_COVARIATE: f32 = 1e5;

/// Under any other prior it has at most their groups.
#[derive(Default)]
pub(crate) struct Covariates {
    pub terms: usize,
    /// Documents x terms, in columns of about unit size.
    pub rows: Spill<f32>,
    /// Each document's group, if topics have other words in each.
    pub groups: Vec<u32>,
    /// The documents whose Hessians stand for all. They rise, and each has words.
    pub sampled: Vec<usize>,
}

impl Covariates {
    /// For documents that have groups, and no positions.
    pub fn of_groups(groups: &[u32]) -> Self {
        Self {
            groups: groups.to_vec(),
            ..Self::default()
        }
    }

    pub(super) fn row(&self, document: usize) -> &[f32] {
        &self.rows[document * self.terms..][..self.terms]
    }

    /// Chooses at most `count` documents, and returns those in `share`, counted from its start.
    ///
    /// A Hessian depends most on the document's length, so they are evenly spaced in that order.
    pub fn sample(lengths: &[usize], count: usize, share: Range<usize>) -> Vec<usize> {
        let mut filled = Vec::from_iter((0..lengths.len()).filter(|&at| lengths[at] > 0));
        filled.sort_by_key(|&document| lengths[document]);
        let count = count.min(filled.len());
        let chosen = (0..count).map(|at| filled[(2 * at + 1) * filled.len() / (2 * count)]);
        let own = chosen.filter(|document| share.contains(document));
        let mut sampled = Vec::from_iter(own.map(|document| document - share.start));
        sampled.sort_unstable();
        sampled
    }
}
