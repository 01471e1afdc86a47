//! The field `where`: choosing documents by their columns.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::cell::{label_key, labels_in};
use super::columns::{find_column, missing_column};
use super::condition::Condition;
use super::options::ReadOptions;
use crate::message::field;
use crate::{Error, Observer, Result};

/// Applies conditions to documents in turn, and remembers enough to explain a poor result.
pub(crate) struct Selection<'a> {
    tallies: Vec<Tally<'a>>,
    /// The name that the user knows the `label` column by.
    label_column: Option<&'a str>,
    id_column: Option<&'a str>,
    seen: usize,
    kept: usize,
}

struct Tally<'a> {
    condition: &'a Condition,
    /// The [`label_key`] of each of its values.
    keys: Vec<String>,
    matched: Vec<bool>,
    examples: BTreeSet<String>,
}

impl<'a> Selection<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        let tallies = options.conditions.iter().map(|condition| Tally {
            condition,
            keys: Vec::from_iter(condition.values.iter().map(|value| label_key(value))),
            matched: vec![false; condition.values.len()],
            examples: BTreeSet::new(),
        });
        Self {
            tallies: tallies.collect(),
            label_column: options.label_column.as_deref(),
            id_column: options.id_column.as_deref(),
            seen: 0,
            kept: 0,
        }
    }

    /// `cell` gives the document's value in the column at a place in `columns`.
    pub fn keeps<'c>(
        &mut self,
        id: &'c str,
        columns: &[String],
        cell: impl Fn(usize) -> &'c str,
    ) -> bool {
        const MAX_EXAMPLES: usize = 20;
        let mut keep = true;
        for index in 0..self.tallies.len() {
            let value = match self.locate(self.tallies[index].condition, columns) {
                Some(Place::Id) => id.trim(),
                Some(Place::Cell(column)) => cell(column).trim(),
                None => "",
            };
            let tally = &mut self.tallies[index];
            // A list meets a condition by any of its items.
            let labels = labels_in(value);
            let items = labels.iter().filter(|_| labels.len() > 1);
            let keys = items.map(|item| label_key(item)).chain([label_key(value)]);
            let keys = Vec::from_iter(keys);
            let mut is_met = false;
            for (wanted, matched) in tally.keys.iter().zip(&mut tally.matched) {
                let is_it = keys.contains(wanted);
                *matched |= is_it;
                is_met |= is_it;
            }
            if tally.examples.len() < MAX_EXAMPLES {
                tally.examples.insert(format!("`{value:.40}`"));
            }
            keep &= is_met;
        }
        self.seen += 1;
        self.kept += usize::from(keep);
        keep
    }

    /// Fails if no document is left, and warns of a value that none has.
    pub fn finish(
        &self,
        name: impl Display,
        columns: &[String],
        observer: &dyn Observer,
    ) -> Result<()> {
        if self.seen == 0 {
            return Err(Error::input(name, "there are no documents"));
        }
        for tally in &self.tallies {
            let Condition { column, values } = tally.condition;
            if self.locate(tally.condition, columns).is_none() {
                let names = [&["id".to_owned()], columns].concat();
                let problem = missing_column(column, &names, &field("where"));
                return Err(Error::input(name, problem));
            }
            let absent = values.iter().zip(&tally.matched).find(|(_, met)| !**met);
            if let Some((value, _)) = absent {
                let examples = Vec::from_iter(tally.examples.iter().cloned()).join(", ");
                let problem = format!(
                    "{}: no document has {column} `{value}`\n  Its values include {examples}.",
                    field("where")
                );
                if self.kept == 0 {
                    return Err(Error::input(name, problem));
                }
                observer.warn(&problem)?;
            }
        }
        if self.kept == 0 {
            return Err(Error::input(
                name,
                format!("no document meets every {}", field("where")),
            ));
        }
        Ok(())
    }

    fn locate(&self, condition: &Condition, columns: &[String]) -> Option<Place> {
        let is = |name: Option<&str>| {
            name.is_some_and(|n| find_column(&[n], &condition.column).is_some())
        };
        let column = if is(self.label_column) {
            "label"
        } else {
            &condition.column
        };
        let cell = find_column(columns, column).map(Place::Cell);
        cell.or((is(Some("id")) || is(self.id_column)).then_some(Place::Id))
    }
}

enum Place {
    Id,
    Cell(usize),
}
