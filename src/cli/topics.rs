//! The flags of `semlat topics`.

use std::convert::Infallible;
use std::path::PathBuf;

use serde::Serialize;

use super::shared::{ColumnFlags, Global, NamesFlag, PlotFlag, ReadingFlags, plot_help, request};
use crate::Result;
use crate::tasks::options::FilePath;
use crate::tasks::{Topics, WordRank};

/// Show the top words of each topic, component or class; name, merge and drop topics; or with documents, show typical ones or shares by group and period
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat topics posts.slm --top 15 --rank relevance\n  \
    semlat topics posts.slm posts.csv --by source --plot shares.svg\n  \
    semlat topics posts.slm --names names.txt --save-model named.slm\n  \
    semlat topics posts.slm --tree --cut 4 --plot tree.svg\n  \
    semlat topics posts.slm --merge 1,4 --drop 2 --save-model edited.slm\n  \
    semlat topics posts.slm posts.csv --typical 5 -o typical.csv"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the tree; or the words, correlations or shares of up to 24 topics, or of those in --only"))))]
pub struct Args {
    /// A model from `semlat train`
    #[serde(skip)]
    model: PathBuf,
    /// Documents whose groups or periods are compared, or among which typical ones are found
    #[arg(value_name = "DOCS")]
    #[serde(skip)]
    documents: Option<PathBuf>,
    #[arg(long, value_name = "N", help = format!("Words for each topic [default: {}]", Topics::DEFAULT_TOP))]
    top: Option<usize>,
    /// How to rank words [default: probability]
    #[arg(long, value_name = "SCORE")]
    rank: Option<WordRank>,
    #[arg(long, value_name = "X", allow_negative_numbers = true, help = format!(
        "The weight of probability in relevance or FREX, from 0 to 1; alone, it ranks by relevance [default: {}, or for FREX {}]",
        Topics::DEFAULT_LAMBDA,
        Topics::DEFAULT_FREX_LAMBDA
    ))]
    lambda: Option<f64>,
    /// Give the correlation of each pair of topics: in DOCS, or without them as a CTM or STM has learnt it
    #[arg(long)]
    correlations: bool,
    /// Give the hierarchy that merging the nearest topics makes
    #[arg(long)]
    tree: bool,
    /// List this many of DOCS for each topic: those that show it best, without near copies
    #[arg(long, value_name = "N")]
    typical: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    columns: ColumnFlags,
    /// List the words that rise and fall most in each topic of a dynamic model
    #[arg(long)]
    changes: bool,
    /// Give these words' probabilities in each topic and period of a dynamic model
    #[arg(long, value_name = "WORD,WORD", value_delimiter = ',')]
    follow: Vec<String>,
    /// Show only the topics with these numbers
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    only: Vec<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    names: NamesFlag,
    /// Make one topic of these, given by number or name; may be repeated
    #[arg(long, value_name = "A,B", value_parser = Group::parse)]
    merge: Vec<Group>,
    /// Drop these topics, and leave their words out of every document's shares
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    drop: Vec<String>,
    /// Merge the nearest topics, by their tree, until this many are left
    #[arg(long, value_name = "N")]
    cut: Option<usize>,
    /// Start from the topics as they were trained; names, merges and drops then go by their numbers
    #[arg(long)]
    undo_edits: bool,
    /// Save the model with those names and edits here, so that every command shows them
    #[arg(long, value_name = "MODEL")]
    save_model: Option<FilePath>,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    /// The column whose values are the groups; with --date-column each is split by period. Without DOCS, an STM's content column or a DTM's period, for the words of each [default: label, or with dates, period]
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Resample the documents with one value here together, such as an author's
    #[arg(long, value_name = "COLUMN")]
    cluster_by: Option<String>,
    /// The group or period that the others are set against [default: all other documents, or the period before]
    #[arg(long, value_name = "GROUP")]
    baseline: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

/// The topics of one `--merge`.
#[derive(Clone, Serialize)]
struct Group(Vec<String>);

impl Group {
    fn parse(text: &str) -> std::result::Result<Self, Infallible> {
        Ok(Self(text.split(',').map(str::to_owned).collect()))
    }
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let topics: Topics = request(&args)?;
    let documents = args.documents.map(|path| args.reading.documents(&path));
    global
        .perform(|context| topics.run(&args.model.into(), documents.as_ref(), context))
        .map(drop)
}
