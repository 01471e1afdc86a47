//! The words of a file that is being imported.

use encoding_rs::{Encoding, UTF_8};
use indexmap::IndexSet;

use crate::input::NotWords;
use crate::message::field;
use crate::{Error, Event, Observer, Result, Vocabulary};

pub(super) struct Words<'a> {
    encoding: &'static Encoding,
    observer: &'a dyn Observer,
    distinct: IndexSet<Box<str>, foldhash::fast::RandomState>,
    counts: Vec<u64>,
    damaged: Oddity,
    repeated: Oddity,
    spaced: Oddity,
}

/// How many words had it, and the first.
#[derive(Default)]
struct Oddity(usize, String);

impl Oddity {
    fn note(&mut self, word: &str) {
        self.0 += 1;
        if self.0 == 1 {
            word.clone_into(&mut self.1);
        }
    }
}

impl<'a> Words<'a> {
    pub fn new(encoding: Option<&'static Encoding>, observer: &'a dyn Observer) -> Self {
        Self {
            encoding: encoding.unwrap_or(UTF_8),
            observer,
            distinct: IndexSet::default(),
            counts: Vec::new(),
            damaged: Oddity::default(),
            repeated: Oddity::default(),
            spaced: Oddity::default(),
        }
    }

    /// Returns whether the word is new. If not, its vector is to be dropped.
    pub fn add(&mut self, bytes: &[u8], count: u64) -> Result<bool> {
        // word2vec's C tool cuts long words, even in the middle of a character.
        let (word, is_damaged) = self.encoding.decode_without_bom_handling(bytes);
        if is_damaged {
            self.damaged.note(&word);
        }
        if word.contains(' ') {
            self.spaced.note(&word);
        }
        if !self.distinct.insert(word.as_ref().into()) {
            self.repeated.note(&word);
            return Ok(false);
        }
        self.counts.push(count);
        if self.counts.len().is_multiple_of(10_000) {
            self.observer.report(Event::Imported {
                words: self.counts.len(),
            })?;
        }
        Ok(true)
    }

    pub fn finish(self, name: &str) -> Result<Vocabulary> {
        if self.counts.is_empty() {
            return Err(Error::input(name, "there are no vectors"));
        }
        let encoding = self.encoding.name();
        let invalid = format!(
            "are not valid {encoding}, and got U+FFFD ({} names another)",
            field("encoding")
        );
        let repeated = "came a second time, and kept their first vector";
        for (Oddity(count, first), what) in [
            (self.damaged, invalid.as_str()),
            (self.repeated, repeated),
            (self.spaced, "hold a space"),
        ] {
            if count > 0 {
                self.observer.warn(&format!(
                    "{name}: {count} of the words {what}; the first is `{first:.40}`"
                ))?;
            }
        }
        if let Some((kind, example)) = NotWords::find(self.distinct.iter().map(AsRef::as_ref)) {
            self.observer.warn(&format!(
                "{name}: {}\n  Check that each row starts with its word and nothing else.",
                kind.describe(example)
            ))?;
        }
        Ok(Vocabulary::verbatim(
            self.distinct.iter().collect(),
            self.counts,
        ))
    }
}
