//! pLSI's settings as an [`Estimator`].

use super::PlsiParams;
use crate::models::{Estimator, Model, Stepwise, TrainingSet};
use crate::train::{ResourceEstimate, Run};
use crate::{Corpus, Result, Vocabulary};

impl Estimator for PlsiParams {
    fn check(&self) -> Result<()> {
        PlsiParams::check(self)
    }

    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model> {
        let model = self.fit_in(set.corpus, set.vocabulary, run)?;
        Ok(Model::Topics(model.into()))
    }

    fn as_stepwise(&self) -> Option<&dyn Stepwise> {
        Some(self)
    }
}

impl Stepwise for PlsiParams {
    fn estimate(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Box<dyn Estimator>, ResourceEstimate)> {
        let (params, estimate) = self.plan(corpus, vocabulary)?;
        Ok((Box::new(params), estimate))
    }
}
