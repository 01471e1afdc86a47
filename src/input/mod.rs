//! Files to documents: text, folders, tables, JSON, references, mail and count files.
//!
//! Every reader of text yields one [`Record`] for each document of its input, in order, empty ones
//! included. docs/input.md gives the rules.

mod bytes;
mod citations;
mod columns;
mod counts;
mod dates;
mod fields;
mod filter;
mod folder;
mod foreign;
mod format;
mod guard;
mod header;
mod json;
mod limits;
mod lines;
mod mail;
mod mallet;
mod open;
mod parquet;
mod prose;
mod quotes;
mod second;
mod settings;
mod stream;
mod table;
mod timeline;
mod workbook;

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

pub(crate) use bytes::{ByteStream, read_error};
pub(crate) use columns::{find_column, missing_column};
pub use counts::vocabulary_beside;
pub(crate) use counts::{CountFile, SVMLIGHT_ONE_BASED};
pub(crate) use dates::Date;
pub use dates::{DateOrder, Dates, Period};
pub use encoding_rs::Encoding;
pub use filter::Condition;
pub(crate) use filter::Selection;
pub use folder::is_document_in_folder;
pub use format::Format;
pub(crate) use limits::MOST_TOKEN_BYTES;
pub(crate) use lines::Lines;
pub(crate) use open::{Opened, open};
pub(crate) use second::OTHER_ID_NAMES;
pub use settings::ReadSettings;
pub(crate) use stream::TextStream;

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

#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// Taken from the file's extension, else from its first lines, when unset. Workbooks and
    /// Parquet files are always known by their bytes.
    pub format: Option<Format>,
    /// UTF-8, or what a byte order mark says, when unset.
    pub encoding: Option<&'static Encoding>,
    /// These are joined. With none: `text`, else the one that clearly holds the prose.
    pub text_columns: Vec<String>,
    /// `id`, if there is one, when unset.
    pub id_column: Option<String>,
    /// `label`, if there is one, when unset.
    pub label_column: Option<String>,
    /// A table's first row is data, and its columns are `column_1`, `column_2` and so on.
    pub no_header: bool,
    /// Quotation marks in a table are text, and never enclose a cell.
    pub no_quotes: bool,
    /// Of a workbook, by name or by number from 1.
    pub sheet: Option<String>,
    /// Drops the headers, quoted replies and signatures of mail and posts.
    pub strip_quoted: bool,
    /// Adds the column `period`.
    pub dates: Option<Dates>,
    /// A document is kept if it meets all of these.
    pub conditions: Vec<Condition>,
    /// The words of a count file, one a line. When unset, `FILE.vocab` if there is one.
    pub vocabulary: Option<PathBuf>,
    /// Whether an SVMlight file numbers its words from 0 or from 1, where it does not show that.
    pub first_word: Option<u8>,
    /// Keeps only the first of documents that have the same tokens.
    pub dedupe: bool,
    /// Keeps raw documents' text in memory beside their tokens, for snippets.
    pub keep_text: bool,
    /// Cuts each document that is kept into pieces.
    pub cut: Option<Cut>,
    /// For text that goes to a model: [how its training text was read](crate::Vocabulary::reading).
    pub model: Option<ReadSettings>,
}

impl ReadOptions {
    fn named_columns(&self) -> impl Iterator<Item = &String> {
        self.text_columns
            .iter()
            .chain(&self.id_column)
            .chain(&self.label_column)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cut {
    /// This many, of equal length, or one for each token of a shorter document.
    Pieces(NonZeroUsize),
    /// Of this many tokens, but for the last.
    Tokens(NonZeroUsize),
}

/// One document as it was read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Record {
    pub id: String,
    /// Whether the id only tells its place in the input.
    pub is_numbered: bool,
    pub text: String,
    /// In the order of [`Reader::columns`]. Columns past the end are empty.
    pub cells: Vec<String>,
}

impl Record {
    pub fn numbered(number: u64, text: String) -> Self {
        Self {
            id: number.to_string(),
            is_numbered: true,
            text,
            cells: Vec::new(),
        }
    }
}

/// What the user should know about the input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Remark {
    /// A choice that was made, as it would follow "took".
    Note(String),
    Warning(String),
}

pub(crate) trait Reader: Send {
    fn next_record(&mut self) -> Result<Option<Record>>;

    /// The columns seen so far, without the text and the id. Later records may add more.
    fn columns(&self) -> &[String] {
        &[]
    }

    /// Whether the whole input is a single document.
    fn is_single(&self) -> bool {
        false
    }

    /// Whether it is plain text with a document a line.
    fn is_by_line(&self) -> bool {
        false
    }

    /// Once it has all been read.
    fn remarks(&self) -> Vec<Remark> {
        Vec::new()
    }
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
