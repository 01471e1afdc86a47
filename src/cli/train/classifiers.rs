//! The flags of the classifiers.

use std::path::PathBuf;

use serde::Serialize;

use super::terms::{MAX_DF_HELP, MAX_WORDS_HELP, MIN_DF_HELP};
use crate::cli::shared::{
    DOCUMENTS_HELP, FilteringFlags, HoldoutFlags, ReadingFlags, VECTORS_HELP,
};
use crate::models::classifier::{BayesMethod, BayesParams, ClassWeight, SvmParams};
use crate::models::tfidf::TermWeighting;
use crate::tasks::{BaseModel, Documents, ModelInput, VectorsInput};

#[derive(clap::Args, Serialize)]
pub struct BayesArgs {
    /// How a document's probability is worked out
    #[arg(long, value_enum, default_value_t = BayesParams::default().method)]
    method: BayesMethod,
    /// Added to each term's count in each class [default: 0.1, or 0.01 for weights at unit length]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    smoothing: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    pub args: Args,
}

#[derive(clap::Args, Serialize)]
pub struct SvmArgs {
    /// The price of a training error; lower it for a simpler model
    #[arg(
        short = 'c',
        long,
        value_name = "C",
        default_value_t = SvmParams::default().cost,
        allow_negative_numbers = true
    )]
    cost: f64,
    #[command(flatten)]
    #[serde(flatten)]
    pub args: Args,
}

#[derive(clap::Args, Serialize)]
pub struct LogisticArgs {
    /// The price of a training error; lower it for a simpler model [default: chosen by cross-validation]
    #[arg(short = 'c', long, value_name = "C", allow_negative_numbers = true)]
    cost: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    pub args: Args,
}

#[derive(clap::Args, Serialize)]
#[command(mut_arg("min_df", |arg| arg.help(MIN_DF_HELP)))]
#[command(mut_arg("max_df", |arg| arg.help(MAX_DF_HELP)))]
#[command(mut_arg("stop_words", |arg| arg.help("A file of words to leave out [default: none]")))]
#[command(mut_arg("min_length", |arg| arg.help("Drop words of fewer characters, except in Chinese and Korean script")))]
#[command(mut_arg("max_words", |arg| arg.help(MAX_WORDS_HELP)))]
pub struct Args {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    /// How the classes are weighted [default: every document counts the same]
    #[arg(long, value_name = "HOW")]
    class_weight: Option<ClassWeight>,
    /// How terms are weighted [default: count for nb; for the others, TF-IDF of 1 + ln(count)]
    #[arg(long)]
    weighting: Option<TermWeighting>,
    /// Also take runs of up to this many words as terms [default: 1, or 2 for svm and logistic on short texts]
    #[arg(long, value_name = "N")]
    ngrams: Option<usize>,
    /// Learn from this model's vectors instead of from terms; the classifier's file will contain it
    #[arg(long, value_name = "MODEL")]
    #[serde(skip)]
    features: Option<PathBuf>,
    #[arg(long, value_name = "FILE.npy", conflicts_with = "features")]
    #[arg(help = format!("{VECTORS_HELP}, to learn from instead of terms"))]
    #[serde(skip)]
    vectors: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    holdout: HoldoutFlags,
    /// Score by cross-validation with this many folds, with 95% intervals, and then train on all documents
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    #[serde(flatten)]
    filtering: FilteringFlags,
}

impl Args {
    pub fn documents(&self) -> Documents {
        self.reading.documents(&self.documents)
    }

    pub fn features(&self) -> Option<BaseModel> {
        let model = self.features.as_ref().map(ModelInput::from);
        let vectors = self.vectors.as_ref().map(VectorsInput::from);
        let features = model.or(vectors.map(ModelInput::Vectors));
        features.map(BaseModel::Features)
    }
}
