//! The key to an intrusion sheet: a row for each option of each task.

use indexmap::IndexMap;

use super::{Cell, RowWriter};
use crate::Result;
use crate::evaluate::{IntrusionKind, IntrusionOption, IntrusionTask, labelled_option};
use crate::input::{SideRow, SideTable, label_key};

pub(crate) const KEY_FIELDS: [&str; 9] = [
    "task",
    "kind",
    "topic",
    "document",
    "option",
    "option_topic",
    "probability",
    "intruder",
    "model",
];

/// The tasks of one or more sheets, and the code of the model that they test.
pub(crate) struct Key {
    pub tasks: Vec<IntrusionTask>,
    pub model: String,
}

impl Key {
    /// Writes rows of the [`KEY_FIELDS`].
    pub fn write(&self, rows: &mut RowWriter) -> Result<()> {
        for task in &self.tasks {
            for (place, option) in task.options.iter().enumerate() {
                rows.write(&[
                    Cell::Text(&task.id),
                    Cell::Text(task.kind.name()),
                    Cell::Count(task.topic as u64),
                    Cell::Text(&task.document),
                    Cell::Text(&task.shown(place)),
                    Cell::Count(option.topic as u64),
                    Cell::Chance(option.probability),
                    Cell::Count((place == task.intruder).into()),
                    Cell::Text(&self.model),
                ])?;
            }
        }
        Ok(())
    }
}

/// One row of a key.
struct Entry<'a> {
    row: &'a SideRow,
    /// With only this row's option, which is the intruder.
    task: IntrusionTask,
    place: usize,
    is_intruder: bool,
    model: String,
}

/// Where each of the [`KEY_FIELDS`] is, if the row is a key's header.
fn key_columns(row: &SideRow) -> Option<[usize; KEY_FIELDS.len()]> {
    let columns = KEY_FIELDS.map(|name| row.find(&[&name.replace('_', "")]));
    let columns: Option<Vec<usize>> = columns.into_iter().collect();
    columns?.try_into().ok()
}

impl SideTable {
    pub(crate) fn has_key_columns(&self) -> bool {
        self.below_header(key_columns).is_some()
    }

    /// The key that [`Key::write`] wrote, with its rows in any order.
    pub(crate) fn intrusion_key(&self) -> Result<Key> {
        let (columns, rows) = self.below_header(key_columns).ok_or_else(|| {
            let fields = KEY_FIELDS.join(", ");
            self.fault(format!("it is no key, which has the columns {fields}"))
        })?;
        let mut by_task = IndexMap::<String, Vec<Entry>>::new();
        for row in rows {
            let changed = || self.fault_in(row, "this row of the key has been changed");
            let entry = Entry::of(row, columns).ok_or_else(changed)?;
            by_task
                .entry(entry.task.id.clone())
                .or_default()
                .push(entry);
        }
        let first = by_task.first().map(|(_, entries)| entries[0].model.clone());
        let mut key = Key {
            tasks: Vec::new(),
            model: first.ok_or_else(|| self.fault("the key has no tasks"))?,
        };
        // Shorter ids have lower numbers.
        by_task.sort_by(|a, _, b, _| (a.len(), a).cmp(&(b.len(), b)));
        for mut entries in by_task.into_values() {
            entries.sort_by_key(|entry| entry.place);
            let intruders = Vec::from_iter(entries.iter().filter(|entry| entry.is_intruder));
            let is_whole = entries.len() == entries[0].task.kind.option_count()
                && (0..)
                    .zip(&entries)
                    .all(|(place, it)| it.place == place && it.model == key.model);
            let ([intruder], true) = (&intruders[..], is_whole) else {
                let problem = "the key's rows for this task are incomplete, or have been changed";
                return Err(self.fault_in(entries[0].row, problem));
            };
            key.tasks.push(IntrusionTask {
                options: entries
                    .iter()
                    .map(|it| it.task.options[0].clone())
                    .collect(),
                intruder: intruder.place,
                ..intruder.task.clone()
            });
        }
        Ok(key)
    }
}

impl<'a> Entry<'a> {
    fn of(row: &'a SideRow, columns: [usize; KEY_FIELDS.len()]) -> Option<Self> {
        let cells = columns.map(|column| row.cell(column));
        let [
            id,
            kind,
            topic,
            document,
            option,
            option_topic,
            probability,
            intruder,
            model,
        ] = cells;
        let count = |cell: &str| label_key(cell).parse::<usize>().ok();
        let mut kinds = [IntrusionKind::Word, IntrusionKind::Topic].into_iter();
        let (place, text) = labelled_option(option)?;
        let probability = probability.replace(',', ".").parse::<f64>().ok();
        let option = IntrusionOption {
            text: text.to_owned(),
            topic: count(option_topic)?,
            probability: probability.filter(|value| (0.0..=1.0).contains(value))?,
        };
        Some(Self {
            row,
            task: IntrusionTask {
                id: id.to_lowercase(),
                kind: kinds.find(|it| it.name().eq_ignore_ascii_case(kind))?,
                topic: count(topic)?,
                document: document.to_owned(),
                text: String::new(),
                options: vec![option],
                intruder: 0,
            },
            place,
            is_intruder: count(intruder)? == 1,
            model: model.to_lowercase(),
        })
    }
}
