//! The flags of `semlat bench`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{FilteringFlags, Global, PlotFlag, ReadingFlags, plot_help, request};
use crate::Result;
use crate::tasks::{Bench, Kernels};

/// Time the engines side by side, on a generated corpus or on yours
///
/// It times the CPU and every real GPU. --device names one engine to set beside the CPU instead,
/// which may be a software adapter or the reference. A GPU's rows also give its kernels' time by its
/// own clock, their number, and the bytes that went to it and came back.
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  semlat bench posts.slc --topics 50,500")]
#[command(mut_arg("plot", |arg| arg.help(plot_help("each kernel's rate on each engine"))))]
pub struct Args {
    /// Documents to use in place of generated ones
    #[arg(value_name = "DOCS")]
    #[serde(skip)]
    input: Option<PathBuf>,
    /// Time only these [default: all]
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    kernels: Vec<Kernels>,
    #[arg(long, value_name = "K,K", value_delimiter = ',', help = topics_help())]
    #[arg(default_values_t = Bench::default().topics, hide_default_value = true)]
    topics: Vec<usize>,
    /// The length of the word vectors, of LSA's, and of the rows that are compared or clustered
    #[arg(long, value_name = "N", default_value_t = Bench::default().dimensions)]
    dimensions: usize,
    /// Sweeps to time, from random topics; EM takes a step for every ten
    #[arg(long, value_name = "N", default_value_t = Bench::default().iterations)]
    iterations: u32,
    /// Generate this many documents, of 200 tokens on average
    #[arg(
        long,
        value_name = "N",
        default_value_t = Bench::default().documents)]
    documents: usize,
    /// Compare this many generated rows with as many, and cluster them [default: one for each document, up to 100,000]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// Time word vectors with each of these numbers of windows in a step [default: each engine's own]
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    batch_size: Vec<usize>,
    /// Also time each GPU with these numbers of lanes to a document
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    lanes: Vec<u32>,
    /// Also time each GPU with these numbers of subgroups in a workgroup
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    subgroups: Vec<u32>,
    /// Also time each GPU with this much arithmetic in a dispatch; a Gibbs draw with 100 topics counts 1,056
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    dispatch_operations: Vec<u64>,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    #[serde(flatten)]
    filtering: FilteringFlags,
}

/// clap would list the defaults with spaces, which is not how they are typed.
fn topics_help() -> String {
    let defaults = Vec::from_iter(Bench::default().topics.iter().map(usize::to_string));
    format!(
        "The numbers of topics to time [default: {}]",
        defaults.join(",")
    )
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let bench: Bench = request(&args)?;
    let documents = args
        .input
        .as_ref()
        .map(|first| args.reading.documents(first));
    global
        .perform(|context| bench.run(documents.as_ref(), context))
        .map(drop)
}
