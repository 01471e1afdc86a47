//! The documents that a classifier learns from, and those that it is scored on.

use super::Train;
use crate::corpus::Split;
use crate::models::classifier::{Labels, Learner};
use crate::tasks::Task;
use crate::tasks::wording::counted;
use crate::{Corpus, Result};

const DEFAULT_HOLDOUT: f64 = 0.1;

/// The parts of a corpus. By default all of it is trained on.
#[derive(Default)]
pub(super) struct Sides {
    pub split: Option<Split>,
    /// The training side without its unlabelled documents, if it has any.
    labelled: Option<Corpus>,
}

impl Sides {
    pub fn training<'a>(&'a self, whole: &'a Corpus) -> &'a Corpus {
        let side = self.split.as_ref().map_or(whole, |split| &split.train);
        self.labelled.as_ref().unwrap_or(side)
    }
}

pub(super) fn sides(corpus: &Corpus, request: &Train, task: &Task) -> Result<Sides> {
    corpus.require("reading the labels of", Labels::BYTES_PER_DOCUMENT)?;
    check_labels(corpus, task)?;
    let mut sides = Sides::default();
    let holdout = &request.holdout;
    if holdout.is_given() && request.folds.is_none() {
        let split = holdout.split(corpus, DEFAULT_HOLDOUT, &request.recipe.reading, task)?;
        sides.split.insert(split).check_labels()?;
    }
    // Unlabelled documents go only after the split, so that it is the one that the task `split` makes.
    let side = sides.training(corpus);
    sides.labelled = Labels::of(side)?.labelled_subset(side)?;
    Ok(sides)
}

fn check_labels(corpus: &Corpus, task: &Task) -> Result<()> {
    let labels = Labels::of(corpus)?;
    Learner::check_labels(&labels, corpus)?;
    if let Some((a, b)) = labels.near_twins() {
        task.warn(format!(
            "the labels `{a:.60}` and `{b:.60}` are nearly the same, and are taken as two classes"
        ));
    }
    if let Some(name) = labels.joined_name() {
        task.warn(format!(
            "`{name:.60}` looks like several labels, and is taken as a class of its own"
        ));
    }
    let unlabelled = corpus.document_count() - labels.labelled().len();
    if unlabelled > 0 {
        let documents = counted(unlabelled, "document");
        task.say("left out", format!("{documents} with no label"));
    }
    Ok(())
}
