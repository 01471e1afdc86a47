//! The options that hold documents out of training.

use serde::{Deserialize, Serialize};

use super::{Reading, exclusive};
use crate::corpus::{Column, Groups, Split};
use crate::message::{field, switch};
use crate::tasks::Task;
use crate::tasks::wording::counted;
use crate::{Corpus, Error, Result};

/// Which documents are held out of training. Each task has its own default share.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Holdout {
    /// The share of each label's documents to hold out, between 0 and 1.
    pub holdout: Option<f64>,
    /// Keeps documents that have the same value in this column on one side.
    pub group_by: Option<String>,
    /// Lets the pieces of one text fall on both sides, though that flatters a score.
    pub split_pieces: bool,
}

impl Holdout {
    pub(crate) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// Finds what is wrong with the options before any document is read.
    pub(crate) fn check(&self) -> Result<()> {
        exclusive(&[
            ("split_pieces", self.split_pieces),
            ("group_by", self.group_by.is_some()),
        ])?;
        self.holdout.map_or(Ok(()), Split::check)
    }

    /// Splits by the task's seed, and says how. `default_share` is the share if none was given.
    pub(crate) fn split(
        &self,
        corpus: &Corpus,
        default_share: f64,
        reading: &Reading,
        task: &Task,
    ) -> Result<Split> {
        let share = self.holdout.unwrap_or(default_share);
        let groups = self.groups(corpus, reading)?;
        let split = corpus.split_groups(groups, share, task.options.seed)?;
        self.describe(&split, corpus, task);
        Ok(split)
    }

    /// The documents that these options keep on one side.
    pub(crate) fn groups(&self, corpus: &Corpus, reading: &Reading) -> Result<Groups> {
        match self.split_pieces {
            true => Groups::of_copies(corpus),
            false => Groups::of_texts(corpus, self.group_column(corpus, reading)?.as_slice()),
        }
    }

    /// The name in `corpus` of the column that ties documents together, if there is one.
    pub(crate) fn group_name(&self, corpus: &Corpus, reading: &Reading) -> Result<Option<String>> {
        let name = self
            .group_column(corpus, reading)?
            .and(self.group_by.as_deref());
        Ok(name.map(|name| reading.column_name(name).to_owned()))
    }

    fn describe(&self, split: &Split, corpus: &Corpus, task: &Task) {
        let texts = corpus.uncut_count();
        let all = counted(corpus.document_count(), "document");
        let mut held = format!("{} of {all}", split.test.document_count());
        if let Some((all, own)) = texts.zip(split.test.uncut_count()) {
            let how = match self.split_pieces {
                true => "single pieces from",
                false => "all the pieces of",
            };
            held += &format!(", {how} {own} of {}", counted(all, "text"));
        }
        held.extend((split.labels > 0).then_some(", label by label"));
        task.say("held out", held);
        if let Some(first) = split.untested.first() {
            let labels = counted(split.untested.len(), "label");
            task.say(
                "untested",
                format!("{labels} with too little to hold any out, such as `{first:.60}`"),
            );
        }
        if split.copies > 0 {
            let copies = counted(split.copies, "document");
            let advice = match texts {
                Some(_) => String::new(),
                None => format!("; {} drops them", switch("dedupe")),
            };
            task.say(
                "copies",
                format!("{copies} kept beside the original{advice}"),
            );
        }
    }

    /// The column whose equal cells tie documents together, beyond the pieces of one text.
    fn group_column<'a>(
        &self,
        corpus: &'a Corpus,
        reading: &Reading,
    ) -> Result<Option<&'a Column>> {
        let Some(name) = &self.group_by else {
            return Ok(None);
        };
        let is_cut = corpus.uncut_count().is_some();
        if is_cut && reading.names_the_id(name) {
            return Ok(None);
        }
        let option = field("group_by");
        let column = corpus.column(reading.column_name(name), &option)?;
        let problem = if column.name == "label" {
            format!(
                "{option} `label` would hold whole classes out of training; name a finer column"
            )
        } else if column.values.iter().all(|cell| cell.trim().is_empty()) {
            format!("every cell of the {option} column is empty")
        } else if is_cut && column.name == "source" && corpus.column("source_original", "").is_ok()
        {
            format!(
                "{option} `source` could mean two columns, since the documents had one before they were cut\n  \
                 Write `source_original` for that one, or `id` for the document that a piece came from."
            )
        } else {
            return Ok(Some(column));
        };
        Err(Error::input(corpus.name(), problem))
    }
}
