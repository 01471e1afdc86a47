//! A classifier's best class for each labelled document, and each class's ROC curve, in memory that
//! does not grow with documents x classes.
//!
//! A first pass finds each document's best class and its score for its own class. A second counts
//! its scores for the other classes. The scores are worked out twice unless they are few.

use rayon::prelude::*;

use super::roc::Roc;
use crate::models::classifier::{Classifier, Predictions};
use crate::store::Budget;
use crate::{Corpus, Engine, Observer, Result};

/// The most scores that are kept between the passes, unless the classes are few.
const MAX_KEPT_SCORES: usize = 1 << 22;
/// With no more classes, a document's scores take no more memory than its part of a curve.
const MAX_FEW_CLASSES: usize = Roc::BYTES_PER_POSITIVE / size_of::<f64>();
/// For a document's part of a curve, its kept scores, and its true and given labels.
const BYTES_PER_DOCUMENT: usize = 3 * Roc::BYTES_PER_POSITIVE;

/// What a document's label is to the model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Truth {
    Unlabelled,
    /// A label that is not among the model's classes.
    Unknown,
    Class(usize),
}

pub(super) struct Passes {
    /// The best class of each labelled document, in order.
    pub given: Vec<usize>,
    /// How many labelled documents have no known word.
    pub wordless: usize,
    /// One for each of the model's classes.
    pub curves: Vec<Roc>,
}

impl Passes {
    /// `truths` has one for each document of `corpus`.
    pub fn new(
        model: &Classifier,
        corpus: &Corpus,
        truths: &[Truth],
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let classes = model.classes().len();
        let confusion = classes * classes * size_of::<u64>();
        let _memory =
            corpus.reserve("scoring", corpus.footprint(BYTES_PER_DOCUMENT) + confusion)?;
        let keeps_scores = classes <= MAX_FEW_CLASSES
            || truths.len() <= Budget::batch_len(MAX_KEPT_SCORES) / classes;
        let mut kept = Vec::new();
        let mut given = Vec::new();
        let mut wordless = 0;
        let mut positives = vec![Vec::new(); classes];
        model.raw_scores_in_batches(corpus, engine, observer, &mut |first, raw| {
            let best = raw.best_classes(1);
            let tokens = raw.tokens.clone();
            kept.extend(keeps_scores.then(|| (first, raw.clone())));
            let truths = &truths[first..];
            let own = model.margins_of(raw, |row| match truths[row] {
                Truth::Class(class) => class,
                Truth::Unlabelled | Truth::Unknown => 0,
            });
            for (row, (&tokens, &truth)) in tokens.iter().zip(truths).enumerate() {
                if truth != Truth::Unlabelled {
                    given.push(best[row]);
                    wordless += usize::from(tokens == 0);
                }
                if let Truth::Class(class) = truth {
                    positives[class].push(own[row]);
                }
            }
            Ok(())
        })?;

        let mut curves: Vec<Roc> = positives.into_par_iter().map(Roc::new).collect();
        for (first, raw) in kept {
            add_negatives(&mut curves, &model.margins_from(raw), &truths[first..]);
        }
        if !keeps_scores {
            model.raw_scores_in_batches(corpus, engine, observer, &mut |first, raw| {
                add_negatives(&mut curves, &model.margins_from(raw), &truths[first..]);
                Ok(())
            })?;
        }
        Ok(Self {
            given,
            wordless,
            curves,
        })
    }
}

/// `truths` starts with those of the batch's documents.
fn add_negatives(curves: &mut [Roc], batch: &Predictions, truths: &[Truth]) {
    let curves = curves.par_iter_mut().enumerate();
    curves.for_each(|(class, curve)| {
        for (&score, &truth) in batch.scores.column(class).iter().zip(truths) {
            if truth != Truth::Unlabelled && truth != Truth::Class(class) {
                curve.add_negative(score);
            }
        }
    });
}
