//! What a user may ask of a vocabulary, and the report of what was done.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::message::{Message, field, switch};
use crate::text::Language;
use crate::{Error, Result};

/// Which of a corpus's words a [`Vocabulary`](super::Vocabulary) keeps, and which count as one.
///
/// Every limit that is left unset gets a default that suits the size of the corpus.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VocabularyOptions {
    /// Turns off every default filter, leaving only those set here.
    pub keep_all: bool,
    /// The language whose stop list, clitics and stemmer apply. It is detected when unset.
    pub language: Option<Language>,
    /// Further languages, whose stop lists and clitics apply beside those of `language`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_languages: Vec<Language>,
    /// The main list of words to leave out.
    pub stop_words: StopWords,
    /// Words to leave out beside those of `stop_words`.
    pub extra_stop_words: Vec<String>,
    /// The fewest characters that a word may have. Chinese and Korean characters are exempt.
    pub min_length: Option<usize>,
    /// Keeps only words that occur at least this often.
    pub min_count: Option<u64>,
    /// Keeps only words that are in at least this many documents.
    pub min_df: Option<DocumentLimit>,
    /// Keeps only words that are in at most this many documents.
    pub max_df: Option<DocumentLimit>,
    /// Keeps at most this many words, the most frequent.
    pub max_words: Option<usize>,
    /// Reduces words to stems, by Porter's stemmer for English and Snowball's for other languages.
    pub stem: bool,
    /// Reduces English words to their dictionary forms, by WordNet.
    pub lemmatize: bool,
    /// Counts words that differ only in their accents as one.
    pub strip_accents: bool,
    /// Counts neighbours as one word if their NPMI is at least this.
    pub phrases: Option<f64>,
    /// Decides the limits that are left unset.
    pub defaults: FilterDefaults,
}

/// The kind of model whose defaults fill the limits that are left unset.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FilterDefaults {
    /// Stop words, single letters, and rare and widespread words go.
    #[default]
    Topics,
    /// No word goes for its frequency, since a search needs the rare ones.
    Search,
    /// Every word stays, stop words and single letters too.
    Classifier,
    /// Only rare words go. The vocabulary remembers what else it drops,
    /// so that an update does not add it and n-grams do not make vectors for it.
    WordVectors {
        /// The fewest times that a word must occur, unless the options set a limit of their own.
        min_count: u64,
    },
}

impl VocabularyOptions {
    /// With the defaults that differ from those of topics written out.
    pub(super) fn resolved(&self) -> Self {
        let given = self.clone();
        match self.defaults {
            FilterDefaults::Topics => given,
            FilterDefaults::Search => Self {
                min_df: self.min_df.or(Some(DocumentLimit::Count(1))),
                max_df: self.max_df.or(Some(DocumentLimit::Share(1.0))),
                max_words: self.max_words.or(Some(usize::MAX)),
                ..given
            },
            FilterDefaults::Classifier => Self {
                stop_words: match given.stop_words {
                    StopWords::OfLanguage => StopWords::List(Vec::new()),
                    own => own,
                },
                min_length: self.min_length.or(Some(1)),
                defaults: FilterDefaults::Search,
                ..given
            }
            .resolved(),
            FilterDefaults::WordVectors { min_count } => {
                let is_default = !self.keep_all && self.min_df.is_none();
                Self {
                    keep_all: true,
                    min_count: self.min_count.or(is_default.then_some(min_count)),
                    ..given
                }
            }
        }
    }

    /// For an update: what is unset here is taken from the options of the first training.
    pub(super) fn or(&self, earlier: &Self) -> Self {
        let is_as_earlier = self.other_languages.is_empty()
            && (self.language.is_none() || self.language == earlier.language);
        let languages = if is_as_earlier { earlier } else { self };
        let rare = match self.min_count.is_some() || self.min_df.is_some() {
            true => self,
            false => earlier,
        };
        Self {
            keep_all: self.keep_all || earlier.keep_all,
            language: languages.language,
            other_languages: languages.other_languages.clone(),
            stop_words: match self.stop_words {
                StopWords::OfLanguage => earlier.stop_words.clone(),
                StopWords::List(_) => self.stop_words.clone(),
            },
            min_length: self.min_length.or(earlier.min_length),
            min_count: rare.min_count,
            min_df: rare.min_df,
            max_df: self.max_df.or(earlier.max_df),
            max_words: self.max_words.or(earlier.max_words),
            ..self.clone()
        }
    }

    /// With these languages, the main one first. With none, they are detected.
    pub(crate) fn with_languages(self, languages: &[Language]) -> Self {
        let mut distinct = Vec::new();
        for language in languages {
            distinct.extend((!distinct.contains(language)).then_some(*language));
        }
        Self {
            language: distinct.first().copied(),
            other_languages: distinct.into_iter().skip(1).collect(),
            ..self
        }
    }

    /// The user's own entries, from both lists.
    pub(crate) fn given_stop_words(&self) -> impl Iterator<Item = &String> {
        let own = match &self.stop_words {
            StopWords::OfLanguage => &[][..],
            StopWords::List(entries) => entries,
        };
        own.iter().chain(&self.extra_stop_words)
    }
}

/// Where a vocabulary's stop list comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopWords {
    /// The list of the corpus's language.
    #[default]
    OfLanguage,
    /// These instead, normalised as the text is.
    List(Vec<String>),
}

/// A number of documents, outright or as a share of those that are not empty.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum DocumentLimit {
    /// Exactly this many documents.
    Count(u64),
    /// This share, from 0 to 1, of the documents that are not empty.
    Share(f64),
}

impl DocumentLimit {
    pub(crate) fn of(self, documents: u64, round: fn(f64) -> f64) -> u64 {
        match self {
            Self::Count(count) => count,
            // In binary, 0.07 x 100 is a little over 7.
            Self::Share(share) => round((share * documents as f64 * 1e6).round() / 1e6) as u64,
        }
    }
}

impl FromStr for DocumentLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let share = text.parse().ok().filter(|s| (0.0..=1.0).contains(s));
        let limit = text
            .parse()
            .ok()
            .map(Self::Count)
            .or(share.map(Self::Share));
        let expected = "give a number of documents, such as 5, or a share from 0.0 to 1.0";
        limit.ok_or_else(|| Error::setting(expected))
    }
}

/// How a vocabulary's main language was decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LanguageChoice {
    /// The options named it.
    Given,
    /// It was recognised from the text.
    Detected,
    /// Detection was not conclusive, so English stands in.
    Assumed,
}

/// What building a vocabulary left out, and by which languages' rules.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FilterReport {
    /// The main language and how it was decided, if any was needed.
    pub language: Option<(Language, LanguageChoice)>,
    /// The languages that were given or detected beside the main one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_languages: Vec<Language>,
    /// The stop words of those languages that were dropped although the main language's text uses
    /// them too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared_stop_words: Vec<String>,
    /// The filters that removed anything, in the order that they ran.
    pub removed: Vec<Removed>,
}

pub(super) const GIVEN_STOP_WORDS: &str = "given stop words";

impl FilterReport {
    /// Every language whose rules were applied, the main one first.
    pub fn languages(&self) -> impl Iterator<Item = Language> {
        let main = self.language.map(|(language, _)| language);
        main.into_iter().chain(self.other_languages.iter().copied())
    }

    /// Says so if `options` stem or lemmatise text in several languages by the rules of one.
    pub(crate) fn reduction_warning(&self, options: &VocabularyOptions) -> Option<Message> {
        let (language, _) = self.language.filter(|_| !self.other_languages.is_empty())?;
        let option = (options.stem.then_some(switch("stem")))
            .or(options.lemmatize.then_some(switch("lemmatize")))?;
        Some(Message::from(format!(
            "{option} uses the rules of {language} for the words of every language\n  \
             To use another's, name it first in {}.",
            field("language")
        )))
    }

    /// Whether the user's own stop words removed anything.
    pub(crate) fn used_given_stop_words(&self) -> bool {
        self.removed
            .iter()
            .any(|removed| removed.filter == GIVEN_STOP_WORDS)
    }
}

/// What one filter took out of a vocabulary.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Removed {
    /// The filter's name as files and rows hold it. [`name`](Self::name) is the form for messages.
    pub filter: String,
    /// How many distinct words it removed.
    pub words: u64,
    /// How many tokens of the corpus those words had.
    pub tokens: u64,
    /// The words themselves, commonest first, for a language's stop list and for `max_df`. Rare
    /// words and the user's own stop words may be private, and are not kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub listed: Vec<String>,
}

impl Removed {
    /// The filter, which is a field with its value where one field sets it.
    pub fn name(&self) -> Message {
        Message::from_stored_name(&self.filter)
    }
}
