//! Variational inference for a corpus under a model's Dirichlet prior, with each document's own period's topics.

use std::ops::Range;

use super::{FixedTopics, PriorKind};
use crate::corpus::Counts;
use crate::models::topic::TopicModel;
use crate::{Corpus, Engine, Observer, Result};

pub(crate) struct DirichletInference<'a> {
    topics: FixedTopics<'a>,
    alpha: &'a [f64],
    /// Each document's place among the model's variants. It is empty if all get the model's own topics.
    variants: Vec<u32>,
}

impl<'a> DirichletInference<'a> {
    pub fn start(
        model: &'a TopicModel,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let variants = model.variant_of_each(corpus)?.unwrap_or_default();
        // With a single group the table would be the model's own, and not the first variant.
        let groups = variants
            .iter()
            .max()
            .map_or(1, |&last| last.max(1) as usize + 1);
        Ok(Self {
            topics: FixedTopics::in_groups(model, PriorKind::Dirichlet, groups, engine, observer)?,
            alpha: &model.priors().expect("its priors are Dirichlet").alpha,
            variants,
        })
    }

    /// A lower bound on ln p(documents | topics, alpha). `counts` has their words.
    pub fn bound(&mut self, documents: Range<usize>, counts: Counts) -> Result<f64> {
        let variants = self.variants.get(documents).unwrap_or_default();
        self.topics.bound(counts, variants, self.alpha)
    }

    /// Fills documents x topics with the expected counts at the last bound.
    pub fn write_counts(&mut self, cells: &mut [f32]) -> Result<()> {
        self.topics.write_counts(cells)
    }
}
