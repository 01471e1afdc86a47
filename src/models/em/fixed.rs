//! The E-step against a trained model's topics, which an engine gets once.

use super::{
    Covariates, DocumentPrior, Em, EmJob, GroupPrior, NormalPrior, PriorKind, Rule, TopicCounts,
    Weighting,
};
use crate::compute::simd::LANES;
use crate::corpus::Counts;
use crate::message::field;
use crate::models::topic::TopicModel;
use crate::store::{Charge, reserve_table};
use crate::{Engine, Observer, Result};

pub(crate) struct FixedTopics<'a> {
    beta: f64,
    em: Em<'a>,
    _memory: Charge,
}

impl<'a> FixedTopics<'a> {
    pub fn start(
        model: &'a TopicModel,
        prior: PriorKind,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        Self::in_groups(model, prior, 1, engine, observer)
    }

    /// With several `groups`, the topics are the model's variants. One group more than those has
    /// the topics of all together.
    pub fn in_groups(
        model: &'a TopicModel,
        prior: PriorKind,
        groups: usize,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let width = model.topic_count().next_multiple_of(LANES);
        let advice = format!("Raise {}.", field("memory"));
        let memory = reserve_table::<f32>(model.vocabulary().len() * groups, width, &advice)?;
        let job = EmJob::plain(model.topic_count(), prior).in_groups(groups);
        let mut em = Em::start(job, engine, observer)?;
        em.restore(TopicCounts::fixed(model, groups))?;
        Ok(Self {
            beta: model.beta(),
            em,
            _memory: memory,
        })
    }

    /// pLSI's folding-in. It fills documents x topics with expected counts.
    pub fn fold_in(&mut self, documents: &Counts, tempering: f64, cells: &mut [f32]) -> Result<()> {
        self.em.load(documents.clone());
        let rule = self.rule(DocumentPrior::Tempered(tempering), tempering);
        self.em.expect(&rule)?;
        self.write_counts(cells)
    }

    /// A lower bound on ln p(documents | topics, alpha). The topics are taken as given, so their
    /// prior is not charged to the documents. `groups` has each document's, if there are several.
    pub fn bound(&mut self, documents: Counts, groups: &[u32], alpha: &[f64]) -> Result<f64> {
        self.em.load_with(documents, Covariates::of_groups(groups));
        let rule = self.rule(DocumentPrior::Dirichlet(alpha), 1.0);
        Ok(self.em.expect(&rule)?.bound_of_documents())
    }

    /// Fills documents x topics with the expected counts at that bound.
    pub fn write_counts(&mut self, cells: &mut [f32]) -> Result<()> {
        self.em.documents()?.write_all(cells);
        Ok(())
    }

    /// Takes each document to its posterior's mode. It returns Laplace's approximation to
    /// ln p(documents | topics, prior), which holds only if some are sampled.
    pub fn find_modes(
        &mut self,
        documents: Counts,
        covariates: Covariates,
        prior: &NormalPrior,
    ) -> Result<f64> {
        self.em.load_with(documents, covariates);
        let rule = self.rule(DocumentPrior::LogisticNormal(prior), 1.0);
        Ok(self.em.expect(&rule)?.laplace_bound(prior))
    }

    /// Fills documents x topics with those modes.
    pub fn write_modes(&mut self, cells: &mut [f32]) -> Result<()> {
        self.em.documents()?.write_positions(cells);
        Ok(())
    }

    /// The words' weights are their probabilities, to this power.
    fn rule<'b>(&self, prior: DocumentPrior<'b>, power: f64) -> Rule<'b> {
        Rule {
            prior,
            beta: self.beta,
            words: Weighting::Power(power),
            warm: false,
            max_passes: 200,
            tolerance: 1e-4,
            groups: GroupPrior::SAME,
        }
    }
}
