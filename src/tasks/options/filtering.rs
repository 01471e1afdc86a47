//! The options that choose a model's words.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Reading, Words};
use crate::corpus::{DocumentLimit, StopWords, VocabularyOptions};
use crate::text::Language;
use crate::{Observer, Result};

/// Which words a model gets. Each kind of model has its own defaults for what is unset.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Filtering {
    /// The languages of the stop lists. With none, they are detected.
    pub language: Vec<Language>,
    /// The words to drop in place of the languages' stop words.
    pub stop_words: Option<Words>,
    /// The words to drop as well as the stop words.
    pub extra_stop_words: Option<Words>,
    /// Drops words of fewer characters, except in Chinese and Korean script.
    pub min_length: Option<usize>,
    /// Drops words that occur fewer times.
    pub min_count: Option<u64>,
    /// Drops words that are in fewer documents.
    pub min_df: Option<DocumentLimit>,
    /// Drops words that are in more documents. 1 keeps all.
    pub max_df: Option<DocumentLimit>,
    /// Keeps only this many of the most frequent words.
    pub max_words: Option<usize>,
    /// Counts words by their stems.
    pub stem: bool,
    /// Counts English words by their lemmas.
    pub lemmatize: bool,
    /// Takes the accents off Latin and Greek letters.
    pub strip_accents: bool,
    /// Counts words that go together, such as `new york`, as one.
    pub phrases: bool,
    /// The least NPMI of a phrase. It turns `phrases` on.
    pub phrase_threshold: Option<f64>,
    /// Turns off every default filter, which leaves only those given.
    pub keep_all: bool,
}

impl Filtering {
    /// The word lists that will be read.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.stop_words
            .iter()
            .chain(&self.extra_stop_words)
            .flat_map(Words::files)
    }

    pub(crate) fn options(
        &self,
        reading: &Reading,
        observer: &dyn Observer,
    ) -> Result<VocabularyOptions> {
        let list = |words| reading.words(words, "stop words", observer);
        let stop_words = self.stop_words.as_ref().map(list).transpose()?;
        let extra_stop_words = self.extra_stop_words.as_ref().map(list).transpose()?;
        let default_phrases = self
            .phrases
            .then_some(VocabularyOptions::DEFAULT_PHRASE_THRESHOLD);
        let options = VocabularyOptions {
            keep_all: self.keep_all,
            stop_words: stop_words.map_or(StopWords::OfLanguage, StopWords::List),
            extra_stop_words: extra_stop_words.unwrap_or_default(),
            min_length: self.min_length,
            min_count: self.min_count,
            min_df: self.min_df,
            // No one means "words in a single document" by it.
            max_df: self.max_df.map(|limit| match limit {
                DocumentLimit::Count(1) => DocumentLimit::Share(1.0),
                limit => limit,
            }),
            max_words: self.max_words,
            stem: self.stem,
            lemmatize: self.lemmatize,
            strip_accents: self.strip_accents,
            phrases: self.phrase_threshold.or(default_phrases),
            ..Default::default()
        };
        Ok(options.with_languages(&self.language))
    }
}
