//! Objects that wrap a list of documents, as the pages of an API's answers and the chats of an export do.

use std::io::Cursor;

use serde::de::IgnoredAny;

use super::split::{Located, Splitter};
use super::values::{entries, without_nan};
use crate::input::columns::find_column;
use crate::input::stream::Origin;
use crate::{Error, Result};

/// The values that are looked at, since a first page may be empty.
const FIRST_VALUES: usize = 8;
const MAX_FIRST_BYTES: usize = 1 << 20;
/// The keys between a page and its list, and the lists inside one another.
const MAX_DEPTH: usize = 4;
/// A string of this many words is a text, and no longer a name.
const MIN_PROSE_WORDS: usize = 8;

pub(super) type Values = Box<dyn Iterator<Item = Result<Located>> + Send>;

/// The keys that lead from a page to its list.
type Path = Vec<String>;

pub(super) struct Documents {
    pub values: Values,
    /// The keys that lead to them. It is empty if nothing wraps them.
    pub path: Path,
}

/// Takes off whatever wraps the documents. `text` is the column that the user names, else `text`.
pub(super) fn unwrap(mut values: Values, text: &str, origin: &Origin) -> Result<Documents> {
    let mut whole_path = Path::new();
    for _ in 0..MAX_DEPTH {
        let first = first_values(&mut values)?;
        let inside = text.strip_prefix(&format!("{}.", whole_path.join(".")));
        let search = Search {
            text: inside.unwrap_or(text).to_owned(),
            is_alone: matches!(&first[..], [only] if !only.is_element),
        };
        if search.is_alone {
            refuse_columns(&first[0], origin)?;
        }
        let path = search.common_path(&first);
        values = Box::new(first.into_iter().map(Ok).chain(values));
        let Some(path) = path else { break };
        whole_path.extend_from_slice(&path);
        let origin = origin.clone();
        values = Box::new(values.flat_map(move |page| match page {
            Ok(page) => search.documents(page, &path, &origin),
            error => Box::new(std::iter::once(error)),
        }));
    }
    Ok(Documents {
        values,
        path: whole_path,
    })
}

fn first_values(values: &mut Values) -> Result<Vec<Located>> {
    let mut first = Vec::new();
    let mut bytes = 0;
    while (first.len() < 2 || (first.len() < FIRST_VALUES && bytes < MAX_FIRST_BYTES))
        && let Some(value) = values.next().transpose()?
    {
        bytes += value.json.len();
        first.push(mended(value));
    }
    Ok(first)
}

fn mended(value: Located) -> Located {
    Located {
        json: without_nan(&value.json).unwrap_or(value.json),
        ..value
    }
}

/// Fails on an object that has a list for each column.
fn refuse_columns(object: &Located, origin: &Origin) -> Result<()> {
    let entries = entries(&object.json).unwrap_or_default();
    let lists = entries
        .iter()
        .map(|(_, value)| serde_json::from_str::<Vec<IgnoredAny>>(value.get()));
    let lengths = Vec::from_iter(lists.map(|list| list.map_or(0, |list| list.len())));
    let is_split = has(&object.json, "columns") && has(&object.json, "data");
    if is_split || (lengths.len() > 1 && lengths.iter().all(|&len| len > 1 && len == lengths[0])) {
        let problem = "this object holds a table in lists\n  \
            Write an object for each document; with pandas, use orient=\"records\".";
        return Err(Error::input_line(&origin.name, object.line, problem));
    }
    Ok(())
}

struct Search {
    text: String,
    /// Whether the file is one object, which is seldom one document.
    is_alone: bool,
}

impl Search {
    /// The way to the list, if these are all pages or hold nothing.
    fn common_path(&self, first: &[Located]) -> Option<Path> {
        let path = first
            .iter()
            .find_map(|page| self.path_in(&page.json, MAX_DEPTH))?;
        let is_document = |page: &Located| {
            self.is_document(&page.json)
                || (value_at(&page.json, &path).and_then(first_object).is_some()
                    && self.path_in(&page.json, MAX_DEPTH).is_none())
        };
        (self.is_alone || !first.iter().any(is_document)).then_some(path)
    }

    /// The largest list of documents among the object's own values, else the first one further down.
    fn path_in(&self, object: &str, depth: usize) -> Option<Path> {
        let mut entries = entries(object)
            .ok()
            .filter(|_| depth > 0 && !has(object, &self.text))?;
        entries.sort_by_key(|(_, value)| std::cmp::Reverse(value.get().len()));
        let has_own_fields = entries
            .iter()
            .any(|(key, value)| is_id(key) || key == "label" || words(value.get()) > 1);
        let has_prose = self.is_document(object);
        let holds_documents = |key: &str, list: &str| {
            let Some(element) = first_object(list) else {
                return false;
            };
            let is_named = self
                .text
                .strip_prefix(key)
                .is_some_and(|rest| rest.starts_with('.'));
            let has_text = is_named || has(element, &self.text);
            let is_most = 2 * list.len() > object.len();
            match has_own_fields {
                _ if self.is_alone && (is_most || is_named) => true,
                _ if is_part(element) => false,
                // Such as a chat, which has a name and an id as its messages do.
                true => has_text && is_most && has_id(element) && !has_prose,
                false => has_text || is_most,
            }
        };
        if let Some((key, _)) = entries
            .iter()
            .find(|(key, value)| holds_documents(key, value.get()))
        {
            return Some(vec![key.clone()]);
        }
        if has_prose || (has_own_fields && !self.is_alone) {
            return None;
        }
        let (key, largest) = entries.first()?;
        let inner = Self {
            text: self
                .text
                .strip_prefix(&format!("{key}."))
                .unwrap_or(&self.text)
                .to_owned(),
            ..*self
        };
        Some([vec![key.clone()], inner.path_in(largest.get(), depth - 1)?].concat())
    }

    /// Whether the value has a text of its own. So has one that is no object, for its fault to be reported.
    fn is_document(&self, json: &str) -> bool {
        let has_prose = |entries: Vec<(_, &serde_json::value::RawValue)>| {
            entries
                .iter()
                .any(|(_, value)| words(value.get()) >= MIN_PROSE_WORDS)
        };
        has(json, &self.text) || entries(json).map_or(true, has_prose)
    }

    fn documents(&self, page: Located, path: &Path, origin: &Origin) -> Values {
        let page = mended(page);
        let Some(list) = value_at(&page.json, path).filter(|list| list.starts_with(['[', '{']))
        else {
            // An answer without results has no list.
            return Box::new(self.is_document(&page.json).then_some(Ok(page)).into_iter());
        };
        let before = &page.json[..list.as_ptr().addr() - page.json.as_ptr().addr()];
        let line = page.line + before.matches('\n').count() as u64;
        let mut list = Splitter::new(Box::new(Cursor::new(list.to_owned())), origin.clone(), line);
        Box::new(std::iter::from_fn(move || list.next_value().transpose()))
    }
}

fn value_at<'a>(object: &'a str, path: &[String]) -> Option<&'a str> {
    path.iter().try_fold(object, |object, key| {
        let (_, value) = entries(object)
            .ok()?
            .into_iter()
            .find(|entry| entry.0 == *key)?;
        Some(value.get())
    })
}

fn first_object(list: &str) -> Option<&str> {
    let inside = list.strip_prefix('[')?.trim_start();
    let mut elements = serde_json::Deserializer::from_str(inside).into_iter::<IgnoredAny>();
    (inside.starts_with('{') && elements.next()?.is_ok()).then(|| &inside[..elements.byte_offset()])
}

fn keys(object: &str) -> Vec<String> {
    Vec::from_iter(entries(object).into_iter().flatten().map(|entry| entry.0))
}

fn has(object: &str, key: &str) -> bool {
    find_column(&keys(object), key).is_some()
}

fn has_id(object: &str) -> bool {
    keys(object).iter().any(|key| is_id(key))
}

/// Such as a turn of a conversation or a block of formatted text, which belongs with the others in its list.
fn is_part(element: &str) -> bool {
    const KEYS: [&str; 4] = ["role", "from", "speaker", "type"];
    !has_id(element) && KEYS.iter().any(|key| has(element, key))
}

fn is_id(key: &str) -> bool {
    key == "id"
        || ["_id", "Id", "ID"]
            .iter()
            .any(|ending| key.ends_with(ending))
}

/// In a string or a list of tokens, up to the number that makes it a text. Scripts without spaces count by their length.
fn words(json: &str) -> usize {
    const LETTERS_IN_WORD: usize = 3;
    let inside = json.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
    let text = if inside.starts_with('"') { inside } else { "" };
    let letters = text
        .chars()
        .filter(|c| !c.is_ascii())
        .take(LETTERS_IN_WORD * MIN_PROSE_WORDS)
        .count();
    let pieces = text.split(|c: char| c == '"' || c.is_whitespace());
    let spaced = pieces
        .filter(|piece| piece.contains(char::is_alphanumeric))
        .take(MIN_PROSE_WORDS)
        .count();
    if spaced > 1 {
        spaced
    } else {
        spaced.max(letters / LETTERS_IN_WORD)
    }
}
