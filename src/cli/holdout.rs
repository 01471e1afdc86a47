//! The options that hold documents out of training.

use semlat::corpus::Split;
use semlat::{Corpus, Error, Result};

use super::options::Global;
use super::reading::Reading;
use super::report::{Reporter, counted};

#[derive(clap::Args)]
pub struct Holdout {
    /// Hold out this share of each label's documents, and score the model on them
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    holdout: Option<f64>,
    /// Keep documents that have the same value here on one side, such as a book's pieces by `source`
    #[arg(long, value_name = "COLUMN")]
    group_by: Option<String>,
}

impl Holdout {
    pub fn is_given(&self) -> bool {
        self.holdout.is_some() || self.group_by.is_some()
    }

    pub fn check(&self) -> Result<()> {
        self.holdout.map_or(Ok(()), Split::check)
    }

    /// `usual` is the share if none was given.
    pub fn split(
        &self,
        corpus: &Corpus,
        usual: f64,
        reading: &Reading,
        global: &Global,
        reporter: &Reporter,
    ) -> Result<Split> {
        let together = self
            .group_by
            .as_ref()
            .map(|name| corpus.column(reading.column_name(name), "--group-by"))
            .transpose()?;
        if together.is_some_and(|column| column.name == "label") {
            let problem =
                "--group-by `label` would hold whole classes out of training; name a finer column";
            return Err(Error::input(corpus.name(), problem));
        }
        let split = corpus.split_by(together, self.holdout.unwrap_or(usual), global.seed)?;
        let (held, all) = (
            split.test.document_count(),
            counted(corpus.document_count(), "document"),
        );
        let how = if split.labels > 0 {
            format!(", in proportion for each of {} labels", split.labels)
        } else {
            String::new()
        };
        reporter.say("held out", format!("{held} of {all}{how}"));
        if split.copies > 0 {
            reporter.say(
                "copies",
                format!(
                    "{} kept beside the original; --dedupe drops them",
                    counted(split.copies, "document")
                ),
            );
        }
        if together.is_none()
            && corpus.ids()[0].ends_with("#1")
            && corpus.column("source", "").is_ok()
        {
            reporter.say("note", "pieces of one document are on both sides, which flatters a score; --group-by source keeps them together");
        }
        Ok(split)
    }
}
