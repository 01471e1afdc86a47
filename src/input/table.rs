//! CSV and TSV.

use std::io::Read;
use std::ops::Range;

use csv::ByteRecord;

use super::columns::Layout;
use super::header::{self, parser};
use super::quotes::{QuoteCheck, UnclosedQuote};
use super::stream::{TextStream, invalid_text, read_error};
use super::{ReadOptions, Reader, Record};
use crate::{Error, Result};

pub(super) struct TableReader {
    name: String,
    table: csv::Reader<Box<dyn Read + Send>>,
    has_crlf: bool,
    row: ByteRecord,
    layout: Layout,
    /// Columns up to the last that has a name.
    width: usize,
    /// Whether the file has a space after each delimiter, as the header shows.
    is_padded: bool,
    rows_above_header: usize,
    records: u64,
    /// The line after the last record, and the empty rows met between records.
    next_line: u64,
    empty_rows: u64,
    /// The first line with a quoted cell that may have swallowed the rows after it.
    doubtful_quote: Option<u64>,
    is_tabbed: bool,
}

impl TableReader {
    pub fn new(stream: TextStream, usual_delimiter: u8, options: &ReadOptions) -> Result<Self> {
        let header = header::find(stream.head(), usual_delimiter, options);
        let (name, line_ending) = (stream.name.clone(), stream.line_ending());
        let first_line = stream.head().split(|&byte| byte == b'\n').next();
        let has_crlf = first_line.is_some_and(|line| line.ends_with(b"\r"));
        let text = QuoteCheck::new(stream.into_reader(), header.delimiter, line_ending);
        let mut reader = Self {
            name,
            table: parser(Box::new(text), header.delimiter),
            has_crlf,
            row: ByteRecord::new(),
            layout: Layout::new(options),
            width: 0,
            is_padded: false,
            rows_above_header: header.row,
            records: 0,
            next_line: 0,
            empty_rows: 0,
            doubtful_quote: None,
            is_tabbed: header.delimiter == b'\t',
        };
        for _ in 0..=header.row {
            if !reader.next_row()? {
                return Ok(reader);
            }
        }
        reader.next_line = reader.lines().end;
        let mut names = reader.cells()?;
        reader.width = names
            .iter()
            .rposition(|name| !name.trim().is_empty())
            .map_or(0, |last| last + 1);
        reader.is_padded = names.get(1).is_some_and(|name| name.starts_with(' '));
        // Such as the index that pandas and R write first.
        for (name, number) in names.iter_mut().take(reader.width).zip(1..) {
            if name.trim().is_empty() {
                *name = format!("column_{number}");
            }
        }
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        reader.layout.add(&names);
        match reader.layout.problem() {
            Some(problem) => Err(Error::input(&reader.name, problem)),
            None => Ok(reader),
        }
    }

    fn next_row(&mut self) -> Result<bool> {
        self.table.read_byte_record(&mut self.row).map_err(|error| {
            let csv::ErrorKind::Io(cause) = error.into_kind() else {
                return Error::input(&self.name, "the table cannot be parsed");
            };
            match cause.downcast::<UnclosedQuote>() {
                Ok(UnclosedQuote { line }) => {
                    let problem = "a cell opens with a quotation mark that is never properly closed\n  \
                        Put the whole cell in quotation marks, and double those inside it.";
                    Error::input_line(&self.name, line, problem)
                }
                Err(cause) => read_error(&self.name, cause),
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
        if self.is_tabbed
            && breaks > 0
            && self.count(b'\t') == breaks * (self.width as u64 - 1).max(1)
        {
            self.doubtful_quote.get_or_insert(lines.start);
        }
    }

    fn cells(&self) -> Result<Vec<String>> {
        let cells = self.row.iter().map(|cell| String::from_utf8(cell.to_vec()));
        cells
            .map(|cell| cell.map_err(|_| invalid_text(&self.name, self.lines().start)))
            .collect()
    }
}

impl Reader for TableReader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        let is_blank = |cell: &[u8]| cell.trim_ascii().is_empty();
        while self.next_row()? {
            // With a single column, an empty cell is an empty document.
            if (self.width > 1 || self.row.len() > 1) && self.row.iter().all(is_blank) {
                continue;
            }
            let named = self.layout.names().len();
            if self.row.len() < self.width || !self.row.iter().skip(named).all(is_blank) {
                let problem = format!(
                    "the header has {} columns, but this row has {}\n  \
                     A cell that holds the delimiter or a line break must be in quotation marks, \
                     and every column needs a name, row names too.",
                    self.width,
                    self.row.len()
                );
                return Err(Error::input_line(&self.name, self.lines().start, problem));
            }
            self.records += 1;
            self.note_doubts();
            if self.is_padded {
                self.row.trim();
            }
            let cells = self.cells()?.into_iter().take(named).enumerate();
            return Ok(Some(self.layout.record(self.records, cells)));
        }
        Ok(None)
    }

    fn columns(&self) -> &[String] {
        self.layout.kept()
    }

    fn warnings(&self) -> Vec<String> {
        let (name, above, empty) = (&self.name, self.rows_above_header, self.empty_rows);
        let above = (above > 0).then(|| format!("{name}: rows skipped above the header: {above}"));
        let empty = (empty > 0 && !self.layout.has_id())
            .then(|| format!("{name}: empty rows skipped, which the ids do not count: {empty}"));
        let quote = self.doubtful_quote.map(|line| {
            format!(
                "{name}, line {line}: a quoted cell spans lines that look like rows of their own\n  \
                 If they are, remove the quotation mark that opens the cell."
            )
        });
        [above, empty, quote].into_iter().flatten().collect()
    }
}
