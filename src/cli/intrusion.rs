//! The flags of `semlat intrusion`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{Global, ReadingFlags, request};
use crate::Result;
use crate::tasks::Intrusion;
use crate::tasks::options::FilePath;

/// Make a sheet on which people find the word that does not belong to a topic, or the topic that does not belong to a document
///
/// The key goes to a file of its own. `semlat evaluate MODEL --intrusion SHEET...` scores the filled sheets.
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat intrusion posts.slm -o words.csv\n  \
    semlat intrusion posts.slm essays.csv --tasks 30 -o documents.csv"
)]
pub struct Args {
    /// A topic model
    #[serde(skip)]
    model: PathBuf,
    /// Documents that each mix several topics, for topic intrusion; without them the tasks are word intrusion
    #[arg(value_name = "DOCS")]
    #[serde(skip)]
    documents: Option<PathBuf>,
    #[arg(long, value_name = "N", help = format!(
        "The most tasks [default: one for each topic, or {} documents]",
        Intrusion::DEFAULT_DOCUMENTS
    ))]
    tasks: Option<usize>,
    /// Where to write the key [default: beside the sheet, as words.key.csv is for words.csv]
    #[arg(long, value_name = "FILE")]
    key: Option<FilePath>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let intrusion: Intrusion = request(&args)?;
    let documents = args.documents.map(|path| args.reading.documents(&path));
    global
        .perform(|context| intrusion.run(&args.model.into(), documents.as_ref(), context))
        .map(drop)
}
