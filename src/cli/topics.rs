use std::path::PathBuf;

use crate::formats::{Cell, RowFormat};
use crate::models::Model;
use crate::models::classifier::{Classifier, TELLING_WORDS};
use crate::models::lsa::Lsa;
use crate::models::topic::{Ranking, Topic, TopicModel};
use crate::plot::{Figure, WordList};
use crate::{Error, Result};

use super::names::{Names, topic_cells, topic_headings};
use super::options::Global;
use super::output::{self, Output};
use super::plot::{PlotOption, plot_help};
use super::reading::Reading;
use super::reporter::Reporter;
use super::share_of::ShareOf;
use super::summary::warn_of_long_documents;
use super::topic_shares;

pub const DEFAULT_TOP: usize = 10;

/// Show the top words of each topic, component or class; or with documents, topic shares by group and period
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  semlat topics posts.slm --top 15 --rank relevance\n  \
    semlat topics posts.slm posts.csv --by source --plot shares.svg\n  \
    semlat topics posts.slm --names names.txt --save-model named.slm"
)]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the words or the shares of up to 24 topics, or of those in --only"))))]
#[group(skip)]
pub struct Args {
    /// A model from `semlat train`
    model: PathBuf,
    /// Documents whose groups or periods are compared
    #[arg(value_name = "DOCS", conflicts_with_all = ["top", "rank", "lambda"])]
    documents: Option<PathBuf>,
    /// Words for each topic
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TOP, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    top: usize,
    /// How to rank words [default: probability]
    #[arg(long, value_name = "SCORE")]
    rank: Option<Rank>,
    /// Rank by relevance with this weight: 1 is probability, 0 is lift over the corpus [default: 0.6]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    lambda: Option<f64>,
    /// Show only the topics with these numbers
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    only: Vec<usize>,
    #[command(flatten)]
    names: Names,
    /// Save the model with those names here, so that every command shows them
    #[arg(long, value_name = "MODEL", requires = "names")]
    save_model: Option<PathBuf>,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    shares: topic_shares::Args,
    #[command(flatten)]
    reading: Reading,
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
            return Err(Error::setting(problem));
        }
    };
    let mut inputs = Vec::from_iter(
        args.documents
            .iter()
            .flat_map(|path| args.reading.files(path)),
    );
    inputs.extend(args.names.file());
    if let Some(path) = &args.save_model {
        output::add_inputs(&[&args.model]);
        // It may replace the model, of which it keeps everything.
        output::check_stored(path, "slm", &inputs)?;
        output::refuse_same(path, global.output_path())?;
    }
    inputs.push(&args.model);
    let output = Output::for_rows(global, &inputs)?;
    args.plot.check(&inputs, args.save_model.as_deref())?;
    if args.documents.is_none() && args.reading.dates().is_some() {
        return Err(Error::setting(
            "shares over time need documents: semlat topics MODEL DOCS --date-column NAME",
        ));
    }
    let mut model = Model::open(&args.model)?;
    args.names.give_to(&mut model, &args.reading, global)?;
    let (reporter, engine) = Reporter::with_engine_if(args.documents.is_some(), global)?;
    let problem = match &model {
        Model::Topics(model) => {
            // Topics that the user has named are plotted before any others.
            let sizes = model.topic_shares().into_iter().enumerate();
            let sizes =
                sizes.map(|(topic, share)| share + f64::from(model.topic_name(topic).is_some()));
            let choice = Choice::new(&args.only, &Vec::from_iter(sizes))?;
            if let Some(path) = &args.save_model {
                model.save(path)?;
                reporter.say("wrote", path.display().to_string());
            }
            return match &args.documents {
                Some(path) => args.shares.run(
                    (model, &choice),
                    (path, &args.reading),
                    (&output, &args.plot),
                    (&engine, global.seed),
                    &reporter,
                ),
                None => show_topics(model, ranking, (&args, &choice), &output, &reporter),
            };
        }
        _ if args.documents.is_some() => "shares by group or period need a topic model".to_owned(),
        Model::Lsa(_) | Model::Classifier(_) if args.rank.is_some() || args.lambda.is_some() => {
            "--rank and --lambda go with topic models".to_owned()
        }
        Model::Lsa(model) => {
            let choice = Choice::new(&args.only, model.variance_shares())?;
            let drawn = args.plot.draw(&reporter, || {
                let strongest = Vec::from_iter(
                    choice
                        .plotted(&reporter)
                        .iter()
                        .map(|&at| (at, strongest(model, at, args.top))),
                );
                let lists = strongest.iter().map(|(at, words)| {
                    let mut words =
                        Vec::from_iter(words.iter().map(|(word, weight)| (&**word, *weight)));
                    words.sort_by(|a, b| b.1.total_cmp(&a.1));
                    WordList {
                        title: format!("Component {at}"),
                        words,
                    }
                });
                Figure::of_words(&Vec::from_iter(lists), "Weight")
            });
            return write_components(model, &choice.listed, args.top, &output).and(drawn);
        }
        Model::Classifier(_) if args.top > TELLING_WORDS => {
            format!("a classifier keeps {TELLING_WORDS} words for each class; lower --top")
        }
        Model::Classifier(model) => {
            let choice = Choice::new(
                &args.only,
                &Vec::from_iter(model.classes().iter().map(|class| class.documents as f64)),
            )?;
            let drawn = args.plot.draw(&reporter, || {
                let lists = choice
                    .plotted(&reporter)
                    .iter()
                    .map(|&at| &model.classes()[at])
                    .map(|class| WordList {
                        title: class.label.clone(),
                        words: borrowed(&class.telling.words)
                            .into_iter()
                            .zip(class.telling.weights.iter().copied())
                            .take(args.top)
                            .collect(),
                    });
                Figure::of_words(&Vec::from_iter(lists), "Weight")
            });
            return write_classes(model, &choice.listed, args.top, &output).and(drawn);
        }
        model => {
            let problem = format!(
                "this is a model ({}), but a topic model, LSA, PCA or a classifier is needed here",
                model.kind()
            );
            return Err(Error::input(args.model.display(), problem));
        }
    };
    Err(Error::setting(problem))
}

/// The topics to show.
pub struct Choice {
    pub listed: Vec<usize>,
    plotted: Vec<usize>,
}

impl Choice {
    fn new(only: &[usize], sizes: &[f64]) -> Result<Self> {
        const MAX_PLOTTED: usize = 24;
        if let Some(topic) = only.iter().find(|&&topic| topic >= sizes.len()) {
            return Err(Error::setting(format!(
                "--only: there is no topic {topic}; they are numbered from 0 to {}",
                sizes.len() - 1
            )));
        } else if !only.is_empty() {
            return Ok(Self {
                listed: only.to_vec(),
                plotted: only.to_vec(),
            });
        }
        let mut plotted = Vec::from_iter(0..sizes.len());
        plotted.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        plotted.truncate(MAX_PLOTTED);
        plotted.sort_unstable();
        Ok(Self {
            listed: (0..sizes.len()).collect(),
            plotted,
        })
    }

    pub fn plotted(&self, reporter: &Reporter) -> &[usize] {
        let plotted = self.plotted.len();
        let all = self.listed.len();
        if plotted < all {
            reporter.say(
                "plotting",
                format!("{plotted} of {all}, the named and then the largest; --only picks others"),
            );
        }
        &self.plotted
    }
}

fn show_topics(
    model: &TopicModel,
    ranking: Ranking,
    (args, choice): (&Args, &Choice),
    output: &Output,
    reporter: &Reporter,
) -> Result<()> {
    warn_of_long_documents(model, &[], reporter);
    let topics = model.topics(ranking, args.top);
    let drawn = args.plot.draw(reporter, || {
        let list = |&number: &usize| {
            let Topic {
                name,
                words,
                weights,
                ..
            } = &topics[number];
            // Relevance is a logarithm, and makes no bar.
            let probability = |word: &&str| model.probability_of(word, number).unwrap_or(0.0);
            let values = match ranking {
                Ranking::Relevance { .. } => words.iter().map(probability).collect(),
                _ => weights.clone(),
            };
            WordList {
                title: name.map_or(format!("Topic {number}"), |name| format!("{number} {name}")),
                words: words.iter().copied().zip(values).collect(),
            }
        };
        let measure = if ranking == Ranking::TermScore {
            "Term score"
        } else {
            "p(word | topic)"
        };
        Figure::of_words(
            &Vec::from_iter(choice.plotted(reporter).iter().map(list)),
            measure,
        )
    });
    write(
        model,
        &Vec::from_iter(choice.listed.iter().map(|&number| topics[number].clone())),
        output,
    )
    .and(drawn)
}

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
    let mut both = Vec::from_iter(sides.flat_map(|side| side.words.into_iter().zip(side.weights)));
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
