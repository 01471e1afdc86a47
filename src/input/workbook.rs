//! A sheet of an Excel or OpenDocument workbook.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};

use calamine::{
    Data, DataRef, Ods, Reader as _, SheetType, SheetVisible, Sheets, Xls, XlsError, Xlsb, Xlsx,
};
use zip::ZipArchive;

use super::columns::{find_column, listed};
use super::guard::{guarded, unreadable};
use super::limits::{MAX_COLUMNS, check_expansion};
use super::options::ReadOptions;
use super::record::Remark;
use super::row::{Fields, Naming, Row, Value};
use super::{dates, foreign, header};
use crate::message::field;
use crate::{Error, Result};

const WHAT: &str = "workbook";

type Book = Sheets<BufReader<File>>;
/// The rows that have a cell, by their numbers from 1, with those cells by their columns.
type Sheet = Vec<(u64, Vec<(usize, String)>)>;

/// The sheet to read, or what else the file is. `kind` is what the file is by its first bytes.
pub(super) fn open(
    file: File,
    kind: &'static str,
    name: String,
    options: &ReadOptions,
) -> Result<std::result::Result<Box<dyn Fields>, &'static str>> {
    let packed = file
        .metadata()
        .map_err(|cause| Error::read(&name, cause))?
        .len();
    guarded(&name, WHAT, || {
        let book = match kind {
            foreign::ZIP => zipped(BufReader::new(file), packed, &name)?,
            _ => match Xls::new(BufReader::new(
                file.try_clone()
                    .map_err(|cause| Error::read(&name, cause))?,
            )) {
                Ok(book) => Ok(Sheets::Xls(book)),
                Err(XlsError::Password) => Err(LOCKED),
                Err(_) => match Xlsx::new(BufReader::new(file)) {
                    Err(calamine::XlsxError::Password) => Err(LOCKED),
                    _ => Err(kind),
                },
            },
        };
        Ok(match book {
            Ok(book) => {
                let mut workbook = Workbook {
                    book,
                    name: &name,
                    unsaved: 0,
                    packed,
                };
                Ok(Box::new(workbook.choose(options)?) as Box<dyn Fields>)
            }
            Err(kind) => Err(kind),
        })
    })
}

const LOCKED: &str = "an Office file with a password";

/// The workbook, or what else the archive is.
fn zipped(
    mut file: BufReader<File>,
    packed: u64,
    name: &str,
) -> Result<std::result::Result<Book, &'static str>> {
    let damaged =
        |cause: &dyn std::fmt::Display| unreadable(name, "Excel file or zip archive", cause);
    let mut archive = ZipArchive::new(&mut file).map_err(|cause| damaged(&cause))?;
    let mut media_type = String::new();
    if let Ok(entry) = archive.by_name("mimetype") {
        entry
            .take(100)
            .read_to_string(&mut media_type)
            .unwrap_or_default();
    }
    let has = |entry: &str| archive.index_for_name(entry).is_some();
    let is_xlsx = has("xl/workbook.xml");
    let is_xlsb = has("xl/workbook.bin");
    if !is_xlsx && !is_xlsb && !media_type.contains("spreadsheet") {
        return Ok(Err(foreign::zipped_kind(has)));
    }
    // The sizes that an archive states need not be true.
    let mut unpacked = 0;
    let mut piece = vec![0; 1 << 16];
    for entry in 0..archive.len() {
        let mut entry = archive.by_index(entry).map_err(|cause| damaged(&cause))?;
        while let read @ 1.. = entry.read(&mut piece).map_err(|cause| damaged(&cause))? {
            unpacked += read as u64;
            check_expansion(packed, unpacked).map_err(|problem| Error::input(name, problem))?;
        }
    }
    file.rewind()
        .map_err(|cause: io::Error| Error::read(name, cause))?;
    Ok(Ok(if is_xlsx {
        Sheets::Xlsx(Xlsx::new(file).map_err(|cause| damaged(&cause))?)
    } else if is_xlsb {
        Sheets::Xlsb(Xlsb::new(file).map_err(|cause| damaged(&cause))?)
    } else {
        Sheets::Ods(Ods::new(file).map_err(|cause| damaged(&cause))?)
    }))
}

struct Workbook<'a> {
    book: Book,
    name: &'a str,
    packed: u64,
    /// Formulas without a value in the sheet last read.
    unsaved: u64,
}

impl Workbook<'_> {
    /// The sheet that was asked for, or else the only one with cells, or with the text's column.
    fn choose(&mut self, options: &ReadOptions) -> Result<Rows> {
        let sheets = self.book.sheets_metadata().to_vec();
        let titles = Vec::from_iter(sheets.iter().map(|sheet| sheet.name.as_str()));
        if let Some(wanted) = &options.sheet {
            let numbered = || {
                wanted
                    .parse::<usize>()
                    .ok()?
                    .checked_sub(1)
                    .filter(|&at| at < titles.len())
            };
            let Some(at) = find_column(&titles, wanted).or_else(numbered) else {
                let problem = format!(
                    "there is no sheet `{wanted}`\n  The sheets are {}. Name one with {}.",
                    listed(&titles),
                    field("sheet")
                );
                return Err(Error::input(self.name, problem));
            };
            return self.rows(titles[at], options);
        }
        let mut filled = Vec::new();
        for sheet in sheets.iter().filter(|sheet| {
            sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
        }) {
            filled.extend(
                Some(self.rows(&sheet.name, options)?).filter(|rows| !rows.names.is_empty()),
            );
        }
        let titles = Vec::from_iter(filled.iter().map(|rows| rows.title.clone()));
        filled.retain(|rows| titles.len() == 1 || rows.names_text);
        match <[Rows; 1]>::try_from(filled) {
            Ok([rows]) => Ok(Rows {
                has_rivals: titles.len() > 1,
                ..rows
            }),
            Err(_) if titles.is_empty() => Err(Error::input(self.name, "there are no documents")),
            Err(_) => {
                let problem = format!(
                    "several sheets have data\n  They are {}. Name one with {}, or save it in a file of its own.",
                    listed(&titles),
                    field("sheet")
                );
                Err(Error::input(self.name, problem))
            }
        }
    }

    fn rows(&mut self, title: &str, options: &ReadOptions) -> Result<Rows> {
        let mut sheet = self.cells(title)?;
        let columns = || sheet.iter().flat_map(|row| &row.1).map(|cell| cell.0);
        let left = columns().min().unwrap_or(0);
        let right = columns().max().unwrap_or(0);
        sheet
            .iter_mut()
            .flat_map(|row| &mut row.1)
            .for_each(|cell| cell.0 -= left);
        let spread = |(_, cells): &(u64, Vec<(usize, String)>)| {
            let mut row = vec![String::new(); right + 1 - left];
            cells
                .iter()
                .for_each(|(column, cell)| row[*column].clone_from(cell));
            row
        };
        let mut first = Vec::from_iter(sheet.iter().take(header::FIRST_ROWS).map(spread));
        let gap = sheet
            .windows(2)
            .position(|pair| pair[1].0 > pair[0].0 + 1)
            .map(|before| before + 1);
        let header = header::find(&first, gap, options);
        let mut names = Vec::new();
        if header.row < first.len() {
            // Cells beside the table have no name, and cannot have slipped as in a CSV file.
            names = header::names(first.swap_remove(header.row), options);
            names.extend(
                (names.len()..=right - left).map(|column| format!("column_{}", column + 1)),
            );
        }
        let skipped = sheet
            .len()
            .min(header.row + usize::from(!options.no_header));
        let last = sheet.drain(..skipped).next_back().map(|row| row.0);
        let span = sheet
            .last()
            .zip(last)
            .map_or(0, |(end, header)| end.0.saturating_sub(header));
        Ok(Rows {
            name: self.name.to_owned(),
            title: title.to_owned(),
            naming: if options.no_header {
                Naming::Schema
            } else {
                Naming::Header
            },
            names,
            names_text: header.names_text,
            has_rivals: false,
            unsaved: std::mem::take(&mut self.unsaved),
            skipped: (header.row, span.saturating_sub(sheet.len() as u64)),
            rows: sheet.into_iter(),
        })
    }

    fn cells(&mut self, title: &str) -> Result<Sheet> {
        let name = self.name;
        let packed = self.packed;
        let damaged = |cause: &dyn std::fmt::Display| unreadable(name, WHAT, cause);
        let mut sheet = Sheet::new();
        let mut unpacked = 0;
        let mut add = |row: usize, column: usize, data: Data| {
            let row = row as u64 + 1;
            let text = spelt(data);
            unpacked += text.len() as u64;
            check_expansion(packed, unpacked).map_err(|problem| Error::input(name, problem))?;
            match sheet.last_mut() {
                _ if text.trim().is_empty() => {}
                _ if column >= MAX_COLUMNS => {
                    return Err(damaged(&"a cell lies past the last column"));
                }
                Some((last, cells)) if *last == row => cells.push((column, text)),
                _ => sheet.push((row, vec![(column, text)])),
            }
            Ok(())
        };
        // A range is dense, so one stray cell far down and to the right would make it huge.
        if let Sheets::Xlsx(book) = &mut self.book {
            let mut cells = book
                .worksheet_cells_reader(title)
                .map_err(|cause| damaged(&cause))?;
            while let Some(cell) = cells
                .next_cell_with_formula()
                .map_err(|cause| damaged(&cause))?
            {
                self.unsaved += u64::from(cell.formula.is_some() && cell.value == DataRef::Empty);
                add(cell.pos.0 as usize, cell.pos.1 as usize, cell.value.into())?;
            }
        } else {
            let range = self
                .book
                .worksheet_range(title)
                .map_err(|cause| damaged(&cause))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, data) in range.used_cells() {
                add(top as usize + row, left as usize + column, data.clone())?;
            }
        }
        Ok(sheet)
    }
}

/// As the cell would be saved in a CSV file, but with dates in one spelling and errors empty.
fn spelt(data: Data) -> String {
    match data {
        Data::String(text) => text,
        Data::Error(_) => String::new(),
        Data::Bool(flag) => flag.to_string().to_uppercase(),
        Data::DateTime(time) if time.is_datetime() => {
            time.as_datetime().map(dates::spelt).unwrap_or_default()
        }
        other => other.to_string(),
    }
}

struct Rows {
    name: String,
    title: String,
    names: Vec<String>,
    naming: Naming,
    names_text: bool,
    /// Whether other sheets have data.
    has_rivals: bool,
    unsaved: u64,
    /// The rows above the header, and the empty ones below it.
    skipped: (usize, u64),
    rows: <Sheet as IntoIterator>::IntoIter,
}

impl Fields for Rows {
    fn next_row(&mut self) -> Result<Option<Row>> {
        Ok(self.rows.next().map(|(number, cells)| Row {
            line: Some(number),
            cells: cells
                .into_iter()
                .map(|(column, text)| (column, Value::bare(text)))
                .collect(),
        }))
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn naming(&self) -> Naming {
        self.naming
    }

    fn remarks(&self, has_ids: bool) -> Vec<Remark> {
        let mut remarks = super::table::skipped_rows(&self.name, self.skipped, has_ids);
        remarks.extend((self.unsaved > 0).then(|| Remark::Warning(format!(
            "{}: formulas with no saved value, read as empty: {}\n  Open the file in a spreadsheet program, and save it again.", self.name, self.unsaved
        ))));
        let note = format!(
            "the sheet `{}` ({} overrides it)",
            self.title,
            field("sheet")
        );
        remarks.extend(self.has_rivals.then_some(Remark::Note(note)));
        remarks
    }
}
