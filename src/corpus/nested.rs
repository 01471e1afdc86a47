//! Columns that a dotted path finds in the JSON of another, such as `user.name`.

use std::sync::OnceLock;

use super::{Column, Corpus};
use crate::input::{ColumnPath, cell_text};

/// Those that have been asked for, in a list that only grows, so that each can be lent out. They are not stored.
#[derive(Default)]
pub(super) struct NestedColumns(OnceLock<Box<(Column, NestedColumns)>>);

impl Corpus {
    /// None unless some document has a value at the path.
    pub(super) fn nested_column(&self, name: &str) -> Option<&Column> {
        let mut list = &self.nested;
        loop {
            match list.0.get().map(Box::as_ref) {
                Some((column, _)) if column.name == name => return Some(column),
                Some((_, rest)) => list = rest,
                None => {
                    let column = self.follow_path(name)?;
                    list.0
                        .get_or_init(|| Box::new((column, Default::default())));
                }
            }
        }
    }

    fn follow_path(&self, name: &str) -> Option<Column> {
        let path = ColumnPath::find(&self.column_names(), name)?;
        let mut has_value = false;
        let values = self.columns[path.column].values.iter().map(|cell| {
            let json = path.follow(cell);
            has_value |= json.is_some();
            json.map(|json| cell_text(&json)).unwrap_or_default()
        });
        let column = Column {
            name: name.to_owned(),
            values: values.collect(),
        };
        has_value.then_some(column)
    }
}
