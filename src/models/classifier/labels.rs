//! A corpus's labels as numbered classes.

use std::collections::BTreeSet;

use crate::{Corpus, Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labels {
    /// In byte order, without outer spaces.
    pub names: Vec<String>,
    /// For each document, a place in `names`. None for an empty cell.
    pub classes: Vec<Option<usize>>,
}

impl Labels {
    /// Fails if there is no `label` column, or no document has a label.
    pub fn of(corpus: &Corpus) -> Result<Self> {
        let cells = corpus
            .column("label", "--label-column")?
            .values
            .iter()
            .map(str::trim);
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

    /// Two names that differ only in case or as `1` and `1.0` do, which is more often a slip than not.
    pub fn near_twins(&self) -> Option<(&str, &str)> {
        let mut first = foldhash::HashMap::default();
        self.names.iter().find_map(|name| {
            let plain = name.strip_suffix(".0").unwrap_or(name).to_lowercase();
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
