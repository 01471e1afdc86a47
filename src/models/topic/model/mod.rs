//! A trained topic model.

mod edit;
mod family;
mod transform;
mod variants;

use std::ops::RangeInclusive;
use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::length_counts::LengthCounts;
use super::{
    LogisticNormal, LongDocuments, Periods, Regrouping, TopicSearch, Training, WordTopics,
};
use crate::corpus::{Formula, Vocabulary};
use edit::Edit;
pub(crate) use family::TopicFamily;
pub use family::TopicVariants;
pub(crate) use transform::InferenceRun;
pub use transform::Shares;
pub(crate) use variants::tell_of_lack;

/// Priors in this range keep every weight a normal `f32`.
pub(crate) const PRIOR_RANGE: RangeInclusive<f64> = 1e-6..=1e4;
/// LDA's pseudo-count for each word, unless another is given.
pub(crate) const DEFAULT_BETA: f64 = 0.01;
/// pLSI adds to each count only enough to keep logarithms finite.
pub(crate) const PLSI_BETA: f64 = 1e-12;

/// Topics, which are distributions over words, and a way to find a document's shares of them.
#[derive(Debug, Clone)]
pub struct TopicModel {
    pub(crate) vocabulary: Vocabulary,
    pub(super) family: Arc<dyn TopicFamily>,
    pub(super) counts: WordTopics,
    pub(super) topic_totals: Vec<f64>,
    pub(crate) training: Training,
    /// Up to the last topic that has one.
    pub(super) names: Vec<String>,
    /// Set if its topics were merged or dropped.
    pub(super) edit: Option<Arc<Edit>>,
}

impl PartialEq for TopicModel {
    fn eq(&self, other: &Self) -> bool {
        let parameters = |model: &Self| (model.kind(), model.family.describe(&model.training));
        self.vocabulary == other.vocabulary
            && self.counts == other.counts
            && self.training == other.training
            && self.names == other.names
            && self.edit == other.edit
            && self.variants() == other.variants()
            && self.periods() == other.periods()
            && self.logistic_normal() == other.logistic_normal()
            && parameters(self) == parameters(other)
    }
}

/// LDA's Dirichlet priors.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Priors {
    /// The prior on a document's topics, with one value for each topic.
    pub alpha: Vec<f64>,
    /// The prior on a topic's words, which is the same for every word.
    pub beta: f64,
}

impl Priors {
    /// The sum of `alpha` over all topics, which MALLET calls alpha.
    pub fn alpha_sum(&self) -> f64 {
        self.alpha.iter().sum()
    }

    /// Sums of a Dirichlet's shares are Dirichlet under the sums of their alphas, and so are some of its
    /// shares as parts of their own total. So this prior is exact.
    pub(crate) fn regrouped(&self, regrouping: &Regrouping) -> Self {
        Self {
            alpha: regrouping.sums(&self.alpha),
            beta: self.beta,
        }
    }
}

impl TopicModel {
    pub(crate) fn new(
        vocabulary: Vocabulary,
        topics: usize,
        family: Arc<dyn TopicFamily>,
        counts: WordTopics,
        training: Training,
    ) -> Self {
        Self {
            topic_totals: counts.topic_totals(topics),
            vocabulary,
            family,
            counts,
            training,
            names: Vec::new(),
            edit: None,
        }
    }

    /// Its name in files and commands, such as `lda`.
    pub fn kind(&self) -> &'static str {
        self.family.kind()
    }

    /// The number of topics. They are numbered from 0.
    pub fn topic_count(&self) -> usize {
        self.topic_totals.len()
    }

    /// Its words, and how text is read for it.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub(crate) fn family(&self) -> &dyn TopicFamily {
        &*self.family
    }

    /// Its Dirichlet priors, if its kind has such.
    pub fn priors(&self) -> Option<&Priors> {
        self.family.priors()
    }

    /// Its logistic-normal prior, if it is a correlated or structural model.
    pub fn logistic_normal(&self) -> Option<&LogisticNormal> {
        self.family.logistic_normal()
    }

    /// How its number of topics was found, if it is an HDP.
    pub fn search(&self) -> Option<&TopicSearch> {
        self.family.search()
    }

    /// The columns that its documents' shares depend on, if it is a structural model with such.
    pub fn prevalence_formula(&self) -> Option<&Formula> {
        Some(self.logistic_normal()?.design.as_ref()?.formula())
    }

    /// Its topics in each period or group, if they vary. All else here is about the whole corpus.
    pub fn variants(&self) -> Option<&TopicVariants> {
        self.family.variants()
    }

    /// Its periods and its drift, if it is a dynamic model.
    pub fn periods(&self) -> Option<&Periods> {
        self.family.periods()
    }

    /// The model with the topics of one period or group, or None if it has no such variant.
    pub fn within(&self, value: &str) -> Option<Self> {
        let mut variants = self.variants()?.counts.iter();
        let mut within = self.in_variant(variants.position(|(name, _)| name == value)?);
        if let Some(edit) = &self.edit {
            within.edit = Some(Arc::new(Edit {
                trained: edit.trained.within(value)?,
                regrouping: edit.regrouping.clone(),
            }));
        }
        Some(within)
    }

    /// The same by the variant's place, for its words alone.
    pub(crate) fn in_variant(&self, place: usize) -> Self {
        self.with_counts(self.counts_in(Some(place)).clone())
    }

    /// Whether a document's shares depend on covariates, as well as on its words. Its time is none.
    pub(crate) fn reads_columns(&self) -> bool {
        self.family.without_covariates().is_some()
    }

    /// The model that infers shares from a document's words alone, or None if this one already does.
    ///
    /// An STM's prior becomes the mean and the covariance of all its training documents' positions, and its
    /// topics are those of all groups together.
    pub fn without_covariates(&self) -> Option<Self> {
        if self.is_edited() {
            return Some(self.unedited().without_covariates()?.with_edits_of(self));
        }
        Some(Self {
            family: self.family.without_covariates()?,
            ..self.with_counts(self.counts.clone())
        })
    }

    /// The result has no tie to a trained model that this one may be an edit of.
    pub(super) fn with_counts(&self, counts: WordTopics) -> Self {
        Self {
            vocabulary: self.vocabulary.clone(),
            family: Arc::clone(&self.family),
            topic_totals: counts.topic_totals(self.topic_count()),
            counts,
            training: self.training.clone(),
            names: self.names.clone(),
            edit: None,
        }
    }

    /// How many training tokens of each word each topic holds, before any smoothing.
    pub fn counts(&self) -> &WordTopics {
        &self.counts
    }

    /// How the model came about.
    pub fn training(&self) -> &Training {
        &self.training
    }

    /// What the curve of its training measures: `log_likelihood`, a variational lower `bound` on one,
    /// `bound_of_documents`, which is that bound without the topics' own term, or `laplace_bound`,
    /// which is Laplace's approximation to the log-likelihood.
    pub fn objective(&self) -> &'static str {
        self.family.objective(&self.training)
    }

    /// The training tokens that each topic holds.
    pub fn topic_totals(&self) -> &[f64] {
        &self.topic_totals
    }

    /// The part of the training tokens that each topic holds.
    pub fn topic_shares(&self) -> Vec<f64> {
        let all = self.topic_totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        self.topic_totals.iter().map(|&n| n / all).collect()
    }

    /// Whether a topic has any words. An empty one finds all words equally probable, and may still get a share.
    pub(crate) fn has_counts(&self, topic: usize) -> bool {
        self.topic_totals[topic] > 0.0
    }

    /// What a document's shares are shares of: its `known` tokens, and all that the prior adds.
    pub(crate) fn smoothed_length(&self, known: usize) -> f64 {
        let added = |topic: usize| self.family.added_count(self, topic, known);
        known as f64 + (0..self.topic_count()).map(added).sum::<f64>()
    }

    /// How many of a document's `known` tokens a topic holds, given its `share` of their
    /// [smoothed `length`](Self::smoothed_length).
    pub(crate) fn topic_tokens(&self, topic: usize, share: f32, known: usize, length: f64) -> f64 {
        f64::from(share) * length - self.family.added_count(self, topic, known)
    }

    /// What every count is raised by.
    pub(crate) fn beta(&self) -> f64 {
        self.family.beta()
    }

    /// p(word | topic), for a word that has `count` tokens in the topic.
    pub(crate) fn probability(&self, topic: usize, count: f64) -> f64 {
        self.smoothed(count, self.topic_totals[topic])
    }

    /// The same in a topic that has `total` tokens.
    pub(crate) fn smoothed(&self, count: f64, total: f64) -> f64 {
        let beta = self.beta();
        (count + beta) / (total + self.vocabulary.len() as f64 * beta)
    }

    /// p(word | topic), for a word as the vocabulary spells it.
    pub fn probability_of(&self, word: &str, topic: usize) -> Option<f64> {
        let word = self
            .vocabulary
            .words()
            .iter()
            .position(|known| known == word)?;
        self.word_probabilities(word).get(topic).copied()
    }

    /// p(word | topic) for one word and every topic.
    pub fn word_probabilities(&self, word: usize) -> Vec<f64> {
        let topics = 0..self.topic_count();
        let mut row: Vec<f64> = topics.map(|topic| self.probability(topic, 0.0)).collect();
        for (topic, count) in self.counts.row(word) {
            row[topic] = self.probability(topic, count);
        }
        row
    }

    /// p(word | topic) as topics x words, so that each row sums to 1.
    pub fn topic_word(&self) -> Array2<f64> {
        let shape = (self.topic_count(), self.vocabulary.len());
        let mut table = Array2::from_shape_fn(shape, |(topic, _)| self.probability(topic, 0.0));
        for word in 0..self.vocabulary.len() {
            for (topic, count) in self.counts.row(word) {
                table[[topic, word]] = self.probability(topic, count);
            }
        }
        table
    }
}

impl TopicModel {
    /// What to tell the user if a few long documents held most of the training tokens. Failing that,
    /// it is about the documents at hand, whose known tokens are `lengths`.
    pub(crate) fn long_documents_warning(&self, lengths: &[usize]) -> Option<String> {
        let training = &self.training;
        // After updates, those of one part may no longer hold most of the whole.
        if let Some(long) = training
            .long_documents
            .filter(|long| 2 * long.tokens >= training.tokens)
        {
            let documents = training.filled_documents() as u64;
            return Some(format!(
                "{}, so they shape the topics, and the shares of tokens are mostly theirs\n  \
                 For the typical document, read the shares of documents. \
                 To lessen their weight, shorten them or leave them out, and train again.",
                long.figures(documents, training.tokens, "training documents")
            ));
        }
        let lengths = LengthCounts::of(lengths.par_iter().copied());
        Some(format!(
            "{}, so any share of tokens is mostly theirs\n  \
             For the typical document, read the shares of documents.",
            LongDocuments::among(&lengths)?.figures(
                lengths.documents(),
                lengths.tokens(),
                "documents given"
            )
        ))
    }
}
