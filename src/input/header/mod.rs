//! Finding a table's header, and with it the delimiter.

mod cells;
mod head;
mod r_table;

use std::cmp::Reverse;

use super::columns::find_column;
use super::options::ReadOptions;
pub(super) use cells::{is_like_its_cells, is_sentence, is_unlike_its_cells};
use head::{DELIMITERS, MAX_ROWS_ABOVE, first_gap, first_rows};
pub(super) use head::{FIRST_ROWS, is_web_of_science, parser};
pub(super) use r_table::{RTable, RowNames};

pub(super) struct Header {
    pub row: usize,
    pub names_text: bool,
    /// Set where each row has one cell more than the header, at its start.
    pub row_names: Option<RowNames>,
}

/// The first row that names the text column. Failing that, the first that is as full as the rows below.
///
/// `gap` is the first row that follows an empty one.
pub(super) fn find(rows: &[Vec<String>], gap: Option<usize>, options: &ReadOptions) -> Header {
    let first = usize::from(rows.first().is_some_and(|row| is_separator_line(row)));
    if options.no_header {
        return Header {
            row: first,
            names_text: false,
            row_names: None,
        };
    }
    let mut candidates = first..rows.len().min(MAX_ROWS_ABOVE + 1);
    let text = options.text_columns.first().map_or("text", String::as_str);
    let is_header = |at: usize| {
        let Some(column) = find_column(&rows[at], text) else {
            return false;
        };
        let names = |column: &str| find_column(&rows[at], column).is_some();
        let is_title = |above: &Vec<String>| width(above) < width(&rows[at]) || is_remark(above);
        let recurs = rows[at + 1..]
            .iter()
            .any(|row| row.get(column) == rows[at].get(column));
        // Below a row as wide as itself, one such name alone is data that happens to be that word.
        rows[first..at].iter().all(is_title)
            || names("id")
            || names("label")
            || (!recurs && (gap == Some(at) || !options.text_columns.is_empty()))
    };
    let named = candidates.clone().find(|&row| is_header(row));
    let len = commonest_len(rows);
    let fullest = rows
        .iter()
        .filter(|row| row.len() == len)
        .map(|row| width(row))
        .max()
        .unwrap_or(0);
    // A header may lack the name of a column that someone has scribbled in.
    let is_full = |row: &[String]| {
        !is_remark(row)
            && (width(row) >= fullest.max(1) || (width(row) > 2 && 2 * width(row) > fullest))
    };
    let row = named.or_else(|| candidates.find(|&row| is_full(&rows[row])));
    Header {
        row: row.unwrap_or(first),
        names_text: named.is_some(),
        row_names: None,
    }
}

/// The delimiter under which the first rows make the best table, and that table's header.
pub(super) fn find_delimited(
    head: &[u8],
    default_delimiter: u8,
    options: &ReadOptions,
) -> (u8, Header) {
    if let Some(table) = RTable::recognize(head, options) {
        let header = Header {
            row: 0,
            names_text: table.names_text,
            row_names: table.row_names,
        };
        return (table.delimiter, header);
    }
    let readings = DELIMITERS.map(|delimiter| {
        let rows = first_rows(head, delimiter);
        let header = find(&rows, first_gap(head, delimiter), options);
        let table = rows.get(header.row..).unwrap_or_default();
        let columns = table.first().map_or(0, Vec::len);
        let even = table.iter().filter(|row| has_len(row, columns)).count();
        let is_even = columns > 1 && 2 * even > table.len() && 2 * table.len() > rows.len().min(5);
        let rank = (
            head.starts_with(&[b"sep=", &[delimiter][..]].concat()),
            header.names_text.then_some(Reverse(header.row)),
            is_even || header.names_text,
            // Commas in the prose of a table with semicolons do not come evenly.
            (is_even && even == table.len() && !header.names_text).then_some(Reverse(header.row)),
            delimiter == default_delimiter && columns > 1,
            if is_even || header.row == 0 {
                columns
            } else {
                0
            },
            delimiter == default_delimiter,
        );
        (rank, delimiter, header)
    });
    let best = readings.into_iter().max_by_key(|reading| reading.0);
    best.map_or(
        (default_delimiter, find(&[], None, options)),
        |(_, delimiter, header)| (delimiter, header),
    )
}

/// The number of columns up to the last that one of the first rows fills.
pub(super) fn filled_len(head: &[u8], delimiter: u8) -> usize {
    let len = |row: &Vec<String>| row.iter().rposition(|cell| !cell.trim().is_empty());
    let rows = first_rows(head, delimiter);
    rows.iter().filter_map(len).max().map_or(0, |last| last + 1)
}

pub(super) fn is_separator_line(row: &[String]) -> bool {
    row.len() <= 2
        && row
            .first()
            .is_some_and(|cell| cell.starts_with("sep=") && cell.len() <= 5)
}

/// Its filled cells, and the first of several though it be empty, as above an index.
fn width(row: &[String]) -> usize {
    let is_filled = |cell: &&String| !cell.trim().is_empty();
    match row.iter().filter(is_filled).count() {
        filled @ 2.. if !is_filled(&&row[0]) => filled + 1,
        1 if row.len() == 2 && !is_filled(&&row[0]) => 2,
        filled => filled,
    }
}

/// Such as `Exported:` and a date.
fn is_remark(row: &[String]) -> bool {
    width(row) <= 2
        && row
            .first()
            .is_some_and(|cell| cell.trim_end().ends_with(':'))
        && row.len() > 1
}

/// Some programs end each row but the header with a delimiter.
fn has_len(row: &[String], len: usize) -> bool {
    row.get(len..)
        .is_some_and(|rest| rest.iter().all(|cell| cell.trim().is_empty()))
}

/// The commonest number of cells in the later half of the rows, which is past any titles.
fn commonest_len(rows: &[Vec<String>]) -> usize {
    let lens = || rows[rows.len() / 2..].iter().map(Vec::len);
    lens()
        .max_by_key(|&len| (lens().filter(|&other| other == len).count(), Reverse(len)))
        .unwrap_or(0)
}

/// A header's cells as the names of columns, without the empty ones at its end.
pub(super) fn names(mut cells: Vec<String>, options: &ReadOptions) -> Vec<String> {
    if options.no_header {
        cells.fill(String::new());
    } else {
        while cells.pop_if(|name| name.trim().is_empty()).is_some() {}
    }
    // Such as the index that pandas and R write first.
    for (name, number) in cells
        .iter_mut()
        .zip(1..)
        .filter(|(name, _)| name.trim().is_empty())
    {
        *name = format!("column_{number}");
    }
    cells
}

/// Whether input of no known format has a header, with rows to match below it.
pub(super) fn is_present(head: &[u8], options: &ReadOptions) -> bool {
    let (delimiter, header) = find_delimited(head, b',', options);
    if header.row_names.is_some() || delimiter == b' ' {
        return true;
    }
    let rows = first_rows(head, delimiter);
    let Some((names, below)) = rows.get(header.row..).and_then(<[_]>::split_first) else {
        return false;
    };
    if header.names_text {
        return below.is_empty() || below.iter().any(|row| row.len() == names.len());
    }
    let is_name = |(column, name): (usize, &String)| {
        !is_sentence(name) && !is_like_its_cells(name, below.iter().map(|row| row[column].as_str()))
    };
    // Lists of keywords have even columns too, but none of them holds prose.
    let has_prose = below.iter().flatten().any(|cell| is_sentence(cell));
    let is_proof = |(column, name): (usize, &String)| {
        is_unlike_its_cells(name, below.iter().map(|row| row[column].as_str()))
    };
    is_even(&rows[header.row..], delimiter)
        && has_prose
        && (names.iter().enumerate().all(is_name) || names.iter().enumerate().any(is_proof))
}

/// Whether the first lines split evenly into columns, as prose does not.
pub(super) fn has_even_columns(head: &[u8]) -> bool {
    DELIMITERS
        .into_iter()
        .any(|delimiter| is_even(&first_rows(head, delimiter), delimiter))
}

fn is_even(rows: &[Vec<String>], delimiter: u8) -> bool {
    let [first, below @ ..] = rows else {
        return false;
    };
    let is_prose = delimiter != b'\t' && first.iter().any(|cell| cell.starts_with(' '));
    first.len() > 1
        && !is_prose
        && below.len() > 1
        && below.iter().all(|row| has_len(row, first.len()))
}

/// Whether a file of no known format is a table with tabs between its cells, or one of R's.
pub(super) fn is_tabbed(head: &[u8], options: &ReadOptions) -> bool {
    let rows = first_rows(head, b'\t');
    let has_names = rows
        .first()
        .is_some_and(|names| names.len() > 1 && !names[1].is_empty());
    (has_names && is_even(&rows, b'\t') && is_present(head, options))
        || (head.starts_with(b"\"") && RTable::recognize(head, options).is_some())
}
