//! The flags of `semlat pairwise`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{Global, MeasureFlags, ReadingFlags, more_as_option, request};
use crate::Result;
use crate::tasks::{Documents, MatrixInput, Pairwise};

/// Compare each row or document of A with each of B: every pair, or the nearest few
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat pairwise posts.csv --model posts.slm --top 5 -o nearest.csv\n  \
    semlat pairwise a.npy b.npy --metric jensen-shannon -o distances.npy"
)]
#[command(mut_arg("more", |more| more_as_option(more).requires("model")))]
pub struct Args {
    /// A .npy matrix, or with --model, documents
    #[arg(value_name = "A")]
    #[serde(skip)]
    first: PathBuf,
    /// The same [default: A, where --top then leaves each row itself out]
    #[arg(value_name = "B")]
    #[serde(skip)]
    second: Option<PathBuf>,
    /// The model that turns the documents into vectors
    #[arg(long)]
    #[serde(skip)]
    model: Option<PathBuf>,
    /// Keep only this many of the nearest for each row
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let pairwise: Pairwise = request(&args)?;
    let pairs = global.perform(|context| match args.model {
        Some(model) => {
            let first = args.reading.documents(&args.first);
            let second = args.second.map(Documents::from);
            pairwise.run(&model.into(), &first, second.as_ref(), context)
        }
        None => {
            let second = args.second.map(MatrixInput::from);
            pairwise.run_on_matrices(args.first.into(), second, context)
        }
    });
    pairs.map(drop)
}
