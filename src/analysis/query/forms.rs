//! The forms in which a query's token and a document's word are compared.

use std::borrow::Cow;

use crate::text::{parts, without_any_clitic};
use crate::{Corpus, Vocabulary};

pub(super) struct Forms<'a> {
    /// With and without its clitic, for prefixes.
    spellings: [Cow<'a, str>; 2],
    /// What the model counts it as. None for a stop word whose stem is another word's.
    root: Option<Cow<'a, str>>,
    /// Those of a code's parts, such as `covid` in `covid-19`.
    pub parts: Vec<Forms<'a>>,
}

/// A word as [`Forms::new`] takes it. A count file's words met no tokeniser, and may have capitals.
pub(super) fn in_lower_case<'a>(word: &'a str, documents: &Corpus) -> Cow<'a, str> {
    match documents.has_word_order() {
        true => word.into(),
        false => word.to_lowercase().into(),
    }
}

impl<'a> Forms<'a> {
    /// Stemming takes most of the time, and a prefix can be matched without `roots`.
    pub fn new(token: &'a str, vocabulary: &Vocabulary, roots: bool) -> Self {
        let bare = without_any_clitic(token);
        // A Greek prefix is given a final sigma, as if it were a whole word.
        let spelling = |word| match vocabulary.reduction().plain(word) {
            plain if plain.is_ascii() => plain,
            plain => plain.replace('ς', "σ").into(),
        };
        let of_part = |part| Self::new(part, vocabulary, roots);
        Self {
            spellings: [spelling(token), spelling(bare)],
            root: roots.then(|| vocabulary.form(bare)).flatten(),
            parts: parts(bare).into_iter().map(of_part).collect(),
        }
    }

    pub fn matches(&self, wanted: &Forms, is_prefix: bool) -> bool {
        let is_match = if is_prefix {
            (self.spellings.iter()).any(|spelling| spelling.starts_with(&*wanted.spellings[0]))
        } else {
            self.root == wanted.root
                && (self.root.is_some() || self.spellings[1] == wanted.spellings[1])
        };
        is_match || (self.parts.iter()).any(|part| part.matches(wanted, is_prefix))
    }

    /// Every word that [matches](Self::matches) these forms has this among its
    /// [keys](Self::each_key), or for a prefix has a key that starts with it.
    pub fn sought_key(&self, is_prefix: bool) -> &str {
        match (is_prefix, &self.root) {
            (true, _) => &self.spellings[0],
            (false, Some(root)) => root,
            (false, None) => &self.spellings[1],
        }
    }

    /// What a word can be looked up by. Some keys come more than once.
    pub fn each_key(&self, visit: &mut dyn FnMut(&str)) {
        let own = &self.spellings[0];
        let others = [&self.spellings[1]].into_iter().chain(&self.root);
        visit(own);
        others.filter(|&key| key != own).for_each(|key| visit(key));
        self.parts.iter().for_each(|part| part.each_key(visit));
    }
}
