use std::path::PathBuf;

use semlat::compute::gpu::GpuWork;
use semlat::corpus::VocabularyOptions;
use semlat::diagnostics::{
    Planted, Timing, Unit, bench, bench_pairs, bench_products, bench_vectors,
};
use semlat::formats::Cell;
use semlat::models::lda::LdaParams;
use semlat::models::word2vec::Word2VecParams;
use semlat::plot::Figure;
use semlat::{Engine, Result, Vocabulary};

use super::options::{Filtering, Global};
use super::output::Output;
use super::plot::{PlotOption, plot_help};
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};

/// Time the engines side by side, on a generated corpus or on yours
///
/// It times the CPU and every real GPU. --device names one engine to set beside the CPU instead,
/// which may be a software adapter or the reference. A GPU's rows also give its kernels' time by its
/// own clock, their number, and the bytes that went to it and came back.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  semlat bench posts.slc --topics 50,500")]
#[command(mut_arg("plot", |arg| arg.help(plot_help("each kernel's rate on each engine"))))]
pub struct Args {
    /// Documents to use in place of generated ones
    #[arg(value_name = "DOCS")]
    input: Option<PathBuf>,
    /// The numbers of topics to time
    #[arg(
        long,
        value_name = "K,K",
        value_delimiter = ',',
        default_value = "100,1000"
    )]
    topics: Vec<usize>,
    /// The length of the word vectors, of LSA's, and of the rows that are compared
    #[arg(long, value_name = "N", default_value_t = 100)]
    dimensions: usize,
    /// Sweeps to time, from random topics; EM takes a step for every ten
    #[arg(long, value_name = "N", default_value_t = 30)]
    iterations: u32,
    /// Generate this many documents, of 200 tokens on average
    #[arg(
        long,
        value_name = "N",
        default_value_t = 20_000,
        conflicts_with = "input"
    )]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    documents: u32,
    /// Compare this many generated rows with as many [default: one for each document, up to 100,000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    rows: Option<u32>,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
}

/// The work grows with the square of the rows.
const MOST_COMPARED_ROWS: usize = 100_000;

pub fn run(args: Args, global: &Global) -> Result<()> {
    let params = |&topics: &usize| LdaParams {
        topics: Some(topics),
        iterations: Some(args.iterations),
        learn_priors: false,
        seed: global.seed,
        ..Default::default()
    };
    args.topics
        .iter()
        .try_for_each(|topics| params(topics).check())?;
    let of_vectors = Word2VecParams {
        dimensions: args.dimensions,
        seed: global.seed,
        ..Default::default()
    };
    of_vectors.check()?;
    let mut inputs = Vec::from_iter(args.filtering.files());
    inputs.extend(args.input.iter().flat_map(|path| args.reading.files(path)));
    let output = Output::for_rows(global, &inputs)?;
    args.plot.check(&inputs, None)?;
    let reporter = Reporter::new(global);
    let engines = super::devices::side_by_side(global, &reporter)?;

    let filters = args.filtering.options()?;
    let (corpus, filters) = match &args.input {
        Some(path) => (args.reading.load(path, &reporter)?, filters),
        None => {
            let planted = Planted {
                documents: args.documents as usize,
                mean_tokens: 200,
                topics: 100,
                words: 30_000,
                seed: global.seed,
            };
            (
                planted.corpus(),
                VocabularyOptions {
                    keep_all: true,
                    ..filters
                },
            )
        }
    };
    reporter.end_progress();
    reporter.say("corpus", corpus_size(&corpus));
    let vocabulary = Vocabulary::build(&corpus, &filters)?;

    let mut runs = Vec::new();
    for topics in &args.topics {
        reporter.say(
            "timing",
            format!(
                "{}, {}",
                counted(*topics, "topic"),
                counted(args.iterations, "sweep")
            ),
        );
        runs.push((
            [Cell::Count(*topics as u64), Cell::Missing],
            bench(&corpus, &vocabulary, &params(topics), &engines, &reporter)?,
        ));
    }
    if corpus.has_word_order() {
        reporter.say(
            "timing",
            format!("{}, 1 epoch", counted(args.dimensions, "dimension")),
        );
        let vocabulary = Vocabulary::build(&corpus, &Word2VecParams::filters(&filters, &corpus))?;
        let timings = bench_vectors(&corpus, &vocabulary, &of_vectors, &engines, &reporter)?;
        runs.push((
            [Cell::Missing, Cell::Count(args.dimensions as u64)],
            timings,
        ));
    }
    let timings = bench_products(&corpus, &vocabulary, args.dimensions, &engines, &reporter)?;
    runs.push((
        [Cell::Missing, Cell::Count(args.dimensions as u64)],
        timings,
    ));
    let rows = args
        .rows
        .map_or(corpus.document_count().min(MOST_COMPARED_ROWS), |rows| {
            rows as usize
        });
    reporter.say(
        "timing",
        format!("the top 10 of {rows} x {rows} generated rows"),
    );
    let timings = bench_pairs(rows, args.dimensions, &engines, &reporter)?;
    runs.push((
        [Cell::Missing, Cell::Count(args.dimensions as u64)],
        timings,
    ));
    let drawn = args.plot.draw(&reporter, || Ok(figure(&runs, &engines)));
    write(&runs, &engines, &output).and(drawn)
}

fn figure(runs: &[([Cell; 2], Vec<Timing>)], engines: &[Engine]) -> Figure {
    let mut all = Vec::new();
    for (sizes, timings) in runs {
        let size = match *sizes {
            [Cell::Count(topics), _] => counted(topics, "topic"),
            [_, Cell::Count(dimensions)] => counted(dimensions, "dimension"),
            _ => String::new(),
        };
        all.extend(timings.iter().map(|timing| (size.clone(), timing)));
    }
    Figure::of_timings(&all, &Vec::from_iter(engines.iter().map(Engine::to_string)))
}

fn write(runs: &[([Cell; 2], Vec<Timing>)], engines: &[Engine], output: &Output) -> Result<()> {
    let names = [
        "kernel",
        "topics",
        "dimensions",
        "engine",
        "setup_seconds",
        "seconds",
        "tokens_per_second",
        "pairs_per_second",
        "times_cpu",
        "agrees",
        "kernel_seconds",
        "dispatches",
        "bytes_up",
        "bytes_down",
    ];
    output.write_rows(&names, |rows| {
        for ([topics, dimensions], timings) in runs {
            for of_kernel in timings.chunks(engines.len()) {
                for timing in of_kernel {
                    let rate = |unit| {
                        if timing.unit == unit {
                            Cell::Count(timing.per_second() as u64)
                        } else {
                            Cell::Missing
                        }
                    };
                    let gpu = timing.span.gpu;
                    let count = |count: fn(GpuWork) -> u64| {
                        gpu.map(count).map_or(Cell::Missing, Cell::Count)
                    };
                    rows.write(&[
                        Cell::Text(timing.kernel),
                        *topics,
                        *dimensions,
                        Cell::Text(&engines[timing.engine].to_string()),
                        Cell::Number(timing.span.setup.as_secs_f64()),
                        Cell::Number(timing.span.work.as_secs_f64()),
                        rate(Unit::Tokens),
                        rate(Unit::Pairs),
                        Cell::Number(timing.per_second() / of_kernel[0].per_second()),
                        Cell::Flag(timing.agrees),
                        gpu.and_then(|gpu| gpu.kernel_time)
                            .map_or(Cell::Missing, |time| Cell::Number(time.as_secs_f64())),
                        count(|gpu| gpu.dispatches),
                        count(|gpu| gpu.bytes_up),
                        count(|gpu| gpu.bytes_down),
                    ])?;
                }
            }
        }
        Ok(())
    })
}
