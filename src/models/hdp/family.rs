//! A trained HDP, which reads documents as LDA does, and records how its number of topics was found.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::HdpParams;
use crate::Result;
use crate::models::facts::{Fact, Facts};
use crate::models::lda::{Lda, StoredLda};
use crate::models::topic::{
    InferenceRun, Priors, ReadFamily, Regrouping, TopicFamily, TopicModel, TopicSearch, Training,
};
use crate::models::{Options, options_of};
use crate::store::{Container, ContainerWriter};

/// The family of a trained model.
#[derive(Debug)]
pub(crate) struct Hdp {
    /// The model at its last truncation.
    lda: Lda,
    search: TopicSearch,
}

impl Hdp {
    pub const KIND: &str = "hdp";

    pub(super) fn new(priors: Priors, search: TopicSearch) -> Self {
        Self {
            lda: Lda(priors),
            search,
        }
    }
}

/// Its fields in a model's file.
#[derive(Deserialize)]
pub(crate) struct StoredHdp {
    #[serde(flatten)]
    lda: StoredLda,
    search: TopicSearch,
}

impl StoredHdp {
    /// None if the priors are out of range.
    pub fn read(self, file: &Container) -> Result<Option<ReadFamily>> {
        let family =
            |priors: Priors| ReadFamily::new(priors.alpha.len(), Hdp::new(priors, self.search));
        Ok(self.lda.priors(file)?.map(family))
    }
}

impl TopicFamily for Hdp {
    fn kind(&self) -> &'static str {
        Self::KIND
    }

    fn title(&self) -> &'static str {
        "HDP"
    }

    fn beta(&self) -> f64 {
        self.lda.beta()
    }

    fn priors(&self) -> Option<&Priors> {
        self.lda.priors()
    }

    fn search(&self) -> Option<&TopicSearch> {
        Some(&self.search)
    }

    fn regrouped(&self, regrouping: &Regrouping) -> Arc<dyn TopicFamily> {
        Arc::new(Self::new(
            self.lda.0.regrouped(regrouping),
            self.search.clone(),
        ))
    }

    fn infer(&self, run: &mut InferenceRun) -> Result<()> {
        self.lda.infer(run)
    }

    fn added_count(&self, model: &TopicModel, topic: usize, tokens: usize) -> f64 {
        self.lda.added_count(model, topic, tokens)
    }

    fn describe(&self, training: &Training) -> Facts {
        let search = &self.search;
        let mut facts = self.lda.describe(training);
        facts.extend([
            ("learned_beta", Fact::Flag(search.learned_beta)),
            ("search_sweeps", Fact::Count(search.sweeps().into())),
            ("search_tokens", Fact::Count(search.sample_tokens)),
            ("held_out_tokens", Fact::Count(search.held_out_tokens)),
            ("needed_gain", Fact::Number(search.needed_gain)),
            ("settled", Fact::Flag(search.has_settled)),
            ("reached_limit", Fact::Flag(search.reached_limit)),
        ]);
        facts
    }

    fn evident_params(&self, training: &Training) -> Options {
        options_of(&HdpParams {
            beta: (!self.search.learned_beta).then_some(self.beta()),
            seed: training.seed,
            ..Default::default()
        })
    }

    fn add_to<'a>(&'a self, topics: usize, file: &mut ContainerWriter<'a>) -> Value {
        let mut fields = self.lda.add_to(topics, file);
        fields["search"] = json!(self.search);
        fields
    }
}
