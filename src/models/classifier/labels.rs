//! A corpus's labels as numbered classes.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::input::label_key;
use crate::message::field;
use crate::{Corpus, Error, Result};

const JOINERS: [char; 3] = [',', ';', '|'];

/// The distinct labels of a corpus, and which of them each document has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Labels {
    /// The labels in byte order, each in [one spelling](crate::corpus::Column::as_labels).
    pub names: Vec<String>,
    /// For each document, a place in `names`. None for an empty cell.
    pub classes: Vec<Option<usize>>,
}

impl Labels {
    /// What [`of`](Self::of) takes for a document: its cell, that cell's place in a sorted list, and its class.
    pub const BYTES_PER_DOCUMENT: usize = 48;

    /// Fails if there is no `label` column, if no document has a label, or if one has several.
    pub fn of(corpus: &Corpus) -> Result<Self> {
        let column = corpus.column("label", &field("label_column"))?;
        let column = column.as_single_labels()?;
        let cells = column.values.iter();
        let names = Vec::from_iter(BTreeSet::from_iter(
            cells.clone().filter(|cell| !cell.is_empty()),
        ));
        if names.is_empty() {
            return Err(Error::input(
                corpus.name(),
                "every cell of its label column is empty",
            ));
        }
        Ok(Self {
            classes: cells.map(|cell| names.binary_search(&cell).ok()).collect(),
            names: names.into_iter().map(str::to_owned).collect(),
        })
    }

    /// Takes the spelling of `known` for each label that is among them, as `1.0` is if they have `1`.
    pub(crate) fn spell_as<'a>(&mut self, known: impl Iterator<Item = &'a str>) {
        let mut spellings = HashMap::default();
        for label in known {
            spellings.entry(label_key(label)).or_insert(label);
        }
        let spell = |name: &String| match spellings.get(&label_key(name)) {
            Some(&known) => known.to_owned(),
            None => name.clone(),
        };
        let spelt = Vec::from_iter(self.names.iter().map(spell));
        self.names.clone_from(&spelt);
        self.names.sort_unstable();
        for class in self.classes.iter_mut().flatten() {
            *class = self.names.partition_point(|name| *name < spelt[*class]);
        }
    }

    /// The documents that have a label.
    pub fn labelled(&self) -> Vec<usize> {
        (0..self.classes.len())
            .filter(|&document| self.classes[document].is_some())
            .collect()
    }

    /// Those documents as a corpus, or None if they are all of it.
    pub fn labelled_subset(&self, corpus: &Corpus) -> Result<Option<Corpus>> {
        let labelled = self.labelled();
        let has_others = labelled.len() < corpus.document_count();
        has_others.then(|| corpus.subset(&labelled)).transpose()
    }

    /// A name such as `a;b`, whose parts are names too.
    pub fn joined_name(&self) -> Option<&str> {
        let is_name = |part: &str| {
            self.names
                .binary_search_by_key(&part.trim(), String::as_str)
                .is_ok()
        };
        let mut names = self.names.iter().map(String::as_str);
        names.find(|name| name.contains(JOINERS) && name.split(JOINERS).all(is_name))
    }

    /// Two names that differ only in case, which is more often a slip than not.
    pub fn near_twins(&self) -> Option<(&str, &str)> {
        let mut first = HashMap::default();
        self.names.iter().find_map(|name| {
            let plain = name.to_lowercase();
            Some((first.insert(plain, name.as_str())?, name.as_str()))
        })
    }
}

/// The documents of each of `count` groups.
pub(crate) fn members(groups: &[Option<usize>], count: usize) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); count];
    groups.iter().enumerate().for_each(|(document, group)| {
        group
            .iter()
            .for_each(|&group| members[group].push(document))
    });
    members
}
