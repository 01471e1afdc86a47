//! The flags of `semlat effects`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{
    DOCUMENTS_HELP, Global, NamesFlag, PlotFlag, ReadingFlags, plot_help, request,
};
use crate::Result;
use crate::analysis::{Adjustment, EffectMethod};
use crate::tasks::Effects;

/// Estimate how the documents' columns change each topic's share, with intervals and p-values
///
/// A formula has columns, `+`, `*` and `:`, with `s(x)` for a smooth trend and `factor(x)` for numbers that are categories, as in R.
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat effects posts.slm posts.csv --formula 'source + label' --plot effects.svg\n  \
    semlat effects posts.slm posts.csv --formula source --at source"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the effects and trends, or the shares of --at"))))]
pub struct Args {
    /// A topic model
    #[serde(skip)]
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    /// The columns to regress on, such as 'party * s(year) + age' [default: an STM's own]
    #[arg(long)]
    formula: Option<String>,
    /// Documents with one value here, such as an author's, are not taken as independent
    #[arg(long, value_name = "COLUMN")]
    cluster_by: Option<String>,
    /// Give the predicted shares at these values of a column, or across all of its own; may be repeated
    #[arg(long, value_name = "COLUMN[=A,B]")]
    at: Vec<String>,
    /// Which shares are regressed, and how their errors are found
    #[arg(long, value_enum, default_value_t)]
    method: EffectMethod,
    /// How p_adjusted allows for the number of topics
    #[arg(long, value_name = "METHOD", value_enum, default_value_t)]
    adjust: Adjustment,
    /// Also test against this many shuffles of the columns, with an STM trained again for each
    #[arg(long, value_name = "N")]
    permutations: Option<u32>,
    /// Show only the topics with these numbers
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    only: Vec<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    names: NamesFlag,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let effects: Effects = request(&args)?;
    let documents = args.reading.documents(&args.documents);
    global
        .perform(|context| effects.run(&args.model.into(), &documents, context))
        .map(drop)
}
