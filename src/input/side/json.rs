//! The JSON that people write lists in, beside the records that documents come in.

use serde_json::Value;

use super::row::SideRow;

pub(super) struct Grid {
    pub rows: Vec<SideRow>,
    pub has_header: bool,
}

/// An array has a row for each item, and an object has a column for each key. None for records.
pub(super) fn grid(value: &Value) -> Option<Grid> {
    let holds_records = |value: &Value| value.get(0).is_some_and(Value::is_object);
    let rows = match value {
        Value::Array(items) if !holds_records(value) => Vec::from_iter(items.iter().map(cells)),
        Value::Object(entries) if !entries.values().any(holds_records) => {
            let columns = Vec::from_iter(entries.values().map(cells));
            let height = columns.iter().map(Vec::len).max().unwrap_or(0);
            let row = |at: usize| {
                let cell = |column: &Vec<String>| column.get(at).cloned().unwrap_or_default();
                columns.iter().map(cell).collect()
            };
            let header = entries.keys().cloned().collect();
            Vec::from_iter([header].into_iter().chain((0..height).map(row)))
        }
        _ => return None,
    };
    let rows = (1..).zip(rows);
    Some(Grid {
        rows: Vec::from_iter(rows.map(|(line, cells)| SideRow::of_cells(line, cells))),
        has_header: value.is_object(),
    })
}

/// pandas writes a column as an object, with the index for keys.
fn cells(value: &Value) -> Vec<String> {
    let spelt = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    match value {
        Value::Array(items) => items.iter().map(spelt).collect(),
        Value::Object(entries) => entries.values().map(spelt).collect(),
        single => vec![spelt(single)],
    }
}
