//! JSON Lines, arrays and indented objects. An object is a document, and its keys are the columns.

mod split;
mod values;

use std::collections::HashMap;
use std::io::Cursor;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::columns::find_column;
use super::format::Format;
use super::limits::MOST_KEYS;
use super::lines::Lines;
use super::record::Remark;
use super::row::{Fields, Naming, Row};
use super::stream::{Origin, TextStream};
use crate::{Error, Result};
use split::Splitter;

enum Layout {
    Lines(Lines),
    Free(Splitter),
}

pub(super) struct Objects {
    origin: Origin,
    layout: Layout,
    /// The second value, which is read early to see whether the first is alone.
    ahead: Option<(u64, String)>,
    has_started: bool,
    names: Vec<String>,
    column_of_key: HashMap<String, usize>,
    /// The key whose list holds the documents.
    wrapper: Option<String>,
}

impl Objects {
    pub fn new(stream: TextStream, format: Format) -> Self {
        let (origin, head) = (stream.origin.clone(), stream.head().trim_ascii_start());
        let ending = stream.line_ending();
        let first = head
            .split(|&byte| byte == ending)
            .next()
            .unwrap_or_default();
        let is_whole_line = first.len() < head.len() && first.trim_ascii_end().ends_with(b"}");
        let is_indented = first.trim_ascii_end() == b"{";
        let layout = match head.starts_with(b"[")
            || is_indented
            || (format == Format::Json && !is_whole_line)
        {
            true => Layout::Free(Splitter::new(
                Box::new(stream.into_reader()),
                origin.clone(),
                1,
            )),
            false => Layout::Lines(Lines::new(stream)),
        };
        Self {
            origin,
            layout,
            ahead: None,
            has_started: false,
            names: Vec::new(),
            column_of_key: HashMap::new(),
            wrapper: None,
        }
    }

    fn next_value(&mut self) -> Result<Option<(u64, String)>> {
        match &mut self.layout {
            _ if self.ahead.is_some() => Ok(self.ahead.take()),
            Layout::Free(splitter) => splitter.next_value(),
            Layout::Lines(lines) => loop {
                match lines.next_line()? {
                    Some(line) if line.trim().is_empty() => {}
                    line => return Ok(line.map(|line| (lines.number, line))),
                }
            },
        }
    }

    fn is_in_array(&self) -> bool {
        matches!(&self.layout, Layout::Free(splitter) if splitter.is_in_array())
    }

    /// A file of one object may wrap its documents, as an API's answer does, or hold columns.
    fn unwrap(&mut self, line: u64, object: &str) -> Result<bool> {
        let mended = values::without_nan(object);
        let object = mended.as_deref().unwrap_or(object);
        let entries = values::entries(object).unwrap_or_default();
        let lengths = entries
            .iter()
            .map(|(_, value)| serde_json::from_str::<Vec<IgnoredAny>>(value.get()));
        let lengths = Vec::from_iter(lengths.map(|list| list.map_or(0, |list| list.len())));
        let keys = Vec::from_iter(entries.iter().map(|entry| &entry.0));
        let is_split = ["columns", "data"]
            .iter()
            .all(|key| find_column(&keys, key).is_some());
        if is_split
            || (lengths.len() > 1 && lengths.iter().all(|&len| len > 1 && len == lengths[0]))
        {
            let problem = "this object holds a table in lists\n  \
                Write an object for each document; with pandas, use orient=\"records\".";
            return Err(Error::input_line(&self.origin.name, line, problem));
        }
        let is_list = |value: &RawValue| {
            let inside = value.get().strip_prefix('[').map(str::trim_start);
            inside.is_some_and(|inside| inside.starts_with('{'))
                && 2 * value.get().len() > object.len()
        };
        let found = entries.iter().find(|(_, value)| is_list(value));
        let Some((key, list)) = found.filter(|_| find_column(&keys, "text").is_none()) else {
            return Ok(false);
        };
        let before = &object[..list.get().as_ptr().addr() - object.as_ptr().addr()];
        let line = line + before.matches('\n').count() as u64;
        let list = Box::new(Cursor::new(list.get().to_owned()));
        self.layout = Layout::Free(Splitter::new(list, self.origin.clone(), line));
        self.wrapper = Some(key.clone());
        Ok(true)
    }

    fn row(&mut self, line: u64, json: &str) -> std::result::Result<Row, String> {
        let entries = match self.is_in_array() && !json.starts_with('{') {
            true => serde_json::from_str(json).map(|text| vec![("text".to_owned(), text)]),
            false => values::entries(json),
        };
        let entries = match entries {
            Ok(entries) => entries,
            Err(error) => {
                return match values::without_nan(json) {
                    Some(mended) => self.row(line, &mended),
                    None => Err(self.describe(line, json, &error)),
                };
            }
        };
        let mut cells = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            let column = *self.column_of_key.entry(key).or_insert_with_key(|key| {
                self.names.push(key.clone());
                self.names.len() - 1
            });
            if column == MOST_KEYS {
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
        let (line, column) = (
            line + (error.line() as u64).saturating_sub(1),
            error.column(),
        );
        let cause = match self.layout {
            _ if error.is_data() && json.trim_start().starts_with('{') => {
                return values::too_many_keys();
            }
            Layout::Free(_) => {
                return format!("this is not a JSON object (see line {line}, column {column})");
            }
            _ if error.is_eof() => "the object does not end on this line".to_owned(),
            _ => format!("this is not a JSON object (see column {column})"),
        };
        format!("{cause}\n  JSON Lines has one whole object on each line.")
    }
}

impl Fields for Objects {
    fn next_row(&mut self) -> Result<Option<Row>> {
        let Some((line, json)) = self.next_value()? else {
            return Ok(None);
        };
        if !std::mem::replace(&mut self.has_started, true) && !self.is_in_array() {
            self.ahead = self.next_value()?;
            if self.ahead.is_none() && self.unwrap(line, &json)? {
                return self.next_row();
            }
        }
        let row = self.row(line, &json).map(Some);
        row.map_err(|problem| Error::input_line(&self.origin.name, line, problem))
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn naming(&self) -> Naming {
        Naming::Keys
    }

    fn remarks(&self, _: bool) -> Vec<Remark> {
        let note = |key| Remark::Note(format!("the list `{key:.60}` as the documents"));
        Vec::from_iter(self.wrapper.as_ref().map(note))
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
