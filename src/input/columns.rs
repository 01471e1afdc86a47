//! Which of a table's columns hold the text, the id and the label.

use super::{ReadOptions, Record};

/// What becomes of one column's cells.
#[derive(Debug, Clone, Copy, Default)]
struct Role {
    text: bool,
    id: bool,
    /// Its place among the record's cells.
    cell: Option<usize>,
}

/// Sorts named cells into records. JSON Lines adds columns as it meets them.
pub(super) struct Layout {
    options: ReadOptions,
    names: Vec<String>,
    roles: Vec<Role>,
    kept: Vec<String>,
}

impl Layout {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            options: options.clone(),
            names: Vec::new(),
            roles: Vec::new(),
            kept: Vec::new(),
        }
    }

    /// Every column's name, as the input spells it.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The names of a record's cells.
    pub fn kept(&self) -> &[String] {
        &self.kept
    }

    pub fn has_id(&self) -> bool {
        self.roles.iter().any(|role| role.id)
    }

    pub fn holds_text(&self, column: usize) -> bool {
        self.roles[column].text
    }

    /// Appends columns. One that is spelt exactly as asked wins over one in another case.
    pub fn add(&mut self, names: &[&str]) {
        let options = &self.options;
        let has_text = self.roles.iter().any(|role| role.text);
        let has_id = self.has_id();
        let has_label = self.kept.iter().any(|name| name == "label");
        let find = |wanted: &str, taken: bool| find_column(names, wanted).filter(|_| !taken);
        let text = find(text_column(options), has_text);
        let id = find(options.id_column.as_deref().unwrap_or("id"), has_id);
        let label = find(
            options.label_column.as_deref().unwrap_or("label"),
            has_label,
        );

        for (column, &name) in names.iter().enumerate() {
            let (text, id) = (text == Some(column), id == Some(column));
            let displaced = name.trim() == "label" && options.label_column.is_some();
            let kept_as = match name.trim() {
                _ if label == Some(column) => Some("label"),
                _ if text || id => None,
                _ if displaced => Some("label_original"),
                "" => None,
                name => Some(name),
            };
            let cell = kept_as.map(|name| {
                self.kept.push(unused_name(&self.kept, name));
                self.kept.len() - 1
            });
            self.names.push(name.to_owned());
            self.roles.push(Role { text, id, cell });
        }
    }

    /// The complaint, if the text column or one that the user named is absent or doubled.
    pub fn problem(&self) -> Option<String> {
        let text = text_column(&self.options);
        if self.names.iter().filter(|name| *name == text).count() > 1 {
            return Some(format!("two columns are called `{text}`; rename one"));
        }
        let wanted = [
            (Some(text), "--text-column"),
            (self.options.id_column.as_deref(), "--id-column"),
            (self.options.label_column.as_deref(), "--label-column"),
        ];
        wanted.into_iter().find_map(|(name, option)| {
            let name = name.filter(|name| find_column(&self.names, name).is_none())?;
            Some(missing_column(name, &self.names, option))
        })
    }

    /// `row` is the id of a record that has none of its own.
    pub fn record(&self, row: u64, cells: impl IntoIterator<Item = (usize, String)>) -> Record {
        let mut record = Record {
            id: row.to_string(),
            text: String::new(),
            cells: vec![String::new(); self.kept.len()],
        };
        for (column, value) in cells {
            let role = self.roles[column];
            if role.id {
                record.id.clone_from(&value);
            }
            if let Some(cell) = role.cell {
                record.cells[cell].clone_from(&value);
            }
            if role.text {
                record.text = value;
            }
        }
        record
    }
}

pub(super) fn text_column(options: &ReadOptions) -> &str {
    options.text_column.as_deref().unwrap_or("text")
}

fn unused_name(taken: &[String], name: &str) -> String {
    let mut candidate = name.to_owned();
    for number in 2.. {
        if !taken.contains(&candidate) {
            break;
        }
        candidate = format!("{name}_{number}");
    }
    candidate
}

/// The column called `wanted`, else the first that differs only in case or outer spaces.
pub(crate) fn find_column(names: &[impl AsRef<str>], wanted: &str) -> Option<usize> {
    let loose = |name: &str| name.trim().to_lowercase();
    let names = || names.iter().map(AsRef::as_ref);
    names()
        .position(|name| name == wanted)
        .or_else(|| names().position(|name| loose(name) == loose(wanted)))
}

pub(crate) fn missing_column(wanted: &str, names: &[impl AsRef<str>], option: &str) -> String {
    const MOST_SHOWN: usize = 30;
    let names = names.iter().take(MOST_SHOWN);
    let shown: Vec<String> = names.map(|n| format!("`{:.40}`", n.as_ref())).collect();
    let advice = match shown.join(", ") {
        list if list.is_empty() => format!("This input has no columns for {option} to use."),
        list => format!("The columns are {list}. Name one with {option}."),
    };
    format!("there is no column `{wanted}`\n  {advice}")
}
