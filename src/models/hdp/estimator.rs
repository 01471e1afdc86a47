//! An HDP's settings as an [`Estimator`].

use super::HdpParams;
use crate::models::topic::Training;
use crate::models::{Estimator, Model, Stepwise, TrainingSet};
use crate::train::{ResourceEstimate, Run};
use crate::{Corpus, Result, Vocabulary};

impl Estimator for HdpParams {
    fn check(&self) -> Result<()> {
        HdpParams::check(self)
    }

    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model> {
        let model = self.fit_in(set.corpus, set.vocabulary, run)?;
        Ok(Model::Topics(model.into()))
    }

    fn as_stepwise(&self) -> Option<&dyn Stepwise> {
        Some(self)
    }
}

impl Stepwise for HdpParams {
    fn estimate(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Box<dyn Estimator>, ResourceEstimate)> {
        let size = Training::sizes(&vocabulary.known_words(corpus)?.at_least(self.min_tokens))?;
        Ok((Box::new(self.clone()), self.resources(vocabulary, &size, 1)))
    }
}
