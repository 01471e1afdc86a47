//! The options that hold documents out of training.

use semlat::corpus::{Column, Split};
use semlat::{Corpus, Error, Result};

use super::options::Global;
use super::reading::Reading;
use super::reporter::{Reporter, counted};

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
        let together = self.together(corpus, reading)?;
        let split = corpus.split_by(&together, self.holdout.unwrap_or(usual), global.seed)?;
        let (held, all) = (
            split.test.document_count(),
            counted(corpus.document_count(), "document"),
        );
        let how = if split.labels > 0 {
            ", label by label"
        } else {
            ""
        };
        reporter.say("held out", format!("{held} of {all}{how}"));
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
                    if sources(corpus).is_some() {
                        ""
                    } else {
                        "; --dedupe drops them"
                    }
                ),
            );
        }
        if together.is_empty() && sources(corpus).is_some() {
            reporter.say("note", "pieces of one document are on both sides, which flatters a score; --group-by source keeps them together");
        }
        Ok(split)
    }

    /// The columns whose equal cells tie documents together. With --group-by, pieces are always tied.
    fn together<'a>(&self, corpus: &'a Corpus, reading: &Reading) -> Result<Vec<&'a Column>> {
        let (Some(name), sources) = (&self.group_by, sources(corpus)) else {
            return Ok(Vec::new());
        };
        let column = match sources {
            Some(sources) if reading.names_the_id(name) => return Ok(vec![sources]),
            _ => corpus.column(reading.column_name(name), "--group-by")?,
        };
        let problem = if column.name == "label" {
            "--group-by `label` would hold whole classes out of training; name a finer column"
        } else if column.values.iter().all(|cell| cell.trim().is_empty()) {
            "every cell of the --group-by column is empty"
        } else if sources.is_some()
            && column.name == "source"
            && corpus.column("source_original", "").is_ok()
        {
            "--group-by `source` could mean two columns, since the documents had one before they were cut\n  \
             Write `source_original` for that one, or `id` for the document that a piece came from."
        } else {
            return Ok([column].into_iter().chain(sources).collect());
        };
        Err(Error::input(corpus.name(), problem))
    }
}

/// If the documents are pieces, the column with the id of what each was cut from.
fn sources(corpus: &Corpus) -> Option<&Column> {
    let (column, first) = (
        corpus.column("source", "").ok()?,
        corpus.ids().iter().next()?,
    );
    (first.rsplit_once('#')?.0 == &column.values[0]).then_some(column)
}
