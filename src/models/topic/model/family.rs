//! What one kind of topic model has of its own, beside the topics that all kinds share.

use std::fmt::Debug;
use std::sync::Arc;

use serde_json::Value;

use super::{InferenceRun, Priors, TopicModel};
use crate::Result;
use crate::models::Options;
use crate::models::facts::Facts;
use crate::models::topic::{
    LogisticNormal, Periods, Regrouping, TopicSearch, Training, WordTopics,
};
use crate::store::ContainerWriter;

/// A kind of topic model, with the parameters that its training found. A [`TopicModel`] holds one,
/// and asks it whatever depends on the kind.
pub(crate) trait TopicFamily: Debug + Send + Sync {
    /// Its name in files and commands, such as `lda`.
    fn kind(&self) -> &'static str;

    /// Its name for people, such as `LDA`.
    fn title(&self) -> &'static str;

    /// What each word's count in a topic is raised by.
    fn beta(&self) -> f64;

    /// The same for scoring new text, where one unlucky word must not be impossible.
    fn scoring_beta(&self) -> f64 {
        self.beta()
    }

    /// The name of what its training's curve measures.
    fn objective(&self, training: &Training) -> &'static str {
        training.objective()
    }

    /// Its Dirichlet priors, if it has such.
    fn priors(&self) -> Option<&Priors> {
        None
    }

    /// Its logistic-normal prior, if it has one.
    fn logistic_normal(&self) -> Option<&LogisticNormal> {
        None
    }

    /// How its number of topics was found, if that was not given.
    fn search(&self) -> Option<&TopicSearch> {
        None
    }

    /// Its topics in each period or group, if they vary.
    fn variants(&self) -> Option<&TopicVariants> {
        None
    }

    /// The family with other counts for its variants, if it has any.
    fn with_variants(&self, _variants: TopicVariants) -> Option<Arc<dyn TopicFamily>> {
        None
    }

    /// Its periods, if those are what its variants are.
    fn periods(&self) -> Option<&Periods> {
        None
    }

    /// The family that reads no column of a document, if this one reads any.
    fn without_covariates(&self) -> Option<Arc<dyn TopicFamily>> {
        None
    }

    /// The family of the model whose topics are merged and dropped in this way. Its priors, variants and
    /// whatever else it has for each topic must follow. It is never stored, and documents are still
    /// read by the trained family.
    fn regrouped(&self, regrouping: &Regrouping) -> Arc<dyn TopicFamily>;

    /// Starts its inference on the run's engine, and passes that to [`InferenceRun::finish_with`].
    fn infer(&self, run: &mut InferenceRun) -> Result<()>;

    /// What a topic's expected count is raised by, in a document with this many known tokens.
    fn added_count(&self, model: &TopicModel, topic: usize, tokens: usize) -> f64;

    /// Its parameters, for `info`.
    fn describe(&self, training: &Training) -> Facts;

    /// The settings that show in the model itself, for an import or a file that does not record them.
    fn evident_params(&self, training: &Training) -> Options;

    /// Adds its tensors to a model's file, and returns an object of its other fields.
    fn add_to<'a>(&'a self, topics: usize, file: &mut ContainerWriter<'a>) -> Value;
}

/// Topics whose words differ with the value that a document has in one column.
#[derive(Debug, Clone, PartialEq)]
pub struct TopicVariants {
    /// The column that decides a document's variant, such as `party` or `date`.
    pub column: String,
    /// Each value, in order, with the topics' counts for its documents. They are scaled so
    /// that every topic has its whole total in each.
    pub counts: Vec<(String, WordTopics)>,
}

impl TopicVariants {
    /// Each variant's topics, merged and dropped alike.
    pub(crate) fn regrouped(&self, regrouping: &Regrouping) -> Self {
        let variants = self.counts.iter();
        let counts = variants.map(|(name, counts)| (name.clone(), regrouping.counts(counts)));
        Self {
            column: self.column.clone(),
            counts: counts.collect(),
        }
    }
}
