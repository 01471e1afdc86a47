//! Texts that come as lists: of tokens, of sentences, or of the parts of formatted text.

use std::fmt;

use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::limits::MAX_NESTING;
use super::literals::{Item, items};
use super::paths::{cell_text, members};
use super::record::Remark;

/// A JSON list as one text. An object in it gives its `text`. None for JSON that holds no such text.
pub(super) fn joined_strings(list: &str) -> Option<String> {
    let mut parts = Parts::default();
    parts.add_list(list)?;
    // The parts of formatted text have their own spaces, and may meet inside a word.
    if parts.has_objects && (parts.has_strings || parts.has_own_spaces) {
        parts = Parts {
            is_glued: true,
            ..Default::default()
        };
        parts.add_list(list)?;
    }
    (parts.has_strings || parts.has_objects || !parts.has_others).then_some(parts.text)
}

#[derive(Default)]
struct Parts {
    text: String,
    is_glued: bool,
    has_strings: bool,
    /// Objects with a text.
    has_objects: bool,
    /// Numbers, and objects such as a picture.
    has_others: bool,
    has_own_spaces: bool,
    /// The lists that are open.
    depth: usize,
}

impl Parts {
    fn add_list(&mut self, list: &str) -> Option<()> {
        self.depth += 1;
        let is_list = self.depth <= MAX_NESTING
            && serde_json::Deserializer::from_str(list)
                .deserialize_seq(&mut *self)
                .is_ok();
        self.depth -= 1;
        is_list.then_some(())
    }

    fn add(&mut self, json: &str) {
        let own_text = || {
            let members = members(json)?;
            let mut texts = ["text", "plain_text"]
                .iter()
                .filter_map(|key| members.get(*key));
            texts.find(|text| text.get().starts_with('"')).copied()
        };
        if json.starts_with('"') {
            self.has_strings = true;
            self.push(json);
        } else if let Some(text) = own_text() {
            self.has_objects = true;
            self.push(text.get());
        } else if json != "null" && self.add_list(json).is_none() {
            self.has_others = true;
        }
    }

    fn push(&mut self, string: &str) {
        let part = cell_text(string);
        self.has_own_spaces |= part.trim().len() < part.len();
        let is_bare = self.is_glued || self.text.is_empty();
        self.text.extend([if is_bare { "" } else { " " }, &part]);
    }
}

/// Takes the elements one at a time, since a list may have millions.
impl<'a> Visitor<'a> for &mut Parts {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(element) = list.next_element::<&RawValue>()? {
            self.add(element.get());
        }
        Ok(())
    }
}

/// The texts so far that were lists written as strings, such as `['new_york', 'pizza']`.
#[derive(Default)]
pub(super) struct PrintedLists {
    count: u64,
    /// The start of the first that had items.
    example: Option<String>,
    /// The first token that joins several words.
    phrase: Option<String>,
    /// Lists whose middle NumPy left out.
    shortened: u64,
}

impl PrintedLists {
    /// The items with spaces between them, or the text itself if it is no list of strings.
    pub fn read(&mut self, text: String) -> String {
        self.joined(&text).unwrap_or(text)
    }

    /// None for a text that is no list of strings.
    fn joined(&mut self, text: &str) -> Option<String> {
        let text = text.trim();
        let mut joined = String::new();
        let mut phrase = None;
        let mut is_shortened = false;
        for item in items(text)? {
            match item? {
                Item::String(token) => {
                    joined.extend([if joined.is_empty() { "" } else { " " }, &token]);
                    let is_phrase = token.trim_matches('_').contains('_') && !token.contains(' ');
                    phrase = phrase.or(is_phrase.then_some(token));
                }
                Item::Bare("...") if !joined.is_empty() => is_shortened = true,
                Item::Bare("None" | "nan" | "NA" | "null") if text.contains(['"', '\'']) => {}
                Item::Bare(_) => return None,
            }
        }
        self.count += 1;
        self.shortened += u64::from(is_shortened);
        self.phrase = self.phrase.take().or(phrase);
        if self.example.is_none() && !joined.is_empty() {
            self.example = Some(format!("{joined:.40}"));
        }
        Some(joined)
    }

    pub fn remarks(&self, input: &str) -> Vec<Remark> {
        let count = self.count;
        let note = self.example.as_ref().map(|example| {
            Remark::Note(format!(
                "the items of texts that are written as lists, such as `{example}`: {count}"
            ))
        });
        let loss = (self.shortened > 0).then(|| {
            Remark::Warning(format!(
                "{input}: lists that have `...` in place of most of their items: {}\n  \
                 NumPy shortens long arrays so. Write them again as lists, or as JSON or Parquet.",
                self.shortened
            ))
        });
        let phrase = self.phrase.clone().map(Remark::ListedToken);
        [note, loss, phrase].into_iter().flatten().collect()
    }
}
