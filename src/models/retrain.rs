//! Training a model's twin on other documents, with the same settings and a vocabulary of its own.

use super::Model;
use super::tfidf::TfIdfParams;
use super::topic::TopicParams;
use super::vectors::WordVectors;
use super::word2vec::Word2VecParams;
use crate::corpus::VocabularyOptions;
use crate::{Corpus, Engine, Result, Silent, Vocabulary};

/// With more training text, several retrainings would take minutes.
const MAX_TOKENS: u64 = 5_000_000;
/// Word vectors take longer for each token.
const MAX_WORD_VECTOR_TOKENS: u64 = 1_000_000;

pub(crate) struct Retrainer<'a> {
    model: &'a Model,
    filters: VocabularyOptions,
}

impl<'a> Retrainer<'a> {
    pub fn is_quick(model: &Model) -> bool {
        let tokens: u64 = model.vocabulary().counts().iter().sum();
        match model.features() {
            Model::Topics(_) => tokens <= MAX_TOKENS,
            Model::Vectors(_) => tokens <= MAX_WORD_VECTOR_TOKENS,
            Model::TfIdf(_) | Model::Lsa(_) | Model::Classifier(_) => true,
        }
    }

    /// None unless the settings that the model records give its own words on its training corpus.
    pub fn new(model: &'a Model, trained: &Corpus) -> Option<Self> {
        let model = model.features();
        let vocabulary = model.vocabulary();
        let origin = vocabulary.origin();
        let defaults = VocabularyOptions::default();
        let mut filters = origin.filters.clone().unwrap_or_else(|| match model {
            Model::Vectors(_) => Word2VecParams::filters(&defaults, trained),
            Model::TfIdf(_) => TfIdfParams::filters(&defaults),
            _ => defaults,
        });
        let mut rebuilt = Vocabulary::build(trained, &filters).ok()?;
        // No model holds the user's own stop words, but they are the ones that it lacks.
        if origin.given_stop_words > 0 {
            let words = rebuilt.words().iter();
            let ids = vocabulary.ids_of(rebuilt.words().iter());
            let lacked = words.zip(ids).filter(|(_, id)| id.is_none());
            filters.extra_stop_words = lacked.map(|(word, _)| word.to_owned()).collect();
            rebuilt = Vocabulary::build(trained, &filters).ok()?;
        }
        (rebuilt.words() == vocabulary.words()).then_some(Self { model, filters })
    }

    pub fn fit(&self, corpus: &Corpus, engine: &Engine) -> Result<Model> {
        let vocabulary = Vocabulary::build(corpus, &self.filters)?;
        Ok(match self.model {
            Model::Topics(model) => Model::Topics(Box::new(match model.params() {
                TopicParams::Lda(params) => params.fit(corpus, &vocabulary, engine, &Silent)?,
                TopicParams::Plsi(params) => params.fit(corpus, &vocabulary, engine, &Silent)?,
            })),
            Model::Vectors(model) => {
                let fitted = vector_params(model).fit(corpus, &vocabulary, engine, &Silent)?;
                Model::Vectors(fitted.into())
            }
            Model::TfIdf(model) => {
                let fitted = model.params().fit(corpus, vocabulary, &self.filters)?;
                Model::TfIdf(fitted.into())
            }
            Model::Lsa(model) => {
                let params = model.params();
                let fitted = params.fit(corpus, vocabulary, &self.filters, engine, &Silent)?;
                Model::Lsa(fitted.into())
            }
            Model::Classifier(_) => unreachable!("`new` takes a classifier's features"),
        })
    }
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
