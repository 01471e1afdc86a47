//! Files to documents: text with a document a line, folders, CSV, TSV, JSON Lines and count files.
//!
//! Every reader of text yields one [`Record`] for each document of its input, in order, empty ones
//! included. docs/input.md gives the rules.

mod columns;
mod counts;
mod filter;
mod folder;
mod header;
mod json_lines;
mod lines;
mod quotes;
mod second;
mod stream;
mod table;

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

pub(crate) use columns::{find_column, missing_column};
pub(crate) use counts::CountFile;
use counts::Layout;
pub use counts::vocabulary_beside;
pub use encoding_rs::Encoding;
pub use filter::Condition;
pub(crate) use filter::Selection;
pub use folder::is_document_in_folder;
pub(crate) use second::OTHER_ID_NAMES;
pub(crate) use stream::{TextStream, read_error};

use crate::{Error, Result};

/// Where raw documents come from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A file or a folder.
    Path(PathBuf),
    Stdin,
}

impl<P: AsRef<Path>> From<P> for Source {
    /// `-` stands for standard input.
    fn from(path: P) -> Self {
        match path.as_ref() {
            path if path == Path::new("-") => Self::Stdin,
            path => Self::Path(path.to_owned()),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A document a line
    Text,
    Csv,
    Tsv,
    /// A JSON object a line
    Jsonl,
    /// Counts: `N word:count ...` for each document
    #[value(alias = "ldac")]
    LdaC,
    /// Counts: UCI's bag of words
    Uci,
    /// Counts: a sparse matrix of documents x words
    #[value(alias = "mm")]
    MatrixMarket,
}

#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// Taken from the file's extension, else from its first line, when unset.
    pub format: Option<Format>,
    /// UTF-8, or what a byte order mark says, when unset.
    pub encoding: Option<&'static Encoding>,
    /// `text` when unset.
    pub text_column: Option<String>,
    /// `id`, if there is one, when unset.
    pub id_column: Option<String>,
    /// `label`, if there is one, when unset.
    pub label_column: Option<String>,
    /// A document is kept if it meets all of these.
    pub conditions: Vec<Condition>,
    /// The words of a count file, one a line. When unset, `FILE.vocab` if there is one.
    pub vocabulary: Option<PathBuf>,
    /// Keeps only the first of documents that have the same tokens.
    pub dedupe: bool,
    /// Keeps raw documents' text in memory beside their tokens, for snippets.
    pub keep_text: bool,
    /// Cuts each document that is kept into pieces.
    pub cut: Option<Cut>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    /// This many, of equal length, or one for each token of a shorter document.
    Pieces(NonZeroUsize),
    /// Of this many tokens, but for the last.
    Tokens(NonZeroUsize),
}

/// One document as it was read.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Record {
    pub id: String,
    pub text: String,
    /// In the order of [`Reader::columns`]. Columns past the end are empty.
    pub cells: Vec<String>,
}

pub(crate) trait Reader: Send {
    fn next_record(&mut self) -> Result<Option<Record>>;

    /// The columns seen so far, without the text and the id. Later records may add more.
    fn columns(&self) -> &[String] {
        &[]
    }

    /// What the user should know about the input, once it has all been read.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}

pub(crate) enum Opened {
    Texts(Box<dyn Reader>),
    Counts(CountFile),
}

pub(crate) fn open(source: &Source, options: &ReadOptions) -> Result<Opened> {
    let no_columns = |what: &str| {
        let named = [
            &options.text_column,
            &options.id_column,
            &options.label_column,
        ];
        match named.into_iter().flatten().next() {
            Some(column) => Err(Error::input(
                source,
                format_args!("there is no column `{column}`, since this is {what}"),
            )),
            None => Ok(()),
        }
    };
    let texts = |reader: Box<dyn Reader>| match options.vocabulary {
        None => Ok(Opened::Texts(reader)),
        Some(_) => Err(Error::input(
            source,
            "--vocabulary names the words of a count file (LDA-C, UCI or Matrix Market), and this is text",
        )),
    };
    if let Source::Path(path) = source
        && path.is_dir()
    {
        no_columns("a folder with a document a file")?;
        return texts(Box::new(folder::FolderReader::new(path, options)));
    }
    let stream = TextStream::open(source, options.encoding)?;
    stream.refuse_binary()?;
    let named_format = match source {
        Source::Path(path) => format_by_extension(path),
        Source::Stdin => None,
    };
    let format = options.format.or(named_format);
    let format = format.unwrap_or_else(|| format_by_content(stream.head(), options));
    let layout = match format {
        Format::Text => {
            no_columns("read as a document a line (see --input-format)")?;
            let is_doubtful = options.format.is_none() && header::has_even_columns(stream.head());
            return texts(Box::new(lines::LineReader::new(stream, is_doubtful)));
        }
        Format::Csv => return texts(Box::new(table::TableReader::new(stream, b',', options)?)),
        Format::Tsv => return texts(Box::new(table::TableReader::new(stream, b'\t', options)?)),
        Format::Jsonl => return texts(Box::new(json_lines::JsonLinesReader::new(stream, options))),
        Format::LdaC => Layout::LdaC,
        Format::Uci => Layout::Uci,
        Format::MatrixMarket => Layout::MatrixMarket,
    };
    no_columns("a count file")?;
    counts::read(stream, layout, source, options).map(Opened::Counts)
}

/// The lines of a word list, in UTF-8 or what its byte order mark says.
pub fn read_lines(path: &Path) -> Result<Vec<String>> {
    let stream = TextStream::open(&Source::Path(path.to_owned()), None)?;
    stream.refuse_binary()?;
    let mut lines = lines::Lines::new(stream);
    let all: Result<_> = std::iter::from_fn(|| lines.next_line().transpose()).collect();
    all.map_err(|error| match error {
        // --encoding describes the documents, so the usual advice would not help.
        Error::Input {
            name,
            line: Some(line),
            ..
        } => Error::input_line(name, line, "a word list must be saved as UTF-8"),
        other => other,
    })
}

fn format_by_extension(path: &Path) -> Option<Format> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    match name.trim_end_matches(".gz").rsplit_once('.')?.1 {
        "csv" => Some(Format::Csv),
        "tsv" | "tab" => Some(Format::Tsv),
        "jsonl" | "ndjson" | "json" => Some(Format::Jsonl),
        "ldac" | "lda-c" => Some(Format::LdaC),
        "uci" => Some(Format::Uci),
        "mm" | "mtx" => Some(Format::MatrixMarket),
        _ => None,
    }
}

/// Keeps a table or a count file that is piped in, or saved as `.txt`, from being taken for prose.
fn format_by_content(head: &[u8], options: &ReadOptions) -> Format {
    if let Some(format) = counts::recognize(head, options.vocabulary.is_some()) {
        format
    } else if json_lines::starts_like_json(head) {
        Format::Jsonl
    } else if options.text_column.is_some() || header::is_present(head, options) {
        Format::Csv
    } else {
        Format::Text
    }
}
