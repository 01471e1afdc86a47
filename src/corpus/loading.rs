//! The settings with which one source becomes part of a corpus.

use crate::Observer;
use crate::input::{ReadOptions, Source};
use crate::text::Tokenizer;

/// How one source is read.
#[derive(Clone, Copy)]
pub(super) struct Loading<'a> {
    pub source: &'a Source,
    pub options: &'a ReadOptions,
    pub tokenizer: Tokenizer,
    /// Whether short texts are Turkish. None leaves that to the first documents.
    pub turkish: Option<bool>,
    /// Whether it is one of several, whose ids must tell them apart.
    pub is_part: bool,
    pub observer: &'a dyn Observer,
}
