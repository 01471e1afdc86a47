//! The flags of `semlat topics`.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{Global, NamesFlag, PlotFlag, ReadingFlags, plot_help, request};
use crate::Result;
use crate::tasks::options::FilePath;
use crate::tasks::{Topics, WordRank};

/// Show the top words of each topic, component or class; or with documents, topic shares by group and period
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Examples:\n  semlat topics posts.slm --top 15 --rank relevance\n  \
    semlat topics posts.slm posts.csv --by source --plot shares.svg\n  \
    semlat topics posts.slm --names names.txt --save-model named.slm"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the words or the shares of up to 24 topics, or of those in --only"))))]
pub struct Args {
    /// A model from `semlat train`
    #[serde(skip)]
    model: PathBuf,
    /// Documents whose groups or periods are compared
    #[arg(value_name = "DOCS")]
    #[serde(skip)]
    documents: Option<PathBuf>,
    #[arg(long, value_name = "N", help = format!("Words for each topic [default: {}]", Topics::DEFAULT_TOP))]
    top: Option<usize>,
    /// How to rank words [default: probability]
    #[arg(long, value_name = "SCORE")]
    rank: Option<WordRank>,
    #[arg(long, value_name = "X", allow_negative_numbers = true, help = format!(
        "Rank by relevance with this weight: 1 is probability, 0 is lift over the corpus [default: {}]",
        Topics::DEFAULT_LAMBDA
    ))]
    lambda: Option<f64>,
    /// Show only the topics with these numbers
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    only: Vec<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    names: NamesFlag,
    /// Save the model with those names here, so that every command shows them
    #[arg(long, value_name = "MODEL")]
    save_model: Option<FilePath>,
    #[command(flatten)]
    #[serde(flatten)]
    plot: PlotFlag,
    /// The column whose values are the groups; with --date-column each is split by period [default: label, or with dates, period]
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// The group or period that the others are set against [default: all other documents, or the period before]
    #[arg(long, value_name = "GROUP")]
    baseline: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let topics: Topics = request(&args)?;
    let documents = args.documents.map(|path| args.reading.documents(&path));
    global
        .perform(|context| topics.run(&args.model.into(), documents.as_ref(), context))
        .map(drop)
}

pub use unported::{DEFAULT_TOP, write, write_classes, write_components};

/// For the commands that are not tasks.
mod unported {
    use crate::Result;
    use crate::cli::names::{topic_cells, topic_headings};
    use crate::cli::output::Output;
    use crate::cli::share_of::ShareOf;
    use crate::formats::{Cell, RowFormat};
    use crate::models::classifier::Classifier;
    use crate::models::lsa::Lsa;
    use crate::models::topic::{Topic, TopicModel};

    pub const DEFAULT_TOP: usize = 10;

    pub fn write(model: &TopicModel, topics: &[Topic], output: &Output) -> Result<()> {
        // A line of weights would crowd the words off the screen.
        let shown = if output.format()? == RowFormat::Table {
            2
        } else {
            3
        };
        let names = [
            topic_headings(model),
            &["share", "words", "weights"][..shown],
        ]
        .concat();
        ShareOf::Tokens.write_rows(output, &names, |write| {
            topics.iter().try_for_each(|topic| {
                let cells = [
                    Cell::Number(topic.share),
                    Cell::Words(&topic.words),
                    Cell::Numbers(&topic.weights),
                ];
                write(&[&topic_cells(model, topic.number), &cells[..shown]].concat())
            })
        })
    }

    /// A component's largest weights of either sign.
    fn strongest(model: &Lsa, dimension: usize, top: usize) -> Vec<(String, f64)> {
        let sides = model.extremes(dimension, top).into_iter();
        let mut both =
            Vec::from_iter(sides.flat_map(|side| side.words.into_iter().zip(side.weights)));
        both.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        both.truncate(top);
        both
    }

    fn borrowed(words: &[String]) -> Vec<&str> {
        words.iter().map(String::as_str).collect()
    }

    pub fn write_components(
        model: &Lsa,
        dimensions: &[usize],
        top: usize,
        output: &Output,
    ) -> Result<()> {
        let shown = if output.format()? == RowFormat::Table {
            4
        } else {
            6
        };
        ShareOf::Variance.write_rows(
            output,
            &["topic", "share", "positive", "negative", "words", "weights"][..shown],
            |write| {
                dimensions.iter().try_for_each(|&dimension| {
                    let sides = model.extremes(dimension, top);
                    let share = model.variance_shares()[dimension];
                    let (words, weights): (Vec<String>, Vec<f64>) =
                        strongest(model, dimension, top).into_iter().unzip();
                    let words = borrowed(&words);
                    let [positive, negative] = sides.each_ref().map(|side| borrowed(&side.words));
                    let lists = [
                        Cell::Words(&positive),
                        Cell::Words(&negative),
                        Cell::Words(&words),
                        Cell::Numbers(&weights),
                    ];
                    write(
                        &[
                            &[Cell::Count(dimension as u64), Cell::Number(share)],
                            &lists[..],
                        ]
                        .concat()[..shown],
                    )
                })
            },
        )
    }

    pub fn write_classes(
        model: &Classifier,
        classes: &[usize],
        top: usize,
        output: &Output,
    ) -> Result<()> {
        let shown = if output.format()? == RowFormat::Table {
            4
        } else {
            5
        };
        let all: u64 = model.classes().iter().map(|class| class.documents).sum();
        ShareOf::Documents.write_rows(
            output,
            &["topic", "label", "share", "words", "weights"][..shown],
            |write| {
                classes.iter().try_for_each(|&number| {
                    let class = &model.classes()[number];
                    let len = top
                        .min(class.telling.words.len())
                        .min(class.telling.weights.len());
                    let cells = [
                        Cell::Count(number as u64),
                        Cell::Text(&class.label),
                        Cell::Number(class.documents as f64 / all as f64),
                        Cell::Words(&borrowed(&class.telling.words[..len])),
                        Cell::Numbers(&class.telling.weights[..len]),
                    ];
                    write(&cells[..shown])
                })
            },
        )
    }
}
