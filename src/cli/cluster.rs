//! The flags of `semlat cluster`.

use serde::Serialize;

use super::shared::{
    ColumnFlags, Global, MeasureFlags, ModelFlags, PlotFlag, ReadingFlags, plot_help, request,
    usage_with_vectors,
};
use crate::Result;
use crate::tasks::Cluster;
use crate::tasks::options::FilePath;

/// Group documents by k-means, or around seed texts
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat cluster lsa.slm posts.csv --clusters 20 -o clusters.csv\n  \
    semlat cluster --vectors embeddings.npy posts.csv --clusters 20 -o clusters.csv\n  \
    semlat cluster words.slm mail.jsonl --seeds seeds.txt -o clusters.csv"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("a map of the documents, and the clusters' sizes"))))]
#[command(override_usage = usage_with_vectors("cluster"))]
pub struct Args {
    #[command(flatten)]
    #[serde(skip)]
    model: ModelFlags,
    /// Find this many clusters by k-means
    #[arg(short = 'k', long, value_name = "K")]
    clusters: Option<usize>,
    #[arg(long, value_name = "N", help = format!(
        "Start k-means this many times, and keep the best [default: {}]", Cluster::DEFAULT_RESTARTS
    ))]
    restarts: Option<u32>,
    /// Seed texts, one a line; each in turn takes the free documents that are near it
    #[arg(long, value_name = "FILE")]
    seeds: Option<FilePath>,
    #[arg(long, value_name = "X", allow_negative_numbers = true, help = format!(
        "A seed takes documents with (1 - cosine)^2 up to this [default: {}]", Cluster::DEFAULT_THRESHOLD
    ))]
    threshold: Option<f64>,
    /// Also write a row for each cluster to this file, with its size, cohesion and telling words
    #[arg(long, value_name = "FILE")]
    summary: Option<FilePath>,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    #[serde(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    #[serde(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let cluster: Cluster = request(&args)?;
    let (model, documents) = args.model.inputs(&args.reading)?;
    global
        .perform(|context| cluster.run(&model, &documents, context))
        .map(drop)
}
