use std::path::PathBuf;

use semlat::Result;
use semlat::formats::Cell;
use semlat::models::classifier::Classifier;

use super::options::{DOCUMENTS_HELP, Global};
use super::output::Output;
use super::reading::{KeepColumns, Reading};
use super::reporter::{Reporter, corpus_size, counted};

/// Label documents with a classifier, and give each class's score
///
/// Naive Bayes gives probabilities. An SVM gives margins, which are over 0 on the class's side.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  semlat predict spam.slm inbox.csv -o labels.csv")]
pub struct Args {
    /// A model from `semlat train nb` or `semlat train svm`
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    #[command(flatten)]
    columns: KeepColumns,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let mut inputs = args.reading.files(&args.documents);
    inputs.push(&args.model);
    let output = Output::for_rows(global, &inputs)?;
    let model = Classifier::open(&args.model)?;
    let (reporter, engine) = Reporter::with_engine_if(model.features().has_kernel(), global)?;
    let corpus =
        args.reading
            .load_for(model.features().vocabulary(), &args.documents, &reporter)?;
    let kept = args.columns.of(&corpus, &args.reading)?;
    reporter.say("read", corpus_size(&corpus));
    let predictions = model.predict(&corpus, &engine, &reporter)?;
    reporter.end_progress();

    let labels = Vec::from_iter(model.classes().iter().map(|class| class.label.as_str()));
    let mut names = vec!["id", "tokens", "label"];
    names.extend(
        kept.iter()
            .map(|column| column.name.as_str())
            .chain(["scores"]),
    );
    output.write_rows(&names, |rows| {
        rows.name_vector_columns("score_");
        predictions
            .scores
            .rows()
            .into_iter()
            .enumerate()
            .try_for_each(|(document, scores)| {
                let tokens = predictions.tokens[document] as u64;
                let label = labels[predictions.class(document)];
                let mut cells = vec![
                    Cell::Text(&corpus.ids()[document]),
                    Cell::Count(tokens),
                    if tokens > 0 {
                        Cell::Text(label)
                    } else {
                        Cell::Missing
                    },
                ];
                cells.extend(
                    kept.iter()
                        .map(|column| Cell::Text(&column.values[document])),
                );
                cells.push(Cell::Named(&labels, scores.as_slice().unwrap_or_default()));
                rows.write(&cells)
            })
    })?;
    let empty = predictions
        .tokens
        .iter()
        .filter(|&&tokens| tokens == 0)
        .count();
    if empty > 0 {
        reporter.say(
            "empty",
            format!(
                "{} with no known word: tokens is 0, and the label is empty",
                counted(empty, "document")
            ),
        );
    }
    reporter.say_written(&output);
    Ok(())
}
