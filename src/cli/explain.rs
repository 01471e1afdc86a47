use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use crate::analysis::Explanation;
use crate::formats::{Cell, RowFormat, RowWriter, printable};
use crate::models::Model;
use crate::models::topic::TopicModel;
use crate::plot::Figure;
use crate::{Error, Result};
use clap::builder::styling::{AnsiColor, Style};

use super::names::{Names, topic_cells, topic_headings};
use super::options::{DOCUMENTS_HELP, Global};
use super::output::Output;
use super::plot::{PlotOption, plot_help};
use super::reading::Reading;
use super::reporter::Reporter;
use super::share_of::{ShareOf, WriteRow};
use super::topics::DEFAULT_TOP;

/// Show one document's topic shares, and the topic of each of its words
#[derive(clap::Args)]
#[command(after_help = "Example:\n  semlat explain posts.slm posts.csv --id 4711")]
#[command(mut_arg("plot", |arg| arg.help(plot_help("the shares over the coloured text"))))]
pub struct Args {
    /// A topic model
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// The document [default: the only one]
    #[arg(long, allow_hyphen_values = true)]
    id: Option<String>,
    /// Give a row for each known token, in order
    #[arg(long)]
    by_word: bool,
    #[command(flatten)]
    names: Names,
    #[command(flatten)]
    plot: PlotOption,
    #[command(flatten)]
    reading: Reading,
}

const COLOURS: [AnsiColor; 6] = [
    AnsiColor::Cyan,
    AnsiColor::Red,
    AnsiColor::Green,
    AnsiColor::Magenta,
    AnsiColor::Yellow,
    AnsiColor::Blue,
];

pub fn run(args: Args, global: &Global) -> Result<()> {
    let mut inputs = args.reading.files(&args.documents);
    inputs.extend(args.names.file().into_iter().chain([&*args.model]));
    let output = Output::for_rows(global, &inputs)?;
    args.plot.check(&inputs, None)?;
    let mut model = Model::open(&args.model)?;
    args.names.give_to(&mut model, &args.reading, global)?;
    let Model::Topics(model) = &model else {
        let problem = format!(
            "this is a model ({}), but a topic model is needed here",
            model.kind()
        );
        return Err(Error::input(args.model.display(), problem));
    };
    let reporter = Reporter::new(global);
    let engine = global.engine()?;
    let mut corpus =
        args.reading
            .keeping_text()
            .load_for(model.vocabulary(), &args.documents, &reporter)?;
    let document = match (&args.id, corpus.document_count()) {
        (Some(id), _) => {
            corpus.settle_ids(&[id], &reporter)?;
            corpus.find(id)?
        }
        (None, 1) => 0,
        (None, all) => {
            return Err(Error::setting(format!(
                "there are {all} documents; choose one with --id"
            )));
        }
    };
    let explanation = model.explain(&corpus, document, &engine, &reporter)?;
    let id = &corpus.ids()[document];
    reporter.end_progress();
    let drawn = args.plot.draw(&reporter, || {
        Ok(Figure::of_explanation(model, &explanation, id))
    });
    let is_coloured = global.output_path().is_none()
        && io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    match output.format()? {
        _ if args.by_word => write_words(model, &explanation, &output),
        RowFormat::Table => {
            output.write(|out| show(model, &explanation, is_coloured, (out, &output.name())))
        }
        _ => ShareOf::Tokens.write_rows(&output, &headings(model), |write| {
            write_topics(model, &explanation, false, write)
        }),
    }
    .and(drawn)
}

fn headings(model: &TopicModel) -> Vec<&'static str> {
    [topic_headings(model), &["share", "tokens", "words"]].concat()
}

/// For people, only the topics that have a word here, and their commonest words.
fn write_topics(
    model: &TopicModel,
    explanation: &Explanation,
    is_brief: bool,
    write: WriteRow,
) -> Result<()> {
    let mut topics = if is_brief {
        explanation.topics()
    } else {
        (0..model.topic_count()).collect()
    };
    topics.sort_by(|&a, &b| explanation.shares[b].total_cmp(&explanation.shares[a]));
    topics.into_iter().try_for_each(|topic| {
        let (mut words, tokens): (Vec<&str>, Vec<usize>) =
            explanation.words_of(topic).into_iter().unzip();
        words.truncate(if is_brief { DEFAULT_TOP } else { usize::MAX });
        let tokens = Cell::Count(tokens.iter().sum::<usize>() as u64);
        write(
            &[
                topic_cells(model, topic),
                vec![
                    Cell::Single(explanation.shares[topic]),
                    tokens,
                    Cell::Words(&words),
                ],
            ]
            .concat(),
        )
    })
}

fn write_words(model: &TopicModel, explanation: &Explanation, output: &Output) -> Result<()> {
    output.write_rows(
        &[&["text", "word"], topic_headings(model), &["probability"]].concat(),
        |rows| {
            explanation.words.iter().try_for_each(|word| {
                let spellings = [
                    Cell::Text(&explanation.text[word.span.clone()]),
                    Cell::Text(word.word),
                ];
                rows.write(
                    &[
                        &spellings[..],
                        &topic_cells(model, word.topic),
                        &[Cell::Number(word.probability)],
                    ]
                    .concat(),
                )
            })
        },
    )
}

/// The table, and then the text. A word whose topic has no colour is followed by that topic's number.
fn show(
    model: &TopicModel,
    explanation: &Explanation,
    is_coloured: bool,
    (out, name): (&mut dyn Write, &str),
) -> Result<()> {
    let mut table = Vec::new();
    let topics = explanation.topics();
    let headings = ShareOf::Tokens.headings(&headings(model), RowFormat::Table);
    let mut rows = RowWriter::new(&mut table, name, RowFormat::Table, &headings);
    write_topics(model, explanation, true, &mut |cells| rows.write(cells))?;
    rows.finish()?;
    let style = |rank: usize| {
        COLOURS
            .get(rank)
            .filter(|_| is_coloured)
            .map(|colour| colour.on_default())
    };
    let mut text = String::new();
    for (line, row) in String::from_utf8_lossy(&table).lines().enumerate() {
        let style = line.checked_sub(1).and_then(style).unwrap_or(Style::new());
        text += &format!("{style}{row}{style:#}\n");
    }
    text.push('\n');
    for (stretch, topic) in explanation.stretches(0..explanation.text.len()) {
        let stretch = stretch.replace("\r\n", "\n").replace('\t', " ");
        let safe = Vec::from_iter(stretch.split('\n').map(printable)).join("\n");
        text += &match topic.map(|topic| {
            (
                topic,
                topics
                    .iter()
                    .position(|&other| other == topic)
                    .and_then(style),
            )
        }) {
            Some((_, Some(style))) => format!("{style}{safe}{style:#}"),
            Some((topic, None)) => format!("{safe}[{topic}]"),
            None => safe,
        };
    }
    writeln!(out, "{}", text.trim_end()).map_err(|cause| Error::write(name, cause))
}
