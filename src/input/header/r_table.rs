//! Tables as only R's `write.table` makes them: with spaces between quoted cells, or with row names
//! that the header has no cell for.

use std::collections::HashSet;

use super::cells::{is_like_its_cells, is_sentence};
use super::head::{DELIMITERS, first_rows, is_cut, started_rows};
use crate::input::columns::find_column;
use crate::input::options::ReadOptions;

pub(in crate::input) struct RTable {
    pub delimiter: u8,
    pub names_text: bool,
    pub row_names: Option<RowNames>,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::input) enum RowNames {
    /// 1, 2, 3 and so on, as R gives by default.
    Counted,
    Own,
}

impl RTable {
    pub fn recognize(head: &[u8], options: &ReadOptions) -> Option<Self> {
        let mut delimiters = DELIMITERS.into_iter().chain([b' ']);
        delimiters.find_map(|delimiter| Self::with_delimiter(head, delimiter, options))
    }

    fn with_delimiter(head: &[u8], delimiter: u8, options: &ReadOptions) -> Option<Self> {
        let mut below = first_rows(head, delimiter);
        let names = (!below.is_empty()).then(|| below.remove(0))?;
        below.retain(|row| row.iter().any(|cell| !cell.trim().is_empty()));
        let mut lines = head
            .split(|byte| b"\r\n".contains(byte))
            .filter(|line| !line.is_empty());
        let first_line = lines.next()?;
        let is_row_quoted = lines.next()?.starts_with(b"\"");
        let quoted = Vec::from_iter(names.iter().map(|name| format!("\"{name}\"")));
        let is_quoted = first_line == quoted.join(&char::from(delimiter).to_string()).as_bytes();
        let text = find_column(
            &names,
            options.text_columns.first().map_or("text", String::as_str),
        );
        if below.is_empty() && is_quoted && is_cut(head) {
            // The first row is longer than the head, and was most likely cut in its text.
            let mut row = started_rows(head, delimiter).pop()?;
            let is_longer = match text {
                Some(text) => row.len() == text + 2,
                None => {
                    row.len() > names.len() || (delimiter == b' ' && is_row_quoted && row[0] == "1")
                }
            };
            let last = row.last()?.clone();
            row.resize(names.len() + usize::from(is_longer), last);
            below.push(row);
        }
        let len = below.first()?.len();
        let has_row_names = len == names.len() + 1
            && !options.no_header
            && starts_with_names(&below, delimiter, is_quoted && is_row_quoted, text);
        let is_spaced = delimiter == b' '
            && len == names.len()
            && len > 1
            && (is_quoted || (options.no_header && is_row_quoted && first_line.starts_with(b"\"")));
        let is_counted = below
            .iter()
            .zip(1..)
            .all(|(row, number)| row[0].parse() == Ok(number));
        let is_even = below.iter().all(|row| row.len() == len);
        (is_even && (has_row_names || is_spaced)).then_some(Self {
            delimiter,
            names_text: text.is_some(),
            row_names: has_row_names.then_some(if is_counted {
                RowNames::Counted
            } else {
                RowNames::Own
            }),
        })
    }
}

/// Whether the cell too many in each row is its first. It might also come from a delimiter in the
/// text or at the end, or the supposed header might be a title. `text` is the header's text column.
fn starts_with_names(
    rows: &[Vec<String>],
    delimiter: u8,
    is_quoted: bool,
    text: Option<usize>,
) -> bool {
    let column = |at: usize| {
        rows.iter()
            .filter_map(move |row| row.get(at).map(String::as_str))
    };
    let letters = |at: usize| {
        column(at)
            .flat_map(str::chars)
            .filter(|c| c.is_alphabetic())
            .count()
    };
    let are_distinct = HashSet::<&str>::from_iter(column(0)).len() == rows.len();
    let are_numbers = column(0).all(|name| name.parse::<u64>().is_ok());
    let is_data = |(at, cell): (usize, &String)| {
        is_sentence(cell)
            || cell.parse::<f64>().is_ok()
            || is_like_its_cells(cell, column(at).skip(1))
    };
    let is_below_header =
        text.is_some() || delimiter == b' ' || rows[0].iter().enumerate().any(is_data);
    let ends_empty = column(rows[0].len() - 1).all(|cell| cell.trim().is_empty());
    let finds_text = text.map(|text| letters(text + 1) > letters(text));
    let is_likely = match delimiter {
        _ if ends_empty => finds_text == Some(true) && (is_quoted || are_numbers),
        _ if is_quoted => true,
        b' ' => false,
        b'\t' => finds_text.unwrap_or(are_numbers),
        // Without quotation marks, a comma in the text is the likelier cause.
        _ => {
            are_numbers
                && text == Some(0)
                && !rows.iter().flatten().any(|cell| cell.starts_with(' '))
        }
    };
    are_distinct && is_below_header && is_likely
}
