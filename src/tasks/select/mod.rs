//! Trying several sizes of a model, and recommending one.

mod dimensions;
mod topics;

use serde::{Deserialize, Serialize};

use super::options::{FilePath, Holdout, PlotFile};
use super::paths::refuse_same;
use super::summary::build_vocabulary;
use super::train::{Resolved, describe, given_options};
use super::wording::corpus_size;
use super::{Context, Documents, Outcome, Output, Recipe, Task, TrainingRequest};
use crate::corpus::VocabularyOptions;
use crate::message::{command, field};
use crate::models::{Model, Settings, TrainingSet};
use crate::train::Run;
use crate::{Corpus, Engine, Error, Result};

/// Scores a topic model for several numbers of topics, or LSA or PCA for several numbers of
/// dimensions. It has a row for each size, and `recommended` marks one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Select {
    /// The kind of model, its settings and its words. The settings' own size is not used.
    #[serde(flatten)]
    pub recipe: Recipe,
    /// The numbers of topics to try. When empty: from 2 to 200, by the number of documents.
    pub topics: Vec<usize>,
    /// The numbers of dimensions to try. When empty: from 2 to 100.
    pub dimensions: Vec<usize>,
    /// Trains each number of topics with this many seeds.
    pub repeats: u32,
    /// Trains the recommended size on all the documents, and saves it here.
    pub save_model: Option<FilePath>,
    /// The documents that perplexity or accuracy is measured on.
    #[serde(flatten)]
    pub holdout: Holdout,
    /// Draws the scores by size.
    pub plot: PlotFile,
}

impl Default for Select {
    fn default() -> Self {
        Self {
            recipe: Recipe::default(),
            topics: Vec::new(),
            dimensions: Vec::new(),
            repeats: 1,
            save_model: None,
            holdout: Holdout::default(),
            plot: PlotFile::default(),
        }
    }
}

/// What [`Select`] has found.
pub struct Selected {
    /// The recommended number of topics or of dimensions.
    pub recommended: usize,
    /// The model of that size, if it was to be saved.
    pub model: Option<Model>,
}

impl TrainingRequest for Select {
    fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    fn recipe_mut(&mut self) -> &mut Recipe {
        &mut self.recipe
    }

    fn foreign_options(&self) -> Vec<String> {
        match self.recipe.settings.option("topics") {
            Some(_) => vec!["dimensions".to_owned()],
            None => vec!["topics".to_owned(), "repeats".to_owned()],
        }
    }
}

impl Select {
    /// Tries each size on `documents`, and returns the recommended one, with its model if that was
    /// to be saved.
    pub fn run(&self, documents: &Documents, context: &Context) -> Result<Outcome<Selected>> {
        context.run(|task| {
            let given = given_options(self)?;
            self.holdout.check()?;
            let resolved = self.recipe.resolve(task)?;
            let begin = || Trials::begin(self, &resolved, documents, task);
            match &resolved.settings {
                Settings::Lsa(params) | Settings::Pca(params) => {
                    dimensions::check(*params, &self.dimensions)?;
                    dimensions::select(&begin()?, *params)
                }
                settings if settings.option("topics").is_some() => {
                    let sizes = topics::check(self, settings, &given)?;
                    topics::select(&begin()?, sizes)
                }
                settings => Err(Error::setting(format!(
                    "{} compares sizes of topic models, lsa and pca, and not of {}",
                    command("select"),
                    settings.kind()
                ))),
            }
        })
    }
}

/// What the trials of either sort of size work with.
struct Trials<'a> {
    request: &'a Select,
    settings: &'a Settings,
    task: &'a Task<'a>,
    output: Output<'a>,
    engine: Engine,
    filters: VocabularyOptions,
    corpus: Corpus,
}

impl<'a> Trials<'a> {
    /// Checks where the results go, and reads the documents.
    fn begin(
        request: &'a Select,
        resolved: &'a Resolved,
        documents: &Documents,
        task: &'a Task<'a>,
    ) -> Result<Self> {
        let recipe = &request.recipe;
        let inputs = recipe.files(documents);
        let model = request.save_model.as_deref();
        let scores = task.options.output_path();
        request.plot.check(&inputs, model, task)?;
        if scores.is_some_and(|path| path.extension() == Some("slm".as_ref())) {
            return Err(Error::setting(format!(
                "{} takes the scores; {} takes the model",
                field("output"),
                field("save_model")
            )));
        }
        let output = Output::for_rows(task, &inputs)?;
        if let Some(path) = model {
            task.check_stored(path, "slm", &inputs)?;
            refuse_same(path, scores)?;
        }

        let engine = task.engine()?;
        let filters = recipe.filtering.options(&recipe.reading, task)?;
        resolved.describe_seed_words(task)?;
        let reader = recipe.reader();
        let corpus = reader.load_for(None, documents, task)?;
        task.say("read", corpus_size(&corpus));
        Ok(Self {
            request,
            settings: &resolved.settings,
            task,
            output,
            engine,
            filters,
            corpus,
        })
    }

    fn end_scoring(&self) {
        self.task.say("device", self.task.engine_name());
        self.task.end_progress();
    }

    /// Trains and saves the recommended model, if it is wanted. `size` is the option that was varied.
    fn conclude(&self, size: &str, recommended: usize) -> Result<Selected> {
        let mut selected = Selected {
            recommended,
            model: None,
        };
        let Some(path) = self.request.save_model.as_deref() else {
            return Ok(selected);
        };
        let settings = self.settings.with(size, recommended)?;
        let estimator = settings.estimator();
        let options = estimator.vocabulary_options(&self.filters, &self.corpus)?;
        let set = TrainingSet {
            corpus: &self.corpus,
            vocabulary: &build_vocabulary(&self.corpus, &options, self.task)?,
            filters: &self.filters,
        };
        let model = estimator.fit_model(set, &Run::new(&self.engine, self.task))?;
        describe(&model, None, &settings, &self.corpus, self.task);
        selected.model.insert(model).save(path)?;
        self.task.say("wrote", path.display().to_string());
        Ok(selected)
    }
}
