//! The flags of each kind of topic model, which `train` and `select` share.

use std::path::PathBuf;

use serde::Serialize;

use super::{LongRunFlags, with_default};
use crate::cli::shared::{DOCUMENTS_HELP, FilteringFlags, ReadingFlags};
use crate::models::dtm::DtmParams;
use crate::models::hdp::HdpParams;
use crate::models::lda::{LdaParams, Method, OnlineParams};
use crate::models::plsi::PlsiParams;
use crate::models::stm::CtmParams;
use crate::tasks::Documents;
use crate::tasks::options::FilePath;

#[derive(clap::Args, Serialize)]
pub struct LdaFlags {
    /// How to train [default: gibbs]
    #[arg(long)]
    method: Option<Method>,
    /// Make exactly this many passes over the documents [default: until the fit levels off; online, 1 to 20 by size]
    #[arg(long, visible_alias = "passes", value_name = "N")]
    iterations: Option<u32>,
    /// The document prior for EACH topic, as in gensim
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    alpha: Option<f64>,
    /// The document prior SUMMED over topics, as in MALLET [default: 5]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    alpha_sum: Option<f64>,
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    #[arg(help = with_default("The topic prior for each word", LdaParams::default().beta))]
    beta: Option<f64>,
    /// Keep alpha and beta as given, instead of learning them from there
    #[arg(long)]
    fixed_priors: bool,
    #[command(flatten)]
    #[serde(flatten)]
    seeds: SeedFlags,
    #[arg(long, value_name = "N")]
    #[arg(help = with_default("Online: documents in a batch", OnlineParams::default().batch_size))]
    batch_size: Option<usize>,
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    #[arg(help = with_default("Online: how fast the rate of learning falls, from 0.5 to 1", OnlineParams::default().decay))]
    decay: Option<f64>,
    #[arg(long, value_name = "N")]
    #[arg(help = with_default("Leave documents with fewer words, after filtering, out of training", LdaParams::default().min_tokens))]
    min_tokens: Option<usize>,
}

#[derive(clap::Args, Serialize)]
pub struct HdpFlags {
    /// Keep a topic if it lowers held-out perplexity by this part; a higher one gives fewer, broader topics
    #[arg(long, value_name = "X", default_value_t = HdpParams::default().min_gain)]
    #[arg(allow_negative_numbers = true, display_order = 0)]
    min_gain: f64,
    /// Stop adding topics at this many
    #[arg(long, value_name = "K", default_value_t = HdpParams::default().max_topics, display_order = 0)]
    max_topics: usize,
    /// Make exactly this many sweeps [default: until the number of topics settles, and 80 more]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    /// Fix the topic prior for each word [default: learned]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    beta: Option<f64>,
    /// Leave documents with fewer words, after filtering, out of training
    #[arg(long, value_name = "N", default_value_t = HdpParams::default().min_tokens)]
    min_tokens: usize,
}

#[derive(clap::Args, Serialize)]
pub struct PlsiFlags {
    /// Run exactly this many iterations [default: until the likelihood levels off, at most 500]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    /// The power in the E-step: 1 is plain EM, and 0.8 to 0.9 overfits less
    #[arg(long, value_name = "X", default_value_t = PlsiParams::default().tempering)]
    #[arg(allow_negative_numbers = true)]
    tempering: f64,
    /// Leave documents with fewer words, after filtering, out of training
    #[arg(long, value_name = "N", default_value_t = PlsiParams::default().min_tokens)]
    min_tokens: usize,
}

#[derive(clap::Args, Serialize)]
pub struct CtmFlags {
    /// Run exactly this many iterations [default: until the bound and the covariance level off, at most 500]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    /// Try this many starts, and go on from the best [default: 10 on a small corpus, down to 1 over 100,000 tokens]
    #[arg(long, value_name = "N")]
    restarts: Option<u32>,
    #[command(flatten)]
    #[serde(flatten)]
    seeds: SeedFlags,
    /// Leave documents with fewer words, after filtering, out of training
    #[arg(long, value_name = "N", default_value_t = CtmParams::default().min_tokens)]
    min_tokens: usize,
}

#[derive(clap::Args, Serialize)]
pub struct StmFlags {
    /// The columns on which the topics' shares depend, such as 'party + s(year)'
    #[arg(long, value_name = "FORMULA", display_order = 0)]
    prevalence: Option<String>,
    /// Give each group in this column its own words for every topic
    #[arg(long, value_name = "COLUMN", display_order = 0)]
    content: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    correlated: CtmFlags,
}

#[derive(clap::Args, Serialize)]
pub struct DtmFlags {
    /// A column of numbers that are the documents' times, in place of dates
    #[arg(long, value_name = "NAME", display_order = 0)]
    time_column: Option<String>,
    /// A period spans so many of --period, or so much of --time-column [default: 1 with --period; each of up to 50 numbers, else a round width]
    #[arg(
        long,
        value_name = "X",
        allow_negative_numbers = true,
        display_order = 0
    )]
    period_width: Option<f64>,
    /// The variance of a word's step in log weight, in one --period or 1 of --time-column [default: the best on held-out documents]
    #[arg(
        long,
        value_name = "X",
        allow_negative_numbers = true,
        display_order = 0
    )]
    drift: Option<f64>,
    /// Run exactly this many iterations [default: until the bound levels off, at most 500]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    #[command(flatten)]
    #[serde(flatten)]
    seeds: SeedFlags,
    /// Leave documents with fewer words, after filtering, out of training
    #[arg(long, value_name = "N", default_value_t = DtmParams::default().min_tokens)]
    min_tokens: usize,
}

/// Says what a reading flag for dates means to a dynamic model, and lists it among the model's own.
pub fn for_dtm(arg: clap::Arg) -> clap::Arg {
    let help = match arg.get_id().as_str() {
        "date_column" => "The column of the documents' dates [default: date]",
        "period" => {
            "What the dates are grouped by [default: the shortest periods of which there are at most 30]"
        }
        _ => return arg,
    };
    arg.help(help).help_heading(None).display_order(0)
}

#[derive(clap::Args, Serialize)]
struct SeedFlags {
    /// Steer the first topics, and name them: a line for each, such as `space: nasa orbit launch`
    #[arg(long, value_name = "FILE")]
    seed_words: Option<FilePath>,
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    #[arg(help = with_default("Multiply the seed words' pull by this", LdaParams::default().seed_weight))]
    seed_weight: Option<f64>,
}

#[derive(clap::Args, Serialize)]
pub struct Args {
    /// How many topics to find [default: 5 to 100, by the number of documents]
    #[arg(short = 'k', long, value_name = "K", display_order = 0)]
    topics: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    inputs: Inputs,
}

#[derive(clap::Args, Serialize)]
pub struct Inputs {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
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

impl Args {
    pub fn documents(&self) -> Documents {
        self.inputs.documents()
    }
}

impl Inputs {
    pub fn documents(&self) -> Documents {
        self.reading.documents(&self.documents)
    }
}
