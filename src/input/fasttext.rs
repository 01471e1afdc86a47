//! fastText's training lines, in which a word that starts with `__label__` is a label.

use super::lines::Lines;
use super::record::Remark;
use super::row::{Fields, Row, Value};
use super::stream::TextStream;
use crate::Result;
use crate::message::field;

const PREFIX: &str = "__label__";

pub(super) struct LabelledLines {
    lines: Lines,
    names: [String; 2],
    is_guessed: bool,
}

impl LabelledLines {
    pub fn new(stream: TextStream, is_guessed: bool) -> Self {
        Self {
            lines: Lines::new(stream),
            names: ["label", "text"].map(str::to_owned),
            is_guessed,
        }
    }
}

impl Fields for LabelledLines {
    fn next_row(&mut self) -> Result<Option<Row>> {
        let Some(line) = self.lines.next_line()? else {
            return Ok(None);
        };
        let (labels, words): (Vec<_>, Vec<_>) = line
            .split_whitespace()
            .partition(|word| word.starts_with(PREFIX));
        // Scripts that convert tables leave a comma after a label.
        let labels = labels.iter().flat_map(|word| word.split(PREFIX).skip(1));
        let labels = Vec::from_iter(labels.map(|label| label.trim_end_matches(',')));
        let label = match labels[..] {
            [] | [_] => Value::Text(labels.concat()),
            _ => Value::Json(serde_json::Value::from(labels).to_string()),
        };
        Ok(Some(Row {
            line: Some(self.lines.number),
            cells: vec![(0, label), (1, Value::Text(words.join(" ")))],
        }))
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn remarks(&self, _: bool) -> Vec<Remark> {
        let note = format!(
            "the lines as fastText's: `__label__x` is the label `x`, and the rest is the text ({} overrides it)",
            field("input_format")
        );
        Vec::from_iter(self.is_guessed.then_some(Remark::Note(note)))
    }
}

/// Whether the first line and most of the next have a label. A first line without one may be a table's header.
pub(super) fn is_likely(head: &[u8]) -> bool {
    const LINES: usize = 20;
    let head = String::from_utf8_lossy(head);
    let has_label = |line: &str| {
        let mut words = line.split_whitespace();
        words.any(|word| {
            word.strip_prefix(PREFIX)
                .is_some_and(|label| !label.is_empty())
        })
    };
    let lines = head
        .split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty());
    let labelled = Vec::from_iter(lines.take(LINES).map(has_label));
    let count = labelled.iter().filter(|&&is_labelled| is_labelled).count();
    labelled.first() == Some(&true) && 2 * count >= labelled.len()
}
