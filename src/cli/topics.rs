use std::path::PathBuf;

use semlat::formats::{Cell, RowFormat};
use semlat::models::Model;
use semlat::models::classifier::{Classifier, TELLING_WORDS};
use semlat::models::lsa::Lsa;
use semlat::models::topic::{Ranking, Topic};
use semlat::{Error, Result};

use super::options::Global;
use super::output::Output;
use super::report::Reporter;

pub const DEFAULT_TOP: usize = 10;

/// Show the top words of each topic, of each component of LSA or PCA, or of each class
#[derive(clap::Args)]
#[command(after_help = "Example:\n  semlat topics posts.slm --top 15 --rank relevance")]
pub struct Args {
    /// A model from `semlat train`
    model: PathBuf,
    /// Words for each topic
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TOP, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    top: usize,
    /// How to rank words [default: probability]
    #[arg(long, value_name = "SCORE")]
    rank: Option<Rank>,
    /// Rank by relevance with this weight: 1 is probability, 0 is lift over the corpus [default: 0.6]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    lambda: Option<f64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Rank {
    /// p(word | topic)
    Probability,
    /// Discounts words that all topics share
    TermScore,
    /// As in LDAvis; see --lambda
    Relevance,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let ranking = match (args.rank, args.lambda) {
        (None | Some(Rank::Probability), None) => Ranking::Probability,
        (Some(Rank::TermScore), None) => Ranking::TermScore,
        (Some(Rank::Relevance), None) => Ranking::Relevance { lambda: 0.6 },
        (None | Some(Rank::Relevance), Some(lambda @ 0.0..=1.0)) => Ranking::Relevance { lambda },
        _ => {
            let problem = "--lambda goes with --rank relevance, and must be from 0 to 1";
            return Err(Error::Setting(problem.to_owned()));
        }
    };
    let output = Output::for_rows(global, &[&args.model])?;
    Reporter::without_engine(global);
    let problem = match Model::open(&args.model)? {
        Model::Topics(model) => return write(&model.topics(ranking, args.top), &output),
        Model::Lsa(_) | Model::Classifier(_) if args.rank.is_some() || args.lambda.is_some() => {
            "--rank and --lambda go with topic models".to_owned()
        }
        Model::Lsa(model) => return write_components(&model, usize::MAX, args.top, &output),
        Model::Classifier(_) if args.top > TELLING_WORDS => {
            format!("a classifier keeps {TELLING_WORDS} words for each class; lower --top")
        }
        Model::Classifier(model) => return write_classes(&model, args.top, &output),
        model => {
            let problem = format!(
                "this is a model ({}), but a topic model, LSA, PCA or a classifier is needed here",
                model.kind()
            );
            return Err(Error::input(args.model.display(), problem));
        }
    };
    Err(Error::Setting(problem))
}

pub fn write(topics: &[Topic], output: &Output) -> Result<()> {
    // A line of weights would crowd the words off the screen.
    let shown = if output.format()? == RowFormat::Table {
        3
    } else {
        4
    };
    output.write_rows(&["topic", "share", "words", "weights"][..shown], |rows| {
        topics.iter().try_for_each(|topic| {
            let cells = [
                Cell::Count(topic.number as u64),
                Cell::Number(topic.share),
                Cell::Words(&topic.words),
                Cell::Numbers(&topic.weights),
            ];
            rows.write(&cells[..shown])
        })
    })
}

fn borrowed(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

/// The first `most` components. `words` has the largest weights of either sign.
pub fn write_components(model: &Lsa, most: usize, top: usize, output: &Output) -> Result<()> {
    let shown = if output.format()? == RowFormat::Table {
        4
    } else {
        6
    };
    output.write_rows(
        &["topic", "share", "positive", "negative", "words", "weights"][..shown],
        |rows| {
            model
                .variance_shares()
                .iter()
                .take(most)
                .enumerate()
                .try_for_each(|(dimension, &share)| {
                    let sides = model.extremes(dimension, top);
                    let mut both = Vec::from_iter(sides.iter().flat_map(|side| {
                        borrowed(&side.words)
                            .into_iter()
                            .zip(side.weights.iter().copied())
                    }));
                    both.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
                    let (words, weights): (Vec<&str>, Vec<f64>) =
                        both.into_iter().take(top).unzip();
                    let [positive, negative] = sides.each_ref().map(|side| borrowed(&side.words));
                    let lists = [
                        Cell::Words(&positive),
                        Cell::Words(&negative),
                        Cell::Words(&words),
                        Cell::Numbers(&weights),
                    ];
                    rows.write(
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

pub fn write_classes(model: &Classifier, top: usize, output: &Output) -> Result<()> {
    let shown = if output.format()? == RowFormat::Table {
        4
    } else {
        5
    };
    let all: u64 = model.classes().iter().map(|class| class.documents).sum();
    output.write_rows(
        &["topic", "label", "share", "words", "weights"][..shown],
        |rows| {
            model
                .classes()
                .iter()
                .zip(0..)
                .try_for_each(|(class, number)| {
                    let len = top
                        .min(class.telling.words.len())
                        .min(class.telling.weights.len());
                    let cells = [
                        Cell::Count(number),
                        Cell::Text(&class.label),
                        Cell::Number(class.documents as f64 / all as f64),
                        Cell::Words(&borrowed(&class.telling.words[..len])),
                        Cell::Numbers(&class.telling.weights[..len]),
                    ];
                    rows.write(&cells[..shown])
                })
        },
    )
}
