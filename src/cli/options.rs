//! Options that several commands share, and the library's settings that they become.

use std::path::{Path, PathBuf};

use clap::Args;
use semlat::compute::{Device, SimdLevel};
use semlat::corpus::{Column, DocumentLimit, StopWords, VocabularyOptions};
use semlat::input::{Condition, Encoding, Format, ReadOptions, read_lines};
use semlat::models::vectors::Precision;
use semlat::text::Language;
use semlat::{Corpus, Engine, Observer, Result, Tokenizer};

pub const DOCUMENTS_HELP: &str = "A prepared corpus, a text file with a document a line, a folder, \
    a CSV, TSV or JSON Lines file, a count file, or -";

#[derive(Args)]
#[command(next_help_heading = "General")]
pub struct Global {
    /// Where to write; for rows of results the extension picks .csv, .tsv, .jsonl or, in transform, .npy
    #[arg(short, long, global = true, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Print results as one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Show no progress and no summary
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// auto, cpu, gpu, gpu:N or reference; gpu fails rather than use the CPU
    #[arg(long, global = true, default_value = "auto")]
    pub device: Device,
    /// CPU threads; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The CPU's instruction set, from `semlat devices` [default: the widest]
    #[arg(long, global = true, value_name = "NAME")]
    pub simd: Option<SimdLevel>,
    /// Decides every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}

impl Global {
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
        Engine::open(self.device, self.simd())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// The column that holds the documents [default: text]
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The column that names them [default: id, else the row's number]
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The column that becomes `label` [default: label]
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// Keep only documents with one of these values; may be repeated
    #[arg(long = "where", value_name = "COLUMN=A,B")]
    conditions: Vec<Condition>,
    /// How the input is laid out [default: by its extension, else its first line]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<Format>,
    /// Such as windows-1252 or shift_jis [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// Split on spaces and change nothing
    #[arg(long)]
    pretokenized: bool,
    /// The words of a count file (LDA-C, UCI or Matrix Market), one a line [default: DOCS.vocab]
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<PathBuf>,
    /// Keep only the first of documents that have the same tokens
    #[arg(long)]
    dedupe: bool,
}

pub fn encoding(label: &str) -> std::result::Result<&'static Encoding, &'static str> {
    // Python's names for some encodings are not among the web's labels.
    let label = match label.to_lowercase().replace(['-', '_'], "").as_str() {
        "utf8sig" => "utf-8",
        "latin1" => "latin1",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        _ => label,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("try utf-8, utf-16le, windows-1252, shift_jis or gbk")
}

impl Reading {
    /// The files that loading `documents` reads.
    pub fn files<'a>(&'a self, documents: &'a Path) -> Vec<&'a Path> {
        Vec::from_iter([documents].into_iter().chain(self.vocabulary.as_deref()))
    }

    pub fn load(&self, documents: &Path, observer: &dyn Observer) -> Result<Corpus> {
        self.load_with(documents, Tokenizer::Unicode, observer)
    }

    /// Reads raw text with `usual`, unless --pretokenized was given.
    pub fn load_with(
        &self,
        documents: &Path,
        usual: Tokenizer,
        observer: &dyn Observer,
    ) -> Result<Corpus> {
        let options = ReadOptions {
            format: self.input_format,
            encoding: self.encoding,
            text_column: self.text_column.clone(),
            id_column: self.id_column.clone(),
            label_column: self.label_column.clone(),
            conditions: self.conditions.clone(),
            vocabulary: self.vocabulary.clone(),
            dedupe: self.dedupe,
        };
        let tokenizer = if self.pretokenized {
            Tokenizer::Pretokenized
        } else {
            usual
        };
        let corpus = Corpus::load(documents, &options, tokenizer, observer)?;
        if self.pretokenized && corpus.tokenizer() != tokenizer {
            let problem = "--pretokenized cannot change a corpus that was prepared without it";
            return Err(semlat::Error::Setting(problem.to_owned()));
        }
        Ok(corpus)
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
pub struct KeepColumns {
    /// Carry the input's own columns into the results: these, or with no names all of them
    #[arg(long, value_name = "A,B", num_args = 0..=1, value_delimiter = ',')]
    keep_columns: Option<Vec<String>>,
}

impl KeepColumns {
    pub fn is_given(&self) -> bool {
        self.keep_columns.is_some()
    }

    pub fn of<'a>(&self, corpus: &'a Corpus, reading: &Reading) -> Result<Vec<&'a Column>> {
        let names = match &self.keep_columns {
            None => return Ok(Vec::new()),
            Some(names) if names.is_empty() => return Ok(corpus.columns().iter().collect()),
            Some(names) => names,
        };
        let text = reading.text_column.as_deref().unwrap_or("text");
        if names.iter().any(|name| name == text) && corpus.column(text, "").is_err() {
            let problem = format!(
                "--keep-columns cannot carry `{text}`, which holds the documents; join on `id`"
            );
            return Err(semlat::Error::Setting(problem));
        }
        // The id is always there, and the label column has been renamed.
        let id = reading.id_column.as_deref().unwrap_or("id");
        let is_label = |name: &String| reading.label_column.as_ref() == Some(name);
        let names = names.iter().filter(|name| !name.eq_ignore_ascii_case(id));
        names
            .map(|name| {
                corpus.column(
                    if is_label(name) { "label" } else { name },
                    "--keep-columns",
                )
            })
            .collect()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Vocabulary")]
pub struct Filtering {
    /// The language of the stop list, by name or code [default: detected]
    #[arg(long, value_name = "NAME")]
    language: Option<Language>,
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

    pub fn options(&self) -> Result<VocabularyOptions> {
        let list = |path: &Path| -> Result<Vec<String>> {
            let mut lines = read_lines(path)?;
            lines.retain(|line| !line.starts_with("# "));
            Ok(lines)
        };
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
            language: self.language,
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
        })
    }
}
