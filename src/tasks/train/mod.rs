//! Training a model of any kind: check, read, choose words, fit, describe, save and show.

mod describe;
mod dry_run;
mod folds;
mod labels;
mod long_run;
mod pipeline;
mod recipe;
mod show;

use serde::{Deserialize, Serialize};

use super::options::Holdout;
use super::{Context, Documents, ModelInput, Outcome};
use crate::Result;
use crate::models::Model;
pub(super) use describe::{describe, describe_factors};
pub use long_run::LongRun;
use pipeline::Pipeline;
use recipe::names_of;
pub use recipe::{Recipe, TrainingRequest};
pub(super) use recipe::{Resolved, check_settings, given_options};

/// Trains a model, and saves it if the context names an output. Its rows are the model's topics,
/// components or classes, or else the scores on held-out documents or the projections of a dry run.
///
/// ```
/// use semlat::models::lda::LdaParams;
/// use semlat::tasks::{Context, Train, TrainingRequest};
///
/// let mut train = Train::new(LdaParams { topics: Some(5), ..Default::default() });
/// train.recipe.filtering.stem = true;
/// let outcome = train.run(&"examples/sample.csv".into(), None, &Context::default())?;
/// assert_eq!(outcome.result.map(|model| model.width()), Some(5));
/// # Ok::<(), semlat::Error>(())
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Train {
    /// The kind of model, its settings and its words.
    #[serde(flatten)]
    pub recipe: Recipe,
    /// For a classifier, the documents to score it on.
    #[serde(flatten)]
    pub holdout: Holdout,
    /// For a classifier, scores it by cross-validation with this many folds, and then trains it on
    /// all the documents. The folds keep together what `holdout` would.
    pub folds: Option<usize>,
    /// For a kind that trains in steps, its checkpoints.
    #[serde(flatten)]
    pub long_run: LongRun,
}

/// A model that training builds on.
#[derive(Clone)]
pub enum BaseModel {
    /// Online LDA or word vectors, to be trained further. The result may replace its file.
    Update(ModelInput),
    /// Any model but a classifier, whose vectors a classifier learns from in place of terms. Or the
    /// documents' own [vectors](ModelInput::Vectors).
    Features(ModelInput),
}

impl Train {
    /// Trains on `documents`, building on `base` if one is given, and returns the model. There is
    /// none after a dry run, nor on a job's ranks other than the first.
    pub fn run(
        &self,
        documents: &Documents,
        base: Option<&BaseModel>,
        context: &Context,
    ) -> Result<Outcome<Option<Model>>> {
        context.run(|task| {
            let pipeline = Pipeline::check(self, documents, base, task)?;
            match self.long_run.dry_run {
                true => pipeline.dry_run().map(|()| None),
                false => pipeline.run(),
            }
        })
    }

    /// Whether the ranks of a [`Job`] would share its work.
    pub fn can_be_shared(&self) -> bool {
        self.recipe.settings.estimator().as_stepwise().is_some() && !self.long_run.dry_run
    }
}

impl TrainingRequest for Train {
    fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    fn recipe_mut(&mut self) -> &mut Recipe {
        &mut self.recipe
    }

    fn foreign_options(&self) -> Vec<String> {
        let estimator = self.recipe.settings.estimator();
        let mut foreign = Vec::new();
        if estimator.as_supervised().is_none() {
            foreign.extend(names_of::<Holdout>());
            foreign.push("folds".to_owned());
        }
        if estimator.as_stepwise().is_none() {
            foreign.extend(names_of::<LongRun>());
        }
        foreign
    }
}
