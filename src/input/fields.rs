//! Rows with named cells, from any format, to documents.

use std::collections::VecDeque;

use super::columns::Layout;
use super::{ReadOptions, Reader, Record, Remark, Source, find_column, json, prose};
use crate::{Error, Result};

/// The rows that are looked at to settle the columns.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 22;

pub(super) enum Value {
    Text(String),
    /// A list or an object.
    Json(String),
}

impl Value {
    pub fn as_str(&self) -> &str {
        let (Self::Text(text) | Self::Json(text)) = self;
        text
    }

    /// None for JSON that is no list of strings.
    pub fn into_prose(self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text),
            Self::Json(list) => json::joined_strings(&list),
        }
    }
}

pub(super) struct Row {
    /// None in a format that has no lines.
    pub line: Option<u64>,
    /// Each with its place among the names. Any may be left out.
    pub cells: Vec<(usize, Value)>,
}

impl Row {
    pub fn of_texts(line: Option<u64>, cells: impl IntoIterator<Item = String>) -> Self {
        let cells = cells.into_iter().map(Value::Text).enumerate().collect();
        Self { line, cells }
    }
}

/// Where the names of the columns come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// A row, which may have been data after all.
    Header,
    Schema,
    /// Each row's own keys, so that later rows may add names.
    Keys,
}

pub(super) trait Fields: Send {
    fn next_row(&mut self) -> Result<Option<Row>>;

    fn names(&self) -> &[String];

    fn naming(&self) -> Naming {
        Naming::Schema
    }

    /// The columns that hold the text unless others are named.
    fn usual_text(&self) -> &[&str] {
        &["text"]
    }

    /// Whether the whole input is a single document.
    fn is_single(&self) -> bool {
        false
    }

    /// `has_ids` is false where documents are known by their numbers.
    fn remarks(&self, _has_ids: bool) -> Vec<Remark> {
        Vec::new()
    }
}

/// Fields whose first rows have been read.
pub(super) struct Sampled {
    pub fields: Box<dyn Fields>,
    pub rows: VecDeque<Row>,
}

impl Sampled {
    pub fn new(mut fields: Box<dyn Fields>) -> Result<Self> {
        let (mut rows, mut bytes) = (VecDeque::new(), 0);
        while rows.len() < SAMPLE_ROWS
            && bytes < SAMPLE_BYTES
            && let Some(row) = fields.next_row()?
        {
            bytes += row
                .cells
                .iter()
                .map(|(_, value)| value.as_str().len() + 1)
                .sum::<usize>();
            rows.push_back(row);
        }
        // Qualtrics has one or two more rows of header.
        let is_header = |row: &mut Row| {
            row.cells.iter().any(|(column, cell)| {
                cell.as_str().starts_with("{\"ImportId\"")
                    || (cell.as_str() == "Response ID" && fields.names()[*column] == "ResponseId")
            })
        };
        if let Some(last) = rows
            .iter_mut()
            .take(2)
            .rposition(is_header)
            .filter(|_| fields.naming() == Naming::Header)
        {
            rows.drain(..=last);
        }
        Ok(Self { fields, rows })
    }

    pub fn has(&self, column: &str) -> bool {
        find_column(self.fields.names(), column).is_some()
    }

    /// The text columns that the user, the model or the format names, if they are there to be had.
    pub fn named_text(&self, options: &ReadOptions) -> Option<Vec<String>> {
        if !options.text_columns.is_empty() {
            return Some(options.text_columns.clone());
        }
        if let Some(columns) = options.model_text_columns()
            && columns.iter().all(|name| self.has(name))
        {
            return Some(columns.to_vec());
        }
        let usual = self.fields.usual_text();
        (self.rows.is_empty() || usual.iter().all(|name| self.has(name)))
            .then(|| usual.iter().map(|&name| name.to_owned()).collect())
    }
}

pub(super) struct FieldReader {
    name: String,
    source: Sampled,
    layout: Layout,
    guessed: Option<String>,
    records: u64,
    without_text: u64,
}

impl FieldReader {
    pub fn new(fields: Box<dyn Fields>, source: &Source, options: &ReadOptions) -> Result<Self> {
        let sampled = Sampled::new(fields)?;
        match sampled.named_text(options) {
            Some(text) => Self::with_text(sampled, text, source, options),
            None => {
                let guess = prose::choose(&sampled, options)
                    .map_err(|problem| Error::input(source, problem))?;
                Self::with_guess(sampled, guess, source, options)
            }
        }
    }

    pub fn with_guess(
        sampled: Sampled,
        guess: String,
        source: &Source,
        options: &ReadOptions,
    ) -> Result<Self> {
        let reader = Self::with_text(sampled, vec![guess.clone()], source, options)?;
        Ok(Self {
            guessed: Some(guess),
            ..reader
        })
    }

    pub fn with_text(
        sampled: Sampled,
        text: Vec<String>,
        source: &Source,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut reader = Self {
            name: source.to_string(),
            source: sampled,
            layout: Layout::new(text, options),
            guessed: None,
            records: 0,
            without_text: 0,
        };
        reader.layout.extend(reader.source.fields.names());
        if reader.source.fields.naming() != Naming::Keys {
            reader.check_columns()?;
        }
        Ok(reader)
    }

    fn check_columns(&self) -> Result<()> {
        match self
            .layout
            .problem()
            .filter(|_| !self.source.fields.names().is_empty())
        {
            Some(problem) => Err(Error::input(&self.name, problem)),
            None => Ok(()),
        }
    }
}

impl Reader for FieldReader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        let Sampled { fields, rows } = &mut self.source;
        let row = rows
            .pop_front()
            .map_or_else(|| fields.next_row(), |row| Ok(Some(row)))?;
        // Any object may leave a key out, so a column is missing only once all have been read.
        let Some(Row { line, cells }) = row else {
            return self.check_columns().map(|()| None);
        };
        self.layout.extend(fields.names());
        self.records += 1;
        let has_text = cells
            .iter()
            .any(|(column, _)| self.layout.holds_text(*column));
        self.without_text += u64::from(!has_text && fields.naming() == Naming::Keys);
        let record = self.layout.record(self.records, cells);
        record.map(Some).map_err(|problem| Error::Input {
            name: self.name.clone(),
            line,
            problem,
        })
    }

    fn columns(&self) -> &[String] {
        self.layout.kept()
    }

    fn is_single(&self) -> bool {
        self.source.fields.is_single()
    }

    fn remarks(&self) -> Vec<Remark> {
        let mut remarks = self.source.fields.remarks(self.layout.has_id());
        remarks.extend(self.guessed.iter().map(|column| {
            Remark::Note(format!(
                "the column `{column:.60}` as the text (--text-column overrides it)"
            ))
        }));
        remarks.extend(self.layout.text_of_model().map(|columns| {
            Remark::Note(format!(
                "{} as the text, as in training (--text-column overrides it)",
                super::columns::listed(columns)
            ))
        }));
        if let count @ 1.. = self.without_text {
            let name = &self.name;
            remarks.push(Remark::Warning(format!(
                "{name}: objects without the text key, kept as empty documents: {count}"
            )));
        }
        remarks
    }
}
