//! The flags of `semlat topics`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{Global, NamesFlag, PlotFlag, ReadingFlags, plot_help, request};
use crate::Result;
use crate::tasks::options::FilePath;
use crate::tasks::{Topics, WordRank};

/// Show the top words of each topic, component or class; or with documents, topic shares by group and period
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat topics posts.slm --top 15 --rank relevance\n  \
    semlat topics posts.slm posts.csv --by source --plot shares.svg\n  \
    semlat topics posts.slm --names names.txt --save-model named.slm"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the words, correlations or shares of up to 24 topics, or of those in --only"))))]
pub struct Args {
    /// A model from `semlat train`
    #[serde(skip)]
    model: PathBuf,
    /// Documents whose groups or periods are compared
    #[arg(value_name = "DOCS")]
    #[serde(skip)]
    documents: Option<PathBuf>,
    #[arg(long, value_name = "N", help = format!("Words for each topic [default: {}]", Topics::DEFAULT_TOP))]
    top: Option<usize>,
    /// How to rank words [default: probability]
    #[arg(long, value_name = "SCORE")]
    rank: Option<WordRank>,
    #[arg(long, value_name = "X", allow_negative_numbers = true, help = format!(
        "The weight of probability in relevance or FREX, from 0 to 1; alone, it ranks by relevance [default: {}, or for FREX {}]",
        Topics::DEFAULT_LAMBDA,
        Topics::DEFAULT_FREX_LAMBDA
    ))]
    lambda: Option<f64>,
    /// Give the correlation of each pair of topics: in DOCS, or without them as a CTM or STM has learnt it
    #[arg(long)]
    correlations: bool,
    /// Show only the topics with these numbers
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    only: Vec<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    names: NamesFlag,
    /// Save the model with those names here, so that every command shows them
    #[arg(long, value_name = "MODEL")]
    save_model: Option<FilePath>,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    /// The column whose values are the groups; with --date-column each is split by period. Without DOCS, an STM's content column, for each group's words [default: label, or with dates, period]
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Resample the documents with one value here together, such as an author's
    #[arg(long, value_name = "COLUMN")]
    cluster_by: Option<String>,
    /// The group or period that the others are set against [default: all other documents, or the period before]
    #[arg(long, value_name = "GROUP")]
    baseline: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let topics: Topics = request(&args)?;
    let documents = args.documents.map(|path| args.reading.documents(&path));
    global
        .perform(|context| topics.run(&args.model.into(), documents.as_ref(), context))
        .map(drop)
}
