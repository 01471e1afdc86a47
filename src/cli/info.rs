use std::path::PathBuf;

use crate::formats::Cell;
use crate::models::Model;
use crate::plot::Figure;
use crate::store::{FileKind, file_kind};
use crate::{Corpus, Error, Result};

use super::info_model::{self, count, tokenizer};
use super::options::Global;
use super::output::Output;
use super::plot::{PlotOption, plot_help};
use super::reading::Reading;
use super::reporter::Reporter;

/// Describe a model, a prepared corpus or raw documents
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat info posts.slm --json\n  semlat info posts.slm --dropped"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("lengths, labels and word frequencies, or how training went"))))]
pub struct Args {
    /// A model, or documents
    file: PathBuf,
    /// List the stop words and the widespread words that a model dropped
    #[arg(long)]
    dropped: bool,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output = Output::for_rows(global, &args.reading.files(&args.file))?;
    args.plot.check(&args.reading.files(&args.file), None)?;
    let reporter = Reporter::without_engine(global);
    if file_kind(&args.file)? == FileKind::Model {
        if args.reading.shifted().is_some() {
            return Err(Error::setting("`info` describes one model at a time"));
        }
        let model = Model::open(&args.file)?;
        let drawn = args.plot.draw(&reporter, || {
            Figure::of_model(&model).ok_or_else(|| {
                Error::input(
                    args.file.display(),
                    "it has no word counts and no record of training, so there is nothing to plot",
                )
            })
        });
        let written = match args.dropped {
            true => info_model::list_dropped(model.vocabulary(), &output, &reporter),
            false => info_model::describe(&model, &output),
        };
        return written.and(drawn);
    }
    if args.dropped {
        let problem = "--dropped goes with a model; a corpus keeps all of its words";
        return Err(Error::setting(problem));
    }
    let corpus = args.reading.load(&args.file, &reporter)?;
    reporter.end_progress();
    let drawn = args.plot.draw(&reporter, || Figure::of_corpus(&corpus));
    describe_corpus(&corpus, &output).and(drawn)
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
        (
            "strip_quoted",
            corpus
                .reading()
                .strip_quoted
                .map_or(Cell::Missing, Cell::Flag),
        ),
        ("columns", Cell::Words(&columns)),
    ])
}
