//! `evaluate` for a classifier.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::evaluate::{ClassScores, Classification};
use crate::formats::{Cell, RowFormat, RowWriter};
use crate::models::Model;
use crate::models::classifier::Classifier;
use crate::plot::Figure;
use crate::{Corpus, Engine, Error, Result};

use super::exposure::{EXPOSURE_NAMES, exposure_cells, exposure_fields, note_exposure};
use super::options::Global;
use super::output::Output;
use super::plot::PlotOption;
use super::reading::{Reading, is_pipe};
use super::reporter::{Reporter, corpus_size, counted};

#[derive(clap::Args)]
#[command(next_help_heading = "Classifiers")]
#[group(id = "of_classifier", multiple = true, conflicts_with_all = ["of_topics", "of_vectors", "of_search"])]
pub struct Args {
    /// Give a row for each class, with its row of the confusion matrix
    #[arg(long)]
    by_class: bool,
    /// Also write each class's ROC curve to this file
    #[arg(long, value_name = "FILE")]
    roc: Option<PathBuf>,
}

impl Args {
    pub fn is_given(&self) -> bool {
        self.by_class || self.roc.is_some()
    }
}

const CLASS_NAMES: [&str; 6] = ["label", "documents", "precision", "recall", "f1", "auc"];

pub fn run(
    args: &Args,
    model: &Classifier,
    (documents, reading): (&Path, &Reading),
    (output, inputs, plot): (&Output, &[&Path], &PlotOption),
    global: &Global,
) -> Result<()> {
    let roc = output.beside(args.roc.as_deref(), inputs)?;
    let (reporter, engine) = Reporter::with_engine_if(model.features().has_kernel(), global)?;
    let corpus = read(model, (documents, reading), &reporter)?;
    let scores = score(model, &corpus, &engine, &reporter)?;
    reporter.end_progress();
    let drawn = plot.draw(&reporter, || Ok(Figure::of_classification(&scores)));
    match args.by_class {
        true => write_by_class(&scores, output, &reporter),
        false => write(&scores, output, &reporter),
    }?;
    let Some(roc) = roc else {
        return drawn;
    };
    roc.write_rows(
        &[
            "label",
            "threshold",
            "false_positive_rate",
            "true_positive_rate",
        ],
        |rows| {
            scores
                .classes
                .iter()
                .enumerate()
                .try_for_each(|(at, class)| {
                    scores.roc(at).iter().flatten().try_for_each(|point| {
                        let rates =
                            [point.false_positive_rate, point.true_positive_rate].map(Cell::Number);
                        rows.write(&[
                            Cell::Text(&class.label),
                            point.threshold.into(),
                            rates[0],
                            rates[1],
                        ])
                    })
                })
        },
    )
    .and(drawn)
}

/// A row of totals for each model.
pub fn compare(
    paths: &[PathBuf],
    (documents, reading): (&Path, &Reading),
    (output, plot): (&Output, &PlotOption),
    global: &Global,
) -> Result<()> {
    let open = |path: &PathBuf| match Model::open(path)? {
        Model::Classifier(model) => Ok(model),
        other => Err(Error::setting(format!(
            "only classifiers are compared, and {} is none ({}); score it by itself",
            path.display(),
            other.kind()
        ))),
    };
    let models = paths.iter().map(open).collect::<Result<Vec<_>>>()?;
    if reading.files(documents).into_iter().any(is_pipe) {
        return Err(Error::setting(
            "each model reads the documents in its own way, so save them to a file",
        ));
    }
    let has_kernel = models.iter().any(|model| model.features().has_kernel());
    let (reporter, engine) = Reporter::with_engine_if(has_kernel, global)?;
    let mut all = Vec::new();
    for (path, model) in paths.iter().zip(&models) {
        reporter.say("model", path.display().to_string());
        let scores = score(
            model,
            &read(model, (documents, reading), &reporter)?,
            &engine,
            &reporter,
        )?;
        note_unfair(&scores, &reporter);
        let stem = path.file_stem().filter(|&stem| {
            paths
                .iter()
                .filter(|other| other.file_stem() == Some(stem))
                .count()
                == 1
        });
        all.push((
            stem.unwrap_or(path.as_os_str()).display().to_string(),
            scores,
        ));
    }
    reporter.end_progress();
    let drawn = plot.draw(&reporter, || Figure::of_classifiers(&all));
    let names = Vec::from_iter(
        ["model"]
            .into_iter()
            .chain(totals(&all[0].1).into_iter().map(|(name, _)| name)),
    );
    output
        .write_rows(&names, |rows| {
            paths.iter().zip(&all).try_for_each(|(path, (_, scores))| {
                let path = path.display().to_string();
                let totals = totals(scores).into_iter().map(|(_, cell)| cell);
                rows.write(&Vec::from_iter(
                    [Cell::Text(&path)].into_iter().chain(totals),
                ))
            })
        })
        .and(drawn)
}

/// With the labels from the column that the model was trained on, unless another is named.
pub fn read(
    model: &Classifier,
    (documents, reading): (&Path, &Reading),
    reporter: &Reporter,
) -> Result<Corpus> {
    let mut corpus = reading.load_for(model.features().vocabulary(), documents, reporter)?;
    reporter.say("read", corpus_size(&corpus));
    let own_column = model
        .label_column
        .as_deref()
        .filter(|_| reading.label_column().is_none());
    if let Some(name) = own_column
        && corpus.take_labels_from(name)
    {
        reporter.say(
            "labels",
            format!("from the column `{name:.60}`, as in training"),
        );
    }
    Ok(corpus)
}

fn score(
    model: &Classifier,
    corpus: &Corpus,
    engine: &Engine,
    reporter: &Reporter,
) -> Result<Classification> {
    let scores = Classification::new(model, corpus, engine, reporter)?;
    if scores.unlabelled > 0 {
        reporter.say(
            "left out",
            format!("{} with no label", counted(scores.unlabelled, "document")),
        );
    }
    Ok(scores)
}

fn class_cells(class: &ClassScores) -> Vec<Cell<'_>> {
    let shares = [class.precision, class.recall, class.f1].map(Cell::Number);
    [Cell::Text(&class.label), Cell::Count(class.documents())]
        .into_iter()
        .chain(shares)
        .chain([class.auc.into()])
        .collect()
}

/// Documents that the model had met before, and those that it had no fair chance with.
fn note_unfair(scores: &Classification, reporter: &Reporter) {
    note_exposure(scores.exposure, reporter);
    if scores.wordless > 0 {
        reporter.say(
            "guessed",
            format!(
                "{} with no known word",
                counted(scores.wordless, "document")
            ),
        );
    }
    let new = Vec::from_iter(scores.classes.iter().filter(|class| !class.is_known()));
    if let Some(first) = new.first() {
        let labels = counted(new.len(), "label");
        let documents = new.iter().map(|class| class.documents()).sum::<u64>();
        let example = &first.label;
        let documents = counted(documents, "document");
        reporter.warn(&format!("the model never met {labels} here, such as `{example:.60}`, so {documents} can only be wrong"));
    }
}

fn write_by_class(scores: &Classification, output: &Output, reporter: &Reporter) -> Result<()> {
    note_unfair(scores, reporter);
    let labels = Vec::from_iter(scores.classes.iter().map(|class| class.label.as_str()));
    output.write_rows(
        &[&CLASS_NAMES[..], &["predicted"], &EXPOSURE_NAMES].concat(),
        |rows| {
            rows.name_vector_columns("predicted_");
            scores.classes.iter().try_for_each(|class| {
                let counts = Cell::NamedCounts(&labels, &class.predicted_as);
                let exposure = exposure_cells(scores.exposure);
                rows.write(&[&class_cells(class)[..], &[counts], &exposure].concat())
            })
        },
    )
}

fn totals(scores: &Classification) -> Vec<(&'static str, Cell<'static>)> {
    let mut fields = vec![
        ("documents", Cell::Count(scores.documents() as u64)),
        ("accuracy", Cell::Number(scores.accuracy())),
        (
            "macro_precision",
            Cell::Number(scores.macro_mean(|class| class.precision)),
        ),
        (
            "macro_recall",
            Cell::Number(scores.macro_mean(|class| class.recall)),
        ),
        (
            "macro_f1",
            Cell::Number(scores.macro_mean(|class| class.f1)),
        ),
        ("auc", scores.auc().into()),
    ];
    fields.extend(exposure_fields(scores.exposure));
    fields
}

/// For people, a table of classes and then the totals. For programs, one row.
pub fn write(scores: &Classification, output: &Output, reporter: &Reporter) -> Result<()> {
    note_unfair(scores, reporter);
    let mut fields = totals(scores);
    let labels = Vec::from_iter(scores.classes.iter().map(|class| class.label.as_str()));
    let each = |score: fn(&ClassScores) -> f64| Vec::from_iter(scores.classes.iter().map(score));
    let precision = each(|class| class.precision);
    let recall = each(|class| class.recall);
    let f1 = each(|class| class.f1);
    let confusion = Vec::from_iter(scores.classes.iter().map(|class| &class.predicted_as[..]));
    match output.format()? {
        RowFormat::Table => {
            return output.write(|out| write_tables(scores, &fields, out, &output.name()));
        }
        RowFormat::Delimited(_) | RowFormat::Parquet => {}
        RowFormat::JsonLines => fields.extend([
            ("labels", Cell::Words(&labels)),
            ("precision", Cell::Named(&labels, &precision)),
            ("recall", Cell::Named(&labels, &recall)),
            ("f1", Cell::Named(&labels, &f1)),
            ("confusion", Cell::Grid(&confusion)),
        ]),
    }
    output.write_record(&fields)
}

fn write_tables(
    scores: &Classification,
    totals: &[(&str, Cell)],
    out: &mut dyn Write,
    name: &str,
) -> Result<()> {
    // Labels are often long, so the confusion matrix goes by their numbers.
    let numbers = Vec::from_iter((1..=scores.classes.len()).map(|number| format!("as {number}")));
    let names = Vec::from_iter(
        [""].into_iter()
            .chain(CLASS_NAMES)
            .chain(numbers.iter().map(String::as_str)),
    );
    let mut rows = RowWriter::new(out, name, RowFormat::Table, &names);
    for (class, number) in scores.classes.iter().zip(1..) {
        let confusion = class.predicted_as.iter().copied().map(Cell::Count);
        rows.write(&Vec::from_iter(
            [Cell::Count(number)]
                .into_iter()
                .chain(class_cells(class))
                .chain(confusion),
        ))?;
    }
    rows.finish()?;
    writeln!(out).map_err(|cause| Error::write(name, cause))?;
    let (names, cells): (Vec<&str>, Vec<Cell>) = totals.iter().copied().unzip();
    let mut rows = RowWriter::new(out, name, RowFormat::Table, &names);
    rows.write(&cells)?;
    rows.finish()
}
