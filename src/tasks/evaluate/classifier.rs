//! Scoring one classifier on labelled documents, or comparing several.

use serde::{Deserialize, Serialize};

use super::Job;
use crate::evaluate::Classification;
use crate::formats::Cell;
use crate::models::Model;
use crate::models::classifier::Classifier;
use crate::plot::Figure;
use crate::tasks::classification::{note_unfair, read, totals, write, write_by_class};
use crate::tasks::options::FilePath;
use crate::tasks::wording::counted;
use crate::tasks::{Documents, ModelInput, Output};
use crate::{Engine, Error, Result};

/// The options of [`Evaluate`](super::Evaluate) for a classifier.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ClassifierTest {
    /// Gives a row for each class, with its row of the confusion matrix.
    pub by_class: bool,
    /// A file for each class's ROC curve.
    pub roc: Option<FilePath>,
}

impl ClassifierTest {
    pub(super) fn is_given(&self) -> bool {
        self.by_class || self.roc.is_some()
    }

    pub(super) fn run(
        &self,
        model: &Classifier,
        documents: &Documents,
        job: &Job,
    ) -> Result<Classification> {
        let task = job.task;
        let roc = job.output.beside("roc", self.roc.as_deref(), &job.inputs)?;
        let engine = task.engine_if(model.features().has_kernel())?;
        let scores = score(model, documents, &engine, job)?;
        task.end_progress();
        let drawn = job
            .plot
            .draw(task, || Ok(Figure::of_classification(&scores)));
        match self.by_class {
            true => write_by_class(&scores, &job.output, task),
            false => write(&scores, &job.output, task),
        }?;
        roc.map(|output| write_roc(&scores, &output)).transpose()?;
        drawn.map(|()| scores)
    }
}

fn score(
    model: &Classifier,
    documents: &Documents,
    engine: &Engine,
    job: &Job,
) -> Result<Classification> {
    let corpus = read(model, documents, job.reading, job.task)?;
    let scores = Classification::new(model, &corpus, engine, job.task)?;
    if scores.unlabelled > 0 {
        let unlabelled = counted(scores.unlabelled, "document");
        job.task
            .say("left out", format!("{unlabelled} with no label"));
    }
    Ok(scores)
}

fn write_roc(scores: &Classification, output: &Output) -> Result<()> {
    let names = [
        "label",
        "threshold",
        "false_positive_rate",
        "true_positive_rate",
    ];
    output.write_rows(&names, |rows| {
        for (at, class) in scores.classes.iter().enumerate() {
            for point in scores.roc(at).into_iter().flatten() {
                rows.write(&[
                    Cell::Text(&class.label),
                    point.threshold.into(),
                    Cell::Number(point.false_positive_rate),
                    Cell::Number(point.true_positive_rate),
                ])?;
            }
        }
        Ok(())
    })
}

/// Writes a row of totals for each model.
pub(super) fn compare(
    inputs: &[ModelInput],
    documents: &Documents,
    job: &Job,
) -> Result<Vec<Classification>> {
    if inputs.is_empty() {
        return Err(Error::setting("name at least one model"));
    }
    let task = job.task;
    let names = Vec::from_iter((0..inputs.len()).map(|at| full_name(inputs, at)));
    let opened: Vec<_> = inputs.iter().map(ModelInput::open).collect::<Result<_>>()?;
    let models = opened
        .iter()
        .zip(&names)
        .map(|(model, name)| as_classifier(model, name));
    let models: Vec<_> = models.collect::<Result<_>>()?;
    if documents.is_pipe() {
        return Err(Error::setting(
            "each model reads the documents in its own way, so save them to a file",
        ));
    }
    let engine = task.engine_if(opened.iter().any(|model| model.has_kernel()))?;
    let mut all = Vec::new();
    for (at, model) in models.into_iter().enumerate() {
        task.say("model", &names[at]);
        let documents = documents.for_one_of(model.features(), &opened);
        let scores = score(model, &documents, &engine, job)?;
        note_unfair(&scores, task);
        all.push((short_name(inputs, at), scores));
    }
    task.end_progress();
    let drawn = job.plot.draw(task, || Figure::of_classifiers(&all));
    let all = Vec::from_iter(all.into_iter().map(|(_, scores)| scores));
    write_totals(&names, &all, &job.output)?;
    drawn.map(|()| all)
}

fn as_classifier<'a>(model: &'a Model, name: &str) -> Result<&'a Classifier> {
    match model {
        Model::Classifier(model) => Ok(model),
        other => Err(Error::setting(format!(
            "only classifiers are compared, and {name} is none ({}); score it by itself",
            other.kind()
        ))),
    }
}

/// A model's path, or its number from 1 if it is in memory.
fn full_name(inputs: &[ModelInput], at: usize) -> String {
    match inputs[at].file() {
        Some(path) => path.display().to_string(),
        None => format!("model {}", at + 1),
    }
}

/// For a plot's legend, the stem of a model's file if no other has it.
fn short_name(inputs: &[ModelInput], at: usize) -> String {
    let stems = Vec::from_iter(inputs.iter().map(|input| input.file()?.file_stem()));
    let is_unique = stems.iter().filter(|&&stem| stem == stems[at]).count() == 1;
    match stems[at] {
        Some(stem) if is_unique => stem.display().to_string(),
        _ => full_name(inputs, at),
    }
}

fn write_totals(models: &[String], all: &[Classification], output: &Output) -> Result<()> {
    let mut names = vec!["model"];
    names.extend(totals(&all[0]).into_iter().map(|(name, _)| name));
    output.write_rows(&names, |rows| {
        models.iter().zip(all).try_for_each(|(model, scores)| {
            let mut cells = vec![Cell::Text(model)];
            cells.extend(totals(scores).into_iter().map(|(_, cell)| cell));
            rows.write(&cells)
        })
    })
}
