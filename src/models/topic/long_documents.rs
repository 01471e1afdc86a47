//! Whether a few long documents hold most of the tokens, and so decide the topics and their shares.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::TopicModel;
use super::length_counts::LengthCounts;
use crate::message::grouped;

/// A long document has this many times the tokens of the median one.
const MIN_TIMES_MEDIAN: usize = 10;

/// The fewest documents that hold half of the known tokens, where all of those are long.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct LongDocuments {
    pub documents: u64,
    pub tokens: u64,
}

impl LongDocuments {
    pub(super) fn among(lengths: &LengthCounts) -> Option<Self> {
        let min_length = MIN_TIMES_MEDIAN * lengths.median()?;
        let half = lengths.tokens().div_ceil(2);
        let longest = lengths.falling().take_while(|&length| length >= min_length);
        let mut tokens = 0;
        longest.zip(1..).find_map(|(length, documents)| {
            tokens += length as u64;
            (tokens >= half).then_some(Self { documents, tokens })
        })
    }

    /// Those of two sets of documents.
    pub(super) fn merge(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).reduce(|a, b| Self {
            documents: a.documents + b.documents,
            tokens: a.tokens + b.tokens,
        })
    }

    /// The figures, against all `documents` and `tokens`. `what` says which documents those are.
    fn figures(self, documents: u64, tokens: u64, what: &str) -> String {
        format!(
            "{} of the {} {what} {} {:.0}% of the known tokens",
            grouped(self.documents),
            grouped(documents),
            if self.documents == 1 { "holds" } else { "hold" },
            100.0 * self.tokens as f64 / tokens as f64
        )
    }
}

impl TopicModel {
    /// What to tell the user if a few long documents held most of the training tokens. Failing that,
    /// it is about the documents at hand, whose known tokens are `lengths`.
    pub fn long_documents_warning(&self, lengths: &[usize]) -> Option<String> {
        let training = &self.training;
        // After updates, those of one part may no longer hold most of the whole.
        if let Some(long) = training
            .long_documents
            .filter(|long| 2 * long.tokens >= training.tokens)
        {
            let documents = training.filled_documents() as u64;
            return Some(format!(
                "{}, so they shape the topics, and the shares of tokens are mostly theirs\n  \
                 For the typical document, read the shares of documents. \
                 To lessen their weight, shorten them or leave them out, and train again.",
                long.figures(documents, training.tokens, "training documents")
            ));
        }
        let lengths = LengthCounts::of(lengths.par_iter().copied());
        Some(format!(
            "{}, so any share of tokens is mostly theirs\n  \
             For the typical document, read the shares of documents.",
            LongDocuments::among(&lengths)?.figures(
                lengths.documents(),
                lengths.tokens(),
                "documents given"
            )
        ))
    }
}
