//! Cross-validating any kind of classifier, with all that it learns fitted anew for each fold.

use super::Train;
use crate::corpus::{Exposure, Folds, VocabularyOptions};
use crate::evaluate::CrossValidation;
use crate::formats::Cell;
use crate::message::{field, switch};
use crate::models::classifier::{Classifier, Labels};
use crate::models::{Estimator, Model, TrainingSet};
use crate::tasks::checks::{exclusive, within};
use crate::tasks::wording::counted;
use crate::tasks::{Output, Task, classification};
use crate::train::Run;
use crate::{Corpus, Engine, Error, Observer, Result, Vocabulary};

/// How documents become a classifier.
pub(super) struct Learning<'a> {
    pub estimator: &'a dyn Estimator,
    /// The model whose vectors are learned from. Every fold takes it as it is.
    pub features: Option<&'a Model>,
    pub filters: &'a VocabularyOptions,
    pub engine: &'a Engine,
    /// As [`Run::group_by`].
    pub group_by: Option<&'a str>,
}

impl Learning<'_> {
    fn fit(&self, corpus: &Corpus, observer: &dyn Observer) -> Result<Classifier> {
        let run = Run {
            group_by: self.group_by,
            ..Run::new(self.engine, observer)
        };
        let model = match self.features.zip(self.estimator.as_supervised()) {
            Some((features, supervised)) => supervised.fit_on(features.clone(), corpus, &run)?,
            None => {
                let options = self.estimator.vocabulary_options(self.filters, corpus)?;
                let set = TrainingSet {
                    corpus,
                    vocabulary: &Vocabulary::build(corpus, &options)?,
                    filters: self.filters,
                };
                self.estimator.fit_model(set, &run)?
            }
        };
        match model {
            Model::Classifier(classifier) => Ok(*classifier),
            _ => unreachable!("only the kinds that learn labels take folds"),
        }
    }
}

/// Finds what is wrong with the request's folds before any document is read.
pub(super) fn check(request: &Train) -> Result<()> {
    exclusive(&[
        ("folds", request.folds.is_some()),
        ("holdout", request.holdout.holdout.is_some()),
    ])?;
    within("folds", request.folds, 2..)
}

/// None unless the request has folds. Every document of `corpus` has a label.
pub(super) fn validate(
    request: &Train,
    learning: &Learning,
    corpus: &Corpus,
    task: &Task,
) -> Result<Option<CrossValidation>> {
    let Some(count) = request.folds else {
        return Ok(None);
    };
    let per_document = Labels::BYTES_PER_DOCUMENT + Folds::BYTES_PER_DOCUMENT;
    let _memory = corpus.reserve(
        "cross-validating on",
        corpus.document_count() * per_document,
    )?;
    let labels = Labels::of(corpus)?;
    let classes = Vec::from_iter(labels.classes.iter().flatten().copied());
    let groups = request.holdout.groups(corpus, &request.recipe.reading)?;
    let folds = Folds::new(&groups, &classes, count, task.options.seed);
    let confined = confined_classes(&folds, &classes, labels.names.len());
    check_sizes(&folds, &confined, request, corpus)?;
    describe(&folds, groups.copies, task);
    let mut lone = labels.names.iter().zip(&confined);
    if let Some((first, _)) = lone.find(|(_, fold)| fold.is_some()) {
        let labels = counted(confined.iter().flatten().count(), "label");
        task.warn(format!(
            "{labels} with too little to be in two folds, such as `{first:.60}`, can only be scored as wrong"
        ));
    }

    let fit =
        |corpus: &Corpus, observer: &dyn Observer| learning.fit(corpus, observer).map_err(in_fold);
    let mut validation =
        CrossValidation::new(corpus, &labels, &folds, &fit, learning.engine, task)?;
    task.end_progress();
    validation.scores.exposure = match learning.features {
        // What another program was trained on cannot be known, so only the classifier counts.
        None | Some(Model::Precomputed(_)) => Exposure::HeldOut,
        Some(features) => features.exposure_within(corpus, corpus)?,
    };
    Ok(Some(validation))
}

/// A fault's counts of documents are those of a fold's training set, and would seem to be the input's.
fn in_fold(error: Error) -> Error {
    match error {
        Error::Input { name, problem, .. } => Error::input(
            name.unspelt(),
            format!("without the documents of one fold, {}", problem.unspelt()),
        ),
        other => other,
    }
}

/// For each class, the fold that has all of its documents, if one does.
fn confined_classes(folds: &Folds, classes: &[usize], count: usize) -> Vec<Option<usize>> {
    let mut confined = vec![None; count];
    let placed = || classes.iter().zip(&folds.of_documents);
    placed().for_each(|(&class, &fold)| confined[class] = Some(fold));
    for (&class, &fold) in placed() {
        confined[class].take_if(|other| *other != fold);
    }
    confined
}

/// Fails if a fold is empty, or if the other folds leave nothing to learn.
fn check_sizes(
    folds: &Folds,
    confined: &[Option<usize>],
    request: &Train,
    corpus: &Corpus,
) -> Result<()> {
    let has_groups = request.holdout.group_by.is_some();
    let unit = match corpus.uncut_count() {
        _ if has_groups => "group",
        Some(_) if !request.holdout.split_pieces => "text",
        _ => "different document",
    };
    let mut problem = if folds.groups.len() < folds.count {
        let found = counted(folds.groups.len(), unit);
        format!(
            "{} is {}, which is more than its {found} with a label",
            field("folds"),
            folds.count
        )
    } else if confined.iter().filter(|fold| fold.is_none()).count() < 2 {
        format!("cross-validation needs two labels that each have two {unit}s or more")
    } else {
        return Ok(());
    };
    if unit == "text" {
        let option = switch("split_pieces");
        problem += &format!(
            "\n  The pieces of a text stay in one fold. {option} deals them singly, for a score that says nothing of other texts."
        );
    }
    Err(Error::input(corpus.name(), problem))
}

fn describe(folds: &Folds, copies: usize, task: &Task) {
    let documents = folds.of_documents.len();
    let mut dealt = counted(documents, "document");
    if folds.groups.len() + copies < documents {
        dealt += &format!(" in {}", counted(folds.groups.len(), "group"));
    }
    let count = folds.count;
    task.say("folds", format!("{count}, of {dealt}, label by label"));
    if copies > 0 {
        let copies = counted(copies, "document");
        task.say("copies", format!("{copies} kept in the original's fold"));
    }
}

pub(super) fn show(validation: &CrossValidation, task: &Task) -> Result<()> {
    let accuracies = &validation.fold_accuracies;
    let intervals = [
        ("folds", Cell::Count(accuracies.len() as u64)),
        ("accuracy_low", Cell::Number(validation.accuracy.low)),
        ("accuracy_high", Cell::Number(validation.accuracy.high)),
        ("macro_f1_low", Cell::Number(validation.macro_f1.low)),
        ("macro_f1_high", Cell::Number(validation.macro_f1.high)),
        ("fold_accuracies", Cell::Numbers(accuracies)),
    ];
    classification::write(
        &validation.scores,
        &intervals,
        &Output::standard(task),
        task,
    )
}
