//! JSON Lines: an object a line, whose keys are the columns.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::columns::Layout;
use super::lines::Lines;
use super::stream::TextStream;
use super::{ReadOptions, Reader, Record};
use crate::{Error, Result};

/// Objects whose keys are data, not names, would otherwise take memory without bound.
const MOST_COLUMNS: usize = 1000;

pub(super) struct JsonLinesReader {
    lines: Lines,
    layout: Layout,
    column_of_key: HashMap<String, usize>,
    records: u64,
    without_text: u64,
}

impl JsonLinesReader {
    pub fn new(stream: TextStream, options: &ReadOptions) -> Self {
        Self {
            lines: Lines::new(stream),
            layout: Layout::new(options),
            column_of_key: HashMap::new(),
            records: 0,
            without_text: 0,
        }
    }

    fn parse(&mut self, line: &str) -> std::result::Result<Record, String> {
        // Raw values keep a number's digits, so a long numeric id is not rounded.
        let object: IndexMap<String, &RawValue> = match serde_json::from_str(line) {
            Ok(object) => object,
            Err(error) => {
                return match without_nan(line) {
                    Some(mended) => self.parse(&mended),
                    None => Err(describe(line, &error)),
                };
            }
        };
        let keys = object.keys().map(String::as_str);
        let new: Vec<&str> = keys
            .filter(|key| !self.column_of_key.contains_key(*key))
            .collect();
        if !new.is_empty() {
            let first = self.layout.names().len();
            if first + new.len() > MOST_COLUMNS {
                return Err(format!("there are over {MOST_COLUMNS} different keys"));
            }
            let numbered = new.iter().map(|&key| key.to_owned()).zip(first..);
            self.column_of_key.extend(numbered);
            self.layout.add(&new);
        }

        let mut cells = Vec::with_capacity(object.len());
        let mut has_text = false;
        for (key, value) in &object {
            let column = self.column_of_key[key];
            let is_text = self.layout.holds_text(column);
            has_text |= is_text;
            let cell = match value.get() {
                "null" => String::new(),
                json if json.starts_with('"') => unescape(json),
                json if is_text && json.starts_with(['[', '{']) => {
                    serde_json::from_str::<Vec<String>>(json)
                        .map_err(|_| format!("`{key}` must be a string or a list of strings"))?
                        .join(" ")
                }
                json => json.to_owned(),
            };
            cells.push((column, cell));
        }
        self.records += 1;
        self.without_text += u64::from(!has_text);
        Ok(self.layout.record(self.records, cells))
    }
}

impl Reader for JsonLinesReader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        while let Some(line) = self.lines.next_line()? {
            if !line.trim().is_empty() {
                let record = self.parse(&line).map(Some);
                let Lines { name, number, .. } = &self.lines;
                return record.map_err(|problem| Error::input_line(name, *number, problem));
            }
        }
        // Any line may leave a key out, so a column is missing only once all have been read.
        match self.layout.problem().filter(|_| self.records > 0) {
            Some(problem) => Err(Error::input(&self.lines.name, problem)),
            None => Ok(None),
        }
    }

    fn columns(&self) -> &[String] {
        self.layout.kept()
    }

    fn warnings(&self) -> Vec<String> {
        let (name, count) = (&self.lines.name, self.without_text);
        let warning =
            format!("{name}: objects without the text key, kept as empty documents: {count}");
        (count > 0).then_some(warning).into_iter().collect()
    }
}

/// Whether the input opens with `{"key":`, alone or in an array.
pub(super) fn starts_like_json(head: &[u8]) -> bool {
    let head = head.trim_ascii_start();
    let object = head.strip_prefix(b"[").unwrap_or(head).trim_ascii_start();
    let Some(body) = object.strip_prefix(b"{") else {
        return false;
    };
    let mut keys = serde_json::Deserializer::from_slice(body).into_iter::<String>();
    matches!(keys.next(), Some(Ok(_)))
        && body[keys.byte_offset()..]
            .trim_ascii_start()
            .starts_with(b":")
}

/// The line with `null` for each bare `NaN`, which Python writes for a missing value.
fn without_nan(line: &str) -> Option<String> {
    let (mut in_string, mut is_escaped) = (false, false);
    let mut mended = String::new();
    for (index, part) in line.split("NaN").enumerate() {
        if index > 0 {
            mended.push_str(if in_string { "NaN" } else { "null" });
        }
        mended.push_str(part);
        for byte in part.bytes() {
            in_string ^= byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
        }
        is_escaped = false;
    }
    (mended != line).then_some(mended)
}

/// The text of a JSON string. Half an emoji, as in a cut tweet, becomes U+FFFD.
fn unescape(json: &str) -> String {
    serde_json::from_str(json).unwrap_or_else(|_| {
        let bytes: serde_bytes::ByteBuf = serde_json::from_str(json).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

fn describe(line: &str, error: &serde_json::Error) -> String {
    let cause = match line.trim() {
        line if line.starts_with('[') => "this is a JSON array".to_owned(),
        _ if error.is_eof() => "the object does not end on this line".to_owned(),
        _ => format!("this is not a JSON object (see column {})", error.column()),
    };
    format!(
        "{cause}\n  JSON Lines has one whole object on each line. \
         `jq -c '.[]'` makes it from an array, and `jq -c .` from indented objects."
    )
}
