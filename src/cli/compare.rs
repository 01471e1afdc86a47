//! The flags of `semlat compare`.

use serde::Serialize;

use super::shared::{AgainstFlags, Global, PlotFlag, plot_help, request, usage_with_vectors};
use crate::Result;
use crate::tasks::Compare;
use crate::tasks::options::FilePath;

/// Test whether groups of documents differ in their likeness to a reference set
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Example:\n  semlat compare posts.slm new.csv --reference wanted.csv --by source"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("each group's distribution curves and histogram"))))]
#[command(override_usage = usage_with_vectors("compare"))]
pub struct Args {
    /// The column whose values are the groups; with --date-column each is split by period [default: label, or with dates, period]
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Also write each group's density and cumulative share at 200 scores to this file
    #[arg(long, value_name = "FILE")]
    curves: Option<FilePath>,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    #[serde(flatten)]
    against: AgainstFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let compare: Compare = request(&args)?;
    let (model, documents) = args.against.inputs()?;
    let reference = args.against.reference();
    global
        .perform(|context| compare.run(&model, &documents, reference.as_ref(), context))
        .map(drop)
}
