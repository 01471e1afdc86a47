//! The flags of `semlat evaluate`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{
    DOCUMENTS_HELP, Global, MeasureFlags, PlotFlag, ReadingFlags, SavedFlags, VECTORS_HELP,
    plot_help, request,
};
use crate::evaluate::CoherenceOptions;
use crate::input::Source;
use crate::store::{FileKind, file_kind};
use crate::tasks::options::FilePath;
use crate::tasks::{Documents, Evaluate, ModelInput, TopicScore, VectorTest};
use crate::{Error, Result};

/// Score a topic model or a classifier on documents, word vectors on analogies and rated pairs, or any model on a search
#[derive(clap::Args, Serialize)]
#[command(after_help = "Examples:\n  semlat evaluate posts.slm test.slc\n  \
    semlat evaluate posts.slm posts.slc --by-topic\n  \
    semlat evaluate posts.slm --intrusion ann.csv bob.csv\n  \
    semlat evaluate spam.slm svm.slm inbox.csv --plot roc.svg\n  \
    semlat evaluate words.slm --analogies questions-words.txt --pairs wordsim353.tsv\n  \
    semlat evaluate terms.slm abstracts.jsonl --queries queries.jsonl --qrels qrels.txt")]
#[command(mut_arg("plot", |arg| arg.help(plot_help("classifiers' ROC curves, or each topic's coherence"))))]
#[command(mut_arg("vectors", |arg| arg.help(format!("{VECTORS_HELP}, for a classifier that was trained on such; in a search, those that `transform` saved"))))]
pub struct Args {
    /// A model from `semlat train` or `semlat import`; name several classifiers to test each against the first
    #[serde(skip)]
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    #[serde(skip)]
    documents: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    #[serde(flatten)]
    of_topics: TopicFlags,
    #[command(flatten)]
    #[serde(flatten)]
    of_vectors: VectorFlags,
    #[command(flatten)]
    #[serde(flatten)]
    of_search: SearchFlags,
    #[command(flatten)]
    #[serde(flatten)]
    of_classifier: ClassifierFlags,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Topic models")]
struct TopicFlags {
    /// Work out only these [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    scores: Vec<TopicScore>,
    /// Give each topic's coherence or intrusion scores, a row for each
    #[arg(long)]
    by_topic: bool,
    /// Words of each topic, for coherence and diversity
    #[arg(long, value_name = "N", default_value_t = CoherenceOptions::default().top)]
    top: usize,
    /// Tokens in a window, for UCI and NPMI
    #[arg(long, value_name = "N", default_value_t = CoherenceOptions::default().window)]
    window: usize,
    /// Tokens in a window, for C_v
    #[arg(long, value_name = "N", default_value_t = CoherenceOptions::default().c_v_window)]
    c_v_window: usize,
    /// Score these filled sheets from `semlat intrusion` instead, one for each rater
    #[arg(long, value_name = "SHEET", num_args = 1..)]
    intrusion: Vec<FilePath>,
    /// Their keys [default: the *.key.* files beside the sheets or the model]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    key: Vec<FilePath>,
}

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Word vectors")]
struct VectorFlags {
    /// Questions of four words a line, as in word2vec's questions-words.txt
    #[arg(long, value_name = "FILE")]
    analogies: Option<FilePath>,
    /// Two words and a rating on each line, as in WordSim-353
    #[arg(long, value_name = "FILE")]
    pairs: Option<FilePath>,
    /// Answer analogies among this many of the most frequent words
    #[arg(
        long,
        value_name = "N",
        default_value_t = VectorTest::default().max_words
    )]
    max_words: usize,
    /// Give the accuracy of each section of the analogies, a row for each
    #[arg(long)]
    by_section: bool,
}

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Search")]
struct SearchFlags {
    /// Queries: one a line, or a table with `id` and `text`
    #[arg(long, value_name = "FILE")]
    queries: Option<FilePath>,
    /// Relevance judgements: `query 0 document grade` or `query document grade` on each line
    #[arg(long, value_name = "FILE")]
    qrels: Option<FilePath>,
    /// Give each query's scores, a row for each
    #[arg(long)]
    by_query: bool,
    #[command(flatten)]
    #[serde(flatten)]
    saved: SavedFlags,
    #[command(flatten)]
    #[serde(flatten)]
    measure: MeasureFlags,
}

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Classifiers")]
struct ClassifierFlags {
    /// Give a row for each class, with its row of the confusion matrix
    #[arg(long)]
    by_class: bool,
    /// Also write each class's ROC curve to this file
    #[arg(long, value_name = "FILE")]
    roc: Option<FilePath>,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let mut evaluate: Evaluate = request(&args)?;
    // Outside a search, `--vectors` has those that a classifier takes.
    let search = &mut evaluate.search;
    let is_search = search.queries.is_some() || search.qrels.is_some();
    let vectors = search
        .saved
        .vectors
        .take_if(|_| !is_search && args.documents.is_some());
    let mut models = vec![ModelInput::from(&args.model)];
    let mut paths = args
        .documents
        .iter()
        .chain(args.reading.further_paths())
        .peekable();
    while let Some(path) = paths.peek()
        && file_kind(path)? == FileKind::Model
    {
        models.extend(paths.next().map(ModelInput::from));
    }
    let documents = paths.next().map(|first| {
        Documents::new(first, paths.map(Source::from)).with_optional_vectors(vectors.as_deref())
    });
    match (&models[..], documents.as_ref()) {
        ([model], documents) => global
            .perform(|context| evaluate.run(model, documents, context))
            .map(drop),
        (models, Some(documents)) => global
            .perform(|context| evaluate.compare(models, documents, context))
            .map(drop),
        (_, None) => Err(Error::setting("name the documents after the models")),
    }
}
