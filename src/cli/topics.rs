use std::path::PathBuf;

use semlat::formats::{Cell, RowFormat};
use semlat::models::topic::{Ranking, Topic, TopicModel};
use semlat::{Error, Result};

use super::options::Global;
use super::output::Output;
use super::report::Reporter;

pub const DEFAULT_TOP: usize = 10;

/// Show each topic's top words, and its share of the training tokens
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
    write(
        &TopicModel::open(&args.model)?.topics(ranking, args.top),
        &output,
    )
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
