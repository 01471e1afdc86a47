//! Cutting a document into words.
//!
//! Stored models depend on these rules to read new text as they read their training text.
//! A change that moves a boundary therefore needs a new [`Tokenizer`] variant.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::characters::normalize;
use super::markup::plain_text;
use super::scanner::Scanner;
use super::{Tailoring, unspaced};
use crate::{Error, Feature, Result};

/// The rules that cut a document into tokens. A model stores its own, and reads new text by them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tokenizer {
    /// Normalised, case-folded words, numbers, codes, hashtags, mentions and emoji, without
    /// addresses, markup or punctuation.
    #[default]
    #[serde(rename = "unicode-2")]
    Unicode,
    /// Whatever stands between ASCII white space, unchanged.
    Pretokenized,
    /// The rules of semlat 0.1, for the corpora and models that it made. They keep only words.
    #[serde(rename = "unicode")]
    Unicode1,
}

impl Tokenizer {
    /// Gives `emit` each token of the document.
    ///
    /// # Panics
    /// If [`check`](Self::check) would fail, which it never does with the feature `cjk`.
    pub fn tokenize(self, document: &str, mut emit: impl FnMut(&str)) {
        if let Err(refusal) = self.check(document) {
            panic!("{refusal}");
        }
        self.scan(document, &Tailoring::default(), |token, _| emit(token));
    }

    /// The tokens that [`tokenize`](Self::tokenize) gives, and it panics where that does.
    pub fn tokens(self, document: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        self.tokenize(document, |token| tokens.push(token.to_owned()));
        tokens
    }

    /// Fails if this build lacks [`Feature::Cjk`], and the document has words that it would have to find.
    pub fn check(self, document: &str) -> Result<()> {
        if Feature::Cjk.is_on() || !self.normalizes() {
            return Ok(());
        }
        let text = self.plain_text(document);
        match !text.is_ascii() && unspaced::has_run(&normalize(&text, self == Self::Unicode)) {
            true => Err(Self::lacks_dictionaries()),
            false => Ok(()),
        }
    }

    pub(crate) fn lacks_dictionaries() -> Error {
        Feature::Cjk.missing_for("finding the words in a script such as Chinese, Japanese or Thai")
    }

    /// As [`tokens`](Self::tokens), for hints and remarks, which must not fail. A run that this build has
    /// no dictionary for stays whole.
    pub(crate) fn unchecked_tokens(self, text: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        let keep = |token: &str, _| tokens.push(token.to_owned());
        self.scan(text, &Tailoring::default(), keep);
        tokens
    }

    /// Whether it folds and splits text, or takes it as it is.
    pub(crate) fn normalizes(self) -> bool {
        self != Self::Pretokenized
    }

    /// `emit` takes each token, and whether punctuation stood before it.
    pub(crate) fn scan(self, document: &str, tailoring: &Tailoring, emit: impl FnMut(&str, bool)) {
        self.scan_with(document, tailoring, false, emit);
    }

    /// Treats an entry of a word list as text is treated, but trusts its word boundaries.
    pub(crate) fn list_entry(self, entry: &str, tailoring: &Tailoring) -> Vec<String> {
        let mut tokens = Vec::new();
        self.scan_with(entry, tailoring, true, |token, _| {
            tokens.push(token.to_owned())
        });
        tokens
    }

    /// The text that tokens are cut from: with entities and escapes decoded, and without tags.
    pub(crate) fn plain_text(self, document: &str) -> Cow<'_, str> {
        match self {
            Self::Unicode => plain_text(document),
            Self::Pretokenized | Self::Unicode1 => document.into(),
        }
    }

    fn scan_with(
        self,
        document: &str,
        tailoring: &Tailoring,
        trusts_spaces: bool,
        mut emit: impl FnMut(&str, bool),
    ) {
        if !self.normalizes() {
            return (document.split_ascii_whitespace()).for_each(|token| emit(token, false));
        }
        let text = self.plain_text(document);
        let lower = text.to_ascii_lowercase();
        let mut scanner = Scanner::new(
            self != Self::Unicode1,
            &text,
            tailoring.expects_turkish,
            emit,
        );
        if trusts_spaces {
            scanner.trust_spaces();
        }
        let mut at = 0;
        while let Some((term, token)) = tailoring.protected.find(&text[at..], &lower[at..]) {
            let before = at..at + term.start;
            scanner.scan(&text[before.clone()], &lower[before]);
            scanner.token(token);
            at += term.end;
        }
        scanner.scan(&text[at..], &lower[at..]);
    }

    /// The one token that is made of a word, if there is one and it loses no letter, digit or sign.
    pub(crate) fn fold(self, word: &str) -> Option<String> {
        if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return Some(word.to_ascii_lowercase());
        }
        let rules = if self.normalizes() {
            self
        } else {
            Self::Unicode
        };
        let [token] = <[String; 1]>::try_from(rules.unchecked_tokens(word)).ok()?;
        let is_sign = |c: &char| c.is_ascii() && !c.is_ascii_alphanumeric() && *c != '\'';
        let signs = |text: &str| text.chars().filter(is_sign).count();
        let kept = if rules == Self::Unicode {
            signs(&token)
        } else {
            0
        };
        (signs(word) <= kept).then_some(token)
    }
}
