//! The flags of word2vec and fastText.

use std::path::PathBuf;

use serde::Serialize;

use super::{LongRunFlags, with_default};
use crate::cli::shared::{DOCUMENTS_HELP, FilteringFlags, ReadingFlags};
use crate::models::vectors::{Method, Ngrams, Weighting};
use crate::models::word2vec::Word2VecParams;
use crate::tasks::Documents;

#[derive(clap::Args, Serialize)]
#[command(mut_arg("language", |arg| arg.help("Drop this language's stop words [default: keep them]")))]
#[command(mut_arg("stop_words", |arg| arg.help("A file of words to drop")))]
#[command(mut_arg("min_length", |arg| arg.help("Drop words of fewer characters")))]
#[command(mut_arg("min_count", |arg| arg.help("Drop words that occur fewer times [default: 1 to 5, by size]")))]
#[command(mut_arg("min_df", |arg| arg.help("Drop words in fewer documents: a number, or a share")))]
#[command(mut_arg("max_df", |arg| arg.help("Drop words in more documents: a number, or a share")))]
#[command(mut_arg("max_words", |arg| arg.help("Keep only this many of the most frequent words")))]
#[command(mut_arg("vocabulary", |arg| arg.hide(true)))]
pub struct Args {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP.replace(" a count file,", ""))]
    #[serde(skip)]
    documents: PathBuf,
    /// How to train [default: skipgram]
    #[arg(long)]
    method: Option<Method>,
    #[arg(long, value_name = "N")]
    #[arg(help = with_default("The length of a vector", Word2VecParams::default().dimensions))]
    dimensions: Option<usize>,
    /// Passes over the documents [default: 5, and up to 100 for a small corpus]
    #[arg(long, value_name = "N")]
    epochs: Option<u32>,
    /// The most tokens on each side of a word that count as its context [default: 5]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Random words that each true one is set against [default: 5]
    #[arg(long, value_name = "N")]
    negatives: Option<usize>,
    /// Thin out words with more than this share of the tokens; 0 keeps all [default: 1e-4, 1e-3 or 0, by size]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    sample: Option<f64>,
    /// At the start; it falls to nearly 0 [default: 0.05, or 0.025 for word2vec's skipgram]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    learning_rate: Option<f64>,
    /// Windows in a step; fix it to compare devices [default: by the device and the corpus]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// How `transform` will weigh a document's words [default: count]
    #[arg(long)]
    weighting: Option<Weighting>,
    /// Train this model further, with its own method, window and negatives, adding new words
    #[arg(long, value_name = "MODEL")]
    #[serde(skip)]
    pub update: Option<PathBuf>,
    /// Store the vectors as 16-bit floats, in half the space
    #[arg(long)]
    half: bool,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    #[serde(flatten)]
    filtering: FilteringFlags,
    #[command(flatten)]
    #[serde(flatten)]
    long_run: LongRunFlags,
}

#[derive(clap::Args, Serialize)]
pub struct NgramFlags {
    #[arg(long, value_name = "N", alias = "minn")]
    #[arg(help = with_default("Characters in the shortest n-gram", Ngrams::default().shortest))]
    min_n: Option<u32>,
    #[arg(long, value_name = "N", alias = "maxn")]
    #[arg(help = with_default("Characters in the longest n-gram", Ngrams::default().longest))]
    max_n: Option<u32>,
    #[arg(long, value_name = "N", alias = "bucket")]
    #[arg(help = with_default("N-grams are hashed into this many vectors", Ngrams::default().buckets))]
    buckets: Option<u32>,
}

impl Args {
    pub fn documents(&self) -> Documents {
        self.reading.documents(&self.documents)
    }
}
