//! The settings of LDA training, their defaults and their limits.

use serde::{Deserialize, Serialize};

use super::OnlineParams;
use crate::message::field;
use crate::models::em::Size;
use crate::models::topic::{
    Method, PRIOR_RANGE, Priors, SeedCounts, SeedTopic, TopicModel, Training, check_iterations,
    check_seed_weight, topics_with_seeds,
};
use crate::train::{ResourceEstimate, Run};
use crate::{Corpus, Engine, Error, Observer, Result, Vocabulary};

/// The settings of latent Dirichlet allocation. [`fit`](Self::fit) trains a model with them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LdaParams {
    /// The training algorithm, which is Gibbs sampling by default.
    pub method: Method,
    /// The number of topics. When unset: 5, 10, 20, 50 or 100, by the number of documents.
    pub topics: Option<usize>,
    /// Exactly this many passes over the corpus. When unset, each method has its rule.
    pub iterations: Option<u32>,
    /// The prior on a document's topics, or its starting value if priors are learned.
    pub alpha: Alpha,
    /// The prior on a topic's words, for each word.
    pub beta: f64,
    /// Whether training fits the priors to the documents, or keeps them as given.
    pub learn_priors: bool,
    /// Documents with fewer known words take no part in training.
    pub min_tokens: usize,
    /// The batches and the step size of the online method. Other methods ignore them.
    pub online: OnlineParams,
    /// The first topics get these names, and are steered toward these words.
    pub seed_topics: Vec<SeedTopic>,
    /// Multiplies the seed words' pseudo-counts.
    pub seed_weight: f64,
    /// Decides every random choice of training.
    pub seed: u64,
}

/// The prior on a document's topics. Tools disagree on what "alpha" means, so the meaning is part
/// of the value.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Alpha {
    /// The value for each topic, as in gensim, scikit-learn and tomotopy.
    EachTopic(f64),
    /// The sum over all topics, as in MALLET.
    Sum(f64),
}

impl Default for LdaParams {
    fn default() -> Self {
        Self {
            method: Method::Gibbs,
            topics: None,
            iterations: None,
            alpha: Alpha::Sum(5.0),
            beta: crate::models::topic::DEFAULT_BETA,
            learn_priors: true,
            min_tokens: 1,
            online: OnlineParams::default(),
            seed_topics: Vec::new(),
            seed_weight: 1.0,
            seed: 1,
        }
    }
}

impl LdaParams {
    /// Trains a model. docs/lda.md says how far its bytes are the same on every engine.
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
        let mut seed_counts = SeedCounts::default();
        if !self.seed_topics.is_empty() {
            let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);
            let topics = self.topics_for(Training::sizes(&known)?.filled_documents())?;
            seed_counts = SeedCounts::new(
                (&self.seed_topics, self.seed_weight),
                topics,
                vocabulary,
                run.observer,
            )?;
        }
        let mut model = self.fit_seeded(corpus, vocabulary, &seed_counts, run)?;
        model.name_seeded_topics(&self.seed_topics)?;
        Ok(model)
    }

    pub(crate) fn fit_seeded(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        seed_counts: &SeedCounts,
        run: &Run,
    ) -> Result<TopicModel> {
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);
        let mut training = Training::begin(Some(self.method), self.seed, &known)?;
        training.learned_priors = self.learn_priors;
        training.seed_counts = seed_counts.clone();
        let params = Self {
            topics: Some(self.topics_for(training.filled_documents())?),
            seed_topics: seed_counts.as_used(&self.seed_topics, vocabulary),
            ..self.clone()
        };
        training.record_params(super::Lda::KIND, &params);
        run.train(|run| {
            let training = training.clone();
            match self.method {
                Method::Gibbs => self.fit_gibbs(corpus, vocabulary, training, run),
                Method::Variational => self.fit_variational(corpus, vocabulary, training, run),
                Method::Online => self.fit_online(corpus, vocabulary, training, run),
            }
        })
    }

    fn topics_for(&self, documents: usize) -> Result<usize> {
        topics_with_seeds(self.topics, &self.seed_topics, documents)
    }

    /// These settings with the number of topics that the corpus gets, and what training takes.
    pub(crate) fn plan(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Self, ResourceEstimate)> {
        let training = Training::sizes(&vocabulary.known_words(corpus)?.at_least(self.min_tokens))?;
        let topics = self.topics_for(training.filled_documents())?;
        let size = Size::of(topics, vocabulary, &training);
        let resources = match self.method {
            Method::Gibbs => self.gibbs_resources(topics, vocabulary, &training, 1),
            Method::Variational => size.batch_resources(self.iterations, 1),
            Method::Online => self.online_resources(size),
        };
        Ok((
            Self {
                topics: Some(topics),
                ..self.clone()
            },
            resources,
        ))
    }

    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        self.online.check()?;
        check_seed_weight(self.seed_weight)?;
        self.starting_priors(usize::MAX).map(drop)
    }

    pub(crate) fn starting_priors(&self, documents: usize) -> Result<Priors> {
        let topics = self.topics_for(documents)?;
        check_iterations(self.iterations)?;
        let (name, alpha) = match self.alpha {
            Alpha::EachTopic(alpha) => (field("alpha"), alpha),
            Alpha::Sum(sum) => (
                format!("{} divided by the topics", field("alpha_sum")),
                sum / topics as f64,
            ),
        };
        for (name, value) in [(name, alpha), (field("beta"), self.beta)] {
            if !PRIOR_RANGE.contains(&value) {
                let (least, most) = PRIOR_RANGE.into_inner();
                let problem = format!("{name} must be from {least} to {most}, not {value}");
                return Err(Error::setting(problem));
            }
        }
        Ok(Priors {
            alpha: vec![alpha; topics],
            beta: self.beta,
        })
    }
}
