//! Today's tokens as semlat 0.1 would have cut them, for the corpora and models that it made.

use super::Corpus;
use super::file::Tokens;
use super::interner::Interner;
use crate::Result;
use crate::store::Spill;
use crate::text::{Tailoring, Tokenizer};

impl Corpus {
    /// Whether its tokens must be [`cut again`](Self::in_released_tokens) to meet those of `other`.
    pub(super) fn is_newer_than(&self, other: Tokenizer) -> bool {
        self.has_word_order()
            && self.tokenizer == Tokenizer::Unicode
            && other == Tokenizer::Unicode1
    }

    /// Each token gives the words that the earlier rules find in it: none in `3.14`, two in `pg&e`.
    /// Only markup, which those rules took for words, cannot be had back.
    pub(super) fn in_released_tokens(&self) -> Result<Self> {
        let mut words = Interner::default();
        let untailored = Tailoring::default();
        let cut = |token| {
            let parts = Tokenizer::Unicode1.list_entry(token, &untailored);
            Vec::from_iter(parts.iter().map(|part| words.intern(part)))
        };
        let ids = Vec::from_iter(self.words.iter().map(cut));
        let all = self.tokens()?;
        let mut tokens = Spill::default();
        let mut offsets = vec![0];
        for span in self.spans() {
            let document = all[span].iter().flat_map(|&word| &ids[word as usize]);
            tokens.extend_from_slice(&Vec::from_iter(document.copied()))?;
            offsets.push(tokens.len() as u64);
        }
        let mut corpus = Self {
            tokenizer: Tokenizer::Unicode1,
            columns: self.columns.clone(),
            texts: self.texts.clone(),
            ..self.with_tokens(words, Tokens::Owned(tokens), offsets)
        };
        corpus.reading.protected_terms.clear();
        corpus.reading.turkish = false;
        Ok(corpus)
    }
}
