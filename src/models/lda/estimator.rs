//! LDA's settings as an [`Estimator`].

use super::{Alpha, LdaParams, Method, as_options};
use crate::corpus::VocabularyOptions;
use crate::message::{field, field_is};
use crate::models::topic::TopicModel;
use crate::models::{
    Estimator, GivenOptions, Model, Options, Stepwise, TrainingSet, UnusedOptions, Updater,
};
use crate::train::{ResourceEstimate, Run};
use crate::{Corpus, Error, Result, Vocabulary};

const NEEDED: &str = "a topic model";

impl Estimator for LdaParams {
    fn check(&self) -> Result<()> {
        LdaParams::check(self)
    }

    fn fit_model(&self, set: TrainingSet, run: &Run) -> Result<Model> {
        let model = self.fit_in(set.corpus, set.vocabulary, run)?;
        Ok(Model::Topics(model.into()))
    }

    fn unused_options(&self) -> Vec<UnusedOptions> {
        let mut unused = Vec::new();
        let mut add = |names, problem: String| {
            let problem = problem.into();
            unused.push(UnusedOptions { names, problem });
        };
        if let Alpha::EachTopic(_) = self.alpha {
            let alpha = field("alpha");
            let problem = format!("{alpha} cannot be used with {}", field("alpha_sum"));
            add(&["alpha_sum"], problem);
        }
        if self.method != Method::Online {
            let both = format!("{} and {}", field("batch_size"), field("decay"));
            let problem = format!("{both} go with {}", field_is("method", "online"));
            add(&["batch_size", "decay"], problem);
        }
        unused.extend(self.seed_topics.is_empty().then(UnusedOptions::seed_weight));
        unused
    }

    fn as_stepwise(&self) -> Option<&dyn Stepwise> {
        Some(self)
    }

    fn as_updater(&self) -> Option<&dyn Updater> {
        Some(self)
    }
}

impl Stepwise for LdaParams {
    fn estimate(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
    ) -> Result<(Box<dyn Estimator>, ResourceEstimate)> {
        let (params, estimate) = self.plan(corpus, vocabulary)?;
        Ok((Box::new(params), estimate))
    }
}

impl Updater for LdaParams {
    fn check_update(&self, given: &GivenOptions) -> Result<()> {
        let the_models_own = ["topics", "alpha", "alpha_sum", "beta", "seed_words"];
        given.refuse_beside("update", &the_models_own)?;
        if given.has("method") && self.method != Method::Online {
            let online = field_is("method", "online");
            let problem = format!("{} goes with {online}", field("update"));
            return Err(Error::setting(problem));
        }
        Ok(())
    }

    fn adds_words(&self) -> bool {
        false
    }

    fn needs_instead_of(&self, model: &Model) -> Option<&'static str> {
        topics_of(model).is_err().then_some(NEEDED)
    }

    fn update_defaults(&self, model: &Model) -> Result<Options> {
        Ok(as_options::options(&Self::for_update(topics_of(model)?)?))
    }

    fn update_model(
        &self,
        model: &Model,
        corpus: &Corpus,
        _filters: &VocabularyOptions,
        run: &Run,
    ) -> Result<Model> {
        let updated = self.update_in(topics_of(model)?, corpus, run)?;
        Ok(Model::Topics(updated.into()))
    }
}

fn topics_of(model: &Model) -> Result<&TopicModel> {
    match model {
        Model::Topics(model) => Ok(model),
        _ => Err(Error::setting(format!("an update of LDA needs {NEEDED}"))),
    }
}
