//! Which of a table's columns hold the text, the id and the label.

use std::collections::HashSet;

use super::columns::{find_column, missing_column};
use super::lists::{PrintedLists, joined_strings};
use super::missing::{MissingMarks, Purpose};
use super::options::ReadOptions;
use super::paths::visit_strings;
use super::record::Record;
use super::row::Value;
use crate::message::{field, field_is};
use crate::text::without_quoted;

/// What becomes of one column's cells.
#[derive(Debug, Clone, Copy, Default)]
struct Role {
    /// Its place among the parts of the text.
    text: Option<usize>,
    id: bool,
    /// Its place among the record's cells.
    cell: Option<usize>,
}

/// Sorts named cells into records.
pub(super) struct Layout {
    text: Vec<String>,
    options: ReadOptions,
    names: Vec<String>,
    roles: Vec<Role>,
    kept: Vec<String>,
    pub marks: MissingMarks,
    pub lists: PrintedLists,
}

impl Layout {
    pub fn new(text: Vec<String>, options: &ReadOptions) -> Self {
        Self {
            text,
            options: options.clone(),
            names: Vec::new(),
            roles: Vec::new(),
            kept: Vec::new(),
            marks: MissingMarks::default(),
            lists: PrintedLists::default(),
        }
    }

    /// The names of a record's cells.
    pub fn kept(&self) -> &[String] {
        &self.kept
    }

    pub fn has_id(&self) -> bool {
        self.roles.iter().any(|role| role.id)
    }

    /// The text columns, if they were taken because a model was trained on them.
    pub fn text_of_model(&self) -> Option<&[String]> {
        let columns = self.options.model_text_columns();
        columns.filter(|&columns| columns == self.text)
    }

    pub fn holds_text(&self, column: usize) -> bool {
        self.roles[column].text.is_some()
    }

    /// Takes on the names that are new. One that is spelt exactly as asked wins over one in another case.
    pub fn extend(&mut self, all_names: &[String]) {
        let names = &all_names[self.names.len()..];
        let options = &self.options;
        if names.is_empty() {
            return;
        }
        let find = |wanted: &str, taken: bool| find_column(names, wanted).filter(|_| !taken);
        let has_part = |part| self.roles.iter().any(|role| role.text == Some(part));
        let parts = self.text.iter().enumerate();
        let parts = Vec::from_iter(parts.map(|(part, name)| find(name, has_part(part))));
        let id = find(options.id_column.as_deref().unwrap_or("id"), self.has_id());
        let has_label = self.kept.iter().any(|name| name == "label");
        let label = find(
            options.label_column.as_deref().unwrap_or("label"),
            has_label,
        );

        let mut taken = HashSet::from_iter(self.kept.iter().cloned());
        for (column, name) in names.iter().enumerate() {
            let text = parts.iter().position(|&at| at == Some(column));
            let id = id == Some(column);
            let displaced = name.trim() == "label" && options.label_column.is_some();
            let kept_as = match name.trim() {
                _ if label == Some(column) => Some("label"),
                // A title that is joined to its body is worth showing beside a result.
                _ if id || text.is_some_and(|part| part + 1 == parts.len()) => None,
                _ if displaced => Some("label_original"),
                "" => None,
                name => Some(name),
            };
            let cell = kept_as.map(|name| {
                self.kept.push(unused_name(&mut taken, name, column));
                self.kept.len() - 1
            });
            self.names.push(name.clone());
            self.roles.push(Role { text, id, cell });
        }
    }

    /// The complaint, if a text column or one that the user named is absent or doubled.
    pub fn problem(&self) -> Option<String> {
        let is_doubled = |text: &&String| self.names.iter().filter(|name| name == text).count() > 1;
        if let Some(text) = self.text.iter().find(is_doubled) {
            return Some(format!("two columns are called `{text}`; rename one"));
        }
        let text = self
            .text
            .iter()
            .map(|name| (Some(name), field("text_column")));
        let mut wanted = text.chain([
            (self.options.id_column.as_ref(), field("id_column")),
            (self.options.label_column.as_ref(), field("label_column")),
        ]);
        wanted.find_map(|(name, option)| {
            let name = name.filter(|name| find_column(&self.names, name).is_none())?;
            Some(missing_column(name, &self.names, &option))
        })
    }

    /// `row` is the id of a record that has none of its own.
    pub fn record(&mut self, row: u64, cells: Vec<(usize, Value)>) -> Result<Record, String> {
        let mut record = Record::numbered(row, String::new());
        record.cells.resize(self.kept.len(), String::new());
        let mut parts = vec![String::new(); self.text.len()];
        for (column, mut value) in cells {
            let role = self.roles[column];
            if !self.options.keeps_na() {
                let purpose = Purpose {
                    column: &self.names[column],
                    is_text: role.text.is_some(),
                    is_label: role.cell.is_some_and(|cell| self.kept[cell] == "label"),
                };
                value = self.marks.settle(value, purpose);
            }
            if role.id {
                (record.id, record.is_numbered) = (value.as_str().to_owned(), false);
            }
            if let Some(cell) = role.cell {
                value.as_str().clone_into(&mut record.cells[cell]);
            }
            if let Some(part) = role.text {
                let text = match value {
                    Value::Text(text) | Value::Missing(text) => self.lists.read(text),
                    Value::Json(json) => {
                        joined_strings(&json).ok_or_else(|| no_text(&self.names[column], &json))?
                    }
                };
                parts[part] = match self.options.strips_quoted() {
                    true => without_quoted(&text),
                    false => text,
                };
            }
        }
        let filled = parts.into_iter().filter(|part| !part.is_empty());
        record.text = filled
            .reduce(|text, part| text + "\n\n" + &part)
            .unwrap_or_default();
        Ok(record)
    }
}

fn unused_name(taken: &mut HashSet<String>, name: &str, column: usize) -> String {
    // Counting on from the column's place keeps thousands of equal names quick.
    let numbers = (2..10).chain(column.max(10)..);
    let numbered = numbers.map(|number| format!("{name}_{number}"));
    let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
    candidates
        .find(|name| taken.insert(name.clone()))
        .unwrap_or_default()
}

/// The complaint about a text column that holds other JSON than text.
fn no_text(column: &str, json: &str) -> String {
    let mut longest = None;
    visit_strings(json, column, &mut |path, text| {
        longest = longest.take().max(Some((text.len(), path.to_owned())));
    });
    let is_row_number = |path: &str| {
        path.rsplit('.')
            .next()
            .is_some_and(|key| key.parse::<u64>().is_ok())
    };
    let advice = match longest {
        Some((_, path)) if is_row_number(&path) => {
            "With pandas, write JSON with orient=\"records\".".to_owned()
        }
        Some((_, path)) => format!(
            "Name a text inside it, as in {}.",
            field_is("text_column", format_args!("{path:.80}"))
        ),
        None => format!("Name another column with {}.", field("text_column")),
    };
    format!("`{column}` must be a string or a list of strings\n  {advice}")
}
