//! CSV and TSV. The row that names the text column is the header, and shows the delimiter.

use std::io::Read;

use csv::ByteRecord;

use super::columns::{Layout, find_column, text_column};
use super::quotes::{QuoteCheck, UnclosedQuote};
use super::stream::{TextStream, invalid_text, read_error};
use super::{ReadOptions, Reader, Record};
use crate::{Error, Result};

const DELIMITERS: [u8; 4] = *b",\t;|";
/// Titles, notes and Excel's `sep=` line may stand above the header.
const MOST_ROWS_ABOVE_HEADER: usize = 10;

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
}

impl TableReader {
    pub fn new(stream: TextStream, usual_delimiter: u8, options: &ReadOptions) -> Result<Self> {
        let header = find_header(stream.head(), usual_delimiter, options);
        let (name, line_ending) = (stream.name.clone(), stream.line_ending());
        let has_crlf = stream.head().windows(2).any(|pair| pair == b"\r\n");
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
        };
        for _ in 0..=header.row {
            if !reader.next_row()? {
                return Ok(reader);
            }
        }
        let names = reader.cells()?;
        reader.width = names
            .iter()
            .rposition(|name| !name.trim().is_empty())
            .map_or(0, |last| last + 1);
        reader.is_padded = names.get(1).is_some_and(|name| name.starts_with(' '));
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

    /// Where the current row starts.
    fn line(&self) -> u64 {
        // The parser counts only LF. It marks a row's start before it has passed blank lines, or
        // the LF of a CRLF, so counting back from the row's end is the better guide.
        let inside = self.row.as_slice().iter().filter(|&&byte| byte == b'\n');
        let passed = inside.count() as u64 + u64::from(!self.has_crlf);
        let from_end = self.table.position().line().saturating_sub(passed);
        let start = self.row.position();
        start.map_or(1, |start| {
            from_end.max(start.line()).max(start.record() + 1)
        })
    }

    fn cells(&self) -> Result<Vec<String>> {
        let cells = self.row.iter().map(|cell| String::from_utf8(cell.to_vec()));
        cells
            .map(|cell| cell.map_err(|_| invalid_text(&self.name, self.line())))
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
                     A cell that holds the delimiter or a line break must be in quotation marks.",
                    self.width,
                    self.row.len()
                );
                return Err(Error::input_line(&self.name, self.line(), problem));
            }
            self.records += 1;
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
        let (name, rows) = (&self.name, self.rows_above_header);
        let skipped = (rows > 0).then(|| format!("{name}: rows skipped above the header: {rows}"));
        skipped.into_iter().collect()
    }
}

/// Whether the first line is a header with a text column and at least one other.
pub(super) fn starts_with_header(head: &[u8], options: &ReadOptions) -> bool {
    let header = find_header(head, b',', options);
    let mut rows = first_rows(head, header.delimiter);
    let (Some(names), second) = (rows.next(), rows.next()) else {
        return false;
    };
    header.names_text
        && header.row == 0
        && names.len() > 1
        && second.is_none_or(|second| second.len() == names.len())
}

struct Header {
    delimiter: u8,
    row: usize,
    names_text: bool,
}

/// The first row that names the text column. Failing that, the widest reading of the first row,
/// so that the error can list the columns.
fn find_header(head: &[u8], usual_delimiter: u8, options: &ReadOptions) -> Header {
    let mut readings = Vec::new();
    for delimiter in DELIMITERS {
        let rows: Vec<Vec<String>> = first_rows(head, delimiter).collect();
        let width = |row: &[String]| row.iter().filter(|cell| !cell.trim().is_empty()).count();
        // A row no wider than one above it is data that happens to hold the word, not a header.
        let named = (0..rows.len()).find(|&row| {
            find_column(&rows[row], text_column(options)).is_some()
                && rows[..row]
                    .iter()
                    .all(|above| width(above) < width(&rows[row]) || above[0].starts_with("sep="))
        });
        let row = named.unwrap_or(0);
        let columns = rows.get(row).map_or(0, Vec::len);
        let usual = delimiter == usual_delimiter;
        let rank = (named.is_some(), std::cmp::Reverse(row), columns, usual);
        readings.push((rank, delimiter));
    }
    readings.sort();
    let ((names_text, row, ..), delimiter) = readings[DELIMITERS.len() - 1];
    Header {
        delimiter,
        row: row.0,
        names_text,
    }
}

fn first_rows(head: &[u8], delimiter: u8) -> impl Iterator<Item = Vec<String>> {
    let rows = parser(head, delimiter).into_byte_records().flatten();
    rows.take(MOST_ROWS_ABOVE_HEADER + 1).map(|row| {
        let cells = row.iter().map(String::from_utf8_lossy);
        cells.map(String::from).collect()
    })
}

fn parser<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}
