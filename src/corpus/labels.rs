//! A column's cells as labels or groups.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Column, Corpus};
use crate::input::{has_several_labels, is_missing_mark, label_in, label_key};
use crate::message::{field, switch};
use crate::{Error, Observer, Result};

impl Column {
    /// The column with each label in one spelling: the shortest of those that share its
    /// [`label_key`]. A missing label is empty, and a list of several stays as it is.
    pub fn as_labels(&self) -> Self {
        let mut keys = HashMap::<&str, String>::default();
        let mut names = HashMap::<String, String>::default();
        for cell in self.values.iter() {
            keys.entry(cell).or_insert_with(|| {
                let key = label_key(cell);
                let label = label_in(cell).into_owned();
                let name = names.entry(key.clone()).or_insert_with(|| label.clone());
                if (label.len(), &label) < (name.len(), name) {
                    *name = label;
                }
                key
            });
        }
        Self {
            name: self.name.clone(),
            values: self.values.iter().map(|cell| &names[&keys[cell]]).collect(),
        }
    }

    /// As [`as_labels`](Self::as_labels), for work that puts each document in one class or group.
    pub(crate) fn as_single_labels(&self) -> Result<Self> {
        let labels = self.as_labels();
        let cells = || labels.values.iter();
        // Beside `(10, 20]`, the cell `[0, 10]` is a range too.
        let is_range = |cell: &str| {
            (cell.starts_with('(') && cell.ends_with(']'))
                || (cell.starts_with('[') && cell.ends_with(')'))
        };
        let mut several = cells().filter(|cell| has_several_labels(cell));
        let Some(example) = several.next().filter(|_| !cells().any(is_range)) else {
            drop(several);
            return Ok(labels);
        };
        let problem = format!(
            "there are several labels in {} of its {} cells, such as `{example:.60}`\n  \
             semlat takes one label for a document. Keep one of each list, or make a column of yes and no for each label.",
            several.count() + 1,
            labels.values.len()
        );
        Err(Error::input(
            format_args!("column `{:.60}`", self.name),
            problem,
        ))
    }
}

impl Corpus {
    /// For a prepared corpus, which no longer shows whether its `NA` was written as a string.
    pub(super) fn warn_of_marked_labels(&self, observer: &dyn Observer) -> Result<()> {
        let labels = self
            .column("label", "")
            .ok()
            .filter(|_| !self.reading.keep_na);
        let mut cells = labels.iter().flat_map(|column| column.values.iter());
        match cells.find(|cell| is_missing_mark(cell)) {
            Some(mark) => observer.warn(&format!(
                "{}: took `{mark}` in `label` as a value\n  If it is missing, prepare the documents again; if not, do so with {}.",
                self.name,
                switch("keep_na")
            )),
            None => Ok(()),
        }
    }

    /// Whether each document has one of the labels, which is not known for one with no label.
    /// Fails on a label that no document has.
    pub(crate) fn has_any_label(&self, wanted: &[String]) -> Result<Vec<Option<bool>>> {
        let labels = self
            .column("label", &field("label_column"))?
            .as_single_labels()?;
        let keys = Vec::from_iter(labels.values.iter().map(label_key));
        let is_absent = |label: &&String| !keys.contains(&label_key(label));
        if let Some(absent) = wanted.iter().find(is_absent) {
            let known = BTreeSet::from_iter(labels.values.iter());
            let known = known.iter().take(20).map(|label| format!("`{label:.40}`"));
            let problem = format!(
                "{}: no document has the label `{absent}`\n  Its labels include {}.",
                field("relevant_label"),
                Vec::from_iter(known).join(", ")
            );
            return Err(Error::input(self.name(), problem));
        }
        let wanted = Vec::from_iter(wanted.iter().map(|label| label_key(label)));
        let has_any = |key: &String| (!key.is_empty()).then(|| wanted.contains(key));
        Ok(keys.iter().map(has_any).collect())
    }
}
