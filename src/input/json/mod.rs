//! JSON Lines, arrays and indented objects. An object is a document, and its keys are the columns.

mod layout;
mod pages;
mod split;
mod values;

use std::collections::HashMap;

use super::format::Format;
use super::limits::MAX_KEYS;
use super::options::ReadOptions;
use super::record::Remark;
use super::row::{Fields, Naming, Row};
use super::stream::TextStream;
use crate::{Error, Result};
use layout::Layout;
use pages::Values;
use split::Located;

pub(super) struct Objects {
    name: String,
    is_by_line: bool,
    values: Values,
    names: Vec<String>,
    column_of_key: HashMap<String, usize>,
    /// The path to the list that holds the documents, or nothing.
    wrapper: String,
    /// The columns that options name.
    wanted: Vec<String>,
}

impl Objects {
    pub fn new(stream: TextStream, format: Format, options: &ReadOptions) -> Result<Self> {
        let origin = stream.origin.clone();
        let mut layout = Layout::new(stream, format);
        let is_by_line = matches!(layout, Layout::Lines(_));
        let values = std::iter::from_fn(move || layout.next_value().transpose());
        let named = options
            .model_text_columns()
            .unwrap_or(&options.text_columns);
        let text = named.last().map_or("text", String::as_str);
        let documents = pages::unwrap(Box::new(values), text, &origin)?;
        Ok(Self {
            name: origin.name,
            is_by_line,
            values: documents.values,
            names: Vec::new(),
            column_of_key: HashMap::new(),
            wrapper: documents.path.join("."),
            wanted: options.columns_to_read().cloned().collect(),
        })
    }

    fn row(&mut self, value: &Located) -> std::result::Result<Row, String> {
        let Located {
            line,
            ref json,
            is_element,
        } = *value;
        let entries = match is_element && !json.starts_with('{') {
            true => serde_json::from_str(json).map(|text| vec![("text".to_owned(), text)]),
            false => values::entries(json),
        };
        let entries = match entries {
            Ok(entries) => entries,
            Err(error) => {
                return match values::without_nan(json) {
                    Some(json) => self.row(&Located { json, ..*value }),
                    None => Err(self.describe(line, json, &error)),
                };
            }
        };
        let mut cells = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            let column = *self.column_of_key.entry(key).or_insert_with_key(|key| {
                self.names
                    .push(column_name(key, &self.wrapper, &self.wanted));
                self.names.len() - 1
            });
            if column == MAX_KEYS {
                return Err(values::too_many_keys());
            }
            cells.push((column, values::cell(value.get())?));
        }
        Ok(Row {
            line: Some(line),
            cells,
        })
    }

    fn describe(&self, line: u64, json: &str, error: &serde_json::Error) -> String {
        let line = line + (error.line() as u64).saturating_sub(1);
        let column = error.column();
        let cause = match self.is_by_line {
            _ if error.is_data() && json.trim_start().starts_with('{') => {
                return values::too_many_keys();
            }
            false => {
                return format!("this is not a JSON object (see line {line}, column {column})");
            }
            _ if error.is_eof() => "the object does not end on this line".to_owned(),
            _ => format!("this is not a JSON object (see column {column})"),
        };
        format!("{cause}\n  JSON Lines has one whole object on each line.")
    }
}

/// The key, or the path to it from the page if an option spells it so, as in `data.text`.
fn column_name(key: &str, wrapper: &str, wanted: &[String]) -> String {
    let path = format!("{wrapper}.{key}");
    let is_used = |name: &String| {
        name.strip_prefix(&path)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    match wanted.iter().any(is_used) {
        true => path,
        false => key.to_owned(),
    }
}

impl Fields for Objects {
    fn next_row(&mut self) -> Result<Option<Row>> {
        let Some(value) = self.values.next().transpose()? else {
            return Ok(None);
        };
        let row = self.row(&value).map(Some);
        row.map_err(|problem| Error::input_line(&self.name, value.line, problem))
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn naming(&self) -> Naming {
        Naming::Keys
    }

    fn remarks(&self, _: bool) -> Vec<Remark> {
        let note = format!("the list `{:.60}` as the documents", self.wrapper);
        Vec::from_iter((!self.wrapper.is_empty()).then_some(Remark::Note(note)))
    }
}

/// Whether the input opens with `{"key":`, alone or in an array, or with an array of strings.
pub(super) fn starts_like_json(head: &[u8]) -> bool {
    let head = head.trim_ascii_start();
    let inside = head.strip_prefix(b"[").map(<[u8]>::trim_ascii_start);
    let (body, follows) = match (inside.unwrap_or(head).strip_prefix(b"{"), inside) {
        (Some(body), _) => (body, b":"),
        (None, Some(list)) => (list, b","),
        (None, None) => return false,
    };
    let mut strings = serde_json::Deserializer::from_slice(body).into_iter::<String>();
    matches!(strings.next(), Some(Ok(_)))
        && body[strings.byte_offset()..]
            .trim_ascii_start()
            .starts_with(follows)
}
