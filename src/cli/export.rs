//! The flags of `semlat export`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use serde::Serialize;

use super::shared::{ColumnFlags, Global, ReadingFlags, request};
use crate::tasks::{Export, ExportFormat, Subject};
use crate::{Error, Result};

/// Write a model or a corpus for other tools
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat export posts.slm --format npy -o posts\n  \
    semlat export words.slm --format word2vec -o words.txt\n  \
    semlat export posts.slc --format jsonl -o tokens.jsonl\n  \
    semlat export posts.csv --format matrix-market -o posts.mm\n  \
    semlat export posts.slm posts.csv --format pyldavis -o posts.npz"
)]
pub struct Args {
    /// Documents, or a model, which documents may follow
    #[serde(skip)]
    file: PathBuf,
    /// What to write
    #[arg(long)]
    format: ExportFormat,
    #[command(flatten)]
    #[serde(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let export: Export = request(&args)?;
    let subject = Subject::Documents(args.reading.documents(&args.file));
    let files = global.perform(|context| {
        // The words go out exactly as they are, which a terminal might act on.
        let is_shown = context.options.output_path().is_none() && io::stdout().is_terminal();
        if is_shown && args.format.holds_word_vectors() {
            let extension = args.format.extensions()[0];
            let problem = format!("name the file to write, such as -o vectors.{extension}");
            return Err(Error::setting(problem));
        }
        export.run(&subject, None, context)
    });
    files.map(drop)
}
