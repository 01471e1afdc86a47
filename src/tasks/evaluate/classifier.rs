//! Scoring one classifier on labelled documents.

use serde::{Deserialize, Serialize};

use super::Job;
use crate::evaluate::Classification;
use crate::formats::Cell;
use crate::models::classifier::Classifier;
use crate::plot::Figure;
use crate::tasks::classification::{read, write, write_by_class};
use crate::tasks::options::FilePath;
use crate::tasks::wording::counted;
use crate::tasks::{Documents, Output};
use crate::{Corpus, Engine, Result};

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
        let corpus = read(model, documents, job.reading, task)?;
        let scores = score(model, &corpus, &engine, job)?;
        task.end_progress();
        let drawn = job
            .plot
            .draw(task, || Ok(Figure::of_classification(&scores)));
        match self.by_class {
            true => write_by_class(&scores, &job.output, task),
            false => write(&scores, &[], &job.output, task),
        }?;
        roc.map(|output| write_roc(&scores, &output)).transpose()?;
        drawn.map(|()| scores)
    }
}

pub(super) fn score(
    model: &Classifier,
    corpus: &Corpus,
    engine: &Engine,
    job: &Job,
) -> Result<Classification> {
    let scores = Classification::new(model, corpus, engine, job.task)?;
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
