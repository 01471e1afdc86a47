//! The options that say how documents are read, and which of their columns go on into results.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::corpus::Column;
use crate::formats::is_npy;
use crate::input::{
    Condition, Cut, DateOrder, Dates, Encoding, Format, Period, ReadOptions, SideTable, Source,
};
use crate::{Corpus, Error, Observer, Result, Tokenizer, Vocabulary};
use clap::Args;

#[derive(Args, Clone)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// Further files or folders, whose documents follow
    #[arg(value_name = "MORE_DOCS", help_heading = None)]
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
    #[arg(long, value_name = "N", conflicts_with = "no_header")]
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
    /// Terms that are one token each and that no filter drops, such as .NET: a file with one a line, or a list
    #[arg(long, value_name = "FILE|A,B", conflicts_with = "pretokenized")]
    protect: Vec<String>,
    /// The words of a count file (LDA-C, UCI, Matrix Market or SVMlight), one a line [default: DOCS.vocab]
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<PathBuf>,
    /// The number of an SVMlight file's first word [default: as the file shows]
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(..=1))]
    first_word: Option<u8>,
    /// Keep only the first of documents that have the same tokens
    #[arg(long)]
    dedupe: bool,
    /// Cut each document into this many pieces of equal length
    #[arg(long, value_name = "N")]
    pieces: Option<NonZeroUsize>,
    /// Cut each document into pieces of this many tokens
    #[arg(long, value_name = "N", conflicts_with = "pieces")]
    chunk_tokens: Option<NonZeroUsize>,
    #[arg(skip)]
    keep_text: bool,
    #[arg(skip)]
    role: Role,
}

/// Which of a command's inputs is read.
#[derive(Clone, Default)]
enum Role {
    #[default]
    Only,
    /// With the path of the second.
    First(PathBuf),
    Second,
    Queries,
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
        let more = self
            .more
            .iter()
            .chain(&self.vocabulary)
            .map(PathBuf::as_path);
        let protected = self
            .protect
            .iter()
            .map(Path::new)
            .filter(|path| path.is_file());
        Vec::from_iter([documents].into_iter().chain(more).chain(protected))
    }

    /// For a command whose first path is a model: the first of the documents, and the reading of the rest.
    pub fn shifted(&self) -> Option<(&Path, Self)> {
        let (first, more) = self.more.split_first()?;
        Some((
            first,
            Self {
                more: more.to_vec(),
                ..self.clone()
            },
        ))
    }

    pub fn dates(&self) -> Option<Dates> {
        (self.date_column.is_some() || self.period.is_some() || self.date_order.is_some()).then(
            || Dates {
                column: self
                    .date_column
                    .clone()
                    .unwrap_or_else(|| "date".to_owned()),
                period: self.period.unwrap_or(Period::Month),
                order: self.date_order,
            },
        )
    }

    pub fn load(&self, documents: &Path, observer: &dyn Observer) -> Result<Corpus> {
        self.load_for(None, documents, observer)
    }

    /// Reads raw text as the training text of the model with this vocabulary was read.
    pub fn load_for<'a>(
        &self,
        model: impl Into<Option<&'a Vocabulary>>,
        documents: &Path,
        observer: &dyn Observer,
    ) -> Result<Corpus> {
        let model = model.into();
        let options = ReadOptions {
            format: self.input_format,
            encoding: self.encoding,
            text_columns: self.text_column.clone(),
            no_header: self.no_header,
            header_rows: self.header_rows,
            no_quotes: self.no_quotes,
            keep_na: self.keep_na,
            protected_terms: self.protected_terms(observer)?,
            sheet: self.sheet.clone(),
            strip_quoted: self.strip_quoted,
            dates: self.dates(),
            first_word: self.first_word,
            id_column: self.id_column.clone(),
            label_column: self.label_column.clone(),
            conditions: self.conditions.clone(),
            vocabulary: self.vocabulary.clone(),
            dedupe: self.dedupe,
            keep_text: self.keep_text,
            are_queries: false,
            cut: self
                .pieces
                .map(Cut::Pieces)
                .or(self.chunk_tokens.map(Cut::Tokens)),
            model: model.map(|vocabulary| vocabulary.reading().clone()),
        };
        if is_npy(documents) {
            let problem = format!(
                "{} holds vectors, and documents are needed here\n  `search` takes saved vectors with --vectors, beside their documents.",
                documents.display()
            );
            return Err(Error::setting(problem));
        }
        let options = match &self.role {
            Role::Only => options,
            Role::First(second) if second == documents => options,
            Role::First(second) => options.for_first(&documents.into(), &second.into())?,
            Role::Second => options.for_second(&documents.into())?,
            Role::Queries => options.for_queries(&documents.into())?,
        };
        let tokenizer = self.tokenizer(model.map_or(Tokenizer::Unicode, Vocabulary::tokenizer));
        let paths = Vec::from_iter(
            [documents]
                .into_iter()
                .chain(self.more.iter().map(PathBuf::as_path)),
        );
        let mut seen = HashSet::new();
        if let Some(path) = paths
            .iter()
            .find(|path| !seen.insert(path.canonicalize().unwrap_or(path.to_path_buf())))
        {
            return Err(Error::setting(format!("{} is named twice", path.display())));
        }
        let sources = Vec::from_iter(paths.into_iter().map(Source::from));
        let corpus = Corpus::load_all(&sources, &options, tokenizer, observer)?;
        if self.pretokenized && corpus.tokenizer() != tokenizer {
            let problem = "--pretokenized cannot change a corpus that was prepared without it";
            return Err(Error::setting(problem));
        }
        Ok(corpus)
    }

    fn protected_terms(&self, observer: &dyn Observer) -> Result<Vec<String>> {
        let mut terms = Vec::new();
        for given in &self.protect {
            let path = Path::new(given);
            // A term may have a dot or a slash, but a mistyped file name must not pass for one.
            let is_list = |extension: &str| ["txt", "csv", "tsv", "xlsx"].contains(&extension);
            let extension = path.extension().and_then(|extension| extension.to_str());
            if path.is_file() || (extension.is_some_and(is_list) && !given.contains(',')) {
                terms.extend(self.side_table(path)?.words("protected terms", observer)?);
            } else {
                terms.extend(given.split(',').map(str::to_owned));
            }
        }
        Ok(terms)
    }

    pub fn tokenizer(&self, usual: Tokenizer) -> Tokenizer {
        if self.pretokenized {
            Tokenizer::Pretokenized
        } else {
            usual
        }
    }

    /// A word list or the like, which may be in the documents' encoding.
    pub fn side_table(&self, path: &Path) -> Result<SideTable> {
        SideTable::read(path, self.encoding)
    }

    pub fn label_column(&self) -> Option<&str> {
        self.label_column.as_deref()
    }

    pub fn names_the_id(&self, column: &str) -> bool {
        [Some("id"), self.id_column.as_deref()]
            .into_iter()
            .flatten()
            .any(|id| id.eq_ignore_ascii_case(column))
    }

    /// What a corpus calls the user's column, since the label column is renamed.
    pub fn column_name<'a>(&self, name: &'a str) -> &'a str {
        if self.label_column.as_deref() == Some(name) {
            "label"
        } else {
            name
        }
    }

    pub fn keeping_text(&self) -> Self {
        Self {
            keep_text: true,
            ..self.clone()
        }
    }

    /// For the first of two inputs. A named column need only be in one of them.
    pub fn beside(&self, second: &Path) -> Self {
        Self {
            role: Role::First(second.to_owned()),
            ..self.clone()
        }
    }

    pub fn for_queries(&self) -> Self {
        Self {
            role: Role::Queries,
            ..self.for_second(&[])
        }
    }

    /// Whether an option chooses or cuts documents.
    pub fn changes_rows(&self) -> bool {
        !self.conditions.is_empty() || self.dedupe || self.pieces.or(self.chunk_tokens).is_some()
    }

    /// For a second input, which has its own conditions and takes those named columns that it has.
    pub fn for_second(&self, conditions: &[Condition]) -> Self {
        Self {
            conditions: conditions.to_vec(),
            role: Role::Second,
            keep_text: false,
            more: Vec::new(),
            ..self.clone()
        }
    }

    /// For the same input again, under other conditions.
    pub fn again(&self, conditions: &[Condition]) -> Self {
        Self {
            conditions: conditions.to_vec(),
            keep_text: false,
            ..self.clone()
        }
    }
}

/// For a command whose further arguments are not documents.
pub fn more_as_option(more: clap::Arg) -> clap::Arg {
    let more = more.long("also").value_name("DOCS").num_args(1);
    more.help("Another file or folder, whose documents follow the first's; may be repeated")
}

pub fn is_pipe(path: &Path) -> bool {
    path == "-" || (path.exists() && !path.is_file() && !path.is_dir())
}

pub fn refuse_pipe_twice(first: &Path, second: &Path) -> Result<()> {
    match is_pipe(first) && first == second {
        true => Err(Error::setting(
            "standard input or a pipe can be read only once; save the documents to a file",
        )),
        false => Ok(()),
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
        let text = reading.text_column.last().map_or("text", String::as_str);
        if names.iter().any(|name| name == text) && corpus.column(text, "").is_err() {
            let problem = format!(
                "--keep-columns cannot carry `{text}`, which holds the documents; join on `id`"
            );
            return Err(Error::setting(problem));
        }
        // The id is always there, and the label column has been renamed.
        let id = reading.id_column.as_deref().unwrap_or("id");
        let names = names.iter().filter(|name| !name.eq_ignore_ascii_case(id));
        names
            .map(|name| corpus.column(reading.column_name(name), "--keep-columns"))
            .collect()
    }
}
