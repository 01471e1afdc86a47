//! Rows of a table that belong to its header: those right below the names, and the names again further down.

use std::collections::{HashSet, VecDeque};
use std::num::NonZeroUsize;

use super::cell::is_missing_mark;
use super::header::FIRST_ROWS;
use super::record::Remark;
use super::row::{Fields, Naming, Row};
use crate::Result;
use crate::message::{field, field_is};

/// Below the names, unless the user says more.
const MAX_SUBHEADERS: usize = 2;

/// A table without those rows.
pub(super) struct Body {
    table: Box<dyn Fields>,
    name: String,
    /// The rows of header that the user counts, the names among them.
    header_rows: Option<NonZeroUsize>,
    /// The first rows, once they have been read.
    ahead: Option<VecDeque<Row>>,
    /// The names, and then the rows below them.
    headers: Vec<Vec<String>>,
    /// A first row that was kept, though it is unlike the others.
    doubtful: Option<Vec<String>>,
    repeats: u64,
}

impl Body {
    pub fn new(table: Box<dyn Fields>, name: String, header_rows: Option<NonZeroUsize>) -> Self {
        Self {
            headers: vec![table.names().to_vec()],
            table,
            name,
            header_rows,
            ahead: None,
            doubtful: None,
            repeats: 0,
        }
    }

    fn first_documents(&mut self) -> Result<VecDeque<Row>> {
        const MAX_BYTES: usize = 1 << 22;
        let named = self.header_rows.map(|rows| rows.get() - 1);
        let mut rows = VecDeque::new();
        let mut texts = Vec::new();
        let mut bytes = 0;
        while (rows.len() < named.unwrap_or(0) || (rows.len() < FIRST_ROWS && bytes < MAX_BYTES))
            && let Some(row) = self.table.next_row()?
        {
            let mut cells = vec![String::new(); self.table.names().len()];
            for (column, value) in &row.cells {
                value.as_str().trim().clone_into(&mut cells[*column]);
                bytes += value.as_str().len();
            }
            texts.push(cells);
            rows.push_back(row);
        }
        let names = self.table.names();
        let count = named
            .unwrap_or_else(|| count_subheaders(names, &texts))
            .min(rows.len());
        if named.is_none()
            && count == 0
            && Candidate::at(names, &texts, 0).is_some_and(|row| row.is_doubtful())
        {
            self.doubtful = Some(texts[0].clone());
        }
        self.headers.extend(texts.drain(..count));
        rows.drain(..count);
        Ok(rows)
    }

    /// As where exports were joined end to end. In a single column, the name may be a document too.
    fn is_repeat(&self, row: &Row) -> bool {
        let is_copy = |header: &Vec<String>| {
            row.cells.iter().all(|(column, value)| {
                let name = header[*column].trim();
                // After a byte order mark, the parser leaves a cell's quotation marks on.
                let cell = value.as_str().trim_start_matches('\u{feff}').trim();
                cell.trim_matches('"') == name || (cell.is_empty() && is_unnamed(name))
            })
        };
        let candidates = if self.repeats == 0 {
            &self.headers[..1]
        } else {
            &self.headers
        };
        row.cells.len() > 1 && candidates.iter().any(is_copy)
    }
}

impl Fields for Body {
    fn next_row(&mut self) -> Result<Option<Row>> {
        if self.ahead.is_none() {
            self.ahead = Some(self.first_documents()?);
        }
        loop {
            let row = match self.ahead.as_mut().and_then(VecDeque::pop_front) {
                None => self.table.next_row()?,
                row => row,
            };
            match row {
                Some(row) if self.is_repeat(&row) => self.repeats += 1,
                row => return Ok(row),
            }
        }
    }

    fn names(&self) -> &[String] {
        self.table.names()
    }

    fn naming(&self) -> Naming {
        self.table.naming()
    }

    fn default_text(&self) -> &[&str] {
        self.table.default_text()
    }

    fn remarks(&self, has_ids: bool) -> Vec<Remark> {
        let mut remarks = self.table.remarks(has_ids);
        if self.headers.len() > 1 {
            let rows = Vec::from_iter(self.headers[1..].iter().map(|row| shown(row)));
            remarks.push(Remark::Note(format!(
                "{} rows as the header, with {} below the names (see {})",
                self.headers.len(),
                rows.join(" and "),
                field("header_rows")
            )));
        }
        remarks.extend(self.doubtful.iter().map(|row| {
            Remark::Warning(format!(
                "{}: the first document, {}, is unlike the others, and may belong to the header\n  \
                 If it does, give {}. {} confirms that it is a document.",
                self.name,
                shown(row),
                field_is("header_rows", 2),
                field_is("header_rows", 1)
            ))
        }));
        if let count @ 1.. = self.repeats {
            let name = &self.name;
            remarks.push(Remark::Warning(format!(
                "{name}: rows skipped that repeat the header: {count}"
            )));
        }
        remarks
    }
}

fn shown(row: &[String]) -> String {
    let filled = row.iter().filter(|cell| !cell.is_empty()).take(3);
    format!(
        "`{:.70}`",
        Vec::from_iter(filled.map(String::as_str)).join(", ")
    )
}

fn is_unnamed(name: &str) -> bool {
    name.starts_with("column_")
}

fn count_subheaders(names: &[String], rows: &[Vec<String>]) -> usize {
    let row = |at| Candidate::at(names, rows, at);
    // The last sure row settles those above it, which it would otherwise make look like data.
    let sure = (0..MAX_SUBHEADERS).rfind(|&at| row(at).is_some_and(|row| row.is_import_ids()));
    match (sure, row(0)) {
        (Some(last), _) => last + 1,
        (None, Some(first)) if first.is_types() => {
            1 + usize::from(rows.get(1).is_some_and(|row| is_flags(row)))
        }
        (None, Some(first)) if first.is_labels() || first.is_subheadings() => {
            1 + usize::from(row(1).is_some_and(|row| row.is_labels()))
        }
        _ => 0,
    }
}

/// Orange's third row, which gives each column's role and settings.
fn is_flags(row: &[String]) -> bool {
    const ROLES: [&str; 8] = ["class", "c", "meta", "m", "ignore", "i", "weight", "w"];
    let is_flags = |cell: &String| {
        let cell = cell.replace("\\ ", "_");
        cell.split_whitespace()
            .all(|flag| ROLES.contains(&flag) || flag.contains('='))
    };
    row.iter().all(is_flags)
}

/// A row, with those above and below it that tell what it is.
struct Candidate<'a> {
    names: &'a [String],
    cells: &'a [String],
    below: &'a [Vec<String>],
}

impl<'a> Candidate<'a> {
    fn at(names: &'a [String], rows: &'a [Vec<String>], at: usize) -> Option<Self> {
        let (cells, below) = rows.get(at..)?.split_first()?;
        Some(Self {
            names,
            cells,
            below,
        })
    }

    /// Its cells that are not empty, each with its column.
    fn filled(&self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        let cells = self.cells.iter().map(String::as_str).enumerate();
        cells.filter(|(_, cell)| !cell.is_empty())
    }

    /// A column's values in the rows below.
    fn values(&self, column: usize) -> impl Iterator<Item = &'a str> + Clone {
        let cells = self.below.iter().map(move |row| row[column].as_str());
        cells.filter(|cell| !cell.is_empty() && !is_missing_mark(cell))
    }

    /// Qualtrics' last row of header.
    fn is_import_ids(&self) -> bool {
        let is_id = |cell: &str| cell.starts_with('{') && cell.get(2..10) == Some("ImportId");
        self.filled().any(|(_, cell)| is_id(cell))
    }

    /// Whether it gives each column's type, or the values that it can take, as Orange's second row does.
    fn is_types(&self) -> bool {
        const TEXT: [&str; 7] = [
            "string",
            "s",
            "str",
            "text",
            "character",
            "varchar",
            "object",
        ];
        const OTHER: [&str; 20] = [
            "discrete",
            "d",
            "continuous",
            "c",
            "time",
            "t",
            "basket",
            "int",
            "integer",
            "int64",
            "float",
            "float64",
            "double",
            "number",
            "numeric",
            "bool",
            "boolean",
            "date",
            "datetime",
            "factor",
        ];
        let is =
            |types: &[&str], cell: &str| types.iter().any(|name| cell.eq_ignore_ascii_case(name));
        let lists_values = |column: usize, cell: &str| {
            let cell = cell.replace("\\ ", " ");
            let mut values = self.values(column).skip(1).peekable();
            cell.contains(' ')
                && values.peek().is_some()
                && values.all(|value| value == "?" || cell.contains(value))
        };
        // In a list of words, `text` and `time` are words like any other.
        let is_over_prose = |column| {
            self.values(column)
                .any(|value| value.contains(' ') || !value.is_ascii())
        };
        let is_type =
            |(column, cell)| is(&TEXT, cell) || is(&OTHER, cell) || lists_values(column, cell);
        let has_flags = self
            .below
            .first()
            .is_some_and(|row| is_flags(row) && row.iter().any(|cell| cell.len() > 1));
        self.filled()
            .any(|(column, cell)| is(&TEXT, cell) && is_over_prose(column))
            && (has_flags || (self.filled().count() > 1 && self.filled().all(is_type)))
    }

    /// Whether it describes each column, as a survey's questions do below their codes.
    fn is_labels(&self) -> bool {
        let repeats_name = |&(column, cell): &(usize, &str)| {
            has_letter(cell) && squeezed(cell) == squeezed(&self.names[column])
        };
        let names_the_id = self
            .filled()
            .any(|(_, cell)| squeezed(cell) == "responseid");
        names_the_id || (self.is_all_words() && self.filled().filter(repeats_name).count() > 1)
    }

    /// Whether it divides the headings above it, as SurveyMonkey's second row does.
    fn is_subheadings(&self) -> bool {
        let is_marked = squeezed(&self.names[0]) == "respondentid" && self.cells[0].is_empty();
        let divides = self
            .filled()
            .any(|(column, _)| is_unnamed(&self.names[column]));
        is_marked
            || self
                .filled()
                .any(|(_, cell)| squeezed(cell) == "openendedresponse")
            || (self.lacks_keys(1) && divides && self.is_all_words())
    }

    fn is_doubtful(&self) -> bool {
        let asks = self.filled().any(|(_, cell)| cell.ends_with(['?', '？']));
        let is_worded = self
            .words_over_numbers(if asks { 2 } else { 5 })
            .next()
            .is_some();
        // Questions look like this, but so do answers such as `Never` and `Prefer not to say`.
        let is_varied = HashSet::<&str>::from_iter(self.words_over_numbers(2)).len() > 1;
        self.is_all_words() && (is_worded || is_varied || self.lacks_keys(2))
    }

    /// Whether no cell is a number or a date.
    fn is_all_words(&self) -> bool {
        self.filled().all(|(_, cell)| !is_number(cell))
    }

    /// Its words in columns that have only numbers or dates below, and at least `min_values` of them.
    fn words_over_numbers(&self, min_values: usize) -> impl Iterator<Item = &'a str> {
        let is_over_numbers = move |&(column, cell): &(usize, &str)| {
            let mut values = self.values(column);
            has_letter(cell)
                && !is_missing_mark(cell)
                && values.clone().count() >= min_values
                && values.all(is_number)
        };
        self.filled().filter(is_over_numbers).map(|(_, cell)| cell)
    }

    /// Whether it is empty in the first `columns`, which every row below fills.
    fn lacks_keys(&self, columns: usize) -> bool {
        let is_lacking = |column: usize| {
            self.cells[column].is_empty() && self.values(column).count() == self.below.len()
        };
        self.below.len() > 1 && self.cells.len() > columns && (0..columns).all(is_lacking)
    }
}

fn has_letter(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}

/// A number, a date or a time, such as `2024-03-05T09:30Z` and `9:30 AM`.
fn is_number(text: &str) -> bool {
    let letters = text.chars().filter(|c| c.is_alphabetic()).count();
    let digits = text.chars().filter(char::is_ascii_digit).count();
    text.starts_with(|c: char| !c.is_alphabetic()) && digits > letters
}

/// Its letters and digits in lower case, so that `Start Date` is `StartDate`.
fn squeezed(text: &str) -> String {
    text.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}
