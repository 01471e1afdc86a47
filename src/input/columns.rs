//! Which of a table's columns hold the text, the id and the label.

use std::collections::HashSet;

use super::missing::{MissingMarks, Purpose};
use super::options::ReadOptions;
use super::record::Record;
use super::row::Value;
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
        let (names, options) = (&all_names[self.names.len()..], &self.options);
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
            let (text, id) = (
                parts.iter().position(|&at| at == Some(column)),
                id == Some(column),
            );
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
        let text = self.text.iter().map(|name| (Some(name), "--text-column"));
        let mut wanted = text.chain([
            (self.options.id_column.as_ref(), "--id-column"),
            (self.options.label_column.as_ref(), "--label-column"),
        ]);
        wanted.find_map(|(name, option)| {
            let name = name.filter(|name| find_column(&self.names, name).is_none())?;
            Some(missing_column(name, &self.names, option))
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
                let text = value.into_prose().ok_or_else(|| {
                    format!(
                        "`{}` must be a string or a list of strings\n  With pandas, write JSON with orient=\"records\".",
                        self.names[column]
                    )
                })?;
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

/// The column called `wanted`, else the first that differs only in case or outer spaces.
pub(crate) fn find_column(names: &[impl AsRef<str>], wanted: &str) -> Option<usize> {
    let loose = |name: &str| name.trim().to_lowercase();
    let names = || names.iter().map(AsRef::as_ref);
    names()
        .position(|name| name == wanted)
        .or_else(|| names().position(|name| loose(name) == loose(wanted)))
}

pub(super) fn listed(names: &[impl AsRef<str>]) -> String {
    const MOST_SHOWN: usize = 80;
    let shown = names
        .iter()
        .take(MOST_SHOWN)
        .map(|name| format!("`{:.60}`", name.as_ref()));
    let more = (names.len() > MOST_SHOWN).then(|| format!("and {} more", names.len() - MOST_SHOWN));
    Vec::from_iter(shown.chain(more)).join(", ")
}

pub(crate) fn missing_column(wanted: &str, names: &[impl AsRef<str>], option: &str) -> String {
    let advice = match listed(names) {
        list if list.is_empty() => format!("This input has no columns for {option} to use."),
        list => format!("The columns are {list}. Name one with {option}."),
    };
    format!("there is no column `{wanted}`\n  {advice}")
}
