use std::path::{Path, PathBuf};

use semlat::analysis::{Agreement, Clustering, KMeans, Map};
use semlat::corpus::TellingWords;
use semlat::formats::Cell;
use semlat::input::read_lines;
use semlat::models::classifier::Labels;
use semlat::plot::Figure;
use semlat::similarity::Metric;
use semlat::{Corpus, Error, Result, Silent};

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
    /// Also write a row for each cluster to this file, with its size and telling words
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
        return Err(Error::Setting("--threshold must be from 0 to 4".to_owned()));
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
    let seeds = args
        .seeds
        .as_deref()
        .map(read_seeds)
        .transpose()?
        .unwrap_or_default();
    let opened = args.measure.open(&args.model)?;
    let (space, reporter, engine) = (opened.space(1)?, Reporter::new(global), global.engine()?);
    let corpus = opened.read("read", &args.documents, &args.reading, &reporter)?;
    let (kept, vocabulary) = (
        args.columns.of(&corpus, &args.reading)?,
        opened.model.vocabulary(),
    );

    let clustering = if let Some(clusters) = args.clusters {
        let kmeans = KMeans {
            clusters: clusters as usize,
            restarts: args.restarts,
            seed: global.seed,
        };
        space.cluster(&corpus, kmeans, &engine, &reporter)?
    } else {
        let texts = Corpus::from_texts(&seeds, args.reading.tokenizer(vocabulary.tokenizer()));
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
    let telling = vocabulary.telling_words(&corpus, &members, DEFAULT_TOP)?;
    let drawn = args.plot.draw(&reporter, || {
        let map = opened
            .space(1)?
            .map(Map::Pca, &corpus, global.seed, &engine, &Silent)?;
        Ok(Figure::of_clusters(&clustering, &telling, &map))
    });
    let mut names = vec!["id", "cluster"];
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
                ];
                cells.extend(
                    kept.iter()
                        .map(|column| Cell::Text(&column.values[document])),
                );
                rows.write(&cells)
            })
    })?;

    let found = Found {
        telling,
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

fn read_seeds(path: &Path) -> Result<Vec<String>> {
    let mut seeds = read_lines(path)?;
    seeds.retain(|line| !line.trim().is_empty());
    match seeds.is_empty() {
        true => Err(Error::input(
            path.display(),
            "there are no seeds; give one text a line",
        )),
        false => Ok(seeds),
    }
}

struct Found {
    clustering: Clustering,
    sizes: Vec<usize>,
    telling: Vec<TellingWords>,
    agreement: Option<Agreement>,
    seeds: Vec<String>,
}

impl Found {
    fn describe(&self, reporter: &Reporter) {
        const MOST_SHOWN: usize = 50;
        for (cluster, (&size, telling)) in self
            .sizes
            .iter()
            .zip(&self.telling)
            .enumerate()
            .take(MOST_SHOWN)
        {
            reporter.say(
                "cluster",
                format!(
                    "{cluster}, {}: {}",
                    counted(size, "document"),
                    telling.words.join(" ")
                ),
            );
        }
        if self.sizes.len() > MOST_SHOWN {
            reporter.say(
                "cluster",
                format!(
                    "and {} more, which --summary lists",
                    self.sizes.len() - MOST_SHOWN
                ),
            );
        }
        let (left, why) = match self.clustering.inertia {
            Some(_) => ("with no known word", ""),
            None => ("that no seed took", "; a higher --threshold takes more"),
        };
        match self.clustering.clusters.len() - self.sizes.iter().sum::<usize>() {
            0 => {}
            count => reporter.say(
                "cluster",
                format!("-1, {} {left}{why}", counted(count, "document")),
            ),
        }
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
        summary.write_rows(
            &[
                "cluster",
                "documents",
                "words",
                "seed",
                "inertia",
                "nmi",
                "purity",
            ],
            |rows| {
                self.sizes
                    .iter()
                    .zip(&self.telling)
                    .enumerate()
                    .try_for_each(|(cluster, (&size, telling))| {
                        rows.write(&[
                            Cell::Count(cluster as u64),
                            Cell::Count(size as u64),
                            Cell::Words(&Vec::from_iter(telling.words.iter().map(String::as_str))),
                            self.seeds
                                .get(cluster)
                                .map_or(Cell::Missing, |seed| Cell::Text(seed)),
                            self.clustering.inertia.into(),
                            self.agreement.map(|agreement| agreement.nmi).into(),
                            self.agreement.map(|agreement| agreement.purity).into(),
                        ])
                    })
            },
        )
    }
}
