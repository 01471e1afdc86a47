//! What the settings of every kind of model do: they check themselves, and train a model.
//!
//! [`Estimator`] is all that a kind needs. The other traits here are for what only some kinds can do.

use serde::Serialize;
use serde_json::Value;

use super::Model;
use crate::corpus::VocabularyOptions;
use crate::message::field;
use crate::train::{ResourceEstimate, Run};
use crate::{Corpus, Error, Message, Result, Vocabulary};

/// Values by the names of options, which are the flags' names with underscores.
pub type Options = serde_json::Map<String, Value>;

/// The fields of a struct, as it serialises them.
pub(crate) fn options_of(fields: &impl Serialize) -> Options {
    match serde_json::to_value(fields) {
        Ok(Value::Object(options)) => options,
        _ => unreachable!("settings, requests and flags are structs of plain data"),
    }
}

/// What a model is trained on.
#[derive(Clone, Copy)]
pub struct TrainingSet<'a> {
    /// The documents.
    pub corpus: &'a Corpus,
    /// The model's words.
    pub vocabulary: &'a Vocabulary,
    /// The filters that the user gave. They apply to a model's n-grams too.
    pub filters: &'a VocabularyOptions,
}

/// The settings of one kind of model, as `train`, `select`, refits and Python see them.
///
/// ```
/// use semlat::models::{Settings, TrainingSet};
/// use semlat::train::Run;
/// use semlat::{Corpus, Engine, Silent, Tokenizer, Vocabulary};
///
/// let corpus = &Corpus::from_texts(["bread and butter", "stars and planets"], Tokenizer::Unicode);
/// let filters = &Default::default();
/// for kind in ["lda", "tfidf", "word2vec"] {
///     let settings = Settings::of_kind(kind)?;
///     let estimator = settings.estimator();
///     let vocabulary = &Vocabulary::build(corpus, &estimator.vocabulary_options(filters, corpus)?)?;
///     let set = TrainingSet { corpus, vocabulary, filters };
///     let model = estimator.fit_model(set, &Run::new(&Engine::default(), &Silent))?;
///     assert_eq!(model.kind(), kind);
/// }
/// # Ok::<(), semlat::Error>(())
/// ```
pub trait Estimator: Sync {
    /// Finds what is wrong with the settings before any document is read.
    fn check(&self) -> Result<()>;

    /// Trains a model.
    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model>;

    /// The user's filters, with the defaults that suit this kind. It fails on a corpus that does not.
    fn vocabulary_options(
        &self,
        given: &VocabularyOptions,
        _corpus: &Corpus,
    ) -> Result<VocabularyOptions> {
        Ok(given.clone())
    }

    /// What trains on a part of `whole`, if it must know more than the part shows. An STM needs every
    /// level of its columns, to score the other documents.
    fn for_parts_of(&self, _whole: &Corpus) -> Result<Option<Box<dyn Estimator>>> {
        Ok(None)
    }

    /// The options that the other settings leave without effect.
    fn unused_options(&self) -> Vec<UnusedOptions> {
        Vec::new()
    }

    /// Whether training is work for an engine. Else it runs on the CPU.
    fn has_kernel(&self) -> bool {
        true
    }

    /// Itself, if it trains in steps.
    fn as_stepwise(&self) -> Option<&dyn Stepwise> {
        None
    }

    /// Itself, if it can train a model further.
    fn as_updater(&self) -> Option<&dyn Updater> {
        None
    }

    /// Itself, if it learns the documents' labels.
    fn as_supervised(&self) -> Option<&dyn Supervised> {
        None
    }
}

/// Options that have no effect. To give one is an error, and a model does not list them.
#[derive(Debug, Clone)]
pub struct UnusedOptions {
    /// Their names.
    pub names: &'static [&'static str],
    /// The error for one that is given.
    pub problem: Message,
}

impl UnusedOptions {
    /// For a topic model that has no seed words.
    pub(crate) fn seed_weight() -> Self {
        let problem = format!("{} goes with {}", field("seed_weight"), field("seed_words"));
        Self {
            names: &["seed_weight"],
            problem: problem.into(),
        }
    }
}

/// Training that goes in steps. It has checkpoints and a dry run, and several processes can share
/// it.
pub trait Stepwise: Sync {
    /// What training takes, with the settings that train a sample as they would the whole corpus.
    fn estimate(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Box<dyn Estimator>, ResourceEstimate)>;
}

/// Training that can go on from a model, with more documents.
pub trait Updater: Sync {
    /// Refuses the `given` options that an update cannot honour.
    fn check_update(&self, given: &GivenOptions) -> Result<()>;

    /// Whether an update adds words to the model, so that the vocabulary's filters apply.
    fn adds_words(&self) -> bool;

    /// What is needed in place of `model`, such as `a topic model`, if that is of another sort.
    fn needs_instead_of(&self, model: &Model) -> Option<&'static str>;

    /// The values that an update of `model` has for the options that are not given.
    fn update_defaults(&self, model: &Model) -> Result<Options>;

    /// Trains `model` further. `filters` are from [`Estimator::vocabulary_options`].
    fn update_model(
        &self,
        model: &Model,
        corpus: &Corpus,
        filters: &VocabularyOptions,
        run: &Run,
    ) -> Result<Model>;
}

/// Training that learns labels, from terms or from the vectors of another model.
pub trait Supervised: Sync {
    /// Refuses the `given` options that apply only to terms.
    fn check_without_terms(&self, given: &GivenOptions) -> Result<()>;

    /// Fails if it cannot learn from this model's vectors.
    fn check_features(&self, features: &Model) -> Result<()>;

    /// Learns from the vectors of `features`, which becomes a part of the classifier.
    fn fit_on(&self, features: Model, corpus: &Corpus, run: &Run) -> Result<Model>;
}

/// The names of the options that the user has set.
#[derive(Debug, Clone, Default)]
pub struct GivenOptions(Vec<String>);

impl GivenOptions {
    /// Whether this option was set.
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|given| given == name)
    }

    /// Fails if any of `names` was set, since the option `other` rules them out.
    pub(crate) fn refuse_beside(&self, other: &str, names: &[impl AsRef<str>]) -> Result<()> {
        match names.iter().find(|name| self.has(name.as_ref())) {
            Some(name) => Err(Error::setting(format!(
                "{} cannot be used with {}",
                field(name.as_ref()),
                field(other)
            ))),
            None => Ok(()),
        }
    }
}

impl FromIterator<String> for GivenOptions {
    fn from_iter<I: IntoIterator<Item = String>>(names: I) -> Self {
        Self(names.into_iter().collect())
    }
}
