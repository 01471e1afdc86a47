//! The flags of `semlat train`, with a subcommand for each kind of model.

mod classifiers;
mod terms;
mod topics;
mod vectors;

use std::fmt::Display;
use std::path::PathBuf;

use serde::Serialize;

use super::shared::Global;
use super::{ranks, signals};
use crate::Result;
use crate::models::options_of;
use crate::tasks::{BaseModel, Context, Documents, Train, TrainingRequest};
use crate::train::Checkpoints;
pub use terms::LsaFlags;
pub use topics::{CtmFlags, DtmFlags, LdaFlags, PlsiFlags, StmFlags, for_dtm};

#[derive(clap::Subcommand, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Kind {
    /// Find topics by latent Dirichlet allocation
    #[command(
        after_help = "Examples:\n  semlat train lda posts.csv --topics 20 -o posts.slm\n  \
        semlat train lda posts.csv --seed-words themes.txt -o posts.slm\n  \
        semlat train lda posts.slc --method online -o posts.slm\n  \
        semlat train lda more.csv --update posts.slm -o newer.slm"
    )]
    Lda {
        #[command(flatten)]
        #[serde(flatten)]
        flags: LdaFlags,
        /// Continue this online model on the documents, with its own words, priors, batches and topic numbers
        #[arg(long, value_name = "MODEL")]
        #[serde(skip)]
        update: Option<PathBuf>,
        #[command(flatten)]
        #[serde(flatten)]
        args: topics::Args,
    },
    /// Find topics and their number, with a hierarchical Dirichlet process
    #[command(
        after_help = "Examples:\n  semlat train hdp posts.csv -o posts.slm\n  \
        semlat train hdp posts.csv --min-gain 0.005 -o broad.slm"
    )]
    Hdp {
        #[command(flatten)]
        #[serde(flatten)]
        flags: topics::HdpFlags,
        #[command(flatten)]
        #[serde(flatten)]
        inputs: topics::Inputs,
    },
    /// Find topics by probabilistic latent semantic indexing
    #[command(
        after_help = "Example:\n  semlat train plsi posts.csv --topics 20 --tempering 0.85 -o posts.slm"
    )]
    Plsi {
        #[command(flatten)]
        #[serde(flatten)]
        flags: PlsiFlags,
        #[command(flatten)]
        #[serde(flatten)]
        args: topics::Args,
    },
    /// Find topics and how they go together, with a correlated topic model
    #[command(after_help = "Example:\n  semlat train ctm posts.csv --topics 20 -o posts.slm")]
    Ctm {
        #[command(flatten)]
        #[serde(flatten)]
        flags: CtmFlags,
        #[command(flatten)]
        #[serde(flatten)]
        args: topics::Args,
    },
    /// Find topics that depend on the documents' columns, with a structural topic model
    #[command(
        after_help = "Examples:\n  semlat train stm posts.csv --prevalence 'label + source' -o posts.slm\n  \
        semlat train stm posts.csv --prevalence source --content source -o posts.slm"
    )]
    Stm {
        #[command(flatten)]
        #[serde(flatten)]
        flags: StmFlags,
        #[command(flatten)]
        #[serde(flatten)]
        args: topics::Args,
    },
    /// Find topics whose words change over time, with a dynamic topic model
    #[command(
        mut_args(for_dtm),
        after_help = "Examples:\n  semlat train dtm posts.csv --date-column date --topics 20 -o posts.slm\n  \
        semlat train dtm posts.csv --period quarter --drift 0.1 -o posts.slm"
    )]
    Dtm {
        #[command(flatten)]
        #[serde(flatten)]
        flags: DtmFlags,
        #[command(flatten)]
        #[serde(flatten)]
        args: topics::Args,
    },
    /// Weigh words and n-grams by how few documents have them, for search
    #[command(
        after_help = "Example:\n  semlat train tfidf posts.csv --stem --ngrams 2 -o terms.slm"
    )]
    Tfidf(terms::TfIdfArgs),
    /// Weigh words and n-grams by BM25, which ranks documents for short queries
    #[command(after_help = "Example:\n  semlat train bm25 posts.csv --stem -o terms.slm")]
    Bm25(terms::Bm25Args),
    /// Find the main directions among the documents' terms, by latent semantic analysis
    #[command(after_help = "Example:\n  semlat train lsa posts.csv --dimensions 200 -o lsa.slm")]
    Lsa(terms::LsaArgs),
    /// The same about the mean document: principal components
    #[command(
        after_help = "Example:\n  semlat train pca novels.jsonl --pieces 100 --dimensions 50 -o pca.slm"
    )]
    Pca(terms::LsaArgs),
    /// Learn the documents' labels by naive Bayes
    #[command(after_help = "Example:\n  semlat train nb mail.csv --holdout 0.1 -o spam.slm")]
    Nb(classifiers::BayesArgs),
    /// Learn the documents' labels with a linear support vector machine
    #[command(
        after_help = "Examples:\n  semlat train svm posts.csv --ngrams 2 --holdout 0.1 -o groups.slm\n  \
        semlat train svm posts.csv --folds 5 -o groups.slm\n  \
        semlat train svm posts.csv --features lsa.slm -o groups.slm"
    )]
    Svm(classifiers::SvmArgs),
    /// Learn the documents' labels, with probabilities that can be trusted, by logistic regression
    #[command(
        after_help = "Examples:\n  semlat train logistic posts.csv --holdout 0.1 -o groups.slm\n  \
        semlat train logistic mail.csv --class-weight balanced -o spam.slm"
    )]
    Logistic(classifiers::LogisticArgs),
    /// Learn a vector for each word
    #[command(after_help = "Example:\n  semlat train word2vec articles.jsonl -o words.slm")]
    Word2vec(vectors::Args),
    /// Learn word vectors from character n-grams too, so that unseen words get vectors
    #[command(after_help = "Example:\n  semlat train fasttext articles.jsonl -o words.slm")]
    Fasttext {
        #[command(flatten)]
        #[serde(flatten)]
        ngrams: vectors::NgramFlags,
        #[command(flatten)]
        #[serde(flatten)]
        args: vectors::Args,
    },
}

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Long runs")]
pub struct LongRunFlags {
    /// Time a sample on each engine, and project the whole run's time, memory and disk
    #[arg(long)]
    dry_run: bool,
    /// Go on from the checkpoint beside the model's file, if there is one
    #[arg(long)]
    resume: bool,
    /// Discard that checkpoint
    #[arg(long)]
    restart: bool,
    #[arg(long, value_name = "SECONDS")]
    #[arg(help = with_default("Save a checkpoint this often, and at Ctrl-C or SIGTERM", Checkpoints::DEFAULT_INTERVAL.as_secs()))]
    checkpoint_every: Option<f64>,
}

/// The help of a flag that has no default value in clap, since the request must know if it was given.
fn with_default(help: &str, default: impl Display) -> String {
    format!("{help} [default: {default}]")
}

/// The request for the kind that `flags` are tagged with.
pub fn request_of_kind<R: TrainingRequest>(flags: &impl Serialize) -> Result<R> {
    let mut options = options_of(flags);
    let kind = options.shift_remove("kind").unwrap_or_default();
    R::with_options(kind.as_str().expect("the flags have a kind"), options)
}

impl Kind {
    /// A request that is wrong passes, so that its own error is shown.
    pub fn can_be_shared(&self) -> bool {
        request_of_kind(self).map_or(true, |train: Train| train.can_be_shared())
    }

    fn inputs(&self) -> (Documents, Option<BaseModel>) {
        match self {
            Self::Lda { args, update, .. } => (args.documents(), to_update(update)),
            Self::Hdp { inputs, .. } => (inputs.documents(), None),
            Self::Plsi { args, .. }
            | Self::Ctm { args, .. }
            | Self::Stm { args, .. }
            | Self::Dtm { args, .. } => (args.documents(), None),
            Self::Tfidf(terms::TfIdfArgs { flags, .. })
            | Self::Bm25(terms::Bm25Args { flags, .. }) => (flags.documents(), None),
            Self::Lsa(args) | Self::Pca(args) => (args.flags.documents(), None),
            Self::Nb(classifiers::BayesArgs { args, .. })
            | Self::Svm(classifiers::SvmArgs { args, .. })
            | Self::Logistic(classifiers::LogisticArgs { args, .. }) => {
                (args.documents(), args.features())
            }
            Self::Word2vec(args) | Self::Fasttext { args, .. } => {
                (args.documents(), to_update(&args.update))
            }
        }
    }
}

fn to_update(model: &Option<PathBuf>) -> Option<BaseModel> {
    model.as_ref().map(|path| BaseModel::Update(path.into()))
}

pub fn run(kind: Kind, global: &Global) -> Result<()> {
    let train: Train = request_of_kind(&kind)?;
    let (documents, base) = kind.inputs();
    let outcome = global.perform(|context| {
        let context = Context {
            checkpoints: Some(&signals::CHECKPOINTS),
            ..context.clone()
        };
        ranks::in_job(&context, |context| {
            train.run(&documents, base.as_ref(), context)
        })
    });
    outcome.map(drop)
}
