//! The options that hold documents out of training.

use crate::corpus::{Column, Split};
use crate::{Corpus, Error, Result};

use super::options::Global;
use super::reading::Reading;
use super::reporter::{Reporter, counted};

#[derive(clap::Args)]
pub struct Holdout {
    /// Hold out this share of each label's documents, and score the model on them
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    holdout: Option<f64>,
    /// Keep documents that have the same value here on one side, such as the mails of one thread
    #[arg(long, value_name = "COLUMN")]
    group_by: Option<String>,
    /// Let the pieces of one text fall on both sides, though that flatters a score
    #[arg(long, conflicts_with = "group_by")]
    split_pieces: bool,
}

impl Holdout {
    pub fn is_given(&self) -> bool {
        self.holdout.is_some() || self.group_by.is_some() || self.split_pieces
    }

    pub fn check(&self) -> Result<()> {
        self.holdout.map_or(Ok(()), Split::check)
    }

    /// `default_share` is the share if none was given.
    pub fn split(
        &self,
        corpus: &Corpus,
        default_share: f64,
        reading: &Reading,
        global: &Global,
        reporter: &Reporter,
    ) -> Result<Split> {
        let share = self.holdout.unwrap_or(default_share);
        let split = if self.split_pieces {
            corpus.split_pieces(share, global.seed)?
        } else {
            let together = self.group_column(corpus, reading)?;
            corpus.split_by(together.as_slice(), share, global.seed)?
        };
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
        reporter.say("held out", held);
        if let Some(first) = split.untested.first() {
            let labels = counted(split.untested.len(), "label");
            reporter.say(
                "untested",
                format!("{labels} with too little to hold any out, such as `{first:.60}`"),
            );
        }
        if split.copies > 0 {
            reporter.say(
                "copies",
                format!(
                    "{} kept beside the original{}",
                    counted(split.copies, "document"),
                    if texts.is_some() {
                        ""
                    } else {
                        "; --dedupe drops them"
                    }
                ),
            );
        }
        Ok(split)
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
        let column = corpus.column(reading.column_name(name), "--group-by")?;
        let problem = if column.name == "label" {
            "--group-by `label` would hold whole classes out of training; name a finer column"
        } else if column.values.iter().all(|cell| cell.trim().is_empty()) {
            "every cell of the --group-by column is empty"
        } else if is_cut && column.name == "source" && corpus.column("source_original", "").is_ok()
        {
            "--group-by `source` could mean two columns, since the documents had one before they were cut\n  \
             Write `source_original` for that one, or `id` for the document that a piece came from."
        } else {
            return Ok(Some(column));
        };
        Err(Error::input(corpus.name(), problem))
    }
}
