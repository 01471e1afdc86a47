//! The flags of `semlat transform`.

use serde::Serialize;

use super::shared::{
    ColumnFlags, Global, MeasureFlags, ModelFlags, NamesFlag, ReadingFlags, request,
    usage_with_vectors,
};
use crate::Result;
use crate::analysis::Map;
use crate::tasks::Transform;

/// Turn documents into the vectors of a model, or into points on a map: one row for each, in input order
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat transform posts.slm new.csv -o shares.csv --keep-columns label\n  \
    semlat transform --vectors embeddings.npy posts.csv --map pca -o map.csv"
)]
#[command(mut_arg("weighting", |arg| arg.help("How word vectors are weighted in a document's mean [default: the model's, or tfidf on a map]")))]
#[command(mut_arg("metric", |arg| arg.help("The distance for --map mds [default: the model's own]")))]
#[command(override_usage = usage_with_vectors("transform"))]
pub struct Args {
    #[command(flatten)]
    #[serde(skip)]
    model: ModelFlags,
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
    let (model, documents) = args.model.inputs(&args.reading)?;
    global
        .perform(|context| transform.run(&model, &documents, context))
        .map(drop)
}
