//! The record of how a vocabulary came about, which every model carries.

use serde::{Deserialize, Serialize};

use super::{Corpus, StopWords, VocabularyOptions};
use crate::input::ReadSettings;

/// The release, the reading and the filters that made a vocabulary.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The release of semlat that trained, updated or imported the model.
    pub version: String,
    pub reading: ReadSettings,
    /// As they were asked for, but with the user's stop lists emptied, since those often hold
    /// names. None for imported words and in format 1.
    pub filters: Option<VocabularyOptions>,
    /// How many entries those lists had.
    pub given_stop_words: usize,
}

impl Origin {
    pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

    pub(super) fn new(corpus: &Corpus, options: &VocabularyOptions) -> Self {
        let mut reading = corpus.reading.clone();
        // Text that kept its quotations gives the same model from a file and from memory.
        reading.strip_quoted.take_if(|strips| !*strips);
        let filters = VocabularyOptions {
            stop_words: match options.stop_words {
                StopWords::OfLanguage => StopWords::OfLanguage,
                StopWords::List(_) => StopWords::List(Vec::new()),
            },
            extra_stop_words: Vec::new(),
            ..options.clone()
        };
        Self {
            reading,
            filters: Some(filters),
            given_stop_words: options.given_stop_words().count(),
            ..Self::imported()
        }
    }

    pub(super) fn imported() -> Self {
        Self {
            version: Self::VERSION.to_owned(),
            reading: ReadSettings::default(),
            filters: None,
            given_stop_words: 0,
        }
    }

    /// Only one release wrote format 1.
    pub(super) fn of_format_1() -> Self {
        Self {
            version: "0.1.0".to_owned(),
            ..Self::imported()
        }
    }
}
