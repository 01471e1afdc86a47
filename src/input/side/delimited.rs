//! A side file's text to rows, with the delimiter and the parser of a table of documents.

use std::io;

use super::row::SideRow;
use crate::input::escapes::Unescaped;
use crate::input::format::Format;
use crate::input::header::{self, RTable};
use crate::input::options::ReadOptions;
use crate::input::quotes::RowCheck;

/// `format` is what the file's name says. A line that starts with `# ` is a comment.
pub(super) fn rows(text: &str, format: Option<Format>) -> Vec<SideRow> {
    let text = without_comments(text);
    let default_delimiter = match format {
        Some(Format::Tsv) => b'\t',
        _ => b',',
    };
    if let Some(table) = RTable::recognize(text.as_bytes(), &ReadOptions::default()) {
        return rows_from_r(&text, &table);
    }
    let delimiter = delimiter(&text, default_delimiter);
    // A quotation mark may be an entry of its own, and must not then swallow the lines after it.
    let has_quotes = match format {
        Some(Format::Csv | Format::Tsv) => {
            let mut check = RowCheck::new(text.as_bytes(), (delimiter, b'\n'), true);
            io::copy(&mut check, &mut io::sink()).is_ok()
        }
        _ => text.lines().all(|line| line.matches('"').count() % 2 == 0),
    };
    let mut parser = header::parser(text.as_bytes(), delimiter, has_quotes);
    let mut record = csv::StringRecord::new();
    let mut rows = Vec::new();
    let mut start = 0;
    let mut line = 1;
    while (parser.read_record(&mut record)).expect("rows of valid text may have any length") {
        let end = parser.position().byte() as usize;
        let passed = &text[start..end];
        let blank_lines = passed.len() - passed.trim_start_matches('\n').len();
        let cells = record.iter().map(str::to_owned).collect();
        let typed = passed.trim_matches(['\n', ' ']);
        rows.push(SideRow::typed(line + blank_lines as u64, typed, cells));
        line += passed.matches('\n').count() as u64;
        start = end;
    }
    rows.drain(..usize::from(text.starts_with("sep=")));
    rows.retain(|row| !row.text.trim().is_empty());
    rows
}

/// That of a table below titles, unless more lines have another, as they may where rows differ in length.
fn delimiter(text: &str, default_delimiter: u8) -> u8 {
    let [below_titles, from_top] = [false, true].map(|no_header| {
        let options = ReadOptions {
            no_header,
            ..Default::default()
        };
        header::find_delimited(text.as_bytes(), default_delimiter, &options).0
    });
    let lines_with = |delimiter: u8| {
        let lines = text.lines().take(header::FIRST_ROWS);
        lines
            .filter(|line| line.contains(char::from(delimiter)))
            .count()
    };
    match lines_with(from_top) > lines_with(below_titles) {
        true => from_top,
        false => below_titles,
    }
}

/// As `write.csv` would have written them, with an empty cell above any row names.
fn rows_from_r(text: &str, table: &RTable) -> Vec<SideRow> {
    let text = Unescaped::new(text.as_bytes(), table.delimiter, true);
    let records = header::parser(text, table.delimiter, true).into_records();
    let row = |(index, record): (usize, csv::StringRecord)| {
        let corner = (index == 0 && table.row_names.is_some()).then_some("");
        let cells = corner.into_iter().chain(&record).map(str::to_owned);
        SideRow::of_cells(
            record.position().map_or(1, csv::Position::line),
            cells.collect(),
        )
    };
    records.flatten().enumerate().map(row).collect()
}

/// Every line keeps its number, and ends in LF.
fn without_comments(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Files joined with `cat` keep their byte order marks.
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}'));
    let lines = lines.map(|line| if line.starts_with("# ") { "" } else { line });
    lines.flat_map(|line| [line, "\n"]).collect()
}
