//! The record of how a topic model came about.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::length_counts::LengthCounts;
use super::{LongDocuments, SeedCounts};
use crate::corpus::{Hashing, KnownWords, TrainingRecord};
use crate::message::field;
use crate::models::Options;
use crate::{Error, Observer, Result};

/// A way to train LDA.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Collapsed Gibbs sampling
    Gibbs,
    /// Variational EM over all documents at once
    Variational,
    /// Stochastic variational inference, a batch at a time; `update` can continue it
    #[cfg_attr(
        feature = "cli",
        value(
            help = "Stochastic variational inference, a batch at a time; --update can continue it"
        )
    )]
    Online,
}

/// How a model came about. It holds no time, path or device.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// How LDA was trained. None for a kind that has only one way, which is EM.
    pub method: Option<Method>,
    /// The seed that decided the random choices of training.
    pub seed: u64,
    /// How many passes over the corpus were made.
    pub iterations: u32,
    /// How many samples of a Gibbs chain the counts are the mean of, if that is more than one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub averaged_samples: Option<u32>,
    /// Whether the priors were fitted to the documents, and not kept as given.
    pub learned_priors: bool,
    /// The beta that Gibbs sampling started from, if it raised the one that was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raised_beta: Option<f64>,
    /// How many documents were read, those of updates included.
    pub documents: u64,
    /// How many documents took no part, for lack of known words.
    pub empty_documents: u64,
    /// How many known tokens the documents that took part had.
    pub tokens: u64,
    /// `(iteration, value for each token)` of what [`objective`](super::TopicModel::objective) names.
    /// The last is that of this model.
    #[serde(rename = "log_likelihood")]
    pub curve: Vec<(u32, f64)>,
    /// The documents that held half of the tokens, if they were few and long.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) long_documents: Option<LongDocuments>,
    /// The pseudo-counts of seed words, which the model's counts leave out.
    #[serde(rename = "pins", default, skip_serializing_if = "SeedCounts::is_empty")]
    pub seed_counts: SeedCounts,
    /// The settings as they were given, under the kind's name. Empty for an import and in format 1.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) params: BTreeMap<String, Options>,
    #[serde(skip)]
    pub(crate) record: TrainingRecord,
}

impl Training {
    /// The record before the first iteration. It fails if there is nothing to train on.
    pub(crate) fn begin(method: Option<Method>, seed: u64, known: &KnownWords) -> Result<Self> {
        let sizes = Self::sizes(known)?;
        Ok(Self {
            method,
            seed,
            record: TrainingRecord::of(known, Hashing::KnownWords)?,
            ..sizes
        })
    }

    /// As [`begin`](Self::begin), with only what a plan needs.
    pub(crate) fn sizes(known: &KnownWords) -> Result<Self> {
        let documents = known.corpus.document_count();
        let lengths = (0..documents).into_par_iter().map(|at| known.length(at));
        let lengths = LengthCounts::of(lengths);
        let tokens = lengths.tokens();
        if tokens == 0 {
            let problem = match known.min_tokens {
                ..=1 => "no document has a word that the model knows".to_owned(),
                n => format!(
                    "no document has {n} words left after filtering; lower {}",
                    field("min_tokens")
                ),
            };
            return Err(Error::input(known.corpus.name(), problem));
        }
        Ok(Self {
            method: None,
            seed: 0,
            iterations: 0,
            averaged_samples: None,
            learned_priors: false,
            raised_beta: None,
            documents: documents as u64,
            empty_documents: documents as u64 - lengths.documents(),
            tokens,
            curve: Vec::new(),
            long_documents: LongDocuments::among(&lengths),
            seed_counts: SeedCounts::default(),
            params: BTreeMap::new(),
            record: TrainingRecord::default(),
        })
    }

    /// Makes the curve end with the finished model's objective. An iteration's own is from before its M-step.
    pub(crate) fn correct_last_point(&mut self, objective: f64) {
        self.curve.pop();
        self.curve
            .push((self.iterations, objective / self.tokens as f64));
    }

    /// Adds the documents of an update.
    pub(crate) fn add_documents(&mut self, added: Self, observer: &dyn Observer) -> Result<()> {
        self.documents += added.documents;
        self.empty_documents += added.empty_documents;
        self.tokens += added.tokens;
        self.long_documents = LongDocuments::merge(self.long_documents, added.long_documents);
        self.record = self.record.followed_by(added.record, observer)?;
        Ok(())
    }

    /// Whether the model's counts are stored as `u32`, and not as `f32`.
    pub(crate) fn has_whole_counts(&self) -> bool {
        self.method == Some(Method::Gibbs)
            && self.averaged_samples.is_none()
            && u32::try_from(self.tokens).is_ok()
    }

    /// How many documents took part in training.
    pub(crate) fn filled_documents(&self) -> usize {
        self.documents.saturating_sub(self.empty_documents) as usize
    }

    /// What the method's curve measures, unless the model's kind has an objective of its own.
    pub(crate) fn objective(&self) -> &'static str {
        match self.method {
            None | Some(Method::Gibbs) => "log_likelihood",
            Some(Method::Variational) => "bound",
            Some(Method::Online) => "bound_of_documents",
        }
    }
}
