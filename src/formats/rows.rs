//! Rows of results as an aligned table, CSV, JSON Lines or Parquet.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use unicode_width::UnicodeWidthStr;

use super::cell::Cell;
use super::escape::{inert, printable, printable_cell, write_json};
#[cfg(feature = "tables")]
use super::parquet::ParquetRows;
use super::table::Table;
use crate::progress::stop_if_cancelled;
use crate::{Error, Feature, Result};

/// What a user's column gains if its name is one of ours.
const CLASH_SUFFIX: &str = "_original";

/// The name of a user's column that stands before these of ours, which keep their names.
pub(crate) fn name_before(name: &str, ours: &[&str]) -> String {
    match ours.contains(&name) {
        true => format!("{name}{CLASH_SUFFIX}"),
        false => name.to_owned(),
    }
}

/// A table is aligned this many cells at a time, so that a long one is never held whole.
const CELLS_ALIGNED_TOGETHER: usize = 1 << 20;

/// How a [`RowWriter`] lays out its rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowFormat {
    /// Aligned columns for people to read, with numbers rounded.
    Table,
    /// CSV or the like, with this byte between cells.
    Delimited(u8),
    /// A JSON object on each line.
    JsonLines,
    /// Parquet with the columns of CSV, typed and exact. It needs [`Feature::Tables`].
    Parquet,
}

/// Writes rows of [`Cell`]s in any [`RowFormat`].
pub struct RowWriter<'a> {
    out: &'a mut dyn Write,
    destination: &'a str,
    format: RowFormat,
    names: Vec<String>,
    vector_prefix: &'a str,
    vector_names: Vec<String>,
    has_started: bool,
    /// Table rows that wait for their widths, and whether each column holds numbers.
    waiting: Vec<Vec<String>>,
    columns: Vec<(usize, bool)>,
    #[cfg(feature = "tables")]
    parquet: Option<ParquetRows>,
    kept: Option<&'a mut Table>,
}

impl<'a> RowWriter<'a> {
    /// Starts rows whose fields have these `names`. `destination` is what errors call `out`.
    pub fn new(
        out: &'a mut dyn Write,
        destination: &'a str,
        format: RowFormat,
        names: &[&str],
    ) -> Self {
        Self {
            out,
            destination,
            format,
            names: names.iter().map(|&name| name.to_owned()).collect(),
            vector_prefix: "",
            vector_names: Vec::new(),
            has_started: false,
            waiting: Vec::new(),
            columns: Vec::new(),
            #[cfg(feature = "tables")]
            parquet: None,
            kept: None,
        }
    }

    /// Puts the rows of JSON Lines in `table`, if there is one, and writes nothing.
    pub(crate) fn keeping_in(self, table: Option<&'a mut Table>) -> Self {
        Self {
            kept: table,
            ..self
        }
    }

    /// Names a vector's columns `{prefix}0`, `{prefix}1` and so on.
    pub(crate) fn name_vector_columns(&mut self, prefix: &'a str) {
        self.vector_prefix = prefix;
    }

    /// Gives each of a vector's columns its whole name instead.
    pub(crate) fn set_vector_columns(&mut self, names: Vec<String>) {
        self.vector_names = names;
    }

    /// Adds a row, with a cell for each field.
    pub fn write(&mut self, cells: &[Cell]) -> Result<()> {
        stop_if_cancelled();
        self.format.check(self.destination)?;
        let written = self.try_write(cells);
        written.map_err(|cause| Error::write(self.destination, cause))
    }

    /// Writes whatever is still held back. The output is not whole until this is called.
    pub fn finish(mut self) -> Result<()> {
        self.format.check(self.destination)?;
        // A file with no rows still needs its header.
        let header = match self.has_started {
            true => Ok(()),
            false => self.start(&vec![Cell::Text(""); self.names.len()]),
        };
        let written = header.and_then(|()| self.write_waiting());
        #[cfg(feature = "tables")]
        let written = match self.parquet.take() {
            Some(rows) => written.and_then(|()| rows.finish(self.out)),
            None => written,
        };
        let written = written.and_then(|()| self.out.flush());
        written.map_err(|cause| Error::write(self.destination, cause))
    }

    fn try_write(&mut self, cells: &[Cell]) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_started, true) {
            self.start(cells)?;
        }
        if let Some(table) = &mut self.kept {
            table.push(cells);
            return Ok(());
        }
        if self.format == RowFormat::JsonLines {
            write_json(self.out, &Object(&self.names, cells))?;
            return writeln!(self.out);
        }
        #[cfg(feature = "tables")]
        if let Some(rows) = &mut self.parquet {
            return rows.write(cells, &|cell, row| self.format.spell(cell, row), self.out);
        }
        let mut row = Vec::with_capacity(self.columns.len());
        cells
            .iter()
            .for_each(|cell| self.format.spell(cell, &mut row));
        self.write_flat(row)
    }

    /// Settles the names, now that the first row shows how long a vector is.
    fn start(&mut self, cells: &[Cell]) -> io::Result<()> {
        let mut flat = Vec::new();
        for (name, cell) in self.names.iter().zip(cells) {
            let is_vector = matches!(
                cell,
                Cell::Vector(_) | Cell::Named(..) | Cell::NamedCounts(..)
            );
            let is_number = is_vector
                || matches!(
                    cell,
                    Cell::Count(_)
                        | Cell::Integer(_)
                        | Cell::Number(_)
                        | Cell::Single(_)
                        | Cell::Chance(_)
                        | Cell::Missing
                );
            match is_vector && self.format != RowFormat::JsonLines {
                true => flat.extend(self.places(cell).into_iter().map(|name| (name, true))),
                false => flat.push((name.clone(), is_vector)),
            }
            self.columns.resize(flat.len(), (0, is_number));
        }
        // A user's column must not hide one of ours, which come first or are the vector.
        let vector_names = flat.iter().filter(|(_, is_vector)| *is_vector);
        let mut taken: HashSet<String> = vector_names.map(|(name, _)| name.clone()).collect();
        for (name, is_vector) in &mut flat {
            while !*is_vector && !taken.insert(name.clone()) {
                name.push_str(CLASH_SUFFIX);
            }
        }
        self.names = flat.into_iter().map(|(name, _)| name).collect();
        if let Some(table) = self.kept.take() {
            for (name, cell) in self.names.iter().zip(cells) {
                table.add_column(name.clone(), cell, self.places(cell));
            }
            self.kept = Some(table);
        }
        #[cfg(feature = "tables")]
        if self.format == RowFormat::Parquet {
            self.parquet = Some(ParquetRows::new(self.names.clone()));
        }
        if matches!(self.format, RowFormat::JsonLines | RowFormat::Parquet) {
            return Ok(());
        }
        let header = self
            .names
            .iter()
            .map(|name| self.format.safe(name))
            .collect();
        self.write_flat(header)
    }

    /// The names of the columns that a vector is spread over.
    fn places(&self, cell: &Cell) -> Vec<String> {
        let prefix = self.vector_prefix;
        let numbered = |place: usize| {
            let name = self.vector_names.get(place).cloned();
            name.unwrap_or_else(|| format!("{prefix}{place}"))
        };
        match cell {
            Cell::Vector(values) => (0..values.len()).map(numbered).collect(),
            Cell::Named(names, _) | Cell::NamedCounts(names, _) => {
                names.iter().map(|name| format!("{prefix}{name}")).collect()
            }
            _ => Vec::new(),
        }
    }

    fn write_flat(&mut self, row: Vec<String>) -> io::Result<()> {
        if let RowFormat::Delimited(delimiter) = self.format {
            return self.write_delimited(&row, delimiter);
        }
        self.waiting.push(row);
        if self.waiting.len() * self.columns.len() >= CELLS_ALIGNED_TOGETHER {
            self.write_waiting()?;
        }
        Ok(())
    }

    fn write_delimited(&mut self, row: &[String], delimiter: u8) -> io::Result<()> {
        // Setting up a writer takes longer than a short row, and most rows need no quotes.
        let is_special = |byte: u8| byte == delimiter || matches!(byte, b'"' | b'\r' | b'\n');
        let is_blank = row.iter().all(String::is_empty);
        if !is_blank && !row.iter().any(|cell| cell.bytes().any(is_special)) {
            for (at, cell) in (1..).zip(row) {
                let end = if at == row.len() { b'\n' } else { delimiter };
                self.out.write_all(cell.as_bytes())?;
                self.out.write_all(&[end])?;
            }
            return Ok(());
        }
        let mut line = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .buffer_capacity(256)
            .from_writer(Vec::new());
        line.write_record(row)?;
        let line = line.into_inner().map_err(|error| error.into_error())?;
        self.out.write_all(&line)
    }

    fn write_waiting(&mut self) -> io::Result<()> {
        /// One long cell should not push every row's other columns out of sight.
        const WIDEST_PADDING: usize = 80;
        for row in &self.waiting {
            for ((width, _), cell) in self.columns.iter_mut().zip(row) {
                *width = cell.width().min(WIDEST_PADDING).max(*width);
            }
        }
        for row in self.waiting.drain(..) {
            let mut line = String::new();
            for (cell, &(width, is_number)) in row.iter().zip(&self.columns) {
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                let parts = if is_number {
                    [&padding, cell]
                } else {
                    [cell, &padding]
                };
                line.extend([parts[0], parts[1], "  "]);
            }
            writeln!(self.out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

impl RowFormat {
    /// Fails if this build cannot write the format. `destination` is what the error calls the file.
    pub(crate) fn check(self, destination: impl Display) -> Result<Self> {
        if self == Self::Parquet {
            Feature::Tables.require(format_args!("writing {destination} as Parquet"))?;
        }
        Ok(self)
    }

    fn safe(self, text: &str) -> String {
        match self {
            Self::Table => printable(text).into_owned(),
            Self::Delimited(_) => inert(&printable_cell(text)).into_owned(),
            Self::JsonLines | Self::Parquet => text.to_owned(),
        }
    }

    fn spell(self, cell: &Cell, row: &mut Vec<String>) {
        let number = |value: &dyn Display| match self {
            Self::Table => format!("{value:.4}"),
            _ => value.to_string(),
        };
        match *cell {
            Cell::Text(text) => row.push(self.safe(text)),
            Cell::Count(count) => row.push(count.to_string()),
            Cell::Integer(integer) => row.push(integer.to_string()),
            Cell::Named(_, values) => row.extend(values.iter().map(|value| number(value))),
            Cell::NamedCounts(_, counts) => row.extend(counts.iter().map(u64::to_string)),
            Cell::Grid(grid) => {
                let lines = grid
                    .iter()
                    .map(|line| Vec::from_iter(line.iter().map(u64::to_string)).join(" "));
                row.push(Vec::from_iter(lines).join("; "));
            }
            Cell::Chance(value) if value < 1e-3 && self == Self::Table => {
                row.push(format!("{value:.1e}"))
            }
            Cell::Chance(value) if value < 1e-3 => row.push(format!("{value:e}")),
            Cell::Number(value) | Cell::Chance(value) => row.push(number(&value)),
            Cell::Single(value) => row.push(number(&value)),
            Cell::Weights(weights) => {
                let pairs = weights
                    .iter()
                    .map(|(term, weight)| format!("{term}:{}", number(weight)));
                row.push(self.safe(&Vec::from_iter(pairs).join(", ")));
            }
            Cell::Missing | Cell::MissingText if self == Self::Table => row.push("-".to_owned()),
            Cell::Missing | Cell::MissingText => row.push(String::new()),
            Cell::Flag(flag) => row.push(flag.to_string()),
            Cell::Words(words) => {
                let has_phrases = words.iter().any(|word| word.contains(' '));
                row.push(self.safe(&words.join(if has_phrases { ", " } else { " " })));
            }
            Cell::Numbers(values) => {
                let values: Vec<String> = values.iter().map(|value| number(value)).collect();
                row.push(self.safe(&values.join(" ")));
            }
            Cell::Vector(values) => row.extend(values.iter().map(|value| number(value))),
        }
    }
}

struct Object<'a>(&'a [String], &'a [Cell<'a>]);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}
