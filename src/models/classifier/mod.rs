//! Naive Bayes, linear SVMs and logistic regression, on the vectors of any other model.

mod batches;
mod bayes;
mod class_weight;
mod design;
mod dual;
mod file;
mod footprint;
mod labels;
pub(crate) mod linear;
mod logistic;
mod loss;
mod params;
mod primal;
mod progress;
mod ranking;
mod rotation;
mod softmax;
pub(crate) mod svm;
mod table;
mod temperature;
mod terms;
mod training;

use std::ops::Range;

pub use bayes::BayesMethod;
pub use class_weight::ClassWeight;
pub(crate) use labels::{Labels, members};
pub(crate) use linear::Labelled;
pub use logistic::Tuning;
use ndarray::{Array2, s};
pub use params::{BayesParams, LogisticParams, SvmParams, TermOptions};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Model;
use super::vectors::Weighting;
use crate::compute::SimdLevel;
use crate::corpus::{Hashing, TellingWords, TrainingRecord};
use crate::message::field;
use crate::models::{EmbedRun, Embedded};
use crate::similarity::{Rows, SparseRows};
use crate::store::{FEWER_DOCUMENTS, zeroed_table};
use crate::train::Run;
use crate::{Corpus, Engine, Error, Observer, Result};
use table::Table;

/// The most classes that a classifier can learn.
pub(crate) const MAX_CLASSES: usize = 2000;
/// How many telling words are kept for each class.
pub(crate) const TELLING_WORDS: usize = 100;

/// A way to learn classes from another model's vectors.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Learner {
    /// Naive Bayes, which needs features that are not negative.
    Bayes {
        /// How a document's probability is worked out.
        method: BayesMethod,
        /// What is added to each feature's count in each class.
        smoothing: f64,
    },
    /// A linear support vector machine, which learns each class against the rest.
    Svm {
        /// The price of a training error. A higher cost fits the training documents more closely.
        cost: f64,
        /// Decides the order in which documents are visited.
        seed: u64,
    },
    /// Multinomial logistic regression with an L2 penalty.
    Logistic {
        /// The weight of the log loss against the penalty. When unset, cross-validation chooses it.
        cost: Option<f64>,
        /// Decides the folds of that cross-validation.
        seed: u64,
    },
}

/// One of the labels that a classifier can give.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Class {
    /// The label, as the training text spelt it.
    pub label: String,
    /// How many training documents had the label.
    pub documents: u64,
    /// The words that set the class apart from the others.
    pub telling: TellingWords,
}

/// A trained classifier, with the model whose vectors it classifies.
#[derive(Clone)]
pub struct Classifier {
    features: Model,
    learner: Learner,
    class_weight: Option<ClassWeight>,
    tuning: Option<Tuning>,
    classes: Vec<Class>,
    table: Table,
    /// For each class: the log of its prior, or its bias.
    biases: Vec<f64>,
    pub(super) record: TrainingRecord,
    /// What the training text called its labels, if not `label`.
    pub label_column: Option<String>,
}

/// A classifier's scores for each document of a corpus.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    /// How many of each document's tokens the model knows.
    pub tokens: Vec<usize>,
    /// Documents x classes: signed margins from an SVM, and probabilities from the others.
    pub scores: Array2<f64>,
}

impl Predictions {
    /// The place in [`Classifier::classes`] of a document's best class. A tie goes to the first.
    pub fn class(&self, document: usize) -> usize {
        highest(self.scores.row(document).iter().copied())
    }
}

/// A tie goes to the first.
pub(crate) fn highest(scores: impl Iterator<Item = f64>) -> usize {
    scores
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map_or(0, |(at, _)| at)
}

impl Learner {
    /// Finds what is wrong with the settings before any document is read.
    pub(crate) fn check(&self) -> Result<()> {
        let (option, value) = match *self {
            Self::Bayes { smoothing, .. } => (field("smoothing"), smoothing),
            Self::Svm { cost, .. }
            | Self::Logistic {
                cost: Some(cost), ..
            } => (field("cost"), cost),
            Self::Logistic { cost: None, .. } => return Ok(()),
        };
        match (1e-10..=1e10).contains(&value) {
            true => Ok(()),
            false => Err(Error::setting(format!(
                "{option} must be from 1e-10 to 1e10"
            ))),
        }
    }

    /// Fails if it cannot learn from this model's vectors.
    pub(crate) fn check_features(&self, features: &Model) -> Result<()> {
        let problem = match (self, features) {
            (_, Model::Classifier(_)) => {
                format!(
                    "{} takes a model that is not itself a classifier",
                    field("features")
                )
            }
            (Self::Bayes { .. }, Model::Vectors(_) | Model::Lsa(_) | Model::Precomputed(_)) => {
                format!(
                    "naive Bayes needs counts or shares, and {} vectors have signs; use `train svm` or `train logistic`",
                    features.kind()
                )
            }
            _ => return Ok(()),
        };
        Err(Error::setting(problem))
    }

    /// Fails unless the labels make from 2 to [`MAX_CLASSES`] classes.
    pub(crate) fn check_labels(labels: &Labels, corpus: &Corpus) -> Result<()> {
        let problem = match &labels.names[..] {
            [only] => {
                format!("every label is `{only:.60}`, and a classifier needs two classes or more")
            }
            names if names.len() > MAX_CLASSES => format!(
                "its labels make {} classes, and the limit is {MAX_CLASSES}; check {}",
                names.len(),
                field("label_column")
            ),
            _ => return Ok(()),
        };
        Err(Error::input(corpus.name(), problem))
    }

    /// Learns from the documents that have a label. [`default_terms`](Self::default_terms) shows
    /// how to make the usual features.
    pub fn fit(
        self,
        features: Model,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Classifier> {
        self.fit_weighted(None, features, corpus, engine, observer)
    }

    /// Like [`fit`](Self::fit), with the classes weighted.
    pub fn fit_weighted(
        self,
        class_weight: Option<ClassWeight>,
        features: Model,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Classifier> {
        self.fit_in(class_weight, features, corpus, &Run::new(engine, observer))
    }

    fn fit_in(
        self,
        class_weight: Option<ClassWeight>,
        mut features: Model,
        corpus: &Corpus,
        run: &Run,
    ) -> Result<Classifier> {
        self.check()?;
        self.check_features(&features)?;
        features.read_like(corpus)?;
        let labels = Labels::of(corpus)?;
        Self::check_labels(&labels, corpus)?;
        let count = labels.names.len();
        self.check_size(features.width(), count)?;
        let _memory = self.reserve(&features, corpus, count)?;
        let rows = self
            .features_of(&features, corpus, &run.engine, run.observer)?
            .0
            .select(&labels.labelled());
        let classes = Vec::from_iter(labels.classes.iter().flatten().copied());
        let members = members(&labels.classes, count);
        let data = Labelled {
            rows: &rows,
            labels: &classes,
            class_weights: &class_weight::class_weights(class_weight, &members),
        };
        let subset = labels.labelled_subset(corpus)?;
        let labelled = subset.as_ref().unwrap_or(corpus);
        let learned = self.learn(&data, labelled, run)?;
        let telling = match &features {
            Model::TfIdf(terms) => learned.table.telling_terms(terms, corpus)?,
            model => model
                .vocabulary()
                .telling_words(corpus, &members, TELLING_WORDS)?,
        };
        let known = features.vocabulary().known_words(labelled)?;
        let record = TrainingRecord::of(&known, Hashing::KnownWords)?;
        let described = labels.names.into_iter().zip(members).zip(telling);
        let classes = described.map(|((label, own), telling)| Class {
            label,
            documents: own.len() as u64,
            telling,
        });
        Ok(Classifier {
            record,
            label_column: None,
            features,
            learner: self,
            classes: classes.collect(),
            class_weight,
            tuning: learned.tuning,
            table: learned.table,
            biases: learned.biases,
        })
    }

    fn features_of(
        &self,
        model: &Model,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<(Rows, Vec<usize>)> {
        // Weights from the documents at hand would make one's label depend on the others.
        let weighting = match model {
            Model::Vectors(model) if !model.has_document_counts() => Weighting::Count,
            _ => Weighting::Tfidf,
        };
        let run = EmbedRun {
            engine,
            observer,
            weighting,
            weights_from: corpus,
        };
        let Embedded {
            vectors: rows,
            tokens,
        } = model.embedding().embed(corpus, &run)?;
        if !matches!(model, Model::Topics(_)) {
            return Ok((rows, tokens));
        }
        // Naive Bayes takes the tokens in each topic. Roots spread the small shares out for the others.
        let feature = |document: usize, share: f64| match self {
            Self::Bayes { .. } => share * tokens[document] as f64,
            Self::Svm { .. } | Self::Logistic { .. } => share.sqrt(),
        };
        let row = |(): &mut (), document| {
            Vec::from_iter(
                rows.entries(document)
                    .into_iter()
                    .map(|(topic, share)| (topic, feature(document, share))),
            )
        };
        Ok((rows.like(rows.len(), || (), row), tokens))
    }
}

impl Classifier {
    /// Its name in files and commands: `nb`, `svm` or `logistic`.
    pub fn kind(&self) -> &'static str {
        match self.learner {
            Learner::Bayes { .. } => "nb",
            Learner::Svm { .. } => "svm",
            Learner::Logistic { .. } => "logistic",
        }
    }

    /// The method and the settings that it was trained with.
    pub fn learner(&self) -> Learner {
        self.learner
    }

    /// How its classes were weighted in training, if they were.
    pub fn class_weight(&self) -> Option<ClassWeight> {
        self.class_weight
    }

    /// What logistic regression chose, if it was given no cost.
    pub fn tuning(&self) -> Option<Tuning> {
        self.tuning
    }

    /// The model whose vectors it classifies.
    pub fn features(&self) -> &Model {
        &self.features
    }

    /// The classes, in the byte order of their labels. Scores have a column for each.
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    /// Like [`predict`](Self::predict), but naive Bayes gives the log of each joint probability,
    /// and logistic regression its scores before the softmax.
    pub fn raw_scores(
        &self,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Predictions> {
        let documents = corpus.document_count();
        let mut all = Predictions {
            tokens: Vec::new(),
            scores: zeroed_table(documents, self.classes.len(), FEWER_DOCUMENTS)?,
        };
        self.raw_scores_in_batches(corpus, engine, observer, &mut |first, batch| {
            let rows = first..first + batch.tokens.len();
            all.scores.slice_mut(s![rows, ..]).assign(&batch.scores);
            all.tokens.extend(batch.tokens);
            Ok(())
        })?;
        Ok(all)
    }

    /// The raw scores of some of these rows of features.
    fn scores_of(&self, rows: &SparseRows, documents: Range<usize>) -> Result<Array2<f64>> {
        let classes = self.classes.len();
        let mut scores = zeroed_table(documents.len(), classes, FEWER_DOCUMENTS)?;
        let cells = scores
            .as_slice_mut()
            .expect("rows are contiguous")
            .par_chunks_mut(classes)
            .enumerate();
        cells.for_each(|(at, scores)| {
            scores.copy_from_slice(&self.biases);
            self.table
                .add_scores(rows.row(documents.start + at), scores);
        });
        Ok(scores)
    }

    /// Scores every document for every class.
    pub fn predict(
        &self,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Predictions> {
        Ok(self.predictions_from(self.raw_scores(corpus, engine, observer)?))
    }

    /// Turns raw scores into those of [`predict`](Self::predict).
    pub(crate) fn predictions_from(&self, raw: Predictions) -> Predictions {
        self.rescale(raw, softmax::to_probabilities)
    }

    /// Like [`predict`](Self::predict), but a probability becomes the class's log odds against the
    /// rest. Those still rank documents whose probabilities have rounded to 1.
    pub fn margins(
        &self,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Predictions> {
        Ok(self.margins_from(self.raw_scores(corpus, engine, observer)?))
    }

    /// Turns raw scores into those of [`margins`](Self::margins).
    pub(crate) fn margins_from(&self, raw: Predictions) -> Predictions {
        self.rescale(raw, softmax::to_log_odds)
    }

    /// Of the [`margins_from`](Self::margins_from) these raw scores, only that of one class in each row.
    pub(crate) fn margins_of(
        &self,
        mut raw: Predictions,
        class_of: impl Fn(usize) -> usize + Sync,
    ) -> Vec<f64> {
        let cells = raw.scores.as_slice_mut().expect("rows are contiguous");
        let is_margin = matches!(self.learner, Learner::Svm { .. });
        let simd = SimdLevel::best();
        let margin = |(row, scores): (usize, &mut [f64])| match is_margin {
            true => scores[class_of(row)],
            false => softmax::log_odds_of(simd, scores, class_of(row)),
        };
        cells
            .par_chunks_mut(self.classes.len())
            .enumerate()
            .map(margin)
            .collect()
    }

    /// Changes each row of scores that are logs of probabilities. An SVM's stay as they are.
    fn rescale(&self, mut raw: Predictions, change: fn(SimdLevel, &mut [f64])) -> Predictions {
        if !matches!(self.learner, Learner::Svm { .. }) {
            let cells = raw.scores.as_slice_mut().expect("rows are contiguous");
            let simd = SimdLevel::best();
            let rows = cells.par_chunks_mut(self.classes.len());
            rows.for_each(|row| change(simd, row));
        }
        raw
    }
}
