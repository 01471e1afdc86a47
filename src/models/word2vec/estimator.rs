//! The settings of word2vec and fastText as an [`Estimator`].

use super::Word2VecParams;
use crate::corpus::VocabularyOptions;
use crate::message::command;
use crate::models::vectors::WordVectors;
use crate::models::{
    Estimator, GivenOptions, Model, Options, Stepwise, TrainingSet, Updater, options_of,
};
use crate::train::{ResourceEstimate, Run};
use crate::{Corpus, Error, Result, Vocabulary};

const NEEDED: &str = "a model of word vectors";

impl Estimator for Word2VecParams {
    fn check(&self) -> Result<()> {
        Word2VecParams::check(self)
    }

    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model> {
        let model = self.fit_in(set.corpus, set.vocabulary, run)?;
        Ok(Model::Vectors(model.into()))
    }

    fn vocabulary_options(
        &self,
        given: &VocabularyOptions,
        corpus: &Corpus,
    ) -> Result<VocabularyOptions> {
        corpus.require_word_order("word vectors")?;
        Ok(Self::filters(given, corpus))
    }

    fn as_stepwise(&self) -> Option<&dyn Stepwise> {
        Some(self)
    }

    fn as_updater(&self) -> Option<&dyn Updater> {
        Some(self)
    }
}

impl Stepwise for Word2VecParams {
    fn estimate(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Box<dyn Estimator>, ResourceEstimate)> {
        let (params, estimate) = self.plan(corpus, vocabulary)?;
        Ok((Box::new(params), estimate))
    }
}

impl Updater for Word2VecParams {
    fn check_update(&self, given: &GivenOptions) -> Result<()> {
        given.refuse_beside("update", &["dimensions", "min_n", "max_n", "buckets"])?;
        given.refuse_beside("update", &["stem", "lemmatize", "strip_accents"])
    }

    fn adds_words(&self) -> bool {
        true
    }

    fn needs_instead_of(&self, model: &Model) -> Option<&'static str> {
        vectors_of(model).is_err().then_some(NEEDED)
    }

    fn update_defaults(&self, model: &Model) -> Result<Options> {
        let model = vectors_of(model)?;
        model.check_updatable()?;
        if model.ngrams().is_some() != self.ngrams.is_some() {
            let own = command(&format!("train {}", model.kind()));
            return Err(Error::setting(format!("continue this model with {own}")));
        }
        Ok(options_of(&Self {
            precision: model.precision(),
            ..Default::default()
        }))
    }

    fn update_model(
        &self,
        model: &Model,
        corpus: &Corpus,
        filters: &VocabularyOptions,
        run: &Run,
    ) -> Result<Model> {
        let updated = self.update_in(vectors_of(model)?, corpus, filters, run)?;
        Ok(Model::Vectors(updated.into()))
    }
}

fn vectors_of(model: &Model) -> Result<&WordVectors> {
    match model {
        Model::Vectors(model) => Ok(model),
        _ => Err(Error::setting(format!("this update needs {NEEDED}"))),
    }
}
