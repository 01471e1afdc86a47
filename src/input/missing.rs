//! Emptying the cells that stand for a missing value, and saying so.

use indexmap::IndexMap;

use super::cell::is_missing_mark;
use super::placeholders::is_placeholder;
use super::record::Remark;
use super::row::Value;
use crate::message::switch;

/// The marks, such as `NA`, that a table's rows have held so far.
#[derive(Default)]
pub(super) struct MissingMarks {
    /// By the name of their column.
    emptied: IndexMap<String, Tally>,
    /// Those that their writer set apart as strings.
    kept: IndexMap<String, Tally>,
}

struct Tally {
    example: String,
    cells: u64,
    is_label: bool,
}

/// What a cell is for.
pub(super) struct Purpose<'a> {
    pub column: &'a str,
    pub is_text: bool,
    pub is_label: bool,
}

impl MissingMarks {
    /// A mark or a placeholder alone is no document, however it is written.
    pub fn settle(&mut self, value: Value, purpose: Purpose) -> Value {
        let stands_for_text = purpose.is_text && is_placeholder(value.as_str());
        if !stands_for_text && !is_missing_mark(value.as_str()) {
            return value;
        }
        let is_missing = purpose.is_text || matches!(value, Value::Missing(_));
        let tallies = match is_missing {
            true => &mut self.emptied,
            false => &mut self.kept,
        };
        let tally = tallies.entry(purpose.column.to_owned());
        let tally = tally.or_insert_with(|| Tally {
            example: value.as_str().trim().to_owned(),
            cells: 0,
            is_label: purpose.is_label,
        });
        tally.cells += 1;
        match is_missing {
            true => Value::Text(String::new()),
            false => value,
        }
    }

    pub fn remarks(&self, input: &str) -> Vec<Remark> {
        let mut remarks = Vec::new();
        if let Some(found) = described(&self.emptied) {
            let note = format!("{found} as missing ({} overrides it)", switch("keep_na"));
            remarks.push(Remark::Note(note));
        }
        if let Some(found) = described(&self.kept) {
            let choice = format!("{found} as a value, since it is written as a string");
            remarks.push(match self.kept.values().any(|tally| tally.is_label) {
                true => Remark::Warning(format!(
                    "{input}: took {choice}\n  If it is missing, leave those cells empty; if not, confirm with {}.",
                    switch("keep_na")
                )),
                false => Remark::Note(choice),
            });
        }
        remarks
    }
}

/// Such as "`NA` in `label` (3 cells) and 2 more columns".
fn described(tallies: &IndexMap<String, Tally>) -> Option<String> {
    let label = tallies.iter().find(|(_, tally)| tally.is_label);
    let (column, Tally { example, cells, .. }) = label.or(tallies.first())?;
    let plural = if *cells == 1 { "" } else { "s" };
    let others = match tallies.len() - 1 {
        0 => String::new(),
        1 => " and 1 more column".to_owned(),
        more => format!(" and {more} more columns"),
    };
    Some(format!(
        "`{example}` in `{column:.60}` ({cells} cell{plural}){others}"
    ))
}
