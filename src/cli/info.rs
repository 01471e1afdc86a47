//! The flags of `semlat info`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{Global, PlotFlag, ReadingFlags, plot_help, request};
use crate::Result;
use crate::tasks::{Info, Subject};

/// Describe a model, a prepared corpus or raw documents
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat info posts.slm --json\n  semlat info posts.slm --dropped"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("lengths, labels and word frequencies, or how training went"))))]
pub struct Args {
    /// A model, or documents
    #[serde(skip)]
    file: PathBuf,
    /// List the stop words and the widespread words that a model dropped
    #[arg(long)]
    dropped: bool,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let info: Info = request(&args)?;
    let subject = Subject::Documents(args.reading.documents(&args.file));
    global
        .perform(|context| info.run(&subject, context))
        .map(drop)
}
