//! The settings of both kinds as [`Estimator`]s.

use super::columns::{Coding, Columns};
use super::training::Plan;
use super::{CtmParams, StmParams};
use crate::models::topic::TopicModel;
use crate::models::{Estimator, Model, Stepwise, TrainingSet, UnusedOptions};
use crate::train::{ResourceEstimate, Run};
use crate::{Corpus, Engine, Observer, Result, Vocabulary};

impl CtmParams {
    /// Trains a model. Its bytes do not depend on the number of threads.
    pub fn fit(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<TopicModel> {
        self.fit_in(corpus, vocabulary, &Run::new(engine, observer))
    }

    /// As [`fit`](Self::fit), with checkpoints or across several processes.
    pub fn fit_in(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        run: &Run,
    ) -> Result<TopicModel> {
        self.check()?;
        Plan::new(&self.without_columns(), corpus, vocabulary)?.fit(run)
    }
}

impl StmParams {
    /// Trains a model on documents that have the columns. Its bytes do not depend on the number of threads.
    pub fn fit(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<TopicModel> {
        self.fit_in(corpus, vocabulary, &Run::new(engine, observer))
    }

    /// As [`fit`](Self::fit), with checkpoints or across several processes.
    pub fn fit_in(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        run: &Run,
    ) -> Result<TopicModel> {
        self.check()?;
        Plan::new(self, corpus, vocabulary)?.fit(run)
    }
}

impl Estimator for CtmParams {
    fn check(&self) -> Result<()> {
        CtmParams::check(self)
    }

    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model> {
        let model = self.fit_in(set.corpus, set.vocabulary, run)?;
        Ok(Model::Topics(model.into()))
    }

    fn unused_options(&self) -> Vec<UnusedOptions> {
        Vec::from_iter(self.seed_topics.is_empty().then(UnusedOptions::seed_weight))
    }

    fn as_stepwise(&self) -> Option<&dyn Stepwise> {
        Some(self)
    }
}

impl Estimator for StmParams {
    fn check(&self) -> Result<()> {
        StmParams::check(self)
    }

    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model> {
        let model = self.fit_in(set.corpus, set.vocabulary, run)?;
        Ok(Model::Topics(model.into()))
    }

    fn for_parts_of(&self, whole: &Corpus) -> Result<Option<Box<dyn Estimator>>> {
        Ok(Some(Box::new(ForParts {
            params: self.clone(),
            coding: Columns::fit(self, whole)?.coding,
        })))
    }

    fn unused_options(&self) -> Vec<UnusedOptions> {
        self.correlated.unused_options()
    }

    fn as_stepwise(&self) -> Option<&dyn Stepwise> {
        Some(self)
    }
}

impl Stepwise for CtmParams {
    fn estimate(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Box<dyn Estimator>, ResourceEstimate)> {
        let plan = Plan::new(&self.without_columns(), corpus, vocabulary)?;
        Ok((Box::new(plan.settled_params().correlated), plan.resources()))
    }
}

impl Stepwise for StmParams {
    fn estimate(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Box<dyn Estimator>, ResourceEstimate)> {
        let plan = Plan::new(self, corpus, vocabulary)?;
        let for_sample = ForParts {
            params: plan.settled_params(),
            coding: plan.coding().clone(),
        };
        Ok((Box::new(for_sample), plan.resources()))
    }
}

/// Trains on a part of a corpus, with the levels and knots of the whole.
struct ForParts {
    params: StmParams,
    coding: Coding,
}

impl Estimator for ForParts {
    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model> {
        self.check()?;
        let columns = Columns::of_part(&self.coding, set.corpus)?;
        let plan = Plan::with_columns(&self.params, columns, set.corpus, set.vocabulary)?;
        Ok(Model::Topics(plan.fit(run)?.into()))
    }
}
