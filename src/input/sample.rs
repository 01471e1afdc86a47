//! A table's first rows, which settle what its columns hold.

use std::collections::VecDeque;

use super::columns::find_column;
use super::options::ReadOptions;
use super::row::{Fields, Row};
use crate::{Result, Tokenizer};

/// The rows that are looked at to settle the columns.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 22;

/// Fields whose first rows have been read.
pub(super) struct Sampled {
    pub fields: Box<dyn Fields>,
    pub rows: VecDeque<Row>,
}

impl Sampled {
    pub fn new(mut fields: Box<dyn Fields>) -> Result<Self> {
        let mut rows = VecDeque::new();
        let mut bytes = 0;
        while rows.len() < SAMPLE_ROWS
            && bytes < SAMPLE_BYTES
            && let Some(row) = fields.next_row()?
        {
            bytes += row.bytes();
            rows.push_back(row);
        }
        Ok(Self { fields, rows })
    }

    /// Before the text column is guessed: fails if this build cannot count the words in some cell.
    pub fn check_countable(&self) -> Result<()> {
        let mut cells = self.rows.iter().flat_map(|row| &row.cells);
        cells.try_for_each(|(_, value)| Tokenizer::Unicode.check(value.as_str()))
    }

    pub fn has(&self, column: &str) -> bool {
        find_column(self.fields.names(), column).is_some()
    }

    /// The text columns that the user, the model or the format names, if they are there to be had.
    pub fn named_text(&self, options: &ReadOptions) -> Option<Vec<String>> {
        if !options.text_columns.is_empty() {
            return Some(options.text_columns.clone());
        }
        if let Some(columns) = options.model_text_columns()
            && columns.iter().all(|name| self.has(name))
        {
            return Some(columns.to_vec());
        }
        let default_names = self.fields.default_text();
        (self.rows.is_empty() || default_names.iter().all(|name| self.has(name)))
            .then(|| default_names.iter().map(|&name| name.to_owned()).collect())
    }
}
