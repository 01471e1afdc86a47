//! A classifier's predictions against the true labels.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::coherence::mean;
use super::passes::{Passes, Truth};
use super::roc::{Roc, RocPoint};
use super::tally::Verdict;
use crate::corpus::{Exposure, Split};
use crate::input::label_key;
use crate::message::field;
use crate::models::classifier::{Classifier, Labels, MAX_CLASSES};
use crate::{Corpus, Engine, Error, Observer, Result};

/// How a classifier did on one label.
#[derive(Debug, Clone, PartialEq)]
pub struct ClassScores {
    /// The label that these scores are of.
    pub label: String,
    is_known: bool,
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
        self.is_known
    }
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
    /// One for each labelled document, in order, with places in `classes`.
    pub(super) verdicts: Vec<Verdict>,
    /// One for each of `classes` that is a class of the model. Folds' models share no curves.
    curves: Vec<Option<Roc>>,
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
        let labels = spelt_labels(model, corpus)?;
        let is_unknown = |name: &String| class_of(model, name).is_none();
        if labels.names.iter().all(is_unknown) || labels.names.len() > 2 * MAX_CLASSES {
            let theirs = &labels.names[0];
            let ours = &model.classes()[0].label;
            let problem = format!(
                "its labels, such as `{theirs:.60}`, are not the model's, such as `{ours:.60}`; check {}",
                field("label_column")
            );
            return Err(Error::input(corpus.name(), problem));
        }
        let scores = Self::of_labels(model, corpus, &labels, engine, observer)?;
        if scores.wordless == scores.documents() {
            return Err(Error::input(
                corpus.name(),
                format!(
                    "no labelled document has a word that the model knows; check {}",
                    field("text_column")
                ),
            ));
        }
        Ok(Self { exposure, ..scores })
    }

    /// Scores one fold, which may be too small to have any label or word that the model knows.
    pub(super) fn of_fold(
        model: &Classifier,
        fold: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        Self::of_labels(model, fold, &spelt_labels(model, fold)?, engine, observer)
    }

    fn of_labels(
        model: &Classifier,
        corpus: &Corpus,
        labels: &Labels,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let truth_of = |name: &String| class_of(model, name).map_or(Truth::Unknown, Truth::Class);
        let of_names = Vec::from_iter(labels.names.iter().map(truth_of));
        let truth = |label: &Option<usize>| label.map_or(Truth::Unlabelled, |at| of_names[at]);
        let truths = Vec::from_iter(labels.classes.iter().map(truth));
        let passes = Passes::new(model, corpus, &truths, engine, observer)?;

        // A classifier of format 1 may have learned two spellings of one label as two classes.
        let mut spellings = HashMap::default();
        let spelt = model.classes().iter().map(|class| {
            *spellings
                .entry(label_key(&class.label))
                .or_insert(class.label.as_str())
        });
        let spelt = Vec::from_iter(spelt);
        let mut names = BTreeSet::from_iter(labels.names.iter().map(String::as_str));
        names.extend(passes.given.iter().map(|&class| spelt[class]));
        let names = Vec::from_iter(names);
        let place = |name: &str| names.partition_point(|other| *other < name);
        let true_places = Vec::from_iter(labels.names.iter().map(|name| place(name)));
        let given_places = Vec::from_iter(spelt.iter().map(|name| place(name)));
        let labelled = labels.classes.iter().enumerate();
        let labelled = labelled.filter_map(|(document, label)| Some((document, (*label)?)));
        let verdicts = labelled
            .zip(passes.given)
            .map(|((document, label), class)| Verdict {
                document,
                truth: true_places[label],
                given: given_places[class],
            });

        let mut all = Self::of_verdicts(&names, verdicts.collect());
        all.unlabelled = truths.len() - all.documents();
        all.wordless = passes.wordless;
        let mut curves = Vec::from_iter(passes.curves.into_iter().map(Some));
        for (class, curve) in all.classes.iter_mut().zip(&mut all.curves) {
            *curve = class_of(model, &class.label).and_then(|at| curves[at].take());
            class.is_known = curve.is_some();
            class.auc = curve.as_ref().and_then(Roc::area);
        }
        Ok(all)
    }

    /// The scores that follow from the confusion matrix alone. `labels` are in byte order.
    pub(super) fn of_verdicts(labels: &[&str], verdicts: Vec<Verdict>) -> Self {
        let mut confusion = vec![vec![0; labels.len()]; labels.len()];
        let mut claimed = vec![0; labels.len()];
        for verdict in &verdicts {
            confusion[verdict.truth][verdict.given] += 1;
            claimed[verdict.given] += 1;
        }
        let score = |(at, predicted_as): (usize, Vec<u64>)| {
            let right = predicted_as[at];
            let own = predicted_as.iter().sum::<u64>();
            let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
            ClassScores {
                label: labels[at].to_owned(),
                is_known: true,
                predicted_as,
                precision: share(right, claimed[at]),
                recall: share(right, own),
                f1: share(2 * right, own + claimed[at]),
                auc: None,
            }
        };
        Self {
            classes: confusion.into_iter().enumerate().map(score).collect(),
            unlabelled: 0,
            wordless: 0,
            exposure: Exposure::Unknown,
            verdicts,
            curves: labels.iter().map(|_| None).collect(),
        }
    }

    /// How many documents were scored, which are those with a label.
    pub fn documents(&self) -> usize {
        self.verdicts.len()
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

    /// The curve of one of [`classes`](Self::classes) against the rest. It has a point at each score
    /// of the class's own documents, and at the end of each level stretch.
    pub fn roc(&self, at: usize) -> Option<Vec<RocPoint>> {
        self.curves[at].as_ref()?.points()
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

/// The corpus's labels, spelt as the model spells them.
fn spelt_labels(model: &Classifier, corpus: &Corpus) -> Result<Labels> {
    let mut labels = Labels::of(corpus)?;
    labels.spell_as(model.classes().iter().map(|class| class.label.as_str()));
    Ok(labels)
}

fn class_of(model: &Classifier, label: &str) -> Option<usize> {
    let classes = model.classes();
    let found = classes.binary_search_by_key(&label, |class| &class.label);
    found.ok()
}
