//! Cutting a document into words.
//!
//! Stored models depend on these rules to read new text as they read their training text.
//! A change that moves a boundary therefore needs a new [`Tokenizer`] variant.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};

use super::characters::{Class, class, normalize};
use super::{noise, unspaced};

/// A longer run of letters is a sequence or a key, not a word.
const MOST_WORD_CHARACTERS: usize = 100;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tokenizer {
    /// Normalised, case-folded words, without addresses, numbers or punctuation.
    #[default]
    Unicode,
    /// Whatever stands between ASCII white space, unchanged.
    Pretokenized,
}

impl Tokenizer {
    pub fn tokenize(self, document: &str, mut emit: impl FnMut(&str)) {
        match self {
            Self::Unicode => words(document, || !unspaced::is_segmented(document), &mut emit),
            Self::Pretokenized => document.split_ascii_whitespace().for_each(emit),
        }
    }

    pub fn tokens(self, document: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        self.tokenize(document, |token| tokens.push(token.to_owned()));
        tokens
    }

    /// Treats an entry of a word list as text is treated, but trusts its word boundaries.
    pub(crate) fn list_entry(self, entry: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        match self {
            Self::Unicode => words(entry, || false, &mut |token| tokens.push(token.to_owned())),
            Self::Pretokenized => tokens = self.tokens(entry),
        }
        tokens
    }
}

fn words(document: &str, needs_segmenting: impl FnOnce() -> bool, emit: &mut impl FnMut(&str)) {
    let needs_segmenting = LazyCell::new(needs_segmenting);
    let lower = document.to_ascii_lowercase();
    let bytes = lower.as_bytes();
    let is_space = |at: usize| bytes.get(at).is_none_or(|&byte| byte <= b' ');
    let mut start = 0;
    while start < bytes.len() {
        let letters = bytes[start..].iter().take_while(|b| b.is_ascii_lowercase());
        let mut end = start + letters.count();
        // Most words are plain letters, with at most one punctuation mark before the next space.
        let is_plain = is_space(end) || (bytes[end].is_ascii_punctuation() && is_space(end + 1));
        if is_plain && end - start <= MOST_WORD_CHARACTERS {
            if end > start {
                emit(&lower[start..end]);
            }
        } else {
            while !is_space(end) {
                end += 1;
            }
            let chunk = &lower[start..end];
            if !chunk.is_ascii() {
                split_chunk(&normalize(chunk), &|| *needs_segmenting, emit);
            } else if !noise::is_encoded_data(&document[start..end]) {
                split_chunk(chunk, &|| false, emit);
            }
        }
        start = end + noise::colour_code_len(&bytes[end..]).unwrap_or(1);
    }
}

/// Finds the words in a normalised stretch of text.
fn split_chunk(mut text: &str, needs_segmenting: &dyn Fn() -> bool, emit: &mut impl FnMut(&str)) {
    let may_hold_address = text.contains(['.', ':']);
    while let Some(first) = text.chars().next() {
        let len = match class(first) {
            Class::Other | Class::Mark => noise::markup_len(text).unwrap_or(first.len_utf8()),
            Class::Unspaced => {
                let end = text.find(|c| !matches!(class(c), Class::Unspaced | Class::Mark));
                let run = &text[..end.unwrap_or(text.len())];
                if needs_segmenting() {
                    unspaced::segment(run, &mut |word| emit_word(word, emit));
                } else {
                    emit_word(run, emit);
                }
                run.len()
            }
            kind => match may_hold_address.then(|| noise::address_len(text)).flatten() {
                Some(len) => len,
                None => {
                    let word = word_at(text);
                    if kind == Class::Letter || !noise::is_number(word) {
                        emit_word(word, emit);
                    }
                    word.len()
                }
            },
        };
        text = &text[len..];
    }
}

/// Letters, marks and digits, with the apostrophe of `don't` and the point of `3.5`.
fn word_at(text: &str) -> &str {
    let mut before = Class::Other;
    for (at, c) in text.char_indices() {
        let kind = class(c);
        let after = || text[at + 1..].chars().next().map(class);
        let continues = match (kind, c) {
            (Class::Letter | Class::Mark | Class::Digit, _) => true,
            (_, '\'') => after() == Some(Class::Letter),
            (_, '.' | ',') => before == Class::Digit && after() == Some(Class::Digit),
            _ => false,
        };
        if !continues {
            return &text[..at];
        }
        before = kind;
    }
    text
}

fn emit_word(word: &str, emit: &mut impl FnMut(&str)) {
    if word.len() > MOST_WORD_CHARACTERS && word.chars().count() > MOST_WORD_CHARACTERS {
        return;
    }
    // Folding gives Greek one sigma, but readers expect the final form at a word's end.
    match word.strip_suffix('σ') {
        Some(stem) if !stem.is_empty() => emit(&format!("{stem}ς")),
        _ => emit(word),
    }
}

/// The one token that the usual tokeniser makes of a word, if it makes one and loses no letter or digit.
pub(crate) fn fold(word: &str) -> Option<String> {
    if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return Some(word.to_ascii_lowercase());
    }
    let is_whole = word
        .chars()
        .all(|c| !c.is_ascii() || c.is_ascii_alphanumeric() || c == '\'');
    let mut tokens = Tokenizer::Unicode.tokens(word);
    tokens.pop().filter(|_| is_whole && tokens.is_empty())
}
