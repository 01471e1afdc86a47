//! The flags of `semlat report`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{DOCUMENTS_HELP, Global, NamesFlag, ReadingFlags, request};
use crate::Result;
use crate::tasks::Report;

/// Write one page that explains a model, and works offline
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat report posts.slm posts.csv --by source -o posts.html\n  \
    semlat report words.slm -o words.html"
)]
pub struct Args {
    /// A topic model, LSA, PCA, word vectors or a classifier
    #[serde(skip)]
    model: PathBuf,
    #[arg(value_name = "DOCS", help = format!("{DOCUMENTS_HELP}; word vectors need none"))]
    #[serde(skip)]
    documents: Option<PathBuf>,
    /// The column whose values are the groups [default: label, if it has up to 50]
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Quote no document, and show no word, id or group that only one text has
    #[arg(long)]
    no_text: bool,
    /// The page's heading [default: the model's file name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    names: NamesFlag,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let report: Report = request(&args)?;
    let documents = args.documents.map(|path| args.reading.documents(&path));
    global
        .perform(|context| report.run(&args.model.into(), documents.as_ref(), context))
        .map(drop)
}
