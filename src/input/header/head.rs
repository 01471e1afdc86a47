//! The rows in a file's first bytes, under a given delimiter.

use std::io::Read;

use crate::input::bytes::HEAD_BYTES;
use crate::input::escapes::Unescaped;

pub(super) const DELIMITERS: [u8; 4] = *b",\t;|";
/// Titles, notes and Excel's `sep=` line may stand above the header.
pub(super) const MAX_ROWS_ABOVE: usize = 10;
/// Those that are looked at.
pub(in crate::input) const FIRST_ROWS: usize = 40;

pub(super) fn first_gap(head: &[u8], delimiter: u8) -> Option<usize> {
    let mut was_empty = false;
    parser(head, delimiter, true)
        .into_byte_records()
        .flatten()
        .take(MAX_ROWS_ABOVE + 1)
        .position(|row| {
            // A row's position is before the blank lines that the parser skips, and before the LF of a CRLF.
            let rest = &head[row.position().map_or(0, |start| start.byte() as usize)..];
            let ends_crlf =
                head[..head.len() - rest.len()].ends_with(b"\r") && rest.starts_with(b"\n");
            let follows_blank = matches!(rest.get(usize::from(ends_crlf)), Some(b'\n' | b'\r'));
            let is_empty = row.as_slice().trim_ascii().is_empty();
            (std::mem::replace(&mut was_empty, is_empty) || follows_blank) && !is_empty
        })
}

/// Those that are whole.
pub(super) fn first_rows(head: &[u8], delimiter: u8) -> Vec<Vec<String>> {
    let mut rows = started_rows(head, delimiter);
    if rows.len() > FIRST_ROWS || (is_cut(head) && rows.len() > 1) {
        rows.pop();
    }
    rows
}

/// The last may have been cut short with the head.
pub(super) fn started_rows(head: &[u8], delimiter: u8) -> Vec<Vec<String>> {
    let has_quotes = !is_web_of_science(head);
    let text = Unescaped::new(head, delimiter, has_quotes);
    let rows = parser(text, delimiter, has_quotes)
        .into_byte_records()
        .flatten();
    let cells = |row: csv::ByteRecord| {
        row.iter()
            .map(|c| String::from_utf8_lossy(c).into())
            .collect()
    };
    rows.take(FIRST_ROWS + 1).map(cells).collect()
}

pub(super) fn is_cut(head: &[u8]) -> bool {
    head.len() >= HEAD_BYTES
}

/// Its tab-delimited export has two-letter names, and quotes nothing.
pub(in crate::input) fn is_web_of_science(head: &[u8]) -> bool {
    let names = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let has = |name: &[u8]| {
        names
            .split(|&byte| byte == b'\t')
            .any(|cell| cell.trim_ascii() == name)
    };
    head.starts_with(b"PT\t") && has(b"TI") && has(b"AB")
}

pub(in crate::input) fn parser<R: Read>(
    text: R,
    delimiter: u8,
    has_quotes: bool,
) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .quoting(has_quotes)
        .from_reader(text)
}
