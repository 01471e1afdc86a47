//! The settings of each classifier, with those of its terms, as [`Estimator`]s.

use serde::{Deserialize, Serialize};

use super::{BayesMethod, ClassWeight, Learner};
use crate::corpus::VocabularyOptions;
use crate::message::field;
use crate::models::tfidf::{TermWeighting, TfIdfParams};
use crate::models::{Estimator, GivenOptions, Model, Supervised, TrainingSet};
use crate::train::Run;
use crate::{Corpus, NoticeKind, Result};

/// The terms that a classifier learns from. [`Learner::default_terms`] decides what is unset.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TermOptions {
    /// How terms are weighted.
    pub weighting: Option<TermWeighting>,
    /// The most words in a term.
    pub ngrams: Option<usize>,
}

/// The settings of naive Bayes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BayesParams {
    /// How a document's probability is worked out.
    pub method: BayesMethod,
    /// Added to each term's count in each class. When unset: 0.1, or 0.01 for weights at unit length.
    pub smoothing: Option<f64>,
    /// How the classes are weighted. When unset, every document counts the same.
    pub class_weight: Option<ClassWeight>,
    /// The terms that it learns from. They do not apply to another model's vectors.
    #[serde(flatten)]
    pub terms: TermOptions,
}

/// The settings of a linear support vector machine.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SvmParams {
    /// The price of a training error. A lower one gives a simpler model.
    pub cost: f64,
    /// How the classes are weighted. When unset, every document counts the same.
    pub class_weight: Option<ClassWeight>,
    /// The terms that it learns from. They do not apply to another model's vectors.
    #[serde(flatten)]
    pub terms: TermOptions,
    /// Decides the order in which documents are visited.
    pub seed: u64,
}

/// The settings of multinomial logistic regression.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LogisticParams {
    /// The weight of the log loss against the L2 penalty. When unset, cross-validation chooses it.
    pub cost: Option<f64>,
    /// How the classes are weighted. When unset, every document counts the same.
    pub class_weight: Option<ClassWeight>,
    /// The terms that it learns from. They do not apply to another model's vectors.
    #[serde(flatten)]
    pub terms: TermOptions,
    /// Decides the folds that choose the cost.
    pub seed: u64,
}

impl Default for LogisticParams {
    fn default() -> Self {
        Self {
            cost: None,
            class_weight: None,
            terms: TermOptions::default(),
            seed: 1,
        }
    }
}

impl Default for BayesParams {
    fn default() -> Self {
        Self {
            method: BayesMethod::Multinomial,
            smoothing: None,
            class_weight: None,
            terms: TermOptions::default(),
        }
    }
}

impl Default for SvmParams {
    fn default() -> Self {
        Self {
            cost: 1.0,
            class_weight: None,
            terms: TermOptions::default(),
            seed: 1,
        }
    }
}

impl TermOptions {
    /// `defaults`, with what is set in their place.
    fn over(self, defaults: TfIdfParams) -> TfIdfParams {
        let terms = self.weighting.map(|weighting| weighting.params(1));
        let terms = terms.unwrap_or(defaults);
        TfIdfParams {
            ngrams: self.ngrams.unwrap_or(terms.ngrams),
            ..terms
        }
    }
}

/// All that a classifier's settings need to be an [`Estimator`].
trait ClassifierParams: Sync {
    /// The terms that it learns from, unless it is given features.
    fn terms(&self) -> TermOptions;

    fn class_weight(&self) -> Option<ClassWeight>;

    /// The learner, with the defaults that suit `features`, which are None while they are not yet made.
    fn learner(&self, features: Option<&Model>) -> Learner;
}

impl ClassifierParams for BayesParams {
    fn terms(&self) -> TermOptions {
        self.terms
    }

    fn class_weight(&self) -> Option<ClassWeight> {
        self.class_weight
    }

    fn learner(&self, features: Option<&Model>) -> Learner {
        let default = match features {
            Some(Model::TfIdf(terms)) if terms.params().unit_length => 0.01,
            _ => 0.1,
        };
        Learner::Bayes {
            method: self.method,
            smoothing: self.smoothing.unwrap_or(default),
        }
    }
}

impl ClassifierParams for SvmParams {
    fn terms(&self) -> TermOptions {
        self.terms
    }

    fn class_weight(&self) -> Option<ClassWeight> {
        self.class_weight
    }

    fn learner(&self, _features: Option<&Model>) -> Learner {
        Learner::Svm {
            cost: self.cost,
            seed: self.seed,
        }
    }
}

impl ClassifierParams for LogisticParams {
    fn terms(&self) -> TermOptions {
        self.terms
    }

    fn class_weight(&self) -> Option<ClassWeight> {
        self.class_weight
    }

    fn learner(&self, _features: Option<&Model>) -> Learner {
        Learner::Logistic {
            cost: self.cost,
            seed: self.seed,
        }
    }
}

impl<Params: ClassifierParams> Estimator for Params {
    fn check(&self) -> Result<()> {
        self.terms().over(TfIdfParams::default()).check()?;
        self.learner(None).check()
    }

    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model> {
        let given = self.terms();
        let terms = given.over(self.learner(None).default_terms(set.corpus));
        if terms.ngrams > 1 && given.ngrams.is_none() {
            let choice = format!(
                "words and pairs of words, since the texts are short ({} overrides it)",
                field("ngrams")
            );
            run.observer.notify(NoticeKind::Summary("terms"), &choice)?;
        }
        self.fit_on(terms.fit_model(set, run)?, set.corpus, run)
    }

    fn vocabulary_options(
        &self,
        given: &VocabularyOptions,
        _corpus: &Corpus,
    ) -> Result<VocabularyOptions> {
        Ok(Learner::filters(given))
    }

    fn has_kernel(&self) -> bool {
        false
    }

    fn as_supervised(&self) -> Option<&dyn Supervised> {
        Some(self)
    }
}

impl<Params: ClassifierParams> Supervised for Params {
    fn check_without_terms(&self, given: &GivenOptions) -> Result<()> {
        given.refuse_beside("features", &["weighting", "ngrams"])
    }

    fn check_features(&self, features: &Model) -> Result<()> {
        self.learner(Some(features)).check_features(features)
    }

    fn fit_on(&self, features: Model, corpus: &Corpus, run: &Run) -> Result<Model> {
        let learner = self.learner(Some(&features));
        let model = learner.fit_in(self.class_weight(), features, corpus, run)?;
        Ok(Model::Classifier(model.into()))
    }
}
