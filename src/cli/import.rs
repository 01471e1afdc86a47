//! The flags of `semlat import`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{Global, request};
use crate::Result;
use crate::formats::VectorFormat;
use crate::tasks::Import;

/// Turn word vectors from word2vec, GloVe or fastText, or MALLET's state file, into a model
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat import cc.en.300.bin.gz --half -o english.slm\n  semlat import topic-state.gz -o mallet.slm"
)]
pub struct Args {
    /// The vectors or the state, plain or packed by gzip or zstd, or -
    #[serde(skip)]
    file: PathBuf,
    /// How the vectors are laid out [default: by the first bytes]
    #[arg(long)]
    format: Option<VectorFormat>,
    /// Of the words, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Store the vectors as 16-bit floats, in half the space
    #[arg(long)]
    half: bool,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let import: Import = request(&args)?;
    global
        .perform(|context| import.run(&args.file.into(), context))
        .map(drop)
}
