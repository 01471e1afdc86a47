//! The flags that say how documents are read, and which of their columns go on into results.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::word_lists::protected_terms;
use crate::input::{Condition, DateOrder, Format, Period, Source};
use crate::tasks::Documents;
use crate::tasks::options::{FilePath, KeepColumns};

pub const DOCUMENTS_HELP: &str = "A prepared corpus, a text file with a document a line, a folder, \
    a table (CSV, Excel, Parquet, JSON), references, mail, a count file, or -";

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Reading")]
pub struct ReadingFlags {
    /// Further files or folders, whose documents follow
    #[arg(value_name = "MORE_DOCS", help_heading = None)]
    #[serde(skip)]
    more: Vec<PathBuf>,
    /// The column that holds the documents; repeat it to join several [default: text, else the one with the prose]
    #[arg(long, value_name = "NAME")]
    text_column: Vec<String>,
    /// The column that names them [default: id, else the row's number]
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The column that becomes `label` [default: label]
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// The table's first row is data; its columns are column_1, column_2, ...
    #[arg(long)]
    no_header: bool,
    /// The rows of the table's header, of which the first has the names [default: as the rows show]
    #[arg(long, value_name = "N")]
    header_rows: Option<NonZeroUsize>,
    /// Quotation marks in the table are text, and never enclose a cell
    #[arg(long)]
    no_quotes: bool,
    /// NA, NULL, NaN and the like are values, and only an empty cell is missing
    #[arg(long)]
    keep_na: bool,
    /// The workbook's sheet, by name or by number from 1 [default: the only one with text]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Drop headers, quoted replies and signatures from mail and posts
    #[arg(long)]
    strip_quoted: bool,
    /// Add the column `period`, such as 2024-03, from this column's dates [default with --period: date]
    #[arg(long, value_name = "NAME")]
    date_column: Option<String>,
    /// The length of those periods [default with --date-column: month]
    #[arg(long)]
    period: Option<Period>,
    /// How to read a date such as 03/04/2024 [default: as the other dates show]
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// Keep only documents with one of these values; may be repeated
    #[arg(long = "where", value_name = "COLUMN=A,B")]
    #[serde(rename = "where")]
    conditions: Vec<Condition>,
    /// How the input is laid out [default: by its extension, else its first line]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<Format>,
    /// Such as windows-1252 or shift_jis [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Split on spaces and change nothing
    #[arg(long)]
    pretokenized: bool,
    /// Terms that are one token each and that no filter drops, such as .NET: a file with one a line, or a list
    #[arg(long, value_name = "FILE|A,B")]
    #[serde(serialize_with = "protected_terms")]
    protect: Vec<String>,
    /// The words of a count file (LDA-C, UCI, Matrix Market or SVMlight), one a line [default: DOCS.vocab]
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<FilePath>,
    /// The number of an SVMlight file's first word [default: as the file shows]
    #[arg(long, value_name = "0|1")]
    first_word: Option<u8>,
    /// Keep only the first of documents that have the same tokens
    #[arg(long)]
    dedupe: bool,
    /// Cut each document into this many pieces of equal length
    #[arg(long, value_name = "N")]
    pieces: Option<NonZeroUsize>,
    /// Cut each document into pieces of this many tokens
    #[arg(long, value_name = "N")]
    chunk_tokens: Option<NonZeroUsize>,
}

impl ReadingFlags {
    /// Those of `first`, and of any further paths.
    pub fn documents(&self, first: &Path) -> Documents {
        Documents::new(first, self.more.iter().map(Source::from))
    }

    /// The paths after the first.
    pub fn further_paths(&self) -> &[PathBuf] {
        &self.more
    }
}

/// For a command whose further arguments are not documents.
pub fn more_as_option(more: clap::Arg) -> clap::Arg {
    let more = more.long("also").value_name("DOCS").num_args(1);
    more.help("Another file or folder, whose documents follow the first's; may be repeated")
}

#[derive(clap::Args, Serialize)]
pub struct ColumnFlags {
    /// Carry the input's own columns into the results: these, or with no names all of them
    #[arg(long, value_name = "A,B", num_args = 0..=1, value_delimiter = ',')]
    #[serde(serialize_with = "all_if_unnamed")]
    keep_columns: Option<Vec<String>>,
}

fn all_if_unnamed<S: Serializer>(
    names: &Option<Vec<String>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let kept = names.as_ref().map(|names| match names[..] {
        [] => KeepColumns::All(true),
        _ => KeepColumns::Named(names.clone()),
    });
    kept.serialize(serializer)
}
