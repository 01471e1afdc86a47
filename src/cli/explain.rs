//! The flags of `semlat explain`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use serde::Serialize;

use super::shared::{
    DOCUMENTS_HELP, Global, NamesFlag, PlotFlag, ReadingFlags, plot_help, request,
};
use crate::Result;
use crate::tasks::{Explain, RunOptions};

/// Show one document's topic shares, and the topic of each of its words
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  semlat explain posts.slm posts.csv --id 4711")]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the shares over the coloured text"))))]
pub struct Args {
    /// A topic model
    #[serde(skip)]
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    /// The document [default: the only one]
    #[arg(long, allow_hyphen_values = true)]
    id: Option<String>,
    /// Give a row for each known token, in order
    #[arg(long)]
    by_word: bool,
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
    let mut explain: Explain = request(&args)?;
    let documents = args.reading.documents(&args.documents);
    global
        .perform(|context| {
            explain.coloured = shows_colour(&context.options);
            explain.run(&args.model.into(), &documents, context)
        })
        .map(drop)
}

/// Whether the result goes to a terminal, whose user has not turned colour off.
fn shows_colour(options: &RunOptions) -> bool {
    options.output_path().is_none()
        && io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
