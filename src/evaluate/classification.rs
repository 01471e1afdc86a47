//! A classifier's predictions against the true labels.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;

use super::coherence::mean;
use crate::corpus::{Exposure, Split};
use crate::input::label_key;
use crate::message::field;
use crate::models::classifier::{Classifier, Labels, MAX_CLASSES, Predictions};
use crate::{Corpus, Engine, Error, Observer, Result};

/// How a classifier did on one label.
#[derive(Debug, Clone, PartialEq)]
pub struct ClassScores {
    /// The label that these scores are of.
    pub label: String,
    /// Its place among the model's classes. None for a label that training never met.
    class: Option<usize>,
    /// How many of its documents got each label: its row of the confusion matrix.
    pub predicted_as: Vec<u64>,
    /// The share of the documents that got this label that truly have it. It is 0 if none got it.
    pub precision: f64,
    /// The share of the documents that truly have this label that got it. It is 0 if none has it.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The area under the ROC curve of this class against the rest. It needs a class of the model,
    /// and documents on both sides.
    pub auc: Option<f64>,
}

impl ClassScores {
    /// How many documents truly have this label.
    pub fn documents(&self) -> u64 {
        self.predicted_as.iter().sum()
    }

    /// Whether the label is one of the model's classes.
    pub fn is_known(&self) -> bool {
        self.class.is_some()
    }
}

/// One point of a class's ROC curve.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RocPoint {
    /// Margins or log odds at or above this count as the class. None at the start, where nothing does.
    pub threshold: Option<f64>,
    /// The share of the other classes' documents that reach the threshold.
    pub false_positive_rate: f64,
    /// The share of the class's own documents that reach the threshold.
    pub true_positive_rate: f64,
}

/// False and true positive rates.
type Rates = Vec<(f64, f64)>;

/// A classifier's scores on labelled documents, for each class and overall.
pub struct Classification {
    /// Every label that is true of a document or was given to one, in byte order.
    pub classes: Vec<ClassScores>,
    /// How many documents have no label, and so count nowhere.
    pub unlabelled: usize,
    /// How many labelled documents have no known word. Their guessed labels count.
    pub wordless: usize,
    /// Whether the model, or its feature model, was trained on the labelled documents.
    pub exposure: Exposure,
    predictions: Predictions,
    /// Each labelled document, with its place in `classes`.
    truth: Vec<(usize, usize)>,
}

impl Classification {
    /// Predicts the labels of `corpus`, and scores them against its own. It fails if none of those
    /// is a class of the model, or if no labelled document has a known word.
    pub fn new(
        model: &Classifier,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let subset = Labels::of(corpus)?.labelled_subset(corpus)?;
        let exposure = model.exposure(subset.as_ref().unwrap_or(corpus))?;
        Self::score(model, corpus, exposure, engine, observer)
    }

    /// Scores the test side of the split whose other side the model was trained on.
    pub(crate) fn of_holdout(
        model: &Classifier,
        split: &Split,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let exposure = model.exposure_of_holdout(split)?;
        Self::score(model, &split.test, exposure, engine, observer)
    }

    fn score(
        model: &Classifier,
        corpus: &Corpus,
        exposure: Exposure,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut labels = Labels::of(corpus)?;
        let classes = model.classes().iter();
        labels.spell_as(classes.map(|class| class.label.as_str()));
        let class_of = |label: &str| {
            model
                .classes()
                .binary_search_by_key(&label, |class| &class.label)
                .ok()
        };
        if labels.names.iter().all(|name| class_of(name).is_none())
            || labels.names.len() > 2 * MAX_CLASSES
        {
            let theirs = &labels.names[0];
            let ours = &model.classes()[0].label;
            let problem = format!(
                "its labels, such as `{theirs:.60}`, are not the model's, such as `{ours:.60}`; check {}",
                field("label_column")
            );
            return Err(Error::input(corpus.name(), problem));
        }
        let predictions = model.margins(corpus, engine, observer)?;
        let labelled = labels.labelled();
        let wordless = labelled
            .iter()
            .filter(|&&document| predictions.tokens[document] == 0)
            .count();
        if wordless == labelled.len() {
            return Err(Error::input(
                corpus.name(),
                format!(
                    "no labelled document has a word that the model knows; check {}",
                    field("text_column")
                ),
            ));
        }
        // A classifier of format 1 may have learned two spellings of one label as two classes.
        let mut spellings = HashMap::default();
        let spelt = model.classes().iter().map(|class| {
            *spellings
                .entry(label_key(&class.label))
                .or_insert(class.label.as_str())
        });
        let spelt = Vec::from_iter(spelt);
        let given = |document: usize| spelt[predictions.class(document)];
        let names = labels
            .names
            .iter()
            .map(String::as_str)
            .chain(labelled.into_iter().map(given));
        let names = Vec::from_iter(BTreeSet::from_iter(names));
        let place = |name: &str| names.partition_point(|other| *other < name);
        let truth = labels
            .classes
            .iter()
            .enumerate()
            .filter_map(|(document, class)| Some((document, place(&labels.names[(*class)?]))));
        let truth = Vec::from_iter(truth);
        let mut confusion = vec![vec![0; names.len()]; names.len()];
        truth
            .iter()
            .for_each(|&(document, own)| confusion[own][place(given(document))] += 1);

        let score = |(at, label): (usize, &&str)| {
            let right = confusion[at][at];
            let own = confusion[at].iter().sum::<u64>();
            let claimed = confusion.iter().map(|row| row[at]).sum::<u64>();
            let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
            ClassScores {
                label: (*label).to_owned(),
                class: class_of(label),
                predicted_as: confusion[at].clone(),
                precision: share(right, claimed),
                recall: share(right, own),
                f1: share(2 * right, own + claimed),
                auc: None,
            }
        };
        let classes = names.iter().enumerate().map(score).collect();
        let mut all = Self {
            classes,
            unlabelled: labels.classes.len() - truth.len(),
            exposure,
            wordless,
            predictions,
            truth,
        };
        let areas: Vec<Option<f64>> = (0..all.classes.len())
            .into_par_iter()
            .map(|at| all.roc(at).as_deref().map(area))
            .collect();
        all.classes
            .iter_mut()
            .zip(areas)
            .for_each(|(class, auc)| class.auc = auc);
        Ok(all)
    }

    /// How many documents were scored, which are those with a label.
    pub fn documents(&self) -> usize {
        self.truth.len()
    }

    /// The share of the scored documents that got their own label.
    pub fn accuracy(&self) -> f64 {
        let right = self
            .classes
            .iter()
            .enumerate()
            .map(|(at, class)| class.predicted_as[at]);
        right.sum::<u64>() as f64 / self.documents() as f64
    }

    /// The unweighted mean of `score` over the classes, such as macro F1 with `|class| class.f1`.
    pub fn macro_mean(&self, score: impl Fn(&ClassScores) -> f64) -> f64 {
        mean(self.classes.iter().map(score))
    }

    /// The unweighted mean AUC of the classes that have one.
    pub fn auc(&self) -> Option<f64> {
        let all = || self.classes.iter().filter_map(|class| class.auc);
        all().next().map(|_| mean(all()))
    }

    /// The curve of one of [`classes`](Self::classes) against the rest, with a point for each distinct score.
    pub fn roc(&self, at: usize) -> Option<Vec<RocPoint>> {
        let class = self.classes[at].class?;
        let own = self.classes[at].documents() as usize;
        let others = self.documents() - own;
        let mut scored =
            Vec::from_iter(self.truth.iter().map(|&(document, label)| {
                (self.predictions.scores[[document, class]], label == at)
            }));
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut curve = vec![RocPoint {
            threshold: None,
            false_positive_rate: 0.0,
            true_positive_rate: 0.0,
        }];
        let mut right = 0;
        let mut wrong = 0;
        for tied in scored.chunk_by(|a, b| a.0 == b.0) {
            let hits = tied.iter().filter(|(_, is_own)| *is_own).count();
            (right, wrong) = (right + hits, wrong + tied.len() - hits);
            curve.push(RocPoint {
                threshold: Some(tied[0].0),
                false_positive_rate: wrong as f64 / others as f64,
                true_positive_rate: right as f64 / own as f64,
            });
        }
        (own > 0 && others > 0).then_some(curve)
    }

    /// A class's ROC curve, with only the points that a drawing can show.
    pub(crate) fn thinned_roc(&self, at: usize) -> Option<Rates> {
        let mut kept = vec![(0.0, 0.0)];
        let points = self.roc(at)?;
        for pair in points.windows(2) {
            let [before, point] = [pair[0], pair[1]]
                .map(|point| (point.false_positive_rate, point.true_positive_rate));
            let last = kept[kept.len() - 1];
            if point.0 + point.1 - last.0 - last.1 > 0.004 || point == (1.0, 1.0) {
                kept.extend([before, point]);
            }
        }
        kept.dedup();
        Some(kept)
    }

    /// One curve for the whole classifier: that of the rarer of two classes, or else the mean of all.
    pub(crate) fn main_roc(&self) -> Option<(Option<&ClassScores>, Rates)> {
        const STEPS: u32 = 200;
        let scored =
            Vec::from_iter((0..self.classes.len()).filter(|&at| self.classes[at].auc.is_some()));
        if scored.len() <= 2 {
            let rarer = scored
                .into_iter()
                .rev()
                .min_by_key(|&at| self.classes[at].documents())?;
            return Some((Some(&self.classes[rarer]), self.thinned_roc(rarer)?));
        }
        let curves = Vec::from_iter(scored.into_iter().filter_map(|at| self.thinned_roc(at)));
        let height = |curve: &Rates, x: f64| {
            let after = curve.partition_point(|point| point.0 <= x);
            let from = curve[after - 1];
            let to = curve.get(after);
            to.map_or(from.1, |to| {
                from.1 + (to.1 - from.1) * (x - from.0) / (to.0 - from.0)
            })
        };
        let rates = (0..=STEPS).map(|step| (f64::from(step) / f64::from(STEPS)).powi(2));
        let points = rates.map(|x| (x, mean(curves.iter().map(|curve| height(curve, x)))));
        Some((None, [(0.0, 0.0)].into_iter().chain(points).collect()))
    }
}

fn area(curve: &[RocPoint]) -> f64 {
    let strip = |ends: &[RocPoint]| {
        (ends[1].false_positive_rate - ends[0].false_positive_rate)
            * (ends[0].true_positive_rate + ends[1].true_positive_rate)
            / 2.0
    };
    curve.windows(2).map(strip).sum()
}
