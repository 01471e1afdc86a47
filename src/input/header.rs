//! Finding a table's header, and with it the delimiter.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::Read;

use super::bytes::HEAD_BYTES;
use super::columns::find_column;
use super::escapes::Unescaped;
use super::options::ReadOptions;

const DELIMITERS: [u8; 4] = *b",\t;|";
/// Titles, notes and Excel's `sep=` line may stand above the header.
const MOST_ROWS_ABOVE: usize = 10;
/// Those that are looked at.
pub(super) const FIRST_ROWS: usize = 40;

pub(super) struct Header {
    pub row: usize,
    pub names_text: bool,
    /// Set where each row has one cell more than the header, at its start.
    pub row_names: Option<RowNames>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowNames {
    /// 1, 2, 3 and so on, as R gives by default.
    Counted,
    Own,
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
    let mut candidates = first..rows.len().min(MOST_ROWS_ABOVE + 1);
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
    let len = usual_len(rows);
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
pub(super) fn find_delimited(head: &[u8], usual: u8, options: &ReadOptions) -> (u8, Header) {
    if let Some(table) = as_r_writes(head, options) {
        return table;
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
            delimiter == usual && columns > 1,
            if is_even || header.row == 0 {
                columns
            } else {
                0
            },
            delimiter == usual,
        );
        (rank, delimiter, header)
    });
    let best = readings.into_iter().max_by_key(|reading| reading.0);
    best.map_or(
        (usual, find(&[], None, options)),
        |(_, delimiter, header)| (delimiter, header),
    )
}

/// The delimiter and the header of a table as only R's `write.table` makes them: with spaces between
/// quoted cells, or with row names that the header has no cell for.
fn as_r_writes(head: &[u8], options: &ReadOptions) -> Option<(u8, Header)> {
    let mut lines = head
        .split(|byte| b"\r\n".contains(byte))
        .filter(|line| !line.is_empty());
    let first_line = lines.next()?;
    let is_row_quoted = lines.next().is_some_and(|line| line.starts_with(b"\""));
    DELIMITERS.into_iter().chain([b' ']).find_map(|delimiter| {
        let rows = first_rows(head, delimiter);
        let (names, below) = rows.split_first()?;
        let len = below.first()?.len();
        let quoted = Vec::from_iter(names.iter().map(|name| format!("\"{name}\"")));
        let is_quoted = first_line == quoted.join(&char::from(delimiter).to_string()).as_bytes();
        let text = find_column(
            names,
            options.text_columns.first().map_or("text", String::as_str),
        );
        let has_row_names = len == names.len() + 1
            && !options.no_header
            && starts_with_names(below, delimiter, is_quoted && is_row_quoted, text);
        let is_spaced = delimiter == b' '
            && len == names.len()
            && (is_quoted || (options.no_header && is_row_quoted && first_line.starts_with(b"\"")))
            && len > 1;
        let is_counted = below
            .iter()
            .zip(1..)
            .all(|(row, number)| row[0].parse() == Ok(number));
        let header = Header {
            row: 0,
            names_text: text.is_some(),
            row_names: has_row_names.then_some(if is_counted {
                RowNames::Counted
            } else {
                RowNames::Own
            }),
        };
        let is_even = below.iter().all(|row| row.len() == len);
        (is_even && (has_row_names || is_spaced)).then_some((delimiter, header))
    })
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
fn usual_len(rows: &[Vec<String>]) -> usize {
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

/// Whether a supposed name is one more value of its column, as `doc1` is above `doc2`.
pub(super) fn is_like_its_cells<'a>(
    name: &str,
    mut cells: impl Iterator<Item = &'a str> + Clone,
) -> bool {
    let shape = |text: &str| text.trim().replace(|c: char| c.is_ascii_digit(), "");
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let is_numbered_alike =
        |first| has_digit(name) && has_digit(first) && shape(name) == shape(first);
    cells.clone().next().is_some_and(is_numbered_alike)
        || cells.any(|cell| cell.trim() == name.trim())
}

/// Whether a name has letters and the cells below it have none, which no row of data would do.
pub(super) fn is_unlike_its_cells<'a>(name: &str, cells: impl Iterator<Item = &'a str>) -> bool {
    let (has_letter, mut cells) = (
        |text: &str| text.contains(char::is_alphabetic),
        cells.peekable(),
    );
    has_letter(name) && cells.peek().is_some() && !cells.any(has_letter)
}

/// Whether a supposed name is prose. A survey's question is a name.
pub(super) fn is_sentence(name: &str) -> bool {
    let is_long = name.split_whitespace().count() > 3
        || (!name.is_ascii() && name.chars().count() > 30)
        || name.contains('。');
    is_long && !name.contains(['?', '？']) && !name.trim_end().ends_with([':', ')', ']'])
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
        || (head.starts_with(b"\"") && as_r_writes(head, options).is_some())
}

fn first_gap(head: &[u8], delimiter: u8) -> Option<usize> {
    let mut was_empty = false;
    parser(head, delimiter, true)
        .into_byte_records()
        .flatten()
        .take(MOST_ROWS_ABOVE + 1)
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

fn first_rows(head: &[u8], delimiter: u8) -> Vec<Vec<String>> {
    let has_quotes = !is_web_of_science(head);
    let rows = parser(
        Unescaped::new(head, delimiter, has_quotes),
        delimiter,
        has_quotes,
    )
    .into_byte_records()
    .flatten();
    let cells = |row: csv::ByteRecord| {
        row.iter()
            .map(|c| String::from_utf8_lossy(c).into())
            .collect()
    };
    let mut rows: Vec<Vec<String>> = rows.take(FIRST_ROWS + 1).map(cells).collect();
    // The last may have been cut short with the head.
    if rows.len() > FIRST_ROWS || (head.len() >= HEAD_BYTES && rows.len() > 1) {
        rows.pop();
    }
    rows
}

/// Its tab-delimited export has two-letter names, and quotes nothing.
pub(super) fn is_web_of_science(head: &[u8]) -> bool {
    let names = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let has = |name: &[u8]| {
        names
            .split(|&byte| byte == b'\t')
            .any(|cell| cell.trim_ascii() == name)
    };
    head.starts_with(b"PT\t") && has(b"TI") && has(b"AB")
}

pub(super) fn parser<R: Read>(text: R, delimiter: u8, has_quotes: bool) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .quoting(has_quotes)
        .from_reader(text)
}
