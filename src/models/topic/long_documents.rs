//! Whether a few long documents hold most of the tokens, and so decide the topics and their shares.

use serde::{Deserialize, Serialize};

use super::length_counts::LengthCounts;
use crate::message::grouped;

/// A long document has this many times the tokens of the median one.
const MIN_TIMES_MEDIAN: usize = 10;

/// The fewest documents that hold half of the known tokens, where all of those are long.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LongDocuments {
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
    pub(super) fn figures(self, documents: u64, tokens: u64, what: &str) -> String {
        format!(
            "{} of the {} {what} {} {:.0}% of the known tokens",
            grouped(self.documents),
            grouped(documents),
            if self.documents == 1 { "holds" } else { "hold" },
            100.0 * self.tokens as f64 / tokens as f64
        )
    }
}
