use std::path::PathBuf;

use semlat::formats::{Cell, RowFormat};
use semlat::models::lda::LdaModel;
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
    let output = Output::for_rows(global, &[&args.file])?;
    let reporter = Reporter::without_engine(global);
    if file_kind(&args.file)? == FileKind::Model {
        return describe_model(&LdaModel::open(&args.file)?, &output);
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
    write(
        output,
        &[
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
            ("columns", Cell::Words(&columns)),
        ],
    )
}

fn describe_model(model: &LdaModel, output: &Output) -> Result<()> {
    let (training, priors, vocabulary) = (model.training(), model.priors(), model.vocabulary());
    let report = vocabulary.report();
    let language = report
        .language
        .map_or_else(|| "none".to_owned(), |(language, _)| language.to_string());
    let filters: Vec<&str> = report.removed.iter().map(|r| r.filter.as_str()).collect();
    let method = format!("{:?}", training.method).to_lowercase();
    let log_likelihood = training
        .log_likelihood
        .last()
        .map_or(0.0, |&(_, value)| value);
    write(
        output,
        &[
            ("kind", Cell::Text("lda")),
            ("method", Cell::Text(&method)),
            ("topics", count(model.topic_count())),
            ("documents", Cell::Count(training.documents)),
            ("empty_documents", Cell::Count(training.empty_documents)),
            ("tokens", Cell::Count(training.tokens)),
            ("words", count(vocabulary.len())),
            ("tokenizer", tokenizer(vocabulary.tokenizer())),
            ("language", Cell::Text(&language)),
            ("filters", Cell::Text(&filters.join(", "))),
            ("iterations", Cell::Count(training.iterations.into())),
            ("seed", Cell::Count(training.seed)),
            ("log_likelihood", Cell::Number(log_likelihood)),
            ("learned_priors", Cell::Flag(training.learned_priors)),
            ("beta", Cell::Number(priors.beta)),
            ("alpha_sum", Cell::Number(priors.alpha_sum())),
            ("alpha", Cell::Numbers(&priors.alpha)),
        ],
    )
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

/// A field a line for people, and one row for programs.
fn write(output: &Output, fields: &[(&str, Cell)]) -> Result<()> {
    let (names, cells): (Vec<&str>, Vec<Cell>) = fields.iter().copied().unzip();
    if output.format()? != RowFormat::Table {
        return output.write_rows(&names, |rows| rows.write(&cells));
    }
    output.write_rows(&["field", "value"], |rows| {
        let mut lines = fields.iter().map(|&(name, cell)| [Cell::Text(name), cell]);
        lines.try_for_each(|line| rows.write(&line))
    })
}
