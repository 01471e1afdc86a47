//! The flags that choose a model's words.

use std::path::PathBuf;

use serde::Serialize;

use super::word_lists::{extra_stop_words, stop_words};
use crate::Error;
use crate::cli::spelling::spell;
use crate::corpus::DocumentLimit;
use crate::text::Language;

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Vocabulary")]
pub struct FilteringFlags {
    /// The languages of the stop lists, by name or code, as in `en,fr` [default: detected]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = language)]
    language: Vec<Language>,
    /// A file of stop words to use instead of the language's, or `none`
    #[arg(long, value_name = "FILE|none")]
    #[serde(serialize_with = "stop_words")]
    stop_words: Option<PathBuf>,
    /// More stop words, from a file or given outright; may be repeated
    #[arg(long, value_name = "FILE|A,B")]
    #[serde(serialize_with = "extra_stop_words")]
    extra_stop_words: Vec<String>,
    /// Drop words of fewer characters, except in Chinese and Korean script [default: 2]
    #[arg(long, value_name = "N")]
    min_length: Option<usize>,
    /// Drop words that occur fewer times
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Drop words in fewer documents: a number, or a share such as 0.01 [default: 1 to 5, by size]
    #[arg(long, value_name = "N|SHARE")]
    min_df: Option<DocumentLimit>,
    /// Drop words in more documents: a number, or a share; 1 keeps all [default: 0.5]
    #[arg(long, value_name = "N|SHARE")]
    max_df: Option<DocumentLimit>,
    /// Keep only this many of the most frequent words [default: 100000]
    #[arg(long, value_name = "N")]
    max_words: Option<usize>,
    /// Count words by their stems: Porter's for English, Snowball's for other languages
    #[arg(long)]
    stem: bool,
    /// Count English words by their WordNet lemmas
    #[arg(long, alias = "lemmatise")]
    lemmatize: bool,
    /// Take the accents off Latin and Greek letters
    #[arg(long)]
    strip_accents: bool,
    /// Count words that go together, such as `new york`, as one
    #[arg(long)]
    phrases: bool,
    /// The least NPMI of a phrase, under 1; higher gives fewer [default: 0.5]
    #[arg(long, value_name = "NPMI")]
    phrase_threshold: Option<f64>,
    /// Turn off every default filter, leaving only those given
    #[arg(long)]
    keep_all: bool,
}

/// clap would show the error as Rust spells it, and it names another option.
fn language(name: &str) -> Result<Language, String> {
    name.parse().map_err(|error: Error| spell(&error.message()))
}
