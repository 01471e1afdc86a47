//! The flags of `semlat prepare`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{DOCUMENTS_HELP, Global, ReadingFlags, request};
use crate::Result;
use crate::tasks::Prepare;

/// Tokenise documents once, into a corpus (.slc) that any command can take
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  semlat prepare posts.csv --text-column body -o posts.slc")]
pub struct Args {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let prepare: Prepare = request(&args)?;
    let documents = args.reading.documents(&args.documents);
    global
        .perform(|context| prepare.run(&documents, context))
        .map(drop)
}
