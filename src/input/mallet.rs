//! MALLET's import lines: a name, a label, and then the text.

use std::collections::HashSet;

use super::lines::Lines;
use super::record::Remark;
use super::row::{Fields, Row};
use super::stream::TextStream;
use crate::Result;
use crate::message::field;

pub(super) struct ImportLines {
    lines: Lines,
    names: [String; 3],
    is_guessed: bool,
}

impl ImportLines {
    pub fn new(stream: TextStream, is_guessed: bool) -> Self {
        let names = ["id", "label", "text"].map(str::to_owned);
        Self {
            lines: Lines::new(stream),
            names,
            is_guessed,
        }
    }
}

impl Fields for ImportLines {
    fn next_row(&mut self) -> Result<Option<Row>> {
        while let Some(line) = self.lines.next_line()? {
            if !line.trim().is_empty() {
                return Ok(Some(Row::of_texts(
                    Some(self.lines.number),
                    parts(&line).map(str::to_owned),
                )));
            }
        }
        Ok(None)
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn remarks(&self, _: bool) -> Vec<Remark> {
        let note = format!(
            "the lines as MALLET's: a name, a label and the text ({} overrides it)",
            field("input_format")
        );
        Vec::from_iter(self.is_guessed.then_some(Remark::Note(note)))
    }
}

/// Between tabs, a name or a label may hold spaces or be empty.
fn parts(line: &str) -> [&str; 3] {
    fn word(text: &str) -> (&str, &str) {
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        (
            word.trim_end_matches(','),
            rest.trim_start_matches(|c: char| c.is_whitespace() || c == ','),
        )
    }
    if let Ok(parts) = Vec::from_iter(line.splitn(3, '\t')).try_into() {
        return parts;
    }
    let (name, rest) = word(line.trim_start());
    let (label, text) = word(rest);
    [name, label, text]
}

/// Whether lines start with a numbered name of their own and then a label that others share.
pub(super) fn is_likely(head: &[u8], separators: &[char]) -> bool {
    const LINES: usize = 20;
    let head = String::from_utf8_lossy(head);
    let lines = Vec::from_iter(
        head.split(['\n', '\r'])
            .filter(|line| !line.trim().is_empty())
            .take(LINES)
            .map(|line| Vec::from_iter(line.splitn(3, separators))),
    );
    let distinct =
        |part: usize| HashSet::<&str>::from_iter(lines.iter().map(|line| line[part])).len();
    let is_line = |line: &Vec<&str>| {
        matches!(line[..], [name, label, text] if name.contains(|c: char| c.is_ascii_digit())
            && !name.contains([' ', ':', '"'])
            && !label.contains(' ')
            && !text.trim_end().contains('\t'))
    };
    lines.len() > 2
        && lines.iter().all(is_line)
        && distinct(0) == lines.len()
        && 3 * distinct(1) <= 2 * lines.len()
}
