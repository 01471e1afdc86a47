//! Probabilistic latent semantic indexing (Hofmann, 1999): topics and shares by maximum likelihood.
//!
//! It is the E-step and the sum by word of variational LDA, with weights that are the
//! probabilities themselves, raised to a power if training is tempered. docs/plsi.md describes it.

mod estimator;
mod family;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::em::{BatchFit, Blend, Em, Fitted, PriorKind, Rule, Size};
use super::options_of;
use super::topic::{TopicModel, Training, check_iterations, choose_topics};
use crate::message::{field, field_is};
use crate::train::{Identity, ResourceEstimate, Run};
use crate::{Corpus, Engine, Error, Observer, Result, Vocabulary};
pub(crate) use family::{Plsi, StoredPlsi};

/// Passes over a document in one iteration. Each raises the likelihood, and costs less than the M-step.
const PASSES: u32 = 3;
/// Below this [distinctness](super::em::Statistics::distinctness), the topics are all but the same.
const MELTED: f64 = 0.01;

/// The settings of probabilistic latent semantic indexing. [`fit`](Self::fit) trains a model with
/// them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlsiParams {
    /// The number of topics. When unset: 5, 10, 20, 50 or 100, by the number of documents.
    pub topics: Option<usize>,
    /// Exactly this many iterations. When unset: until the likelihood levels off, at most 500.
    pub iterations: Option<u32>,
    /// The power in the E-step, which Hofmann calls beta. 1 is plain EM; less overfits less.
    pub tempering: f64,
    /// Documents with fewer known words take no part in training.
    pub min_tokens: usize,
    /// Decides the random start of training.
    pub seed: u64,
}

impl Default for PlsiParams {
    fn default() -> Self {
        Self {
            topics: None,
            iterations: None,
            tempering: 1.0,
            min_tokens: 1,
            seed: 1,
        }
    }
}

impl PlsiParams {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        choose_topics(self.topics, 0)?;
        check_iterations(self.iterations)?;
        if !(0.1..=1.0).contains(&self.tempering) {
            let problem = format!(
                "{} must be from 0.1 to 1, not {}",
                field("tempering"),
                self.tempering
            );
            return Err(Error::setting(problem));
        }
        Ok(())
    }

    /// Trains a model. Its bytes do not depend on the number of threads.
    pub fn fit(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<TopicModel> {
        self.fit_in(corpus, vocabulary, &Run::new(engine, observer))
    }

    /// As [`fit`](Self::fit), with checkpoints or across several processes.
    pub fn fit_in(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        run: &Run,
    ) -> Result<TopicModel> {
        self.check()?;
        run.train(|run| self.train(corpus, vocabulary, run))
    }

    /// These settings with the number of topics that the corpus gets, and what training takes.
    pub(crate) fn plan(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Self, ResourceEstimate)> {
        let training = Training::sizes(&vocabulary.known_words(corpus)?.at_least(self.min_tokens))?;
        let topics = choose_topics(self.topics, training.filled_documents())?;
        let resources = Size::of(topics, vocabulary, &training).batch_resources(self.iterations, 1);
        Ok((
            Self {
                topics: Some(topics),
                ..self.clone()
            },
            resources,
        ))
    }

    fn train(&self, corpus: &Corpus, vocabulary: &Vocabulary, run: &Run) -> Result<TopicModel> {
        let known = &vocabulary.known_words(corpus)?.at_least(self.min_tokens);
        let mut training = Training::begin(None, self.seed, known)?;
        let size = Size::of(
            choose_topics(self.topics, training.filled_documents())?,
            vocabulary,
            &training,
        );
        let params = Self {
            topics: Some(size.topics),
            ..self.clone()
        };
        let options = options_of(&params);
        let defaults = options_of(&Self::default());
        let identify =
            || Ok(Identity::new("pLSI", corpus, vocabulary)?.with_options(options, &defaults));
        training.record_params(Plsi::KIND, &params);
        let tempering = self.tempering;
        let mut distinctness = 0.0;
        let step = |em: &mut Em, _: &mut ()| {
            let statistics = em.iterate(&Rule::plsi(tempering, PASSES), Blend::REPLACE)?;
            distinctness = statistics.distinctness();
            Ok(statistics.logs.of_words() / tempering)
        };
        let fit = BatchFit {
            known,
            size,
            prior: PriorKind::Tempered,
            iterations: self.iterations,
            restarts: 1,
            covariates: None,
            run,
        };
        let Fitted { mut em, .. } = fit.fit(&mut training, identify, (), step)?;

        if tempering < 1.0 {
            if size.topics > 1 && distinctness < MELTED {
                let problem = "has made all the topics alike; raise it toward 1";
                run.observer
                    .warn(&format!("{} {problem}", field_is("tempering", tempering)))?;
            }
            // What tempered EM raises is no likelihood, so the model keeps none of that curve.
            training.curve.clear();
        }
        // Each point so far was taken just before its M-step.
        let logs = em.expect(&Rule::plsi(1.0, 1))?.logs;
        training.curve.pop();
        let likelihood = logs.of_words() / training.tokens as f64;
        training.curve.push((training.iterations, likelihood));

        let counts = em.into_topics()?;
        Ok(TopicModel::new(
            vocabulary.clone(),
            size.topics,
            Arc::new(Plsi { tempering }),
            counts.finish(),
            training,
        ))
    }
}
