//! Columns that lie inside others: those that an option names by a path, and a text that is found there.

use std::collections::VecDeque;

use indexmap::IndexMap;

use super::columns::find_column;
use super::options::ReadOptions;
use super::paths::{self, ColumnPath};
use super::record::Remark;
use super::row::{Fields, Naming, Row, Value};
use crate::Result;
use crate::message::field;

/// The rows in which a nested text is looked for.
const FIRST_ROWS: usize = 20;
const MAX_FIRST_BYTES: usize = 1 << 20;
const MAX_OFFERED_PATHS: usize = 20;

/// A table with a further column for each path that leads somewhere.
pub(super) struct Nested {
    table: Box<dyn Fields>,
    names: Vec<String>,
    /// Where each of the table's own columns is among the names.
    places: Vec<usize>,
    paths: Vec<Wanted>,
    /// Whether the choice of the text is left to semlat.
    chooses_text: bool,
    /// The first rows, once they have been read.
    ahead: Option<VecDeque<Row>>,
    /// The texts that were cut short, and where the first was found whole.
    completed: Option<(u64, String)>,
}

struct Wanted {
    name: String,
    /// None until the table has a column that it starts with.
    path: Option<ColumnPath>,
    /// Its place among the names, once a row has had a value there.
    place: Option<usize>,
}

impl Nested {
    pub fn new(table: Box<dyn Fields>, options: &ReadOptions) -> Self {
        let mut nested = Self {
            table,
            names: Vec::new(),
            places: Vec::new(),
            paths: Vec::new(),
            chooses_text: options.text_columns.is_empty() && options.model_text_columns().is_none(),
            ahead: None,
            completed: None,
        };
        let dotted = options.columns_to_read().filter(|name| name.contains('.'));
        dotted.for_each(|name| nested.want(name));
        nested.take_new_names();
        nested
    }

    fn want(&mut self, name: &str) {
        if self.paths.iter().all(|wanted| wanted.name != name) {
            self.paths.push(Wanted {
                name: name.to_owned(),
                path: ColumnPath::find(self.table.names(), name),
                place: None,
            });
        }
    }

    fn take_new_names(&mut self) {
        let names = self.table.names();
        if names.len() == self.places.len() {
            return;
        }
        for name in &names[self.places.len()..] {
            self.places.push(self.names.len());
            self.names.push(name.clone());
        }
        for wanted in &mut self.paths {
            wanted.path = ColumnPath::find(names, &wanted.name);
        }
    }

    fn first_rows(&mut self) -> Result<VecDeque<Row>> {
        let mut rows = VecDeque::new();
        let mut bytes = 0;
        while rows.len() < FIRST_ROWS
            && bytes < MAX_FIRST_BYTES
            && let Some(row) = self.table.next_row()?
        {
            bytes += row.bytes();
            rows.push_back(row);
        }
        if self.chooses_text && find_column(self.table.names(), "text").is_none() {
            for path in nested_prose(self.table.names(), &rows) {
                self.want(&path);
            }
        }
        Ok(rows)
    }

    /// Puts the whole text in place of one that an API cut short.
    fn complete(&mut self, row: &mut Row) {
        let names = self.table.names();
        let is_text = |column: usize| matches!(names[column].as_str(), "text" | "full_text");
        let Some(at) = row.cells.iter().position(|(column, _)| is_text(*column)) else {
            return;
        };
        if let Some((path, text)) = whole_text(row.cells[at].1.as_str(), row, names) {
            row.cells[at].1 = Value::Text(text);
            self.completed.get_or_insert((0, path)).0 += 1;
        }
    }
}

impl Fields for Nested {
    fn next_row(&mut self) -> Result<Option<Row>> {
        if self.ahead.is_none() {
            self.ahead = Some(self.first_rows()?);
        }
        let row = match self.ahead.as_mut().and_then(VecDeque::pop_front) {
            None => self.table.next_row()?,
            row => row,
        };
        self.take_new_names();
        let Some(mut row) = row else { return Ok(None) };
        if self.chooses_text && self.table.naming() != Naming::Header {
            self.complete(&mut row);
        }
        let mut found = Vec::new();
        for wanted in &mut self.paths {
            let follow = |path: &ColumnPath| {
                let (_, cell) = row.cells.iter().find(|cell| cell.0 == path.column)?;
                path.follow(cell.as_str())
            };
            if let Some(json) = wanted.path.as_ref().and_then(follow) {
                let place = *wanted.place.get_or_insert_with(|| {
                    self.names.push(wanted.name.clone());
                    self.names.len() - 1
                });
                found.push((place, Value::of_json(&json)));
            }
        }
        for (column, _) in &mut row.cells {
            *column = self.places[*column];
        }
        row.cells.extend(found);
        Ok(Some(row))
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn naming(&self) -> Naming {
        self.table.naming()
    }

    fn default_text(&self) -> &[&str] {
        self.table.default_text()
    }

    fn is_single(&self) -> bool {
        self.table.is_single()
    }

    fn remarks(&self, has_ids: bool) -> Vec<Remark> {
        let mut remarks = self.table.remarks(has_ids);
        remarks.extend(self.completed.iter().map(|(count, path)| {
            Remark::Note(format!(
                "the whole text, such as `{path:.60}`, for texts that were cut short: {count} ({} overrides it)",
                field("text_column")
            ))
        }));
        remarks
    }
}

/// The paths to strings of several words that most rows have, if the rows have none of their own.
fn nested_prose(names: &[String], rows: &VecDeque<Row>) -> Vec<String> {
    // A date and its time have a space too.
    let is_prose = |text: &str| {
        let words = text
            .split_whitespace()
            .filter(|word| word.chars().all(char::is_alphabetic));
        words.take(2).count() > 1 || text.chars().filter(|c| !c.is_ascii()).count() > 8
    };
    let mut rows_with = IndexMap::<String, Vec<usize>>::new();
    for (at, row) in rows.iter().enumerate() {
        for (column, value) in &row.cells {
            match value {
                Value::Json(json) => {
                    paths::visit_strings(json, &names[*column], &mut |path, text| {
                        if is_prose(&text) {
                            let rows = rows_with.entry(path.to_owned()).or_default();
                            rows.extend((rows.last() != Some(&at)).then_some(at));
                        }
                    })
                }
                _ if is_prose(value.as_str()) => return Vec::new(),
                _ => {}
            }
        }
    }
    // In a single object, keys may be the ids of documents.
    rows_with.retain(|path, with| {
        with.len() > 1 && 3 * with.len() > rows.len() && !names.contains(path)
    });
    Vec::from_iter(rows_with.into_keys().take(MAX_OFFERED_PATHS))
}

/// For a text with an ellipsis: the path of the row's longest text that goes on from there, and the text made whole.
fn whole_text(text: &str, row: &Row, names: &[String]) -> Option<(String, String)> {
    const MIN_START_BYTES: usize = 10;
    let start = text
        .rsplit_once('…')
        .map(|parts| parts.0)
        .or(text.strip_suffix("..."))?;
    // A retweet starts with `RT @name: `, which the tweet that it holds lacks.
    let lead = start
        .find(": ")
        .filter(|_| start.starts_with("RT @"))
        .map_or(0, |at| at + 2);
    let mut longest: Option<(String, String)> = None;
    let mut weigh = |path: &str, other: String| {
        let goes_on = |start: &str| {
            let rest = other.strip_prefix(start.trim_end()).map(str::trim_start);
            start.len() >= MIN_START_BYTES
                && rest
                    .is_some_and(|rest| !rest.is_empty() && !rest.starts_with('…') && rest != "...")
        };
        let lead = [0, lead].into_iter().find(|&lead| goes_on(&start[lead..]));
        let whole = lead
            .filter(|_| path.ends_with("text"))
            .map(|lead| format!("{}{other}", &start[..lead]));
        if let Some(whole) = whole.filter(|whole| {
            longest
                .as_ref()
                .is_none_or(|best| whole.len() > best.1.len())
        }) {
            longest = Some((path.to_owned(), whole));
        }
    };
    for (column, value) in &row.cells {
        match value {
            Value::Json(json) => paths::visit_strings(json, &names[*column], &mut weigh),
            _ => weigh(&names[*column], value.as_str().to_owned()),
        }
    }
    longest
}
