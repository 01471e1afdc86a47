//! The flags of `semlat relevance`.

use serde::Serialize;

use super::shared::{
    AgainstFlags, ColumnFlags, Global, PlotFlag, plot_help, request, usage_with_vectors,
};
use crate::Result;
use crate::tasks::Relevance;
use crate::tasks::options::FilePath;

/// Score documents by their likeness to a reference set, and say which to keep
///
/// The threshold comes from the reference alone, each of its documents scored against the rest.
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Example:\n  semlat relevance posts.slm new.csv --reference wanted.csv --sort -o scores.csv"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("each document's score by its label, with the threshold"))))]
#[command(override_usage = usage_with_vectors("relevance"))]
pub struct Args {
    /// The share of documents like the reference to keep
    #[arg(
        long,
        value_name = "SHARE",
        default_value_t = Relevance::default().recall,
        allow_negative_numbers = true
    )]
    recall: f64,
    /// Judge the filter, taking the documents with these labels as the relevant ones
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    relevant_label: Vec<String>,
    /// List the highest scores first
    #[arg(long)]
    sort: bool,
    /// Also write the threshold and the filter's figures to this file, as one row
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
    against: AgainstFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let relevance: Relevance = request(&args)?;
    let (model, documents) = args.against.inputs()?;
    let reference = args.against.reference();
    global
        .perform(|context| relevance.run(&model, &documents, reference.as_ref(), context))
        .map(drop)
}
