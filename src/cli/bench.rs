use std::path::PathBuf;

use crate::compute::gpu::{GpuOptions, GpuWork};
use crate::corpus::VocabularyOptions;
use crate::diagnostics::{
    Planted, Timing, Unit, bench_em, bench_gibbs, bench_pairs, bench_products, bench_transform,
    bench_vectors,
};
use crate::formats::Cell;
use crate::models::lda::LdaParams;
use crate::models::word2vec::Word2VecParams;
use crate::plot::Figure;
use crate::{Corpus, Engine, Observer, Result, Vocabulary};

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
    /// Time only these [default: all]
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    kernels: Vec<Kernels>,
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
    /// Time word vectors with each of these numbers of windows in a step [default: each engine's own]
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    batch_size: Vec<usize>,
    /// Also time each GPU with these numbers of lanes to a document
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    lanes: Vec<u32>,
    /// Also time each GPU with these numbers of subgroups in a workgroup
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    subgroups: Vec<u32>,
    /// Also time each GPU with this much arithmetic in a dispatch; a Gibbs draw with 100 topics counts 1,056
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    dispatch_operations: Vec<u64>,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kernels {
    Gibbs,
    /// Variational LDA and pLSI
    Em,
    Transform,
    /// CBOW and skip-gram
    Vectors,
    Lsa,
    /// The top 10 by each metric
    Pairs,
}

/// The timings of some kernels at one size, each on all engines.
#[derive(Default)]
struct Round {
    topics: Option<usize>,
    dimensions: Option<usize>,
    batch_size: Option<usize>,
    timings: Vec<Timing>,
}

/// The work grows with the square of the rows.
const MAX_COMPARED_ROWS: usize = 100_000;

impl Args {
    fn wants(&self, kernels: Kernels) -> bool {
        self.kernels.is_empty() || self.kernels.contains(&kernels)
    }

    fn topic_params(&self, global: &Global) -> Result<Vec<LdaParams>> {
        let params = |&topics: &usize| {
            let params = LdaParams {
                topics: Some(topics),
                iterations: Some(self.iterations),
                learn_priors: false,
                seed: global.seed,
                ..Default::default()
            };
            params.check().map(|()| params)
        };
        self.topics.iter().map(params).collect()
    }

    fn vector_params(&self, global: &Global) -> Result<Vec<Word2VecParams>> {
        let params = |batch_size| {
            let params = Word2VecParams {
                dimensions: self.dimensions,
                batch_size,
                seed: global.seed,
                ..Default::default()
            };
            params.check().map(|()| params)
        };
        let own_size = self.batch_size.is_empty().then_some(None);
        self.batch_size
            .iter()
            .copied()
            .map(Some)
            .chain(own_size)
            .map(params)
            .collect()
    }

    /// Each changes one constant from its default.
    fn tunings(&self) -> Vec<GpuOptions> {
        let lanes = self.lanes.iter().map(|&lanes| GpuOptions {
            lanes: Some(lanes),
            ..Default::default()
        });
        let subgroups = self.subgroups.iter().map(|&groups| GpuOptions {
            lane_groups: Some(groups),
            ..Default::default()
        });
        let dispatches = self
            .dispatch_operations
            .iter()
            .map(|&operations| GpuOptions {
                dispatch_operations: Some(operations),
                ..Default::default()
            });
        lanes.chain(subgroups).chain(dispatches).collect()
    }

    fn corpus(&self, global: &Global, reporter: &Reporter) -> Result<(Corpus, VocabularyOptions)> {
        let filters = self.filtering.options(&self.reading, reporter)?;
        if let Some(path) = &self.input {
            return Ok((self.reading.load(path, reporter)?, filters));
        }
        let planted = Planted {
            documents: self.documents as usize,
            mean_tokens: 200,
            topics: 100,
            words: 30_000,
            seed: global.seed,
        };
        let keep_all = VocabularyOptions {
            keep_all: true,
            ..filters
        };
        Ok((planted.large_corpus(), keep_all))
    }
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let topic_params = args.topic_params(global)?;
    let vector_params = args.vector_params(global)?;
    let mut inputs = Vec::from_iter(args.filtering.files());
    inputs.extend(args.input.iter().flat_map(|path| args.reading.files(path)));
    let output = Output::for_rows(global, &inputs)?;
    args.plot.check(&inputs, None)?;
    let reporter = Reporter::new(global);
    let engines = super::devices::side_by_side(global, &args.tunings(), &reporter)?;

    let mut rounds = Vec::new();
    let mut documents = args.documents as usize;
    if args.input.is_some() || args.kernels != [Kernels::Pairs] {
        let (corpus, filters) = args.corpus(global, &reporter)?;
        documents = corpus.document_count();
        reporter.end_progress();
        reporter.say("corpus", corpus_size(&corpus));
        let vocabulary = Vocabulary::build(&corpus, &filters)?;
        for params in &topic_params {
            rounds.push(time_topics(
                &args,
                params,
                &corpus,
                &vocabulary,
                &engines,
                &reporter,
            )?);
        }
        if args.wants(Kernels::Vectors) && corpus.has_word_order() {
            let vocabulary =
                Vocabulary::build(&corpus, &Word2VecParams::filters(&filters, &corpus))?;
            for params in &vector_params {
                reporter.say(
                    "timing",
                    format!("{}, 1 epoch", counted(args.dimensions, "dimension")),
                );
                rounds.push(Round {
                    dimensions: Some(args.dimensions),
                    batch_size: params.batch_size,
                    timings: bench_vectors(&corpus, &vocabulary, params, &engines, &reporter)?,
                    ..Default::default()
                });
            }
        }
        if args.wants(Kernels::Lsa) {
            rounds.push(Round {
                dimensions: Some(args.dimensions),
                timings: bench_products(
                    &corpus,
                    &vocabulary,
                    args.dimensions,
                    &engines,
                    &reporter,
                )?,
                ..Default::default()
            });
        }
    }
    if args.wants(Kernels::Pairs) {
        let rows = args
            .rows
            .map_or(documents.min(MAX_COMPARED_ROWS), |rows| rows as usize);
        reporter.say(
            "timing",
            format!("the top 10 of {rows} x {rows} generated rows"),
        );
        rounds.push(Round {
            dimensions: Some(args.dimensions),
            timings: bench_pairs(rows, args.dimensions, &engines, &reporter)?,
            ..Default::default()
        });
    }
    let drawn = args.plot.draw(&reporter, || Ok(figure(&rounds, &engines)));
    write(&rounds, &engines, &output).and(drawn)
}

fn time_topics(
    args: &Args,
    params: &LdaParams,
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    engines: &[Engine],
    reporter: &Reporter,
) -> Result<Round> {
    type Bench =
        fn(&Corpus, &Vocabulary, &LdaParams, &[Engine], &dyn Observer) -> Result<Vec<Timing>>;
    let benches: [(Kernels, Bench); 3] = [
        (Kernels::Gibbs, bench_gibbs),
        (Kernels::Em, bench_em),
        (Kernels::Transform, bench_transform),
    ];
    let wanted = Vec::from_iter(
        benches
            .into_iter()
            .filter(|&(kernels, _)| args.wants(kernels)),
    );
    if let Some(topics) = params.topics.filter(|_| !wanted.is_empty()) {
        reporter.say(
            "timing",
            format!(
                "{}, {}",
                counted(topics, "topic"),
                counted(args.iterations, "sweep")
            ),
        );
    }
    let mut timings = Vec::new();
    for (_, bench) in wanted {
        timings.extend(bench(corpus, vocabulary, params, engines, reporter)?);
    }
    Ok(Round {
        topics: params.topics,
        timings,
        ..Default::default()
    })
}

fn figure(rounds: &[Round], engines: &[Engine]) -> Figure {
    let mut all = Vec::new();
    for round in rounds {
        let sizes = [
            (round.topics, "topic"),
            (round.dimensions, "dimension"),
            (round.batch_size, "window"),
        ];
        let sizes = sizes
            .into_iter()
            .filter_map(|(size, unit)| Some(counted(size?, unit)));
        let size = Vec::from_iter(sizes).join(", ");
        all.extend(round.timings.iter().map(|timing| (size.clone(), timing)));
    }
    Figure::of_timings(&all, &Vec::from_iter(engines.iter().map(Engine::to_string)))
}

fn write(rounds: &[Round], engines: &[Engine], output: &Output) -> Result<()> {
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
        "batch_size",
    ];
    output.write_rows(&names, |rows| {
        let size =
            |size: Option<usize>| size.map_or(Cell::Missing, |size| Cell::Count(size as u64));
        for round in rounds {
            for of_kernel in round.timings.chunks(engines.len()) {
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
                        size(round.topics),
                        size(round.dimensions),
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
                        size(round.batch_size),
                    ])?;
                }
            }
        }
        Ok(())
    })
}
