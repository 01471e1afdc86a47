//! What a trained LDA model has of its own: Dirichlet priors, and inference by CVB0.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Alpha, Lda, LdaParams, Method};
use crate::Result;
use crate::models::facts::{Fact, Facts};
use crate::models::lda::cvb0::Inference;
use crate::models::topic::{
    InferenceRun, PRIOR_RANGE, Priors, ReadFamily, Regrouping, TopicFamily, TopicModel, Training,
};
use crate::models::{Options, options_of};
use crate::store::{Container, ContainerWriter};

const ALPHA: &str = "alpha";

/// Its fields in a model's file.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredLda {
    beta: f64,
}

impl StoredLda {
    /// None if the priors are out of range.
    pub fn read(self, file: &Container) -> Result<Option<ReadFamily>> {
        let family = |priors: Priors| ReadFamily::new(priors.alpha.len(), Lda(priors));
        Ok(self.priors(file)?.map(family))
    }

    /// None if they are out of range.
    pub fn priors(self, file: &Container) -> Result<Option<Priors>> {
        let beta = self.beta;
        let alpha: Vec<f64> = file.read(ALPHA)?;
        let is_sound = alpha
            .iter()
            .chain([&beta])
            .all(|prior| PRIOR_RANGE.contains(prior));
        Ok(is_sound.then_some(Priors { alpha, beta }))
    }
}

impl TopicFamily for Lda {
    fn kind(&self) -> &'static str {
        Self::KIND
    }

    fn title(&self) -> &'static str {
        "LDA"
    }

    fn beta(&self) -> f64 {
        self.0.beta
    }

    fn priors(&self) -> Option<&Priors> {
        Some(&self.0)
    }

    fn regrouped(&self, regrouping: &Regrouping) -> Arc<dyn TopicFamily> {
        Self::new(self.0.regrouped(regrouping))
    }

    fn infer(&self, run: &mut InferenceRun) -> Result<()> {
        let inference = Inference {
            model: run.model,
            alpha: &self.0.alpha,
            tokens: run.estimate_tokens(),
        };
        run.engine.run(&inference, run.observer, |mut inferrer| {
            run.finish_with(&mut |batch, cells| inferrer.expected_counts(&batch.counts, cells))
        })
    }

    fn added_count(&self, _: &TopicModel, topic: usize, _: usize) -> f64 {
        self.0.alpha[topic]
    }

    fn describe(&self, training: &Training) -> Facts {
        vec![
            ("learned_priors", Fact::Flag(training.learned_priors)),
            ("beta", Fact::Number(self.0.beta)),
            ("alpha_sum", Fact::Number(self.0.alpha_sum())),
            ("alpha", Fact::Numbers(self.0.alpha.clone())),
        ]
    }

    fn evident_params(&self, training: &Training) -> Options {
        let mut params = LdaParams {
            method: training.method.unwrap_or(Method::Variational),
            learn_priors: training.learned_priors,
            seed: training.seed,
            ..Default::default()
        };
        if !params.learn_priors {
            params.alpha = Alpha::Sum(self.0.alpha_sum());
            params.beta = self.0.beta;
        }
        options_of(&params)
    }

    fn add_to<'a>(&'a self, _: usize, file: &mut ContainerWriter<'a>) -> Value {
        file.add(ALPHA, &self.0.alpha);
        json!(StoredLda { beta: self.0.beta })
    }
}
