use std::path::PathBuf;

use semlat::formats::{Cell, RowFormat};
use semlat::models::topic::{Family, TopicModel};
use semlat::store::{FileKind, file_kind};
use semlat::{Corpus, Result, Tokenizer};

use super::options::{Global, Reading};
use super::output::Output;
use super::report::Reporter;

/// Describe a model, a prepared corpus or raw documents
#[derive(clap::Args)]
#[command(after_help = "Example:\n  semlat info posts.slm --json")]
pub struct Args {
    /// A model, or documents
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output = Output::for_rows(global, &args.reading.files(&args.file))?;
    let reporter = Reporter::without_engine(global);
    if file_kind(&args.file)? == FileKind::Model {
        return describe_model(&TopicModel::open(&args.file)?, &output);
    }
    let corpus = args.reading.load(&args.file, &reporter)?;
    reporter.end_progress();
    describe_corpus(&corpus, &output)
}

fn describe_corpus(corpus: &Corpus, output: &Output) -> Result<()> {
    // Reading the tokens checks them, so that `info` never vouches for a damaged file.
    let tokens = corpus.tokens()?.len();
    let mut lengths: Vec<usize> = corpus.spans().map(|span| span.len()).collect();
    lengths.sort_unstable();
    let length_at = |rank: usize| count(lengths.get(rank).copied().unwrap_or(0));
    let columns: Vec<&str> = corpus.columns().iter().map(|c| c.name.as_str()).collect();
    output.write_record(&[
        ("kind", Cell::Text("corpus")),
        ("documents", count(corpus.document_count())),
        (
            "empty_documents",
            count(lengths.partition_point(|&len| len == 0)),
        ),
        ("tokens", count(tokens)),
        ("words", count(corpus.words().len())),
        ("median_tokens", length_at(lengths.len() / 2)),
        ("most_tokens", length_at(lengths.len().saturating_sub(1))),
        ("tokenizer", tokenizer(corpus.tokenizer())),
        ("word_order", Cell::Flag(corpus.has_word_order())),
        ("columns", Cell::Words(&columns)),
    ])
}

fn describe_model(model: &TopicModel, output: &Output) -> Result<()> {
    let (training, vocabulary) = (model.training(), model.vocabulary());
    let report = vocabulary.report();
    let language = report
        .language
        .map_or_else(|| "none".to_owned(), |(language, _)| language.to_string());
    let filters: Vec<&str> = report.removed.iter().map(|r| r.filter.as_str()).collect();
    let filters = filters.join(", ");
    let method = training
        .method
        .map(|method| format!("{method:?}").to_lowercase());
    let method = method.unwrap_or_else(|| "em".to_owned());
    let mut fields = vec![
        ("kind", Cell::Text(model.kind())),
        ("method", Cell::Text(&method)),
        ("topics", count(model.topic_count())),
        ("documents", Cell::Count(training.documents)),
        ("empty_documents", Cell::Count(training.empty_documents)),
        ("tokens", Cell::Count(training.tokens)),
        ("words", count(vocabulary.len())),
        ("tokenizer", tokenizer(vocabulary.tokenizer())),
        ("language", Cell::Text(&language)),
        ("filters", Cell::Text(&filters)),
        ("iterations", Cell::Count(training.iterations.into())),
        ("seed", Cell::Count(training.seed)),
        (
            training.objective(),
            training.curve.last().map(|point| point.1).into(),
        ),
    ];
    match model.family() {
        Family::Lda(priors) => fields.extend([
            ("learned_priors", Cell::Flag(training.learned_priors)),
            ("beta", Cell::Number(priors.beta)),
            ("alpha_sum", Cell::Number(priors.alpha_sum())),
            ("alpha", Cell::Numbers(&priors.alpha)),
        ]),
        &Family::Plsi { tempering } => fields.push(("tempering", Cell::Number(tempering))),
    }
    let curve: Vec<f64> = training.curve.iter().map(|point| point.1).collect();
    if output.format()? != RowFormat::Table {
        fields.push(("curve", Cell::Numbers(&curve)));
    }
    output.write_record(&fields)
}

fn count(value: usize) -> Cell<'static> {
    Cell::Count(value as u64)
}

fn tokenizer(tokenizer: Tokenizer) -> Cell<'static> {
    Cell::Text(match tokenizer {
        Tokenizer::Unicode => "unicode",
        Tokenizer::Pretokenized => "pretokenized",
    })
}
