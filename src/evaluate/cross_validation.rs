//! Scoring a way to train a classifier: each fold is labelled by a model of the other folds.

use foldhash::HashMap;

use super::classification::Classification;
use super::intervals::{self, Interval};
use super::tally::Verdict;
use crate::corpus::Folds;
use crate::input::label_key;
use crate::models::classifier::{Classifier, Labels};
use crate::{Corpus, Engine, Event, Observer, Result};

/// Trains a classifier on these documents and no others.
type Fit<'a> = &'a dyn Fn(&Corpus, &dyn Observer) -> Result<Classifier>;

pub(crate) struct CrossValidation {
    /// Of all the folds' documents together. A class's AUC is its mean over the folds, since the
    /// scores of different models do not share a scale. The exposure is left to the caller.
    pub scores: Classification,
    pub fold_accuracies: Vec<f64>,
    pub accuracy: Interval,
    pub macro_f1: Interval,
}

/// A class's AUCs so far, each weighted by the class's documents in its fold.
#[derive(Clone, Copy, Default)]
struct MeanArea {
    sum: f64,
    weight: f64,
}

impl CrossValidation {
    /// `labels` are those of `corpus`, all of whose documents have one. No fold may be empty.
    pub fn new(
        corpus: &Corpus,
        labels: &Labels,
        folds: &Folds,
        fit: Fit,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        // A fold may spell a label in another of the corpus's ways.
        let keys = labels.names.iter().map(|name| label_key(name));
        let places: HashMap<String, usize> = keys.zip(0..).collect();
        let mut verdicts = Vec::with_capacity(corpus.document_count());
        let mut areas = vec![MeanArea::default(); labels.names.len()];
        let mut fold_accuracies = Vec::new();
        let mut wordless = 0;
        for fold in 0..folds.count {
            let event = Event::Iterated {
                unit: "fold",
                done: fold as u64,
                planned: folds.count as u64,
            };
            observer.report(event)?;
            // A fold's own steps and notices are not shown, but each is a chance to cancel.
            let progress = |_: Event<'_>| observer.observe(event);
            let (held_out, others) = folds.sides(fold);
            let model = fit(&corpus.subset(&others)?, &progress)?;
            let test = corpus.subset(&held_out)?;
            let scores = Classification::of_fold(&model, &test, engine, &progress)?;

            let classes = scores.classes.iter();
            let place = Vec::from_iter(classes.map(|class| places[&label_key(&class.label)]));
            verdicts.extend(scores.verdicts.iter().map(|verdict| Verdict {
                document: held_out[verdict.document],
                truth: place[verdict.truth],
                given: place[verdict.given],
            }));
            for (class, &at) in scores.classes.iter().zip(&place) {
                if let Some(area) = class.auc {
                    areas[at].sum += area * class.documents() as f64;
                    areas[at].weight += class.documents() as f64;
                }
            }
            fold_accuracies.push(scores.accuracy());
            wordless += scores.wordless;
        }

        verdicts.sort_unstable_by_key(|verdict| verdict.document);
        let accuracy = intervals::of_accuracy(&verdicts, &folds.groups);
        let macro_f1 = intervals::of_macro_f1(&verdicts, &folds.groups, labels.names.len());
        let names = Vec::from_iter(labels.names.iter().map(String::as_str));
        let mut scores = Classification::of_verdicts(&names, verdicts);
        scores.wordless = wordless;
        for (class, area) in scores.classes.iter_mut().zip(areas) {
            class.auc = (area.weight > 0.0).then(|| area.sum / area.weight);
        }
        Ok(Self {
            scores,
            fold_accuracies,
            accuracy,
            macro_f1,
        })
    }
}
