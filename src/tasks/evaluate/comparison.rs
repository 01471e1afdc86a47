//! Scoring several classifiers on the same documents, and testing each against the first.

use super::Job;
use super::classifier::score;
use crate::corpus::Groups;
use crate::evaluate::{Classification, Difference, Mismatch, Tested};
use crate::formats::{Cell, RowFormat};
use crate::message::{field, switch};
use crate::models::Model;
use crate::models::classifier::Classifier;
use crate::plot::Figure;
use crate::tasks::classification::{
    note_unfair, read, totals, write_fields, write_next_table, write_table,
};
use crate::tasks::wording::counted;
use crate::tasks::{Documents, ModelInput, Output, Task};
use crate::{Corpus, Error, Result};

/// With fewer texts a bootstrap's interval is too narrow.
const MIN_BOOTSTRAP_TEXTS: usize = 30;

const DIFFERENCE_NAMES: [&str; 7] = [
    "wins",
    "losses",
    "mcnemar_p",
    "f1_difference",
    "f1_low",
    "f1_high",
    "f1_p",
];

/// One of the classifiers that [`Evaluate::compare`](super::Evaluate::compare) has scored.
pub struct Compared {
    /// Its scores on the documents.
    pub scores: Classification,
    /// How it differs from the first. None for the first itself, and where a warning says why not.
    pub difference: Option<Difference>,
}

pub(super) fn run(
    inputs: &[ModelInput],
    documents: &Documents,
    job: &Job,
) -> Result<Vec<Compared>> {
    if inputs.is_empty() {
        return Err(Error::setting("name at least one model"));
    }
    let task = job.task;
    let names = Vec::from_iter((0..inputs.len()).map(|at| full_name(inputs, at)));
    let opened: Vec<_> = inputs.iter().map(ModelInput::open).collect::<Result<_>>()?;
    let models = opened
        .iter()
        .zip(&names)
        .map(|(model, name)| as_classifier(model, name));
    let models: Vec<_> = models.collect::<Result<_>>()?;
    if documents.is_pipe() {
        return Err(Error::setting(
            "each model reads the documents in its own way, so save them to a file",
        ));
    }
    let engine = task.engine_if(opened.iter().any(|model| model.has_kernel()))?;
    let mut all = Vec::new();
    let mut differences = Vec::new();
    for (model, name) in models.into_iter().zip(&names) {
        task.say("model", name);
        let documents = documents.for_one_of(model.features(), &opened);
        let corpus = read(model, &documents, job.reading, task)?;
        let tested = Tested::new(score(model, &corpus, &engine, job)?, &corpus);
        note_unfair(&tested.scores, task);
        differences.push(match all.first() {
            Some(baseline) => test(&tested, baseline, &names[0], task)?,
            None => None,
        });
        if all.len() == 1 {
            note_copies(&corpus, task)?;
        }
        all.push(tested);
    }
    task.end_progress();
    if differences.iter().flatten().count() > 1 {
        task.say("note", "no p-value is adjusted for the number of tests");
    }

    let named = |(at, tested): (usize, Tested)| (short_name(inputs, at), tested.scores);
    let all = Vec::from_iter(all.into_iter().enumerate().map(named));
    let drawn = job.plot.draw(task, || Figure::of_classifiers(&all));
    let compared = |((_, scores), difference)| Compared { scores, difference };
    let all = Vec::from_iter(all.into_iter().zip(differences).map(compared));
    write(&names, &all, &job.output)?;
    drawn.map(|()| all)
}

/// Tests a classifier against the baseline, whose name is `name`, and says on what.
fn test(tested: &Tested, baseline: &Tested, name: &str, task: &Task) -> Result<Option<Difference>> {
    let why = match tested.against(baseline, task.options.seed, task)? {
        Ok(difference) => {
            describe(&difference, [tested, baseline], name, task);
            return Ok(Some(difference));
        }
        Err(Mismatch::TooFewTexts) => "fewer than two texts were scored by both".to_owned(),
        Err(Mismatch::Labels {
            id,
            labels: [theirs, ours],
        }) => format!(
            "the true label of `{id:.60}` is `{theirs:.60}` for that one and `{ours:.60}` for this\n  \
             Name one column for both with {}.",
            field("label_column")
        ),
    };
    task.warn(format!("it is not tested against {name}, since {why}"));
    Ok(None)
}

fn describe(difference: &Difference, both: [&Tested; 2], baseline: &str, task: &Task) {
    let mut sample = counted(difference.documents, "document");
    let is_part = |tested: &Tested| tested.scores.documents() > difference.documents;
    if both.into_iter().any(is_part) {
        sample = format!("the {sample} that both were scored on");
    }
    let texts = counted(difference.texts, "text");
    if difference.texts < difference.documents {
        sample += &format!(", taken as {texts}");
    }
    let resamples = counted(difference.resamples, "resample");
    task.say(
        "tested",
        format!("against {baseline} on {sample}, with {resamples} for macro F1"),
    );
    if difference.texts < MIN_BOOTSTRAP_TEXTS {
        task.warn(format!(
            "{texts} are too few for a bootstrap to be relied on; McNemar's test holds for any number"
        ));
    }
}

/// Copies may be honest draws of a common text, as short requests are, so the user decides.
fn note_copies(corpus: &Corpus, task: &Task) -> Result<()> {
    let copies = Groups::of_texts(corpus, &[])?.copies;
    if copies > 0 {
        let copies = counted(copies, "document");
        let option = switch("dedupe");
        task.say(
            "copies",
            format!("{copies} counted as evidence beside the original; {option} drops them"),
        );
    }
    Ok(())
}

fn as_classifier<'a>(model: &'a Model, name: &str) -> Result<&'a Classifier> {
    match model {
        Model::Classifier(model) => Ok(model),
        other => Err(Error::setting(format!(
            "only classifiers are compared, and {name} is none ({}); score it by itself",
            other.kind()
        ))),
    }
}

/// A model's path, or its number from 1 if it is in memory.
fn full_name(inputs: &[ModelInput], at: usize) -> String {
    match inputs[at].file() {
        Some(path) => path.display().to_string(),
        None => format!("model {}", at + 1),
    }
}

/// For a plot's legend, the stem of a model's file if no other has it.
fn short_name(inputs: &[ModelInput], at: usize) -> String {
    let stems = Vec::from_iter(inputs.iter().map(|input| input.file()?.file_stem()));
    let is_unique = stems.iter().filter(|&&stem| stem == stems[at]).count() == 1;
    match stems[at] {
        Some(stem) if is_unique => stem.display().to_string(),
        _ => full_name(inputs, at),
    }
}

fn difference_cells<'a>(difference: Difference) -> [Cell<'a>; DIFFERENCE_NAMES.len()] {
    [
        Cell::Count(difference.wins as u64),
        Cell::Count(difference.losses as u64),
        Cell::Chance(difference.mcnemar_p),
        Cell::Number(difference.macro_f1),
        Cell::Number(difference.macro_f1_interval.low),
        Cell::Number(difference.macro_f1_interval.high),
        Cell::Chance(difference.macro_f1_p),
    ]
}

/// For people, a table of the scores and then one of the tests. For programs, a row for each model.
fn write(models: &[String], all: &[Compared], output: &Output) -> Result<()> {
    let mut scores = Vec::new();
    let mut tests = Vec::new();
    for (model, compared) in models.iter().zip(all) {
        let name = ("model", Cell::Text(model));
        scores.push([vec![name], totals(&compared.scores)].concat());
        let cells = compared
            .difference
            .map_or([Cell::Missing; _], difference_cells);
        tests.push(Vec::from_iter(
            [name]
                .into_iter()
                .chain(DIFFERENCE_NAMES.into_iter().zip(cells)),
        ));
    }
    if output.format()? == RowFormat::Table {
        return output.write(|out| {
            write_table(&scores, out, &output.name())?;
            write_next_table(&tests[1..], out, &output.name())
        });
    }
    for (scores, tests) in scores.iter_mut().zip(tests) {
        scores.extend(&tests[1..]);
    }
    let names = Vec::from_iter(scores[0].iter().map(|&(name, _)| name));
    output.write_rows(&names, |rows| write_fields(&scores, rows))
}
