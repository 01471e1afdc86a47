//! The flags of `semlat neighbors`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{Global, request};
use crate::Result;
use crate::tasks::Neighbors;

/// List the words nearest to a word, or complete an analogy
#[derive(clap::Args, Serialize)]
#[command(after_help = "Examples:\n  semlat neighbors words.slm paris\n  \
    semlat neighbors words.slm king --plus woman --minus man")]
pub struct Args {
    /// Word vectors from `semlat train` or `semlat import`
    #[serde(skip)]
    model: PathBuf,
    /// The word to start from
    #[serde(skip)]
    word: String,
    /// Add this word's direction; may be repeated
    #[arg(long, value_name = "WORD")]
    plus: Vec<String>,
    /// Take this word's direction away; may be repeated
    #[arg(long, value_name = "WORD")]
    minus: Vec<String>,
    /// Words to list
    #[arg(long, value_name = "N", default_value_t = Neighbors::default().top)]
    top: usize,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let neighbors: Neighbors = request(&args)?;
    global
        .perform(|context| neighbors.run(&args.model.into(), &args.word, context))
        .map(drop)
}
