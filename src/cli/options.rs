//! Options that several commands share, and the library's settings that they become.

use std::path::{Path, PathBuf};

use super::reading::Reading;
use crate::compute::SimdLevel;
use crate::corpus::{DocumentLimit, StopWords, VocabularyOptions};
use crate::models::vectors::Precision;
use crate::store::{Budget, is_stream};
use crate::text::Language;
use crate::{Engine, Error, Observer, Result};
use clap::Args;

pub const DOCUMENTS_HELP: &str = "A prepared corpus, a text file with a document a line, a folder, \
    a table (CSV, Excel, Parquet, JSON), references, mail, a count file, or -";

pub use super::shared::Global;

impl Global {
    pub fn budget(&self) -> Result<Budget> {
        if let Some(folder) = self.scratch.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(Error::setting(format!(
                "--scratch: {} is no folder",
                folder.display()
            )));
        }
        // The system's folder may itself be in memory.
        let output = self
            .output_path()
            .filter(|path| !is_stream(path))
            .and_then(|path| std::path::absolute(path).ok());
        let beside = output.and_then(|path| {
            Some(
                path.ancestors()
                    .skip(1)
                    .find(|folder| folder.is_dir())?
                    .to_owned(),
            )
        });
        Ok(Budget {
            bytes: self
                .memory
                .map_or_else(Budget::default_bytes, |size| size.0),
            gpu_bytes: self.gpu_memory.map(|size| size.0),
            scratch: self
                .scratch
                .as_deref()
                .map(Path::to_owned)
                .or(beside)
                .unwrap_or_else(std::env::temp_dir),
        })
    }

    /// What -o names, unless that is standard output.
    pub fn output_path(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|&path| path != Path::new("-"))
    }

    pub fn simd(&self) -> SimdLevel {
        self.simd.unwrap_or_else(SimdLevel::best)
    }

    pub fn engine(&self) -> Result<Engine> {
        Engine::open(self.device.clone(), self.simd())
    }
}

#[derive(Args)]
pub struct Storage {
    /// Store the vectors as 16-bit floats, in half the space
    #[arg(long)]
    half: bool,
}

impl Storage {
    pub fn precision(&self) -> Precision {
        if self.half {
            Precision::Half
        } else {
            Precision::Single
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Vocabulary")]
pub struct Filtering {
    /// The languages of the stop lists, by name or code, as in `en,fr` [default: detected]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    language: Vec<Language>,
    /// A file of stop words to use instead of the language's, or `none`
    #[arg(long, value_name = "FILE|none")]
    stop_words: Option<PathBuf>,
    /// More stop words, from a file or given outright; may be repeated
    #[arg(long, value_name = "FILE|A,B")]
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

impl Filtering {
    /// The word lists that will be read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let extra = self.extra_stop_words.iter().map(Path::new);
        self.stop_words.as_deref().into_iter().chain(extra)
    }

    pub fn options(&self, reading: &Reading, observer: &dyn Observer) -> Result<VocabularyOptions> {
        let list = |path: &Path| reading.side_table(path)?.words("stop words", observer);
        let stop_words = match &self.stop_words {
            None => StopWords::OfLanguage,
            Some(path) if path == Path::new("none") => StopWords::List(Vec::new()),
            Some(path) => StopWords::List(list(path)?),
        };
        let mut extra_stop_words = Vec::new();
        for extra in &self.extra_stop_words {
            // A mistyped file name must not pass for a word.
            if Path::new(extra).is_file()
                || (extra.contains(['.', '/', '\\']) && !extra.contains(','))
            {
                extra_stop_words.extend(list(Path::new(extra))?);
            } else {
                extra_stop_words.extend(extra.split(',').map(str::to_owned));
            }
        }
        Ok(VocabularyOptions {
            keep_all: self.keep_all,
            language: None,
            other_languages: Vec::new(),
            stop_words,
            extra_stop_words,
            min_length: self.min_length,
            min_count: self.min_count,
            min_df: self.min_df,
            // No one means "words in a single document" by it.
            max_df: self.max_df.map(|limit| match limit {
                DocumentLimit::Count(1) => DocumentLimit::Share(1.0),
                limit => limit,
            }),
            max_words: self.max_words,
            defaults: Default::default(),
            stem: self.stem,
            lemmatize: self.lemmatize,
            strip_accents: self.strip_accents,
            phrases: self.phrase_threshold.or(self
                .phrases
                .then_some(VocabularyOptions::DEFAULT_PHRASE_THRESHOLD)),
        }
        .with_languages(&self.language))
    }
}
