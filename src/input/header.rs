//! Finding a table's header. It is the row that names the text column, and shows the delimiter.

use std::cmp::Reverse;
use std::io::Read;

use super::ReadOptions;
use super::columns::{find_column, text_column};

const DELIMITERS: [u8; 4] = *b",\t;|";
/// Titles, notes and Excel's `sep=` line may stand above the header.
const MOST_ROWS_ABOVE: usize = 10;

pub(super) struct Header {
    pub delimiter: u8,
    pub row: usize,
    names_text: bool,
}

/// The first row that names the text column. Failing that, the likeliest reading of the first
/// row, so that the error can list the columns.
pub(super) fn find(head: &[u8], usual_delimiter: u8, options: &ReadOptions) -> Header {
    let readings = DELIMITERS.map(|delimiter| {
        let rows = first_rows(head, delimiter);
        let named = (0..rows.len()).find(|&row| is_header(&rows[row], &rows[..row], options));
        let row = named.unwrap_or(0);
        let columns = rows.get(row).map_or(0, Vec::len);
        let is_usual = delimiter == usual_delimiter;
        let rank = (
            named.is_some(),
            Reverse(row),
            is_usual && columns > 1,
            columns,
            is_usual,
        );
        (rank, delimiter)
    });
    let ((names_text, Reverse(row), ..), delimiter) =
        readings.into_iter().fold(readings[0], Ord::max);
    Header {
        delimiter,
        row,
        names_text,
    }
}

fn is_header(row: &[String], above: &[Vec<String>], options: &ReadOptions) -> bool {
    let names = |column: &str| find_column(row, column).is_some();
    let width = |row: &[String]| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    let is_title = |above: &Vec<String>| width(above) < width(row) || above[0].starts_with("sep=");
    // Below a row as wide as itself, one such name alone is data that happens to be that word.
    names(text_column(options)) && (above.iter().all(is_title) || names("id") || names("label"))
}

/// Whether input of no known format has a header, with rows to match below it.
pub(super) fn is_present(head: &[u8], options: &ReadOptions) -> bool {
    let header = find(head, b',', options);
    let rows = first_rows(head, header.delimiter);
    let Some((names, below)) = rows.get(header.row..).and_then(<[_]>::split_first) else {
        return false;
    };
    header.names_text && (below.is_empty() || below.iter().any(|row| row.len() == names.len()))
}

/// Whether one of the rows that could be a header has this name.
pub(super) fn mentions(head: &[u8], name: &str) -> bool {
    let mut rows = DELIMITERS
        .into_iter()
        .flat_map(|delimiter| first_rows(head, delimiter));
    rows.any(|row| find_column(&row, name).is_some())
}

/// Whether the first lines split evenly into columns, as prose does not.
pub(super) fn has_even_columns(head: &[u8]) -> bool {
    DELIMITERS.into_iter().any(|delimiter| {
        let rows = first_rows(head, delimiter);
        // The last may be cut short by the end of `head`.
        let [first, whole @ .., _] = &rows[..] else {
            return false;
        };
        let is_prose = delimiter != b'\t' && first.iter().any(|cell| cell.starts_with(' '));
        first.len() > 1
            && !is_prose
            && !whole.is_empty()
            && whole.iter().all(|row| row.len() == first.len())
    })
}

fn first_rows(head: &[u8], delimiter: u8) -> Vec<Vec<String>> {
    let rows = parser(head, delimiter).into_byte_records().flatten();
    let cells = |row: csv::ByteRecord| {
        row.iter()
            .map(|c| String::from_utf8_lossy(c).into())
            .collect()
    };
    rows.take(MOST_ROWS_ABOVE + 1).map(cells).collect()
}

pub(super) fn parser<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}
