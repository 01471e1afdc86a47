//! The reading options that a corpus and its models remember.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use crate::text::{ProtectedTerms, Tailoring};

/// How each document is cut into pieces, which become documents themselves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cut {
    /// Into this many pieces of equal length, or one for each token of a shorter document.
    Pieces(NonZeroUsize),
    /// Into pieces of this many tokens, of which the last may be shorter.
    Tokens(NonZeroUsize),
}

/// How documents were read. New text for a model is read with its text columns and its treatment
/// of quotations. It is never deduplicated or cut unasked, since that would shift its rows.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadSettings {
    /// Whether headers, quoted replies and signatures were dropped. It is `None` where that does not
    /// apply, as to counts and queries, or where format 1 did not record it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strip_quoted: Option<bool>,
    /// The text columns that the user named. It is empty if they were detected.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text_columns: Vec<String>,
    /// Whether only the first of documents with the same tokens was kept.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dedupe: bool,
    /// Whether `NA`, `NULL` and the like were read as values.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_na: bool,
    /// How documents were cut into pieces, if they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<Cut>,
    /// The user's terms that are one token each, as those tokens are spelt, in byte order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub protected_terms: Vec<String>,
    /// Whether texts too short to show their language are Turkish, where `I` is the capital of `ı`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub turkish: bool,
}

impl ReadSettings {
    pub(crate) fn tailoring(&self) -> Tailoring {
        Tailoring {
            protected: ProtectedTerms::new(&self.protected_terms),
            expects_turkish: self.turkish,
        }
    }

    /// The part that decides tokens. Queries have neither the documents' columns nor quotations.
    pub(crate) fn for_queries(&self) -> Self {
        Self {
            protected_terms: self.protected_terms.clone(),
            turkish: self.turkish,
            ..Default::default()
        }
    }

    pub(crate) fn strips_quoted(&self) -> bool {
        self.strip_quoted == Some(true)
    }

    /// Adds what the user asked for when `corpus` was read for the same model. It is true if
    /// quotations are stripped only from now on.
    pub(crate) fn adopt(&mut self, corpus: &Self) -> bool {
        let stripped = self.strips_quoted();
        if corpus.strips_quoted() {
            self.strip_quoted = Some(true);
        }
        if !corpus.text_columns.is_empty() {
            self.text_columns.clone_from(&corpus.text_columns);
        }
        self.keep_na |= corpus.keep_na;
        self.strips_quoted() != stripped
    }

    /// For several parts as one corpus. One part that kept its quotations decides for all.
    pub(crate) fn joined<'a>(mut parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            strip_quoted: parts.clone().filter_map(|part| part.strip_quoted).min(),
            ..parts.next().cloned().unwrap_or_default()
        }
    }
}
