//! The flags of `semlat predict`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{ColumnFlags, DOCUMENTS_HELP, Global, ReadingFlags, VECTORS_HELP, request};
use crate::Result;
use crate::tasks::Predict;

/// Label documents with a classifier, and give each class's score
///
/// Logistic regression and naive Bayes give probabilities. An SVM gives margins, which are over 0 on the class's side.
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat predict spam.slm inbox.csv -o labels.csv\n  \
    semlat predict svm.slm posts.csv --top 3 -o labels.csv"
)]
pub struct Args {
    /// A model from `semlat train nb`, `svm` or `logistic`
    #[serde(skip)]
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    #[arg(long, value_name = "FILE.npy")]
    #[arg(help = format!("{VECTORS_HELP}, for a classifier that was trained on such"))]
    #[serde(skip)]
    vectors: Option<PathBuf>,
    /// Give only each document's best N labels, with their scores [default: every class's score]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let predict: Predict = request(&args)?;
    let documents = args.reading.documents(&args.documents);
    let documents = documents.with_optional_vectors(args.vectors);
    global
        .perform(|context| predict.run(&args.model.into(), &documents, context))
        .map(drop)
}
