//! Reading the documents that a classifier is scored on, and writing its scores.

use std::io::Write;

use super::exposure::{EXPOSURE_NAMES, exposure_cells, exposure_fields, note_exposure};
use super::options::Reading;
use super::wording::counted;
use super::{Documents, Output, Task};
use crate::evaluate::{ClassScores, Classification};
use crate::formats::{Cell, RowFormat, RowWriter};
use crate::models::classifier::Classifier;
use crate::{Corpus, Error, Result};

const CLASS_NAMES: [&str; 6] = ["label", "documents", "precision", "recall", "f1", "auc"];

/// Takes the labels from the column that the model was trained on, unless another is named.
pub(super) fn read(
    model: &Classifier,
    documents: &Documents,
    reading: &Reading,
    task: &Task,
) -> Result<Corpus> {
    let reader = reading.reader();
    let mut corpus = reader.read_under(model.features(), "read", documents, task)?;
    if reading.label_column.is_none()
        && let Some(name) = &model.label_column
        && corpus.take_labels_from(name)
    {
        task.say(
            "labels",
            format!("from the column `{name:.60}`, as in training"),
        );
    }
    Ok(corpus)
}

/// Tells of documents that the model had met before, and of those that it had no fair chance with.
pub(super) fn note_unfair(scores: &Classification, task: &Task) {
    note_exposure(scores.exposure, task);
    if scores.wordless > 0 {
        let documents = counted(scores.wordless, "document");
        task.say("guessed", format!("{documents} with no known word"));
    }
    let new = Vec::from_iter(scores.classes.iter().filter(|class| !class.is_known()));
    if let Some(first) = new.first() {
        let labels = counted(new.len(), "label");
        let documents = new.iter().map(|class| class.documents()).sum::<u64>();
        let documents = counted(documents, "document");
        let example = &first.label;
        task.warn(format!(
            "the model never met {labels} here, such as `{example:.60}`, so {documents} can only be wrong"
        ));
    }
}

/// The fields that sum up all classes.
pub(super) fn totals(scores: &Classification) -> Vec<(&'static str, Cell<'static>)> {
    let mean = |score: fn(&ClassScores) -> f64| Cell::Number(scores.macro_mean(score));
    let mut fields = vec![
        ("documents", Cell::Count(scores.documents() as u64)),
        ("accuracy", Cell::Number(scores.accuracy())),
        ("macro_precision", mean(|class| class.precision)),
        ("macro_recall", mean(|class| class.recall)),
        ("macro_f1", mean(|class| class.f1)),
        ("auc", scores.auc().into()),
    ];
    fields.extend(exposure_fields(scores.exposure));
    fields
}

/// For people, tables of the classes, the totals and any `more` fields. For programs, one row.
pub(super) fn write(
    scores: &Classification,
    more: &[(&'static str, Cell)],
    output: &Output,
    task: &Task,
) -> Result<()> {
    note_unfair(scores, task);
    let mut fields = totals(scores);
    fields.extend_from_slice(more);
    let labels = labels(scores);
    let each = |score: fn(&ClassScores) -> f64| Vec::from_iter(scores.classes.iter().map(score));
    let precision = each(|class| class.precision);
    let recall = each(|class| class.recall);
    let f1 = each(|class| class.f1);
    let confusion = Vec::from_iter(scores.classes.iter().map(|class| &class.predicted_as[..]));
    match output.format()? {
        RowFormat::Table => {
            return output.write(|out| write_tables(scores, more, out, &output.name()));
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

/// A row for each class, with its row of the confusion matrix.
pub(super) fn write_by_class(scores: &Classification, output: &Output, task: &Task) -> Result<()> {
    note_unfair(scores, task);
    let labels = labels(scores);
    let names = [&CLASS_NAMES[..], &["predicted"], &EXPOSURE_NAMES].concat();
    output.write_rows(&names, |rows| {
        rows.name_vector_columns("predicted_");
        scores.classes.iter().try_for_each(|class| {
            let mut cells = class_cells(class);
            cells.push(Cell::NamedCounts(&labels, &class.predicted_as));
            cells.extend(exposure_cells(scores.exposure));
            rows.write(&cells)
        })
    })
}

fn labels(scores: &Classification) -> Vec<&str> {
    Vec::from_iter(scores.classes.iter().map(|class| class.label.as_str()))
}

fn class_cells(class: &ClassScores) -> Vec<Cell<'_>> {
    vec![
        Cell::Text(&class.label),
        Cell::Count(class.documents()),
        Cell::Number(class.precision),
        Cell::Number(class.recall),
        Cell::Number(class.f1),
        class.auc.into(),
    ]
}

fn write_tables(
    scores: &Classification,
    more: &[(&'static str, Cell)],
    out: &mut dyn Write,
    name: &str,
) -> Result<()> {
    // Labels are often long, so the confusion matrix goes by their numbers.
    let numbers = Vec::from_iter((1..=scores.classes.len()).map(|number| format!("as {number}")));
    let mut names = vec![""];
    names.extend(CLASS_NAMES);
    names.extend(numbers.iter().map(String::as_str));
    let mut rows = RowWriter::new(out, name, RowFormat::Table, &names);
    for (class, number) in scores.classes.iter().zip(1..) {
        let mut cells = vec![Cell::Count(number)];
        cells.extend(class_cells(class));
        cells.extend(class.predicted_as.iter().copied().map(Cell::Count));
        rows.write(&cells)?;
    }
    rows.finish()?;
    write_next_table(&[totals(scores)], out, name)?;
    match more.is_empty() {
        true => Ok(()),
        false => write_next_table(&[more.to_vec()], out, name),
    }
}

/// One row's cells, each with its name.
type Fields<'a> = Vec<(&'static str, Cell<'a>)>;

pub(super) fn write_fields(all: &[Fields], rows: &mut RowWriter) -> Result<()> {
    all.iter()
        .try_for_each(|fields| rows.write(&Vec::from_iter(fields.iter().map(|&(_, cell)| cell))))
}

/// Aligns one row or more for people. `name` is what errors call `out`.
pub(super) fn write_table(all: &[Fields], out: &mut dyn Write, name: &str) -> Result<()> {
    let names = Vec::from_iter(all[0].iter().map(|&(name, _)| name));
    let mut rows = RowWriter::new(out, name, RowFormat::Table, &names);
    write_fields(all, &mut rows)?;
    rows.finish()
}

/// As [`write_table`], after a blank line. With no rows it writes nothing.
pub(super) fn write_next_table(all: &[Fields], out: &mut dyn Write, name: &str) -> Result<()> {
    if all.is_empty() {
        return Ok(());
    }
    writeln!(out).map_err(|cause| Error::write(name, cause))?;
    write_table(all, out, name)
}
