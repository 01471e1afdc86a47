//! Dotted paths into the JSON that a cell holds, such as `user.name` and `choices.0.text`.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::columns::find_column;
use super::limits::MAX_NESTING;

/// A column and the keys that follow it.
#[derive(Clone)]
pub(crate) struct ColumnPath {
    pub column: usize,
    keys: String,
}

impl ColumnPath {
    /// None unless `name` starts with one of the names and a dot. A column of that very name wins.
    pub fn find(names: &[impl AsRef<str>], name: &str) -> Option<Self> {
        let path = name.rmatch_indices('.').find_map(|(dot, _)| {
            Some(Self {
                column: find_column(names, &name[..dot])?,
                keys: name[dot + 1..].to_owned(),
            })
        });
        path.filter(|_| find_column(names, name).is_none())
    }

    /// The JSON at the path's end. A key that follows a list is taken from each element, which gives a list.
    pub fn follow(&self, cell: &str) -> Option<String> {
        follow(cell.trim(), &self.keys, MAX_NESTING)
    }
}

fn follow(json: &str, path: &str, depth: usize) -> Option<String> {
    let depth = depth.checked_sub(1)?;
    let onward = |value: &RawValue, rest: Option<&str>| match rest {
        Some(rest) => follow(value.get(), rest, depth),
        None => Some(value.get().to_owned()),
    };
    let (first, rest) = path
        .split_once('.')
        .map_or((path, None), |(first, rest)| (first, Some(rest)));
    if let Some(elements) = elements(json) {
        if let Ok(index) = first.parse::<usize>() {
            return onward(elements.get(index)?, rest);
        }
        let found = Vec::from_iter(
            elements
                .iter()
                .filter_map(|element| onward(element, Some(path))),
        );
        return (!found.is_empty()).then(|| format!("[{}]", found.join(", ")));
    }
    let members = members(json)?;
    let keys = Vec::from_iter(members.keys());
    match find_column(&keys, path) {
        Some(key) => onward(members[key], None),
        None => onward(members[find_column(&keys, first)?], rest),
    }
}

pub(super) fn elements(json: &str) -> Option<Vec<&RawValue>> {
    json.starts_with('[')
        .then(|| serde_json::from_str(json).ok())?
}

pub(super) fn members(json: &str) -> Option<IndexMap<String, &RawValue>> {
    json.starts_with('{')
        .then(|| serde_json::from_str(json).ok())?
}

/// Calls `visit` with the path and the text of each string, down to a few levels. `path` leads to `json` itself.
pub(super) fn visit_strings(json: &str, path: &str, visit: &mut impl FnMut(&str, String)) {
    const MAX_DEPTH: usize = 6;
    let mut pending = vec![(json, path.to_owned(), MAX_DEPTH)];
    while let Some((json, path, depth)) = pending.pop() {
        if json.starts_with('"') {
            visit(&path, unescape(json));
        } else if let Some(depth) = depth.checked_sub(1) {
            let elements = elements(json).into_iter().flatten().rev();
            pending.extend(elements.map(|element| (element.get(), path.clone(), depth)));
            let members = members(json).into_iter().flatten().rev();
            pending
                .extend(members.map(|(key, value)| (value.get(), format!("{path}.{key}"), depth)));
        }
    }
}

/// A JSON value as a cell's text. A list or an object stays JSON.
pub(crate) fn cell_text(json: &str) -> String {
    match json {
        "null" => String::new(),
        _ if json.starts_with('"') => unescape(json),
        _ => json.to_owned(),
    }
}

/// The text of a JSON string. Half an emoji, as in a cut tweet, becomes U+FFFD.
fn unescape(json: &str) -> String {
    serde_json::from_str(json).unwrap_or_else(|_| {
        let bytes: serde_bytes::ByteBuf = serde_json::from_str(json).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    })
}
