//! Running a learner on labelled rows.

use super::bayes::{self, Bayes};
use super::linear::{Labelled, Linear, fewer_terms};
use super::logistic::{self, Tuning};
use super::table::Table;
use super::{Learner, svm};
use crate::corpus::Groups;
use crate::message::{field, field_is};
use crate::train::Run;
use crate::{Corpus, Error, Result};

/// The most cells in a table of weights.
const MAX_WEIGHTS: usize = 1 << 30;

/// What a learner makes of labelled rows.
pub(super) struct Learned {
    pub table: Table,
    /// For each class: the log of its prior, or its bias.
    pub biases: Vec<f64>,
    pub tuning: Option<Tuning>,
}

impl Learner {
    /// Fails if its table of features x classes would be too large.
    pub(super) fn check_size(&self, features: usize, classes: usize) -> Result<()> {
        match self {
            Self::Bayes { .. } => Ok(()),
            _ if features * classes > MAX_WEIGHTS => Err(Error::limit(format!(
                "features x classes is over a billion\n  {}",
                fewer_terms()
            ))),
            _ => Ok(()),
        }
    }

    /// `corpus` has a document for each row of `data`.
    pub(super) fn learn(self, data: &Labelled, corpus: &Corpus, run: &Run) -> Result<Learned> {
        let observer = run.observer;
        let (linear, tuning) = match self {
            Self::Bayes { method, smoothing } => {
                return Ok(Learned {
                    table: Table::Counts(Bayes::new(method, smoothing, bayes::count(data))),
                    biases: bayes::log_priors(data),
                    tuning: None,
                });
            }
            Self::Svm { cost, seed } => (svm::fit(data, cost, seed, observer)?, None),
            Self::Logistic {
                cost: Some(cost), ..
            } => (logistic::fit(data, cost, observer)?, None),
            Self::Logistic { cost: None, seed } => {
                let column = run
                    .group_by
                    .map(|name| corpus.column(name, &field("group_by")));
                let groups = Groups::of_texts(corpus, column.transpose()?.as_slice())?;
                let (linear, tuning) = logistic::fit_tuned(data, &groups, seed, observer)?;
                (linear, Some(tuning))
            }
        };
        let Linear {
            weights,
            biases,
            has_converged,
        } = linear;
        if !has_converged {
            let is_sparse = data.rows.as_sparse().is_some();
            let mut remedy = format!("a lower {}", field("cost"));
            remedy.extend(is_sparse.then(|| format!(" or {}", field_is("weighting", "tfidf"))));
            observer.warn(&format!(
                "the weights had not quite converged after 1,000 passes; {remedy} converges sooner"
            ))?;
        }
        Ok(Learned {
            table: Table::Weights(weights),
            biases,
            tuning,
        })
    }
}
