//! Regressing topics' shares on the documents' columns.

mod rows;

use serde::{Deserialize, Serialize};

use super::choice::Choice;
use super::options::{Names, PlotFile, Reading, exclusive, within};
use super::wording::{corpus_size, counted};
use super::{Context, Documents, ModelInput, Outcome, Task};
use crate::analysis::{Adjustment, EffectMethod, Study, TopicEffects};
use crate::corpus::{Formula, Grid};
use crate::input::Condition;
use crate::message::{field, field_is};
use crate::models::topic::TopicModel;
use crate::plot::Figure;
use crate::{Error, Result};

const MAX_PERMUTATIONS: u32 = 1_000_000;

/// Estimates how the documents' columns change each topic's share, with intervals and p-values.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Effects {
    /// The columns to regress on, such as `party * s(year)`. When unset, a structural model's own.
    pub formula: Option<String>,
    /// Documents with one value in this column, such as an author's, are not taken as independent.
    pub cluster_by: Option<String>,
    /// Gives the predicted shares at these values, in place of the coefficients.
    pub at: Vec<ChosenValues>,
    /// Which shares are regressed, and how their errors are found.
    pub method: EffectMethod,
    /// How `p_adjusted` allows for the number of topics.
    pub adjust: Adjustment,
    /// Also tests each term against this many shuffles of the columns.
    pub permutations: Option<u32>,
    /// The numbers of the topics to show. All of them when empty.
    pub only: Vec<usize>,
    /// The user's names for topics.
    pub names: Names,
    /// Draws the effects and trends, or the predicted shares.
    pub plot: PlotFile,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

/// The values of one column that shares are predicted at.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected COLUMN, COLUMN=A,B, or a column with its values"
)]
pub enum ChosenValues {
    /// These values.
    Listed(Condition),
    /// Every value of this column, or even steps across many numbers or dates.
    All(String),
}

impl ChosenValues {
    fn as_condition(&self) -> Condition {
        match self {
            Self::Listed(condition) => condition.clone(),
            Self::All(column) => Condition {
                column: column.trim().to_owned(),
                values: Vec::new(),
            },
        }
    }
}

impl Effects {
    /// Returns every topic's coefficients on `documents`, and any predictions.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        context: &Context,
    ) -> Result<Outcome<TopicEffects>> {
        context.run(|task| {
            self.check()?;
            let formula = self.formula.as_deref().map(Formula::parse).transpose()?;
            let (opened, output) =
                model.open_for_rows(documents, &self.reading, &self.names, &self.plot, task)?;
            let model = model.as_topics(&opened)?;
            let choice = Choice::of_topics(&self.only, model)?;
            let formula = formula.map_or_else(|| own_formula(model), Ok)?;

            let mut corpus = self.reading.load_for(model, documents, task)?;
            task.say("read", corpus_size(&corpus));
            self.reading.restore_label_name(&mut corpus)?;
            let cluster_by = self.cluster_by.as_deref();
            let study = Study::new(
                model,
                &corpus,
                &formula,
                cluster_by,
                self.method,
                task.options.seed,
            )?;
            self.describe(&study, corpus.document_count(), task)?;
            let effects = self.estimate(&study, task)?;
            self.warn(model, &effects, task);

            let drawn = self.plot.draw(task, || match &effects.predictions[..] {
                [predictions] if !self.at.is_empty() => {
                    Figure::of_predictions(model, predictions, choice.plotted(task))
                }
                _ => Figure::of_effects(model, &effects, choice.plotted(task)),
            });
            match self.at.is_empty() {
                true => {
                    rows::write_coefficients(model, &choice.listed, &effects, self.adjust, &output)
                }
                false => {
                    rows::write_predictions(model, &choice.listed, &effects.predictions[0], &output)
                }
            }?;
            output.say_written();
            drawn.map(|()| effects)
        })
    }

    fn check(&self) -> Result<()> {
        self.reading.check()?;
        within("permutations", self.permutations, 1..=MAX_PERMUTATIONS)?;
        exclusive(&[
            ("at", !self.at.is_empty()),
            ("permutations", self.permutations.is_some()),
        ])?;
        if self.method == EffectMethod::Stm && self.cluster_by.is_some() {
            return Err(Error::setting(format!(
                "{} cannot be used with {}, which takes documents as independent",
                field("cluster_by"),
                field_is("method", "stm")
            )));
        }
        Ok(())
    }

    fn describe(&self, study: &Study, given: usize, task: &Task) -> Result<()> {
        let documents = study.corpus().document_count();
        if documents < given {
            task.say(
                "left out",
                format!(
                    "{} with {}",
                    counted(given - documents, "document"),
                    study.lack()
                ),
            );
        }
        let terms = counted(study.design.terms().len(), "term");
        task.say(
            "formula",
            format!("{}, with {terms}", study.design.formula()),
        );
        study.design.tell_readings(task)?;
        let clusters = study.clusters().len();
        let errors = match (&self.cluster_by, self.method) {
            (_, EffectMethod::Stm) => "from draws of the shares, as in R's stm".to_owned(),
            (Some(column), _) => format!(
                "with errors clustered by `{column:.60}` ({})",
                counted(clusters, "cluster")
            ),
            (None, _) if clusters < documents => format!(
                "with errors clustered by text ({})",
                counted(clusters, "text")
            ),
            (None, _) => "with robust errors, for documents that are independent".to_owned(),
        };
        task.say("intervals", format!("95%, {errors}"));
        if self.at.is_empty() {
            task.say(
                "adjusted",
                format!("across topics, by {}", self.adjust.name()),
            );
        }
        Ok(())
    }

    fn estimate(&self, study: &Study, task: &Task) -> Result<TopicEffects> {
        let refits = self.permutations.is_some() && study.refits()?;
        let has_kernel = refits || self.method != EffectMethod::Unbiased;
        let engine = task.engine_if(has_kernel)?;
        let mut effects = study.estimate(self.grids(study, task)?, &engine, task)?;
        if let Some(permutations) = self.permutations {
            let observed = effects.coefficients.view();
            effects.permutation_p =
                Some(study.permutation_test(observed, permutations, &engine, task)?);
            let training = if refits {
                "training the model again each time"
            } else {
                "with the model as it is"
            };
            task.say(
                "shuffled",
                format!("{}, {training}", counted(permutations, "time")),
            );
        }
        task.end_progress();
        if !task.engine_name().is_empty() {
            task.say("device", task.engine_name());
        }
        Ok(effects)
    }

    /// The chosen values, or else those that a plot draws trends over.
    fn grids(&self, study: &Study, task: &Task) -> Result<Vec<Grid>> {
        let choices = match &self.at[..] {
            [] if self.plot.is_given() => study.design.trends(),
            [] => Vec::new(),
            at => vec![at.iter().map(ChosenValues::as_condition).collect()],
        };
        let grids = choices
            .iter()
            .map(|choices| study.design.grid(study.corpus(), choices));
        let grids: Vec<Grid> = grids.collect::<Result<_>>()?;
        for (column, value) in grids.iter().filter_map(|grid| grid.extrapolated.as_ref()) {
            task.warn(format!(
                "`{column:.60}` is never as far out as {value} in these documents, so that prediction is a guess"
            ));
        }
        Ok(grids)
    }

    fn warn(&self, model: &TopicModel, effects: &TopicEffects, task: &Task) {
        if model.prevalence_formula().is_some() && self.method != EffectMethod::Unbiased {
            task.warn(format!(
                "these shares lean toward what the model's own covariates predict, so `p` can be much too small\n  \
                 Leave {} out, or read `p_permutation` from {}.",
                field("method"),
                field("permutations")
            ));
        }
        let terms = effects
            .design
            .terms()
            .iter()
            .zip(effects.coefficients.rows());
        let mut unknown =
            terms.filter(|(_, row)| row.iter().all(|effect| effect.uncertainty.is_none()));
        if let Some((name, _)) = unknown.next().filter(|_| model.topic_count() > 1) {
            task.warn(format!(
                "there is no interval for {}, such as `{name:.60}`, since a single document or cluster decides the estimate",
                counted(1 + unknown.count(), "term")
            ));
        }
    }
}

fn own_formula(model: &TopicModel) -> Result<Formula> {
    model.prevalence_formula().cloned().ok_or_else(|| {
        Error::setting(format!(
            "give the columns to regress on with {}, such as `party + s(year)`; this model has no formula of its own",
            field("formula")
        ))
    })
}
