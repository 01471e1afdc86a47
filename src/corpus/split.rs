//! A seeded split into training and test documents.

use std::path::Path;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::{Column, Corpus};
use crate::compute::random::Shuffle;
use crate::{Error, Result};

/// Each side keeps its documents' order, ids and columns.
pub struct Split {
    pub train: Corpus,
    pub test: Corpus,
    /// The labels that were each split by themselves, or 0.
    pub labels: usize,
    /// Where labels are classes, those that have no document in `test`.
    pub untested: Vec<String>,
    /// Documents that went with an earlier copy of themselves.
    pub copies: usize,
}

impl Split {
    /// Finds what is wrong with the share before any document is read.
    pub fn check(holdout: f64) -> Result<()> {
        if holdout > 0.0 && holdout < 1.0 {
            return Ok(());
        }
        let problem = format!("--holdout is a share between 0 and 1, such as 0.1, not {holdout}");
        Err(Error::Setting(problem))
    }

    /// Neither file is replaced until both are written, since sides of different splits overlap.
    pub fn save(&self, train: impl AsRef<Path>, test: impl AsRef<Path>) -> Result<()> {
        self.train
            .save_with(train.as_ref(), || self.test.save(test))
    }
}

impl Corpus {
    /// Holds out that share of the documents, and of each label's if there is a `label` column.
    ///
    /// Copies stay on one side, since a test that has been trained on would flatter every model.
    pub fn split(&self, holdout: f64, seed: u64) -> Result<Split> {
        self.split_by(&[], holdout, seed)
    }

    /// The same, and documents with one value in a column of `together` stay on one side too.
    pub fn split_by(&self, together: &[&Column], holdout: f64, seed: u64) -> Result<Split> {
        Split::check(holdout)?;
        let (mut originals, documents) = (self.originals()?, self.document_count());
        let copies = (0..documents)
            .filter(|&document| originals[document] != document)
            .count();
        together
            .iter()
            .for_each(|column| join(&mut originals, column));
        let mut sizes = vec![0usize; documents];
        originals.iter().for_each(|&original| sizes[original] += 1);
        let order = Shuffle::new(documents, seed, 0);
        let groups = (0..documents)
            .map(|at| order.at(at))
            .filter(|&d| sizes[d] > 0);
        let (strata, labels) = self.strata(groups.collect());

        let classes = self.classes(&originals).filter(|_| labels > 0);
        // A stratum's first group stays behind, so that training meets its label. So does a group of each other class.
        let mut stays = vec![false; documents];
        strata.iter().for_each(|stratum| stays[stratum[0]] = true);
        for groups in classes.iter().flat_map(IndexMap::values) {
            stays[groups[0]] |= !groups.iter().any(|&group| stays[group]);
        }

        let (mut is_test, mut seen, mut taken) = (vec![false; documents], 0, 0);
        for stratum in &strata {
            let size = stratum.iter().map(|&group| sizes[group]).sum::<usize>();
            seen += size;
            // What the strata so far owe makes their roundings cancel. It is limited, or one large
            // group would starve the labels after it.
            let (own, owed) = (holdout * size as f64, holdout * seen as f64 - taken as f64);
            let (wanted, mut held) = (owed.clamp(own - 0.5, own + 0.5), 0);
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
                let problem = "there are too few different documents to hold any out";
                return Err(Error::input(self.name(), problem));
            };
            is_test[group] = true;
        }
        let (test, train): (Vec<usize>, Vec<usize>) =
            (0..documents).partition(|&document| is_test[originals[document]]);
        Ok(Split {
            train: self.subset(&train)?,
            test: self.subset(&test)?,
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
    fn classes(&self, groups: &[usize]) -> Option<IndexMap<&str, Vec<usize>>> {
        let column = self.label_column()?;
        let mut classes = IndexMap::<_, Vec<usize>>::new();
        for (label, &group) in column.values.iter().zip(groups) {
            classes.entry(label.trim()).or_default().push(group);
        }
        classes.shift_remove("");
        (2 * classes.len() <= groups.len()).then_some(classes)
    }

    /// The groups by label, and how many labels have a stratum. Labels with one group share one.
    fn strata(&self, groups: Vec<usize>) -> (Vec<Vec<usize>>, usize) {
        let column = self.label_column();
        let label = |group: usize| column.map(|column| column.values[group].trim());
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

/// Makes each document's leader the first that it is tied to, through copies or equal cells.
fn join(leaders: &mut [usize], column: &Column) {
    let root = |leaders: &mut [usize], mut document: usize| {
        while leaders[document] != document {
            leaders[document] = leaders[leaders[document]];
            document = leaders[document];
        }
        document
    };
    let mut firsts = HashMap::default();
    for (document, value) in column
        .values
        .iter()
        .map(str::trim)
        .enumerate()
        .filter(|(_, value)| !value.is_empty())
    {
        let [a, b] = [document, *firsts.entry(value).or_insert(document)]
            .map(|member| root(leaders, member));
        leaders[a.max(b)] = a.min(b);
    }
    (0..leaders.len()).for_each(|document| leaders[document] = root(leaders, document));
}
