//! The settings of TF-IDF and of BM25, each as an [`Estimator`].

use super::{Bm25Params, TfIdfParams};
use crate::corpus::VocabularyOptions;
use crate::models::{Estimator, Model, TrainingSet};
use crate::train::Run;
use crate::{Corpus, Result};

impl Estimator for TfIdfParams {
    fn check(&self) -> Result<()> {
        TfIdfParams::check(self)
    }

    fn fit_model(&self, set: TrainingSet, _run: &Run) -> Result<Model> {
        let model = self.fit(set.corpus, set.vocabulary.clone(), set.filters)?;
        Ok(Model::TfIdf(model.into()))
    }

    fn vocabulary_options(
        &self,
        given: &VocabularyOptions,
        _corpus: &Corpus,
    ) -> Result<VocabularyOptions> {
        Ok(Self::filters(given))
    }

    fn has_kernel(&self) -> bool {
        false
    }
}

impl Estimator for Bm25Params {
    fn check(&self) -> Result<()> {
        Bm25Params::check(self)
    }

    fn fit_model(&self, set: TrainingSet, _run: &Run) -> Result<Model> {
        let model = self.fit(set.corpus, set.vocabulary.clone(), set.filters)?;
        Ok(Model::TfIdf(model.into()))
    }

    fn vocabulary_options(
        &self,
        given: &VocabularyOptions,
        _corpus: &Corpus,
    ) -> Result<VocabularyOptions> {
        Ok(TfIdfParams::filters(given))
    }

    fn has_kernel(&self) -> bool {
        false
    }
}
