//! The flags of `semlat report`.

use serde::Serialize;

use super::shared::{Global, ModelFlags, NamesFlag, ReadingFlags, request, usage_with_vectors};
use crate::Result;
use crate::tasks::Report;

/// Write one page that explains a model, and works offline
///
/// It takes a topic model, LSA, PCA, a classifier, your own vectors, or word vectors, which need no DOCS.
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat report posts.slm posts.csv --by source -o posts.html\n  \
    semlat report words.slm -o words.html"
)]
#[command(override_usage = usage_with_vectors("report"))]
pub struct Args {
    #[command(flatten)]
    #[serde(skip)]
    model: ModelFlags,
    /// The column whose values are the groups [default: label, if it has up to 50]
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Show the effects of these columns on topics, such as 'party * s(year)' [default: an STM's own]
    #[arg(long)]
    formula: Option<String>,
    /// Topics' intervals do not take documents with one value here, such as an author's, as independent
    #[arg(long, value_name = "COLUMN")]
    cluster_by: Option<String>,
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
    let (model, documents) = args.model.optional_inputs(&args.reading)?;
    global
        .perform(|context| report.run(&model, documents.as_ref(), context))
        .map(drop)
}
