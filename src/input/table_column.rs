//! A column of a table in memory, whose cells are spelt as those of a Parquet file are.

use chrono::DateTime;

use super::row::Value;
use crate::store::Strings;

/// A named column, which is filled a cell at a time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TableColumn {
    name: String,
    cells: Strings,
    /// The rows whose cells are lists or objects, in order.
    nested: Vec<usize>,
}

impl TableColumn {
    /// An empty column.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            cells: Strings::default(),
            nested: Vec::new(),
        }
    }

    /// A column of strings, in which an empty one is missing.
    pub fn of_texts<T: AsRef<str>>(
        name: impl Into<String>,
        texts: impl IntoIterator<Item = T>,
    ) -> Self {
        Self {
            cells: texts.into_iter().collect(),
            ..Self::new(name)
        }
    }

    /// Adds a string. One such as `NA` is a value, as it is in quotation marks in a CSV file.
    pub fn push_text(&mut self, text: &str) {
        self.cells.push(text);
    }

    /// Adds a missing value.
    pub fn push_missing(&mut self) {
        self.cells.push("");
    }

    /// Adds an `f32` or an `f64`, with the digits that its type needs. NaN is missing.
    pub fn push_number(&mut self, number: impl Into<f64> + ToString + Copy) {
        match number.into().is_nan() {
            true => self.push_missing(),
            false => self.push_text(&number.to_string()),
        }
    }

    /// Adds a time, in microseconds since 1970 began. One that no calendar reaches is missing.
    pub fn push_time(&mut self, microseconds: i64) {
        match DateTime::from_timestamp_micros(microseconds) {
            Some(time) => self.push_text(&super::dates::spelt(time.naive_utc())),
            None => self.push_missing(),
        }
    }

    /// Adds a list or an object.
    pub fn push_nested(&mut self, value: &serde_json::Value) {
        self.nested.push(self.len());
        self.cells.push(&value.to_string());
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn value(&self, row: usize) -> Value {
        let cell = &self.cells[row];
        match self.nested.binary_search(&row) {
            Ok(_) => Value::of_json(cell),
            Err(_) => Value::Text(cell.to_owned()),
        }
    }
}
