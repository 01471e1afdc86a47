//! Turns the terms that a user protects into tokens.

use super::Language;
use super::protected::{ProtectedTerms, fold};

impl ProtectedTerms {
    /// The tokens of the terms, in byte order. They are what a corpus stores.
    ///
    /// A token is in small letters. One that only its capitals tell from an English stop word, such
    /// as `IT` or `WHO`, keeps them, and is found only where it has them.
    pub fn tokens_of(terms: &[String]) -> Vec<String> {
        if terms.is_empty() {
            return Vec::new();
        }
        let stop_words = Language::ENGLISH.stop_words();
        let token = |term: &String| {
            let term = Vec::from_iter(term.split_whitespace()).join(" ");
            let small = String::from_iter(term.chars().flat_map(fold));
            let is_acronym = !term.contains(char::is_lowercase) && stop_words.contains(&small);
            if is_acronym { term } else { small }
        };
        let mut tokens = Vec::from_iter(terms.iter().map(token).filter(|t| !t.is_empty()));
        tokens.sort_unstable();
        tokens.dedup();
        tokens
    }
}
