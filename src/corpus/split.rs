//! A seeded split into training and test documents.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::groups::Groups;
use super::{Column, Corpus};
use crate::compute::random::Shuffle;
use crate::input::label_key;
use crate::message::{field, switch};
use crate::{Error, Result};

fn pieces_advice() -> String {
    format!(
        "The pieces of a text stay on one side.\n  \
    {} holds out single pieces, for a score that says nothing of other texts.",
        switch("split_pieces")
    )
}

/// A corpus in two parts, for training and for testing. Each keeps its documents' order, ids and
/// columns.
pub struct Split {
    /// The documents to train on.
    pub train: Corpus,
    /// The documents that are held out.
    pub test: Corpus,
    /// For each document that was split, whether it is in `test`.
    pub is_held_out: Vec<bool>,
    /// How many labels were each split by themselves, or 0 if the split ignored labels.
    pub labels: usize,
    /// Where labels are classes, those that have no document in `test`.
    pub untested: Vec<String>,
    /// How many documents went to the side of an earlier copy of themselves.
    pub copies: usize,
}

impl Split {
    /// Finds what is wrong with the share before any document is read.
    pub(crate) fn check(holdout: f64) -> Result<()> {
        if holdout > 0.0 && holdout < 1.0 {
            return Ok(());
        }
        let problem = format!(
            "{} is a share between 0 and 1, such as 0.1, not {holdout}",
            field("holdout")
        );
        Err(Error::setting(problem))
    }

    /// Fails if a classifier that learns from `train` could get nothing in `test` right.
    pub(crate) fn check_labels(&self) -> Result<()> {
        let [trained, tested] = [&self.train, &self.test].map(|side| {
            let cells = side
                .label_column()
                .into_iter()
                .flat_map(|c| c.values.iter());
            HashSet::from_iter(cells.map(label_key).filter(|label| !label.is_empty()))
        });
        if !trained.is_disjoint(&tested) {
            return Ok(());
        }
        let advice = match self.test.uncut_count() {
            Some(_) => format!("A label needs two texts or more. {}", pieces_advice()),
            None => format!(
                "A label needs two documents or more; check {}.",
                field("label_column")
            ),
        };
        let problem = format!("no held-out document has a label that training met\n  {advice}");
        Err(Error::input(self.test.name(), problem))
    }

    /// Writes both sides as prepared corpora. Neither file is replaced until both are written,
    /// since sides of different splits overlap.
    pub fn save(&self, train: impl AsRef<Path>, test: impl AsRef<Path>) -> Result<()> {
        self.train
            .save_with(train.as_ref(), || self.test.save(test))
    }
}

impl Corpus {
    /// Holds out that share of the documents, and of each label's if there is a `label` column.
    ///
    /// Copies stay on one side, and so do the pieces of one text, since a test that has been trained
    /// on would flatter every model.
    pub fn split(&self, holdout: f64, seed: u64) -> Result<Split> {
        self.split_by(&[], holdout, seed)
    }

    /// As [`split`](Self::split), and documents with one value in a column of `together` stay on
    /// one side too.
    pub fn split_by(&self, together: &[&Column], holdout: f64, seed: u64) -> Result<Split> {
        self.split_groups(Groups::of_texts(self, together)?, holdout, seed)
    }

    /// As [`split`](Self::split), with each of these groups on one side.
    pub(crate) fn split_groups(&self, groups: Groups, holdout: f64, seed: u64) -> Result<Split> {
        /// For a document's group, stratum, class and side.
        const BYTES_PER_DOCUMENT: usize = 112;
        Split::check(holdout)?;
        let _memory = self.reserve("splitting", self.footprint(BYTES_PER_DOCUMENT))?;
        let Groups { leaders, copies } = groups;
        let documents = self.document_count();
        let mut sizes = vec![0usize; documents];
        leaders.iter().for_each(|&leader| sizes[leader] += 1);
        let order = Shuffle::new(documents, seed, 0);
        let groups = (0..documents)
            .map(|at| order.at(at))
            .filter(|&d| sizes[d] > 0);
        let (strata, labels) = self.strata(groups.collect());

        let classes = self.classes(&leaders).filter(|_| labels > 0);
        // A stratum's first group stays behind, so that training meets its label. So does a group of each other class.
        let mut stays = vec![false; documents];
        strata.iter().for_each(|stratum| stays[stratum[0]] = true);
        for groups in classes.iter().flat_map(IndexMap::values) {
            stays[groups[0]] |= !groups.iter().any(|&group| stays[group]);
        }

        let mut is_test = vec![false; documents];
        let mut seen = 0;
        let mut taken = 0;
        for stratum in &strata {
            let size = stratum.iter().map(|&group| sizes[group]).sum::<usize>();
            seen += size;
            // What the strata so far owe makes their roundings cancel. It is limited, or one large
            // group would starve the labels after it.
            let own = holdout * size as f64;
            let owed = holdout * seen as f64 - taken as f64;
            let wanted = owed.clamp(own - 0.5, own + 0.5);
            let mut held = 0;
            for &group in stratum.iter().filter(|&&group| !stays[group]) {
                let limit = if held == 0 { wanted.max(owed) } else { wanted };
                if held as f64 + sizes[group] as f64 / 2.0 < limit {
                    (is_test[group], held) = (true, held + sizes[group]);
                }
            }
            taken += held;
        }
        if taken == 0 {
            let Some(&group) = strata.iter().flatten().find(|&&group| !stays[group]) else {
                let problem = match self.uncut_count() {
                    Some(texts) if texts < documents => {
                        format!(
                            "there are too few texts ({texts}) to hold one out. {}",
                            pieces_advice()
                        )
                    }
                    _ => "there are too few different documents to hold any out".to_owned(),
                };
                return Err(Error::input(self.name(), problem));
            };
            is_test[group] = true;
        }
        let is_held_out = Vec::from_iter(leaders.iter().map(|&leader| is_test[leader]));
        let (test, train): (Vec<usize>, Vec<usize>) =
            (0..documents).partition(|&document| is_held_out[document]);
        Ok(Split {
            train: self.subset(&train)?,
            test: self.subset(&test)?,
            is_held_out,
            labels,
            untested: classes
                .into_iter()
                .flatten()
                .filter(|(_, groups)| !groups.iter().any(|&group| is_test[group]))
                .map(|(label, _)| label.to_owned())
                .collect(),
            copies,
        })
    }

    fn label_column(&self) -> Option<&Column> {
        self.columns().iter().find(|column| column.name == "label")
    }

    /// Each label, with the group of each of its documents. None if labels seldom repeat, as titles do.
    fn classes(&self, groups: &[usize]) -> Option<IndexMap<String, Vec<usize>>> {
        let column = self.label_column()?.as_labels();
        let mut classes = IndexMap::<_, Vec<usize>>::new();
        for (label, &group) in column.values.iter().zip(groups) {
            classes.entry(label.to_owned()).or_default().push(group);
        }
        classes.shift_remove("");
        (2 * classes.len() <= groups.len()).then_some(classes)
    }

    /// The groups by label, and how many labels have a stratum. Labels with one group share one.
    fn strata(&self, groups: Vec<usize>) -> (Vec<Vec<usize>>, usize) {
        let column = self.label_column().map(Column::as_labels);
        let label = |group: usize| column.as_ref().map(|column| &column.values[group]);
        let mut frequencies = HashMap::<_, usize>::default();
        groups
            .iter()
            .for_each(|&group| *frequencies.entry(label(group)).or_default() += 1);
        let mut strata = IndexMap::<_, Vec<usize>>::new();
        for group in groups {
            let key = label(group).filter(|_| frequencies[&label(group)] > 1);
            strata.entry(key).or_default().push(group);
        }
        let labels = strata.keys().flatten().count();
        (strata.into_values().collect(), labels)
    }
}
