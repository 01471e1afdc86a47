//! The flags of `semlat select`, with a subcommand for each kind of model.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{
    DOCUMENTS_HELP, FilteringFlags, Global, HoldoutFlags, PlotFlag, ReadingFlags, plot_help,
};
use super::train::{
    CtmFlags, DtmFlags, LdaFlags, LsaFlags, PlsiFlags, StmFlags, for_dtm, request_of_kind,
};
use crate::Result;
use crate::tasks::Select;
use crate::tasks::options::FilePath;

#[derive(clap::Subcommand, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Kind {
    /// Compare numbers of topics for LDA
    #[command(
        after_help = "Example:\n  semlat select lda posts.csv --topics 10,20,50 --save-model posts.slm"
    )]
    Lda {
        #[command(flatten)]
        #[serde(flatten)]
        flags: LdaFlags,
        #[command(flatten)]
        #[serde(flatten)]
        args: TopicArgs,
    },
    /// Compare numbers of topics for pLSI
    #[command(
        after_help = "Example:\n  semlat select plsi posts.csv --topics 10,20,50 --repeats 3"
    )]
    Plsi {
        #[command(flatten)]
        #[serde(flatten)]
        flags: PlsiFlags,
        #[command(flatten)]
        #[serde(flatten)]
        args: TopicArgs,
    },
    /// Compare numbers of topics for a correlated topic model
    #[command(after_help = "Example:\n  semlat select ctm posts.csv --topics 5,10,20")]
    Ctm {
        #[command(flatten)]
        #[serde(flatten)]
        flags: CtmFlags,
        #[command(flatten)]
        #[serde(flatten)]
        args: TopicArgs,
    },
    /// Compare numbers of topics for a structural topic model
    #[command(
        after_help = "Example:\n  semlat select stm posts.csv --prevalence source --topics 5,10,20"
    )]
    Stm {
        #[command(flatten)]
        #[serde(flatten)]
        flags: StmFlags,
        #[command(flatten)]
        #[serde(flatten)]
        args: TopicArgs,
    },
    /// Compare numbers of topics for a dynamic topic model
    #[command(
        mut_args(for_dtm),
        after_help = "Example:\n  semlat select dtm posts.csv --date-column date --topics 5,10,20"
    )]
    Dtm {
        #[command(flatten)]
        #[serde(flatten)]
        flags: DtmFlags,
        #[command(flatten)]
        #[serde(flatten)]
        args: TopicArgs,
    },
    /// Compare numbers of dimensions for LSA, by explained variance and by an SVM's accuracy
    #[command(after_help = "Example:\n  semlat select lsa posts.csv --dimensions 10,50,200")]
    Lsa(DimensionArgs),
    /// The same for PCA
    #[command(
        after_help = "Example:\n  semlat select pca novels.jsonl --pieces 100 --label-column author"
    )]
    Pca(DimensionArgs),
}

#[derive(clap::Args, Serialize)]
#[command(mut_arg("holdout", |arg| arg.help("The share of the documents to hold out for perplexity [default: 0.1 to 0.3, by size]").display_order(0)))]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the scores by size"))))]
pub struct TopicArgs {
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: PathBuf,
    /// The numbers of topics to try [default: from 2 to 200, by the number of documents]
    #[arg(short = 'k', long, value_name = "K,K", value_delimiter = ',')]
    #[arg(display_order = 0)]
    topics: Vec<usize>,
    /// Train each size with this many seeds: scores are means, and `stability` compares the topics
    #[arg(long, value_name = "N", default_value_t = Select::default().repeats, display_order = 0)]
    repeats: u32,
    /// Train the recommended size on all the documents, and save it here
    #[arg(long, value_name = "MODEL", display_order = 0)]
    save_model: Option<FilePath>,
    #[command(flatten)]
    #[serde(flatten)]
    holdout: HoldoutFlags,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    #[serde(flatten)]
    filtering: FilteringFlags,
}

#[derive(clap::Args, Serialize)]
#[command(mut_arg("holdout", |arg| arg.help("The share of the labelled documents that the SVM is scored on [default: 0.2]")))]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the scores by size"))))]
pub struct DimensionArgs {
    /// The sizes to try [default: from 2 to 100]
    #[arg(short = 'k', long, value_name = "N,N", value_delimiter = ',')]
    dimensions: Vec<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    holdout: HoldoutFlags,
    /// Train the recommended size on all the documents, and save it here
    #[arg(long, value_name = "MODEL")]
    save_model: Option<FilePath>,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    #[serde(flatten)]
    flags: LsaFlags,
}

pub fn run(kind: Kind, global: &Global) -> Result<()> {
    let select: Select = request_of_kind(&kind)?;
    let documents = match &kind {
        Kind::Lda { args, .. }
        | Kind::Plsi { args, .. }
        | Kind::Ctm { args, .. }
        | Kind::Stm { args, .. }
        | Kind::Dtm { args, .. } => args.reading.documents(&args.documents),
        Kind::Lsa(args) | Kind::Pca(args) => args.flags.documents(),
    };
    global
        .perform(|context| select.run(&documents, context))
        .map(drop)
}
