//! The flags of `semlat index`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{DOCUMENTS_HELP, Global, ReadingFlags, request};
use crate::Result;
use crate::models::vectors::Weighting;
use crate::similarity::Metric;
use crate::tasks::Index;

/// Store documents with a model and their vectors, as an index (.sli) that `search` answers from at once
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  semlat index terms.slm posts.csv -o posts.sli")]
pub struct Args {
    /// A model from `semlat train` or `semlat import`
    #[serde(skip)]
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    /// How a dense model's vectors are compared [default: jensen-shannon for topics, else cosine]
    #[arg(long)]
    metric: Option<Metric>,
    /// How word vectors are weighted in a document [default: tfidf]
    #[arg(long)]
    weighting: Option<Weighting>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let index: Index = request(&args)?;
    let documents = args.reading.documents(&args.documents);
    global
        .perform(|context| index.run(&args.model.into(), &documents, context))
        .map(drop)
}
