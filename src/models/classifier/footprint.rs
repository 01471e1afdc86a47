//! The memory that training a classifier takes, which is reserved before its features are made.

use super::linear::column_count;
use super::primal::Primal;
use super::{Learner, dual, logistic};
use crate::message::field;
use crate::models::Model;
use crate::models::tfidf::TfIdf;
use crate::similarity::MatrixSize;
use crate::store::{Charge, FEWER_DOCUMENTS, reserve_memory};
use crate::{Corpus, Result};

/// For a document's label, its place in its class, its weight and its length.
const BYTES_PER_DOCUMENT: usize = 64;
/// For a count of naive Bayes: by class and by feature, with its logarithm and its telling score.
const BYTES_PER_COUNT: usize = 36;

impl Learner {
    pub(super) fn reserve(
        self,
        features: &Model,
        corpus: &Corpus,
        classes: usize,
    ) -> Result<Charge> {
        let size = features.vectors_size(corpus)?;
        let to_make = match features {
            // Shares are copied as they become features.
            Model::Topics(_) => size.bytes(),
            _ => size.bytes_to_make(),
        };
        let to_learn = match self {
            Self::Bayes { .. } => bayes_bytes(features, size, classes),
            Self::Svm { .. } if size.weights.is_some() => dual::bytes(size, classes),
            Self::Svm { .. } | Self::Logistic { cost: Some(_), .. } => {
                Primal::bytes(size, column_count(classes), 0)
            }
            Self::Logistic { cost: None, .. } => {
                logistic::bytes_to_tune(size, column_count(classes))
            }
        };
        let beside = corpus.footprint(BYTES_PER_DOCUMENT) + size.width * TfIdf::BYTES_PER_TERM;
        let what = format!(
            "fitting {} x {classes} weights to {} documents",
            size.width, size.rows
        );
        let advice = match size.weights {
            Some(_) => format!(
                "Raise {}, lower {}, or give fewer documents.",
                field("min_df"),
                field("ngrams")
            ),
            None => FEWER_DOCUMENTS.to_owned(),
        };
        reserve_memory(
            size.bytes() + to_make.max(to_learn) + beside,
            &what,
            &advice,
        )
    }
}

fn bayes_bytes(features: &Model, size: MatrixSize, classes: usize) -> usize {
    let Model::TfIdf(terms) = features else {
        return size.to_sparse().bytes() + size.to_sparse().bytes_to_make();
    };
    // A term is counted in no more classes than it has documents.
    let of_term = |term| classes.min(terms.document_count(term) as usize);
    let counts: usize = (0..size.width).map(of_term).sum();
    counts.min(size.values()) * BYTES_PER_COUNT
}
