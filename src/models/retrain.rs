//! Training a model's twin on other documents, with the same settings and a vocabulary of its own.

use super::tfidf::TfIdfParams;
use super::vectors::WordVectors;
use super::word2vec::Word2VecParams;
use super::{Estimator, Model, Settings, TrainingSet};
use crate::corpus::VocabularyOptions;
use crate::train::Run;
use crate::{Corpus, Engine, Result, Silent, Vocabulary};

/// With more training text, several retrainings would take minutes.
const MAX_TOKENS: u64 = 5_000_000;
/// Word vectors take longer for each token.
const MAX_WORD_VECTOR_TOKENS: u64 = 1_000_000;

pub(crate) struct Retrainer {
    settings: Settings,
    /// What stands in for the settings, since a twin gets only a part of the training corpus.
    for_parts: Option<Box<dyn Estimator>>,
    filters: VocabularyOptions,
}

impl Retrainer {
    pub fn is_quick(model: &Model) -> bool {
        let tokens: u64 = model.vocabulary().counts().iter().sum();
        match model.features() {
            Model::Topics(_) => tokens <= MAX_TOKENS,
            Model::Vectors(_) => tokens <= MAX_WORD_VECTOR_TOKENS,
            Model::Precomputed(_) => false,
            Model::TfIdf(_) | Model::Lsa(_) | Model::Classifier(_) => true,
        }
    }

    /// None unless the settings that the model records give its own words on its training corpus.
    pub fn new(model: &Model, trained: &Corpus) -> Option<Self> {
        let model = model.features();
        let vocabulary = model.vocabulary();
        let origin = vocabulary.origin();
        let settings = settings_of(model)?;
        let estimator = settings.estimator();
        let defaults = || {
            estimator
                .vocabulary_options(&Default::default(), trained)
                .ok()
        };
        let mut filters = origin.filters.clone().or_else(defaults)?;
        let mut rebuilt = Vocabulary::build(trained, &filters).ok()?;
        // No model holds the user's own stop words, but they are the ones that it lacks.
        if origin.given_stop_words > 0 {
            let words = rebuilt.words().iter();
            let ids = vocabulary.ids_of(rebuilt.words().iter());
            let lacked = words.zip(ids).filter(|(_, id)| id.is_none());
            filters.extra_stop_words = lacked.map(|(word, _)| word.to_owned()).collect();
            rebuilt = Vocabulary::build(trained, &filters).ok()?;
        }
        let for_parts = estimator.for_parts_of(trained).ok()?;
        (rebuilt.words() == vocabulary.words()).then_some(Self {
            settings,
            for_parts,
            filters,
        })
    }

    /// For TF-IDF that folds words as `model` does. It has its own frequency limits, since it needs rare words.
    pub fn of_terms_like(model: &Model, corpus: &Corpus) -> Result<Self> {
        let filters = model.vocabulary().origin().filters.clone();
        let given = VocabularyOptions {
            min_count: None,
            min_df: None,
            max_df: None,
            max_words: None,
            ..filters.unwrap_or_default()
        };
        let settings = Settings::from(TfIdfParams::default());
        let filters = settings.estimator().vocabulary_options(&given, corpus)?;
        Ok(Self {
            settings,
            for_parts: None,
            filters,
        })
    }

    pub fn fit(&self, corpus: &Corpus, engine: &Engine) -> Result<Model> {
        let set = TrainingSet {
            corpus,
            vocabulary: &Vocabulary::build(corpus, &self.filters)?,
            filters: &self.filters,
        };
        let run = Run::new(engine, &Silent);
        let estimator = self.for_parts.as_deref();
        estimator
            .unwrap_or(self.settings.estimator())
            .fit_model(set, &run)
    }
}

/// The settings that train a model's features again, for as many iterations as they had.
fn settings_of(model: &Model) -> Option<Settings> {
    Some(match model {
        // New topics could not be merged or dropped as these were.
        Model::Topics(model) if model.is_edited() => return None,
        Model::Topics(model) => model.params().into(),
        Model::Vectors(model) => vector_params(model).into(),
        Model::TfIdf(model) => model
            .bm25()
            .map_or_else(|| model.params().into(), Settings::Bm25),
        Model::Lsa(model) => model.params().into(),
        Model::Precomputed(_) => return None,
        Model::Classifier(model) => return settings_of(model.features()),
    })
}

fn vector_params(model: &WordVectors) -> Word2VecParams {
    let training = model.training();
    let settings = training.map(|training| &training.settings);
    Word2VecParams {
        method: settings.map(|settings| settings.method),
        dimensions: model.dimensions(),
        ngrams: model.ngrams(),
        epochs: settings.map(|settings| settings.epochs),
        window: settings.map(|settings| settings.window),
        negatives: settings.map(|settings| settings.negatives),
        sample: settings.map(|settings| settings.sample),
        learning_rate: settings.map(|settings| settings.learning_rate),
        batch_size: training.map(|training| training.batch_size),
        precision: model.precision(),
        weighting: Some(model.weighting()),
        seed: training.map_or(1, |training| training.seed),
    }
}
