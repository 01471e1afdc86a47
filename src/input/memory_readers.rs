//! The readers of a table and of texts that are in memory.

use std::sync::Arc;

use super::fields::FieldReader;
use super::in_memory::{Content, InMemory};
use super::lists::PrintedLists;
use super::nested::Nested;
use super::options::ReadOptions;
use super::record::{Reader, Record, Remark};
use super::row::{Fields, Row};
use super::sample::Sampled;
use super::source::Source;
use super::table_column::TableColumn;
use crate::message::field;
use crate::store::Strings;
use crate::text::without_quoted;
use crate::{Error, Result};

impl InMemory {
    /// Fails on an option that names what these documents cannot have.
    pub(crate) fn check(&self, options: &ReadOptions) -> Result<()> {
        let is_table = matches!(self.content(), Content::Table(_));
        let problem = match options.named_columns().next() {
            Some(column) if !is_table => {
                format!("there is no column `{column}`, since this is no table of texts")
            }
            _ if options.vocabulary.is_some() => format!(
                "{} names the words of a count file, and this is none",
                field("vocabulary")
            ),
            _ => return Ok(()),
        };
        Err(Error::input(self.name(), problem))
    }

    /// The names of a table's columns, and of those inside them that `options` name.
    pub(super) fn column_names(&self, options: &ReadOptions) -> Result<Vec<String>> {
        let Content::Table(columns) = self.content() else {
            return Ok(Vec::new());
        };
        let sampled = Sampled::new(rows_of(columns, options))?;
        Ok(sampled.fields.names().to_vec())
    }
}

pub(crate) fn table_reader(
    columns: &Arc<[TableColumn]>,
    source: &Source,
    options: &ReadOptions,
) -> Result<Box<dyn Reader>> {
    let reader = FieldReader::new(rows_of(columns, options), source, options)?;
    Ok(Box::new(reader))
}

pub(crate) fn text_reader(
    texts: Arc<Strings>,
    source: &Source,
    options: &ReadOptions,
) -> Box<dyn Reader> {
    Box::new(TextReader {
        name: source.to_string(),
        texts,
        next: 0,
        strips_quoted: options.strips_quoted(),
        lists: PrintedLists::default(),
    })
}

fn rows_of(columns: &Arc<[TableColumn]>, options: &ReadOptions) -> Box<dyn Fields> {
    let rows = Rows {
        names: Vec::from_iter(columns.iter().map(|column| column.name().to_owned())),
        columns: Arc::clone(columns),
        next: 0,
    };
    Box::new(Nested::new(Box::new(rows), options))
}

struct Rows {
    names: Vec<String>,
    columns: Arc<[TableColumn]>,
    next: usize,
}

impl Fields for Rows {
    fn next_row(&mut self) -> Result<Option<Row>> {
        let row = self.next;
        if row >= self.columns.first().map_or(0, TableColumn::len) {
            return Ok(None);
        }
        self.next += 1;
        let values = self.columns.iter().map(|column| column.value(row));
        Ok(Some(Row {
            line: None,
            cells: values.enumerate().collect(),
        }))
    }

    fn names(&self) -> &[String] {
        &self.names
    }
}

struct TextReader {
    name: String,
    texts: Arc<Strings>,
    next: usize,
    strips_quoted: bool,
    lists: PrintedLists,
}

impl Reader for TextReader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        if self.next == self.texts.len() {
            return Ok(None);
        }
        let text = &self.texts[self.next];
        let text = match self.strips_quoted {
            true => without_quoted(text),
            false => text.to_owned(),
        };
        self.next += 1;
        let record = Record::numbered(self.next as u64, self.lists.read(text));
        Ok(Some(record))
    }

    fn remarks(&self) -> Vec<Remark> {
        self.lists.remarks(&self.name)
    }
}
