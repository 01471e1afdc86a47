//! The flags of `semlat transform`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{
    ColumnFlags, DOCUMENTS_HELP, Global, MeasureFlags, NamesFlag, ReadingFlags, request,
};
use crate::Result;
use crate::analysis::Map;
use crate::tasks::Transform;

/// Turn documents into the vectors of a model, or into points on a map: one row for each, in input order
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Example:\n  semlat transform posts.slm new.csv -o shares.csv --keep-columns label"
)]
#[command(mut_arg("weighting", |arg| arg.help("How word vectors are weighted in a document's mean [default: the model's, or tfidf on a map]")))]
#[command(mut_arg("metric", |arg| arg.help("The distance for --map mds [default: the model's own]")))]
pub struct Args {
    /// A model from `semlat train` or `semlat import`
    #[serde(skip)]
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    /// Give two coordinates for each document instead
    #[arg(long)]
    map: Option<Map>,
    #[command(flatten)]
    #[serde(flatten)]
    names: NamesFlag,
    #[command(flatten)]
    #[serde(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    #[serde(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let transform: Transform = request(&args)?;
    let documents = args.reading.documents(&args.documents);
    global
        .perform(|context| transform.run(&args.model.into(), &documents, context))
        .map(drop)
}
