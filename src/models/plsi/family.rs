//! What a trained pLSI model has of its own: its tempering, and inference by folding-in.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::PlsiParams;
use crate::Result;
use crate::models::em::{FixedTopics, PriorKind};
use crate::models::facts::{Fact, Facts};
use crate::models::topic::{
    DEFAULT_BETA, InferenceRun, PLSI_BETA, ReadFamily, Regrouping, TopicFamily, TopicModel,
    Training,
};
use crate::models::{Options, options_of};
use crate::store::ContainerWriter;

#[derive(Debug)]
pub(crate) struct Plsi {
    /// The power in its E-step, in training and in folding-in. 1 is plain EM.
    pub tempering: f64,
}

/// Its fields in a model's file.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredPlsi {
    topics: usize,
    tempering: f64,
}

impl StoredPlsi {
    /// None if the tempering is out of range.
    pub fn read(self) -> Option<ReadFamily> {
        let Self { topics, tempering } = self;
        (tempering > 0.0 && tempering <= 1.0).then(|| ReadFamily::new(topics, Plsi { tempering }))
    }
}

impl Plsi {
    pub const KIND: &str = "plsi";
}

impl TopicFamily for Plsi {
    fn kind(&self) -> &'static str {
        Self::KIND
    }

    fn title(&self) -> &'static str {
        "pLSI"
    }

    fn beta(&self) -> f64 {
        PLSI_BETA
    }

    fn scoring_beta(&self) -> f64 {
        DEFAULT_BETA
    }

    fn regrouped(&self, _: &Regrouping) -> Arc<dyn TopicFamily> {
        let tempering = self.tempering;
        Arc::new(Self { tempering })
    }

    fn infer(&self, run: &mut InferenceRun) -> Result<()> {
        let mut topics =
            FixedTopics::start(run.model, PriorKind::Tempered, run.engine, run.observer)?;
        run.finish_with(&mut |batch, cells| topics.fold_in(&batch.counts, self.tempering, cells))
    }

    /// With no prior, an empty document gets the shares of the training text.
    fn added_count(&self, model: &TopicModel, topic: usize, tokens: usize) -> f64 {
        match tokens {
            0 => model.topic_totals()[topic] + PLSI_BETA,
            _ => 0.0,
        }
    }

    fn describe(&self, _: &Training) -> Facts {
        vec![("tempering", Fact::Number(self.tempering))]
    }

    fn evident_params(&self, training: &Training) -> Options {
        options_of(&PlsiParams {
            tempering: self.tempering,
            seed: training.seed,
            ..Default::default()
        })
    }

    fn add_to<'a>(&'a self, topics: usize, _: &mut ContainerWriter<'a>) -> Value {
        let tempering = self.tempering;
        json!(StoredPlsi { topics, tempering })
    }
}
