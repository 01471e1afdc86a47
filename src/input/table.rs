//! CSV and TSV.

use std::io::Read;
use std::ops::Range;

use csv::ByteRecord;

use super::bytes::read_error;
use super::columns::{find_column, listed};
use super::escapes::Unescaped;
use super::format::Format;
use super::header::{self, RowNames, parser};
use super::limits::{MAX_COLUMNS, long_record};
use super::options::ReadOptions;
use super::quotes::{Fault, RowCheck};
use super::record::Remark;
use super::row::{Fields, Naming, Row, Value};
use super::stream::{Origin, TextStream};
use crate::message::switch;
use crate::{Error, Result};

pub(super) struct Rows {
    origin: Origin,
    table: csv::Reader<RowCheck<Box<dyn Read + Send>>>,
    has_crlf: bool,
    row: ByteRecord,
    /// The columns whose cells in `row` were in quotation marks, in order.
    quoted: Vec<usize>,
    /// Whether `row` has been read and not yet returned, as the first of a table without a header.
    is_row_ahead: bool,
    names: Vec<String>,
    naming: Naming,
    /// Cells in the header, with those at its end that have no name.
    header_len: usize,
    /// Cells that every row must have: those up to the last name.
    min_len: usize,
    /// Whether the file has a space after each delimiter, as the header shows.
    is_padded: bool,
    rows_above_header: usize,
    /// The line after the last record, and the empty rows met between records.
    next_line: u64,
    empty_rows: u64,
    /// The first line with a quoted cell that may have swallowed the rows after it.
    doubtful_quote: Option<u64>,
    delimiter: u8,
    /// Whether the delimiter is the named format's own.
    is_as_named: bool,
    is_web_of_science: bool,
    has_row_names: bool,
}

impl Rows {
    /// `is_named` is whether the user or the file's extension gave the format.
    pub fn new(
        stream: TextStream,
        format: Format,
        is_named: bool,
        options: &ReadOptions,
    ) -> Result<Self> {
        let default_delimiter = if format == Format::Tsv { b'\t' } else { b',' };
        let (delimiter, header) = header::find_delimited(stream.head(), default_delimiter, options);
        let origin = stream.origin.clone();
        let line_ending = stream.line_ending();
        let first_line = stream.head().split(|&byte| byte == b'\n').next();
        let has_crlf = first_line.is_some_and(|line| line.ends_with(b"\r"));
        let rows_above_header = header
            .row
            .saturating_sub(stream.head().starts_with(b"sep=").into());
        let filled_len = header::filled_len(stream.head(), delimiter);
        let is_web_of_science = header::is_web_of_science(stream.head());
        let has_quotes = !options.no_quotes && !is_web_of_science;
        let text: Box<dyn Read + Send> =
            Box::new(Unescaped::new(stream.into_reader(), delimiter, has_quotes));
        let text = RowCheck::new(text, (delimiter, line_ending), has_quotes);
        let mut reader = Self {
            origin,
            table: parser(text, delimiter, has_quotes),
            has_crlf,
            row: ByteRecord::new(),
            quoted: Vec::new(),
            is_row_ahead: false,
            names: Vec::new(),
            naming: if options.no_header {
                Naming::Schema
            } else {
                Naming::Header
            },
            header_len: 0,
            min_len: 0,
            is_padded: false,
            rows_above_header,
            next_line: 0,
            empty_rows: 0,
            doubtful_quote: None,
            delimiter,
            is_as_named: is_named && delimiter == default_delimiter,
            is_web_of_science,
            has_row_names: header.row_names.is_some(),
        };
        for _ in 0..=header.row {
            if !reader.read_row()? {
                return Ok(reader);
            }
        }
        (reader.next_line, reader.is_row_ahead) = (reader.lines().end, options.no_header);
        let mut cells = reader.cells()?;
        if let Some(kind) = header.row_names {
            let are_ids = kind == RowNames::Own && find_column(&cells, "id").is_none();
            cells.insert(0, if are_ids { "id" } else { "row_name" }.to_owned());
        }
        reader.header_len = cells.len();
        reader.is_padded = cells.get(1).is_some_and(|name| name.starts_with(' '));
        reader.names = header::names(cells, options);
        reader.min_len = reader.names.len();
        // A survey's last question may span columns that have no name of their own.
        let unnamed = reader.min_len..filled_len.min(reader.header_len);
        reader
            .names
            .extend(unnamed.map(|column| format!("column_{}", column + 1)));
        for name in reader.names.iter_mut().filter(|_| is_web_of_science) {
            match name.as_str() {
                "ID" => "keywords_plus".clone_into(name),
                "UT" if options.id_column.is_none() => "id".clone_into(name),
                _ => {}
            }
        }
        Ok(reader)
    }

    fn read_row(&mut self) -> Result<bool> {
        let name = &self.origin.name;
        let has_row = self.table.read_byte_record(&mut self.row);
        let end = self.table.position().byte();
        self.quoted.clear();
        self.quoted.extend(self.table.get_mut().take_quoted(end));
        has_row.map_err(|error| {
            let csv::ErrorKind::Io(cause) = error.into_kind() else {
                return Error::input(name, "the table cannot be parsed");
            };
            match cause.downcast::<Fault>() {
                Ok(Fault::UnclosedQuote(line)) => {
                    let problem = format!(
                        "a cell opens with a quotation mark that is never properly closed\n  \
                        Put the whole cell in quotation marks, and double those inside it. If no cell is quoted, give {}.",
                        switch("no_quotes")
                    );
                    Error::input_line(name, line, problem)
                }
                Ok(Fault::Long(line)) => long_record(name, line, "row"),
                Ok(Fault::Wide(line)) => Error::input_line(name, line, format_args!("this row is over the limit of {MAX_COLUMNS} columns")),
                Err(cause) => read_error(name, cause),
            }
        })
    }

    /// The lines that the current row takes up.
    fn lines(&self) -> Range<u64> {
        let breaks = self.count(b'\n');
        // The parser counts only LF. It marks a row's start before it has passed blank lines, or
        // the LF of a CRLF, so counting back from the row's end is the better guide.
        let passed = breaks + u64::from(!self.has_crlf);
        let from_end = self.table.position().line().saturating_sub(passed);
        let first = self.row.position().map_or(1, |start| {
            from_end.max(start.line()).max(start.record() + 1)
        });
        first..first + breaks + 1
    }

    /// How often `byte` occurs inside the current row's cells.
    fn count(&self, byte: u8) -> u64 {
        self.row.as_slice().iter().filter(|&&b| b == byte).count() as u64
    }

    fn note_doubts(&mut self) {
        let lines = self.lines();
        let breaks = lines.end - lines.start - 1;
        self.empty_rows += lines.start.saturating_sub(self.next_line);
        self.next_line = lines.end;
        // Many programs write TSV without quoting, so its marks may be part of the text.
        if self.delimiter == b'\t'
            && breaks > 0
            && self.count(b'\t') == breaks * (self.names.len().max(2) as u64 - 1)
        {
            self.doubtful_quote.get_or_insert(lines.start);
        }
    }

    fn layout_note(&self) -> String {
        const MAX_SHOWN: usize = 4;
        let delimiters = match self.delimiter {
            b',' => "commas",
            b';' => "semicolons",
            b'\t' => "tabs",
            b' ' => "spaces",
            _ => "bars",
        };
        let shown = listed(&self.names[..self.names.len().min(MAX_SHOWN)]);
        let more = if self.names.len() > MAX_SHOWN {
            ", ..."
        } else {
            ""
        };
        format!("{delimiters} as the delimiter of a table with the columns {shown}{more}")
    }

    fn cells(&self) -> Result<Vec<String>> {
        let cells = self
            .row
            .iter()
            .map(|cell| self.origin.text(cell.to_vec(), || self.lines().start));
        cells.collect()
    }
}

impl Fields for Rows {
    fn next_row(&mut self) -> Result<Option<Row>> {
        let is_blank = |cell: &[u8]| cell.trim_ascii().is_empty();
        while std::mem::take(&mut self.is_row_ahead) || self.read_row()? {
            let width = self.min_len;
            // With a single column, an empty cell is an empty document.
            if (width > 1 || self.row.len() > 1) && self.row.iter().all(is_blank) {
                continue;
            }
            if self.row.len() < width || !self.row.iter().skip(self.header_len).all(is_blank) {
                let first = if self.naming == Naming::Header {
                    "header"
                } else {
                    "first row"
                };
                let problem = format!(
                    "the {first} has {width} columns, but this row has {}\n  \
                     A cell that holds the delimiter or a line break must be in quotation marks, \
                     and every column needs a name, row names too.",
                    self.row.len()
                );
                return Err(Error::input_line(
                    &self.origin.name,
                    self.lines().start,
                    problem,
                ));
            }
            self.note_doubts();
            if self.is_padded {
                self.row.trim();
            }
            let value = |(column, text)| match self.quoted.binary_search(&column) {
                Ok(_) => (column, Value::Text(text)),
                Err(_) => (column, Value::bare(text)),
            };
            let cells = self.cells()?.into_iter().take(self.names.len()).enumerate();
            let cells = cells.map(value).collect();
            return Ok(Some(Row { line: None, cells }));
        }
        Ok(None)
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn default_text(&self) -> &[&str] {
        if self.is_web_of_science {
            &["TI", "AB"]
        } else {
            &["text"]
        }
    }

    fn naming(&self) -> Naming {
        self.naming
    }

    fn remarks(&self, has_ids: bool) -> Vec<Remark> {
        let name = &self.origin.name;
        let mut remarks = skipped_rows(name, (self.rows_above_header, self.empty_rows), has_ids);
        let is_evident = self.is_as_named && self.rows_above_header == 0;
        remarks.extend((!is_evident).then(|| Remark::Note(self.layout_note())));
        remarks.extend(self.has_row_names.then(|| {
            Remark::Note(format!(
                "the first cells as R's row names, in the column `{}`, since the header is one cell short",
                self.names[0]
            ))
        }));
        remarks.extend(self.doubtful_quote.map(|line| {
            Remark::Warning(format!(
                "{name}, line {line}: a quoted cell spans lines that look like rows of their own\n  \
                 If they are, give {}.",
                switch("no_quotes")
            ))
        }));
        remarks
    }
}

pub(super) fn skipped_rows(name: &str, (above, empty): (usize, u64), has_ids: bool) -> Vec<Remark> {
    let above = (above > 0).then(|| format!("{name}: rows skipped above the header: {above}"));
    let empty = (empty > 0 && !has_ids)
        .then(|| format!("{name}: empty rows skipped, which the ids do not count: {empty}"));
    [above, empty]
        .into_iter()
        .flatten()
        .map(Remark::Warning)
        .collect()
}
