//! The flags of `semlat split`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{DOCUMENTS_HELP, Global, HoldoutFlags, ReadingFlags, request};
use crate::Result;
use crate::tasks::Split;
use crate::tasks::options::FilePath;

/// Split documents at random into a training and a test corpus
///
/// Each label is split in proportion, and a text's copies and pieces stay on one side. -o names a
/// folder for train.slc and test.slc; --train and --test name the files instead.
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat split posts.csv --holdout 0.1 -o posts\n  \
    semlat split posts.csv --train a.slc --test b.slc"
)]
#[command(mut_arg("holdout", |arg| arg.help("The share of the documents for the test corpus [default: 0.1]")))]
pub struct Args {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    holdout: HoldoutFlags,
    /// Where to write the training corpus
    #[arg(long, value_name = "FILE")]
    train: Option<FilePath>,
    /// Where to write the test corpus
    #[arg(long, value_name = "FILE")]
    test: Option<FilePath>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let split: Split = request(&args)?;
    let documents = args.reading.documents(&args.documents);
    global
        .perform(|context| split.run(&documents, context))
        .map(drop)
}
