//! The steps of training, written once for every [`Estimator`](crate::models::Estimator).

use std::path::Path;
use std::sync::Arc;

use super::long_run::{Destination, Workers};
use super::recipe::{does_not_apply, names_of};
use super::{BaseModel, Resolved, Train, check_settings, describe, dry_run, given_options};
use super::{folds, labels, show};
use crate::corpus::VocabularyOptions;
use crate::evaluate::Classification;
use crate::models::{GivenOptions, Model, Supervised, TrainingSet, Updater};
use crate::tasks::options::Filtering;
use crate::tasks::summary::{build_vocabulary, note_folding};
use crate::tasks::wording::corpus_size;
use crate::tasks::{Documents, ModelInput, Task};
use crate::train::Run;
use crate::{Corpus, Error, Result};

/// A request whose options have been checked.
pub(super) struct Pipeline<'a> {
    request: &'a Train,
    documents: &'a Documents,
    base: Option<&'a BaseModel>,
    task: &'a Task<'a>,
    given: GivenOptions,
    resolved: Resolved,
}

/// A [`BaseModel`] that has been opened, or the lack of one.
enum Start {
    Afresh,
    Update(Arc<Model>),
    Features(Model),
}

impl Start {
    fn model(&self) -> Option<&Model> {
        match self {
            Self::Afresh => None,
            Self::Update(model) => Some(model),
            Self::Features(model) => Some(model),
        }
    }
}

impl<'a> Pipeline<'a> {
    /// Finds what is wrong with the request before any document or model is read.
    pub fn check(
        request: &'a Train,
        documents: &'a Documents,
        base: Option<&'a BaseModel>,
        task: &'a Task<'a>,
    ) -> Result<Self> {
        request.holdout.check()?;
        folds::check(request)?;
        request.long_run.check()?;
        if task.context.job.is_some() && !request.can_be_shared() {
            let problem = "a job shares only training that goes in steps, and no dry run";
            return Err(Error::setting(problem));
        }
        let pipeline = Self {
            request,
            documents,
            base,
            task,
            given: given_options(request)?,
            resolved: request.recipe.resolve(task)?,
        };
        let given = &pipeline.given;
        let settings = &pipeline.resolved.settings;
        let filters = names_of::<Filtering>();
        match base {
            None => check_settings(settings, given)?,
            Some(BaseModel::Features(features)) => {
                let of_terms = pipeline.supervised()?.check_without_terms(given);
                let of_words = given.refuse_beside("features", &filters);
                of_terms
                    .and(of_words)
                    .map_err(|error| naming(features, error))?;
                check_settings(settings, given)?;
            }
            // Which options have an effect depends on the model, so that is checked once it is open.
            Some(BaseModel::Update(_)) => {
                let updater = pipeline.updater()?;
                updater.check_update(given)?;
                given.refuse_beside("update", &["dry_run"])?;
                if !updater.adds_words() {
                    given.refuse_beside("update", &filters)?;
                }
                settings.estimator().check()?;
            }
        }
        Ok(pipeline)
    }

    pub fn run(mut self) -> Result<Option<Model>> {
        let task = self.task;
        let destination = Destination::claim(&self.inputs(), task)?;
        let start = self.open_base()?;
        let estimator = self.resolved.settings.estimator();
        let long_run = &self.request.long_run;
        let workers = match estimator.as_stepwise() {
            Some(_) => Workers::for_steps(long_run, destination, task)?,
            None => {
                let has_kernel =
                    estimator.has_kernel() || start.model().is_some_and(Model::has_kernel);
                Workers::alone(has_kernel, destination, task)?
            }
        };
        let (corpus, filters) = self.read(start.model())?;

        let reading = &self.request.recipe.reading;
        let sides = match estimator.as_supervised() {
            Some(_) => labels::sides(&corpus, self.request, task)?,
            None => labels::Sides::default(),
        };
        let training = sides.training(&corpus);
        let group_by = self.request.holdout.group_name(&corpus, reading)?;
        let group_by = group_by.as_deref();
        let learning = folds::Learning {
            estimator,
            features: start.model(),
            filters: &filters,
            engine: workers.engine(),
            group_by,
        };
        let validation = folds::validate(self.request, &learning, training, task)?;
        let mut model = self.fit(start, training, &filters, group_by, &workers)?;
        let mut scores = None;
        if let Model::Classifier(classifier) = &mut model {
            classifier.label_column = reading.label_column.clone();
            let score =
                |split| Classification::of_holdout(classifier, split, workers.engine(), task);
            scores = sides.split.as_ref().map(score).transpose()?;
        }

        task.end_progress();
        if !workers.finish(&model)? {
            return Ok(None);
        }
        match &validation {
            Some(validation) => folds::show(validation, task),
            None => show::show(&model, scores.as_ref(), task),
        }?;
        Ok(Some(model))
    }

    pub fn dry_run(&self) -> Result<()> {
        let (corpus, filters) = self.read(None)?;
        let estimator = self.resolved.settings.estimator();
        let options = estimator.vocabulary_options(&filters, &corpus)?;
        let set = TrainingSet {
            corpus: &corpus,
            vocabulary: &build_vocabulary(&corpus, &options, self.task)?,
            filters: &filters,
        };
        let stepwise = estimator.as_stepwise();
        dry_run::run(
            stepwise.ok_or_else(|| self.unfit("dry_run"))?,
            set,
            self.task,
        )
    }

    /// The files that the result must not replace.
    fn inputs(&self) -> Vec<&'a Path> {
        let mut inputs = self.request.recipe.files(self.documents);
        match self.base {
            Some(BaseModel::Features(model)) => inputs.extend(model.file()),
            // It may be replaced, since the new model holds all that it has learned.
            Some(BaseModel::Update(model)) => self.task.add_inputs(model.file().as_slice()),
            None => {}
        }
        inputs
    }

    fn open_base(&mut self) -> Result<Start> {
        match self.base {
            None => Ok(Start::Afresh),
            Some(BaseModel::Update(input)) => self.open_for_update(input).map(Start::Update),
            Some(BaseModel::Features(input)) => {
                let features = input.open_embedding()?;
                self.supervised()?.check_features(&features)?;
                Ok(Start::Features(Arc::unwrap_or_clone(features)))
            }
        }
    }

    /// Opens the model, and takes from it the settings that were not given.
    fn open_for_update(&mut self, input: &ModelInput) -> Result<Arc<Model>> {
        let model = input.open()?;
        let updater = self.updater()?;
        if let Some(needed) = updater.needs_instead_of(&model) {
            return Err(input.wrong_kind(&model, needed));
        }
        let mut settings = self.resolved.settings.clone();
        for (name, value) in updater.update_defaults(&model)? {
            if name != "seed" && !self.given.has(&name) {
                settings = settings.with(&name, value)?;
            }
        }
        check_settings(&settings, &self.given)?;
        self.resolved.settings = settings;
        Ok(model)
    }

    /// The documents, read as those of `base` were, and the user's filters.
    fn read(&self, base: Option<&Model>) -> Result<(Corpus, VocabularyOptions)> {
        let recipe = &self.request.recipe;
        let filters = recipe.filtering.options(&recipe.reading, self.task)?;
        self.resolved.describe_seed_words(self.task)?;
        let reader = recipe.reader();
        if let Some(model) = base {
            let corpus = reader.read_under(model, "read", self.documents, self.task)?;
            return Ok((corpus, filters));
        }
        let corpus = reader.load_for(None, self.documents, self.task)?;
        self.task.say("read", corpus_size(&corpus));
        Ok((corpus, filters))
    }

    /// Trains the model and describes it. It closes an updated model, since some systems cannot
    /// replace a file that is still open.
    fn fit(
        &self,
        start: Start,
        corpus: &Corpus,
        filters: &VocabularyOptions,
        group_by: Option<&str>,
        workers: &Workers,
    ) -> Result<Model> {
        let settings = &self.resolved.settings;
        let estimator = settings.estimator();
        let options = estimator.vocabulary_options(filters, corpus)?;
        let mut earlier = None;
        let model = match start {
            Start::Afresh => {
                let set = TrainingSet {
                    corpus,
                    vocabulary: &build_vocabulary(corpus, &options, self.task)?,
                    filters,
                };
                workers.train(|run| {
                    estimator.fit_model(
                        set,
                        &Run {
                            group_by,
                            ..run.clone()
                        },
                    )
                })?
            }
            Start::Update(model) => {
                let model = &**earlier.insert(model);
                if let Model::Vectors(vectors) = model {
                    note_folding(vectors, corpus, self.task);
                }
                let updater = self.updater()?;
                workers.train(|run| updater.update_model(model, corpus, &options, run))?
            }
            Start::Features(features) => {
                let supervised = self.supervised()?;
                supervised.fit_on(
                    features,
                    corpus,
                    &Run {
                        group_by,
                        ..workers.run_alone()
                    },
                )?
            }
        };
        describe(&model, earlier.as_deref(), settings, corpus, self.task);
        Ok(model)
    }

    fn updater(&self) -> Result<&dyn Updater> {
        let updater = self.resolved.settings.estimator().as_updater();
        updater.ok_or_else(|| self.unfit("update"))
    }

    fn supervised(&self) -> Result<&dyn Supervised> {
        let supervised = self.resolved.settings.estimator().as_supervised();
        supervised.ok_or_else(|| self.unfit("features"))
    }

    fn unfit(&self, option: &str) -> Error {
        does_not_apply(option, &self.resolved.settings)
    }
}

/// Features that are the user's own vectors were given by a field of their own.
fn naming(features: &ModelInput, error: Error) -> Error {
    match (features, error) {
        (ModelInput::Vectors(_), Error::Setting(problem)) => {
            Error::Setting(problem.renaming("features", "vectors"))
        }
        (_, error) => error,
    }
}
