//! The flags of TF-IDF, BM25, LSA and PCA.

use std::path::PathBuf;

use serde::Serialize;

use crate::cli::shared::{DOCUMENTS_HELP, FilteringFlags, ReadingFlags};
use crate::models::lsa::LsaParams;
use crate::models::tfidf::{Bm25Params, Idf, TermWeighting, TfIdfParams};
use crate::tasks::Documents;

pub const MIN_DF_HELP: &str =
    "Drop terms in fewer documents: a number, or a share [default: 1, and 2 for n-grams]";
pub const MAX_DF_HELP: &str = "Drop words in more documents: a number, or a share";
pub const MAX_WORDS_HELP: &str =
    "Keep only this many of the most frequent words, and of the n-grams of each length";

#[derive(clap::Args, Serialize)]
#[group(skip)]
pub struct TfIdfArgs {
    /// The inverse document frequency of a term that is in df of D documents
    #[arg(long, value_enum, default_value_t = TfIdfParams::default().idf)]
    idf: Idf,
    /// Take 1 + ln(count) for a term's count
    #[arg(long)]
    sublinear: bool,
    /// Leave each document's vector as long as it comes, not scaled to 1
    #[arg(long)]
    no_normalize: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub flags: TermFlags,
}

#[derive(clap::Args, Serialize)]
#[group(skip)]
pub struct Bm25Args {
    /// How slowly a term's weight saturates with its count; at 0 only its presence counts
    #[arg(long, value_name = "X", default_value_t = Bm25Params::default().k1)]
    k1: f64,
    /// How far a long document's counts are discounted, from 0 to 1
    #[arg(long, value_name = "X", default_value_t = Bm25Params::default().b)]
    b: f64,
    #[command(flatten)]
    #[serde(flatten)]
    pub flags: TermFlags,
}

#[derive(clap::Args, Serialize)]
#[command(mut_arg("min_df", |arg| arg.help(MIN_DF_HELP)))]
#[command(mut_arg("max_df", |arg| arg.help(MAX_DF_HELP)))]
#[command(mut_arg("max_words", |arg| arg.help(MAX_WORDS_HELP)))]
pub struct TermFlags {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    /// Also take runs of up to this many words as terms
    #[arg(long, value_name = "N", default_value_t = TfIdfParams::default().ngrams)]
    ngrams: usize,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    #[serde(flatten)]
    filtering: FilteringFlags,
}

impl TermFlags {
    pub fn documents(&self) -> Documents {
        self.reading.documents(&self.documents)
    }
}

#[derive(clap::Args, Serialize)]
#[group(skip)]
pub struct LsaArgs {
    /// Components to find [default: 100, or fewer for a small corpus]
    #[arg(short = 'k', long, value_name = "N")]
    dimensions: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    pub flags: LsaFlags,
}

#[derive(clap::Args, Serialize)]
pub struct LsaFlags {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    /// How terms are weighted
    #[arg(long, value_enum, default_value_t = LsaParams::default().weighting)]
    weighting: TermWeighting,
    /// Also take runs of up to this many words as terms
    #[arg(long, value_name = "N", default_value_t = LsaParams::default().ngrams)]
    ngrams: usize,
    /// Passes that refine the components [default: until they settle, and 4 for a large corpus]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    #[serde(flatten)]
    filtering: FilteringFlags,
}

impl LsaFlags {
    pub fn documents(&self) -> Documents {
        self.reading.documents(&self.documents)
    }
}
