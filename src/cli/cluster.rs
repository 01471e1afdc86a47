use std::path::PathBuf;

use crate::analysis::{Agreement, ClusterWords, Clustering, KMeans, MIN_LABEL_COVERAGE, Map};
use crate::formats::Cell;
use crate::models::classifier::Labels;
use crate::plot::Figure;
use crate::similarity::Metric;
use crate::{Error, Result, Silent};

use super::comparing::Measure;
use super::options::{DOCUMENTS_HELP, Global};
use super::output::Output;
use super::plot::{PlotOption, plot_help};
use super::reading::{KeepColumns, Reading};
use super::reporter::{Reporter, counted};
use super::topics::DEFAULT_TOP;

/// Group documents by k-means, or around seed texts
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat cluster lsa.slm posts.csv --clusters 20 -o clusters.csv\n  \
    semlat cluster words.slm mail.jsonl --seeds seeds.txt -o clusters.csv"
)]
#[command(group = clap::ArgGroup::new("how").required(true))]
#[command(mut_arg("plot", |arg| arg.help(plot_help("a map of the documents, and the clusters' sizes"))))]
pub struct Args {
    /// A model from `semlat train` or `semlat import`
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// Find this many clusters by k-means
    #[arg(short = 'k', long, value_name = "K", group = "how", value_parser = clap::value_parser!(u32).range(1..))]
    clusters: Option<u32>,
    /// Start k-means this many times, and keep the best
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with = "seeds", value_parser = clap::value_parser!(u32).range(1..))]
    restarts: u32,
    /// Seed texts, one a line; each in turn takes the free documents that are near it
    #[arg(long, value_name = "FILE", group = "how")]
    seeds: Option<PathBuf>,
    /// A seed takes documents with (1 - cosine)^2 up to this
    #[arg(
        long,
        value_name = "X",
        default_value_t = 0.1,
        conflicts_with = "clusters",
        allow_negative_numbers = true
    )]
    threshold: f64,
    /// Also write a row for each cluster to this file, with its size, cohesion and telling words
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    columns: KeepColumns,
    #[command(flatten)]
    measure: Measure,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(mut args: Args, global: &Global) -> Result<()> {
    if !(0.0..=4.0).contains(&args.threshold) {
        return Err(Error::setting("--threshold must be from 0 to 4"));
    } else if args.seeds.is_some() && !args.measure.is_about_words() {
        args.measure.metric.get_or_insert(Metric::Cosine);
    }
    let mut inputs = args.reading.files(&args.documents);
    inputs.extend(
        args.measure
            .files()
            .chain(args.seeds.as_deref())
            .chain([&*args.model]),
    );
    let output = Output::for_rows(global, &inputs)?;
    let summary = output.beside(args.summary.as_deref(), &inputs)?;
    args.plot.check(&inputs, None)?;
    let opened = args.measure.open(&args.model)?;
    let space = opened.space(1)?;
    let reporter = Reporter::new(global);
    let engine = global.engine()?;
    let seeds = match &args.seeds {
        Some(path) => args.reading.side_table(path)?.texts("seeds", &reporter)?,
        None => Vec::new(),
    };
    let corpus = opened.read("read", &args.documents, &args.reading, &reporter)?;
    let kept = args.columns.of(&corpus, &args.reading)?;
    let vocabulary = opened.model.vocabulary();

    let clustering = if let Some(clusters) = args.clusters {
        let kmeans = KMeans {
            clusters: clusters as usize,
            restarts: args.restarts,
            seed: global.seed,
        };
        space.cluster(&corpus, kmeans, &engine, &reporter)?
    } else {
        let mut texts =
            vocabulary.read_queries(&seeds, args.reading.tokenizer(vocabulary.tokenizer()));
        texts.set_texts(seeds.iter().collect())?;
        super::search::say_left_out(&space.left_out(&texts)?, &reporter);
        let pairing = space.pair(&texts, &corpus, &engine, &reporter)?;
        for (seed, _) in seeds
            .iter()
            .zip(pairing.tokens())
            .filter(|(_, tokens)| **tokens == 0)
        {
            reporter.warn(&format!(
                "the model knows no word of the seed `{seed:.60}`, so its cluster is empty"
            ));
        }
        pairing.seed_clusters(args.threshold, &engine, &reporter)?
    };
    reporter.end_progress();
    let members = clustering.members();
    let words = clustering.words(vocabulary, &corpus, DEFAULT_TOP)?;
    let drawn = args.plot.draw(&reporter, || {
        let map = opened
            .space(1)?
            .map(Map::Pca, &corpus, global.seed, &engine, &Silent)?;
        Ok(Figure::of_clusters(&clustering, &words, &map))
    });
    let mut names = vec!["id", "cluster", "distance", "tokens"];
    names.extend(kept.iter().map(|column| column.name.as_str()));
    output.write_rows(&names, |rows| {
        clustering
            .clusters
            .iter()
            .enumerate()
            .try_for_each(|(document, cluster)| {
                let mut cells = vec![
                    Cell::Text(&corpus.ids()[document]),
                    Cell::Integer(cluster.map_or(-1, |cluster| cluster as i64)),
                    clustering.distances[document].into(),
                    Cell::Count(clustering.tokens[document] as u64),
                ];
                cells.extend(
                    kept.iter()
                        .map(|column| Cell::Text(&column.values[document])),
                );
                rows.write(&cells)
            })
    })?;

    let found = Found {
        words,
        sizes: members.iter().map(Vec::len).collect(),
        agreement: Labels::of(&corpus)
            .ok()
            .and_then(|labels| clustering.agreement(&labels.classes)),
        clustering,
        seeds,
    };
    found.describe(&reporter);
    reporter.say("device", reporter.engine());
    reporter.say_written(&output);
    summary
        .map_or(Ok(()), |summary| found.write(&summary))
        .and(drawn)
}

const SUMMARY_NAMES: [&str; 10] = [
    "cluster",
    "documents",
    "words",
    "seed",
    "inertia",
    "nmi",
    "purity",
    "cohesion",
    "coverage",
    "typical_words",
];

struct Found {
    clustering: Clustering,
    sizes: Vec<usize>,
    words: Vec<ClusterWords>,
    agreement: Option<Agreement>,
    seeds: Vec<String>,
}

impl Found {
    fn describe_cluster(&self, cluster: usize) -> String {
        const EXAMPLES: usize = 3;
        let words = &self.words[cluster];
        let mut line = format!("{cluster}, {}", counted(self.sizes[cluster], "document"));
        if let Some(cohesion) = self.clustering.cohesion[cluster] {
            line += &format!(", cohesion {cohesion:.2}");
        }
        if self.sizes[cluster] > 0 {
            line += &format!(": {}", words.caption(DEFAULT_TOP));
        }
        if words.label().is_empty() && !words.0.is_empty() {
            let first = words
                .0
                .iter()
                .take(EXAMPLES)
                .map(|word| word.with_coverage());
            line += &format!(" (only {})", Vec::from_iter(first).join(", "));
        }
        line
    }

    fn describe(&self, reporter: &Reporter) {
        const MAX_SHOWN: usize = 50;
        for cluster in 0..self.sizes.len().min(MAX_SHOWN) {
            reporter.say("cluster", self.describe_cluster(cluster));
        }
        if self.sizes.len() > MAX_SHOWN {
            let more = self.sizes.len() - MAX_SHOWN;
            reporter.say("cluster", format!("and {more} more, which --summary lists"));
        }
        let tokens = &self.clustering.tokens;
        let empty = tokens.iter().filter(|&&tokens| tokens == 0).count();
        let untaken = tokens.len() - empty - self.sizes.iter().sum::<usize>();
        for (count, why) in [
            (empty, "with no known word"),
            (
                untaken,
                "that no seed took; a higher --threshold takes more",
            ),
        ] {
            if count > 0 {
                reporter.say(
                    "cluster",
                    format!("-1, {} {why}", counted(count, "document")),
                );
            }
        }
        reporter.say(
            "words",
            format!(
                "each with the part of its cluster that has it; a typical word has {:.0}% or more",
                100.0 * MIN_LABEL_COVERAGE
            ),
        );
        reporter.say(
            "cohesion",
            "1 if a cluster's documents are all alike, and 0 if they are no closer than any others",
        );
        self.clustering
            .inertia
            .inspect(|inertia| reporter.say("inertia", format!("{inertia:.4}")));
        if let Some(Agreement {
            nmi,
            purity,
            documents,
        }) = self.agreement
        {
            reporter.say(
                "labels",
                format!(
                    "NMI {nmi:.4}, purity {purity:.4}, over {} with a cluster and a label",
                    counted(documents, "document")
                ),
            );
        }
    }

    fn write(&self, summary: &Output) -> Result<()> {
        summary.write_rows(&SUMMARY_NAMES, |rows| {
            self.words
                .iter()
                .enumerate()
                .try_for_each(|(cluster, words)| {
                    let label = words.label().into_iter().map(|word| &*word.word);
                    rows.write(&[
                        Cell::Count(cluster as u64),
                        Cell::Count(self.sizes[cluster] as u64),
                        Cell::Words(&Vec::from_iter(words.0.iter().map(|word| &*word.word))),
                        self.seeds
                            .get(cluster)
                            .map_or(Cell::Missing, |seed| Cell::Text(seed)),
                        self.clustering.inertia.into(),
                        self.agreement.map(|agreement| agreement.nmi).into(),
                        self.agreement.map(|agreement| agreement.purity).into(),
                        self.clustering.cohesion[cluster].into(),
                        Cell::Numbers(&Vec::from_iter(words.0.iter().map(|word| word.coverage))),
                        Cell::Words(&Vec::from_iter(label)),
                    ])
                })
        })
    }
}
