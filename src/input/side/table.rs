//! One side file, read as a grid.

use std::fmt::Display;
use std::path::Path;

use encoding_rs::Encoding;

use super::row::SideRow;
use super::{delimited, json};
use crate::input::examine::{Found, examine};
use crate::input::format::Format;
use crate::input::json::starts_like_json;
use crate::input::options::ReadOptions;
use crate::input::row::{Fields, Naming};
use crate::input::source::Source;
use crate::{Error, Observer, Result};

/// Titles and notes may stand above a header.
const MAX_TITLE_ROWS: usize = 10;

/// A text file, CSV or TSV table, workbook, JSON or Parquet file, as rows of cells.
#[derive(Debug, Clone)]
pub(crate) struct SideTable {
    name: String,
    /// Without comments and blank lines.
    pub(super) rows: Vec<SideRow>,
    /// False for plain text, whose commas may be punctuation.
    is_table: bool,
    /// Whether the first row is certain to name the columns, as JSON's keys do.
    has_header: bool,
}

impl SideTable {
    /// Text is UTF-8, or what its byte order mark says. `encoding` is for a file that is neither.
    pub(crate) fn read(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self> {
        match Self::decode(path, None) {
            Err(Error::Input { .. }) if encoding.is_some() && path.is_file() => {
                Self::decode(path, encoding)
            }
            table => table,
        }
    }

    /// From what a JSON file would hold: an array of rows, or an object of columns.
    pub(crate) fn of_json(name: &str, value: &serde_json::Value) -> Result<Self> {
        let unfit = || {
            Error::input(
                name,
                "give a list of rows, or a mapping from names to columns",
            )
        };
        let grid = json::grid(value).ok_or_else(unfit)?;
        Ok(Self {
            name: name.to_owned(),
            rows: grid.rows,
            is_table: true,
            has_header: grid.has_header,
        })
    }

    fn decode(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self> {
        let source = Source::Path(path.to_owned());
        let name = source.to_string();
        let open = |format| {
            let options = ReadOptions {
                format: Some(format),
                encoding,
                no_header: true,
                ..Default::default()
            };
            examine(&source, &options, false)
        };
        let mut table = Self {
            name: name.clone(),
            rows: Vec::new(),
            is_table: true,
            has_header: false,
        };
        let mut found = open(Format::Document)?;
        if let Found::Plain(whole, _) = &mut found {
            let text = whole.next_record()?.map(|record| record.text);
            let text = text.unwrap_or_default();
            let format = Format::by_extension(path);
            let value = serde_json::from_str(&text).ok();
            if let Some(grid) = value.as_ref().and_then(json::grid) {
                table.rows = grid.rows;
                table.has_header = grid.has_header;
            } else if matches!(format, Some(Format::Json | Format::Jsonl))
                || starts_like_json(text.as_bytes())
            {
                found = open(Format::Json)?;
            } else {
                table.is_table =
                    matches!(format, Some(Format::Csv | Format::Tsv)) || text.starts_with("sep=");
                table.rows = delimited::rows(&text, format);
            }
        }
        match found {
            Found::Fields(fields) => table.take_rows(fields)?,
            Found::Foreign(kind) => return Err(kind.refusal(&name)),
            Found::Plain(..) | Found::Counts(..) => {}
        }
        Ok(table)
    }

    fn take_rows(&mut self, mut fields: Box<dyn Fields>) -> Result<()> {
        while let Some(row) = fields.next_row()? {
            let mut cells = Vec::new();
            for (column, value) in row.cells {
                cells.resize(cells.len().max(column + 1), String::new());
                value.as_str().clone_into(&mut cells[column]);
            }
            let line = row.line.unwrap_or(self.rows.len() as u64 + 1);
            self.rows.push(SideRow::of_cells(line, cells));
        }
        self.rows.retain(|row| !row.text.starts_with("# "));
        // A sheet's columns have only been numbered.
        let names = fields.names();
        self.has_header =
            fields.naming() == Naming::Keys || names.first().is_some_and(|name| name != "column_1");
        if self.has_header {
            self.rows.insert(0, SideRow::of_cells(1, names.to_vec()));
        }
        Ok(())
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_table(&self) -> bool {
        self.is_table
    }

    pub(crate) fn has_header(&self) -> bool {
        self.has_header
    }

    /// Without the empty rows that a spreadsheet leaves.
    pub(crate) fn filled_rows(&self) -> Vec<&SideRow> {
        Vec::from_iter(self.rows.iter().filter(|row| row.is_filled()))
    }

    /// For a table of three columns or more, which spaces may part too. Titles are left out, and so is
    /// any line that starts with `#`.
    pub(crate) fn spaced_rows(&self) -> Vec<SideRow> {
        let rows = self.filled_rows().into_iter();
        let rows = Vec::from_iter(rows.filter(|row| !row.text.starts_with('#')));
        let titles = rows.iter().take_while(|row| {
            self.is_table && (row.width() == 1 || row.is_remark()) && !row.text.starts_with(':')
        });
        match titles.count() {
            count if count < rows.len().min(MAX_TITLE_ROWS) && rows[count].width() > 2 => rows
                [count..]
                .iter()
                .map(|row| row.split_at_spaces())
                .collect(),
            _ => rows.iter().map(|row| row.split_at_spaces()).collect(),
        }
    }

    /// What `recognize` makes of the header, and the rows below it. Only titles may be above it.
    pub(crate) fn below_header<T>(
        &self,
        recognize: impl Fn(&SideRow) -> Option<T>,
    ) -> Option<(T, Vec<&SideRow>)> {
        let rows = self.filled_rows();
        (0..rows.len().min(MAX_TITLE_ROWS + 1)).find_map(|at| {
            let found = recognize(rows[at])?;
            let above = &rows[..at];
            let is_title = |row: &&SideRow| row.width() < rows[at].width() || row.is_remark();
            let follows_gap = above
                .last()
                .is_some_and(|last| last.line + 1 < rows[at].line);
            let is_header = above.iter().all(is_title) || (follows_gap && self.is_table);
            is_header.then(|| (found, rows[at + 1..].to_vec()))
        })
    }

    pub(crate) fn fault(&self, problem: impl Display) -> Error {
        Error::input(&self.name, problem)
    }

    pub(crate) fn fault_in(&self, row: &SideRow, problem: impl Display) -> Error {
        Error::input_line(&self.name, row.line, problem)
    }

    /// Says how the file was understood, with its first items.
    pub(crate) fn echo(
        &self,
        reading: impl Display,
        items: impl ExactSizeIterator<Item = String>,
        observer: &dyn Observer,
    ) -> Result<()> {
        const EXAMPLES: usize = 3;
        let more = match items.len().saturating_sub(EXAMPLES) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let shown = match Vec::from_iter(items.take(EXAMPLES)).join(", ") {
            shown if shown.is_empty() => "none".to_owned(),
            shown => shown,
        };
        let name = &self.name;
        observer.guess(&format!("{name} as {reading}: {shown}{more}"))
    }
}
