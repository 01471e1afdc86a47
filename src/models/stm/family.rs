//! What a trained model of either kind has of its own: its prior, and any groups' topics.

use std::sync::Arc;

use serde_json::Value;

use super::{CTM_KIND, CtmParams, STM_KIND, Stm, StmParams, inference};
use crate::Result;
use crate::models::em::LAPLACE_BOUND;
use crate::models::facts::{Fact, Facts};
use crate::models::topic::{
    DEFAULT_BETA, InferenceRun, LogisticNormal, PriorMap, Regrouping, TopicFamily, TopicModel,
    TopicVariants, Training,
};
use crate::models::{Options, options_of};
use crate::store::ContainerWriter;

impl TopicFamily for Stm {
    fn kind(&self) -> &'static str {
        if self.is_structural {
            STM_KIND
        } else {
            CTM_KIND
        }
    }

    fn title(&self) -> &'static str {
        if self.is_structural { "STM" } else { "CTM" }
    }

    fn beta(&self) -> f64 {
        DEFAULT_BETA
    }

    fn objective(&self, _: &Training) -> &'static str {
        LAPLACE_BOUND
    }

    fn logistic_normal(&self) -> Option<&LogisticNormal> {
        Some(&self.prior)
    }

    fn variants(&self) -> Option<&TopicVariants> {
        self.content.as_ref()
    }

    fn with_variants(&self, variants: TopicVariants) -> Option<Arc<dyn TopicFamily>> {
        Some(Arc::new(Self {
            is_structural: self.is_structural,
            prior: self.prior.clone(),
            marginal: self.marginal.clone(),
            content: Some(variants),
        }))
    }

    fn without_covariates(&self) -> Option<Arc<dyn TopicFamily>> {
        let has_covariates = self.marginal.is_some() || self.content.is_some();
        has_covariates.then(|| -> Arc<dyn TopicFamily> {
            Arc::new(Self {
                is_structural: self.is_structural,
                prior: self.marginal.as_ref().unwrap_or(&self.prior).clone(),
                marginal: None,
                content: None,
            })
        })
    }

    fn regrouped(&self, regrouping: &Regrouping) -> Arc<dyn TopicFamily> {
        let map = PriorMap::new(self.marginal.as_ref().unwrap_or(&self.prior), regrouping);
        Arc::new(Self {
            is_structural: self.is_structural,
            prior: map.apply(&self.prior),
            marginal: self.marginal.as_ref().map(|prior| map.apply(prior)),
            content: (self.content.as_ref()).map(|content| content.regrouped(regrouping)),
        })
    }

    fn infer(&self, run: &mut InferenceRun) -> Result<()> {
        inference::infer(run)
    }

    /// Its inference gives the shares themselves.
    fn added_count(&self, _: &TopicModel, _: usize, _: usize) -> f64 {
        0.0
    }

    fn describe(&self, _: &Training) -> Facts {
        let variances = self.prior.covariance.diag().to_vec();
        let mut facts = vec![("variances", Fact::Numbers(variances))];
        if let Some(design) = &self.prior.design {
            facts.push(("terms", Fact::Words(design.terms().to_vec())));
        }
        if let Some(content) = &self.content {
            let names = content.counts.iter().map(|(name, _)| name.clone());
            facts.push(("groups", Fact::Words(names.collect())));
        }
        facts
    }

    fn evident_params(&self, training: &Training) -> Options {
        options_of(&StmParams {
            prevalence: (self.prior.design.as_ref()).map(|design| design.formula().to_string()),
            content: self.content.as_ref().map(|content| content.column.clone()),
            correlated: CtmParams {
                seed: training.seed,
                ..Default::default()
            },
        })
    }

    fn add_to<'a>(&'a self, topics: usize, file: &mut ContainerWriter<'a>) -> Value {
        serde_json::json!(self.store(topics, file))
    }
}
