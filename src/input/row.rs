//! Rows with named cells, which every format with columns yields.

use super::cell::is_missing_mark;
use super::paths::cell_text;
use super::record::Remark;
use crate::Result;

pub(super) enum Value {
    Text(String),
    /// A list or an object.
    Json(String),
    /// A mark such as `NA`, which its writer did not set apart as a string.
    Missing(String),
}

impl Value {
    /// A cell without quotation marks or a type, so that `NA` stands for a missing value.
    pub fn bare(text: String) -> Self {
        match is_missing_mark(&text) {
            true => Self::Missing(text),
            false => Self::Text(text),
        }
    }

    pub fn as_str(&self) -> &str {
        let (Self::Text(text) | Self::Json(text) | Self::Missing(text)) = self;
        text
    }

    pub fn of_json(json: &str) -> Self {
        match json.starts_with(['[', '{']) {
            true => Self::Json(json.to_owned()),
            false => Self::Text(cell_text(json)),
        }
    }
}

pub(super) struct Row {
    /// None in a format that has no lines.
    pub line: Option<u64>,
    /// Each with its place among the names. Any may be left out.
    pub cells: Vec<(usize, Value)>,
}

impl Row {
    pub fn of_texts(line: Option<u64>, cells: impl IntoIterator<Item = String>) -> Self {
        let cells = cells.into_iter().map(Value::Text).enumerate().collect();
        Self { line, cells }
    }

    /// As it would be written with delimiters.
    pub fn bytes(&self) -> usize {
        self.cells
            .iter()
            .map(|(_, value)| value.as_str().len() + 1)
            .sum()
    }
}

/// Where the names of the columns come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// A row, which may have been data after all.
    Header,
    Schema,
    /// Each row's own keys, so that later rows may add names.
    Keys,
}

pub(super) trait Fields: Send {
    fn next_row(&mut self) -> Result<Option<Row>>;

    fn names(&self) -> &[String];

    fn naming(&self) -> Naming {
        Naming::Schema
    }

    /// The columns that hold the text unless others are named.
    fn default_text(&self) -> &[&str] {
        &["text"]
    }

    /// Whether the whole input is a single document.
    fn is_single(&self) -> bool {
        false
    }

    /// `has_ids` is false where documents are known by their numbers.
    fn remarks(&self, _has_ids: bool) -> Vec<Remark> {
        Vec::new()
    }
}
