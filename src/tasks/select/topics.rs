//! Choosing the number of topics, for any kind of topic model.

use super::{Select, Selected, Trials};
use crate::corpus::Exposure;
use crate::evaluate::{Selection, Sizes};
use crate::formats::Cell;
use crate::message::field;
use crate::models::{GivenOptions, Settings, TrainingSet};
use crate::plot::Figure;
use crate::tasks::coherence::{COHERENCE_NAMES, coherence_cells, warn_of_no_word_order};
use crate::tasks::train::check_settings;
use crate::tasks::wording::counted;
use crate::tasks::{Output, RunOptions, Task};
use crate::train::Run;
use crate::{Corpus, Result, Vocabulary};

/// With fewer held-out tokens, sizes differ by more than the margin through luck alone.
const ENOUGH_TOKENS: u64 = 1000;

/// Checks the settings with each size that is given, before any document is read.
pub(super) fn check(request: &Select, settings: &Settings, given: &GivenOptions) -> Result<Sizes> {
    let seed = settings.option("seed").and_then(|seed| seed.as_u64());
    let sizes = Sizes {
        topics: request.topics.clone(),
        holdout: None,
        repeats: request.repeats,
        seed: seed.unwrap_or(RunOptions::default().seed),
    };
    sizes.check()?;
    if sizes.topics.is_empty() {
        check_settings(settings, given)?;
    }
    for topics in &sizes.topics {
        check_settings(&settings.with("topics", topics)?, given)?;
    }
    Ok(sizes)
}

pub(super) fn select(trials: &Trials, mut sizes: Sizes) -> Result<Selected> {
    let Trials {
        request,
        settings,
        task,
        engine,
        filters,
        corpus,
        ..
    } = trials;
    let task = *task;
    warn_of_no_word_order(corpus, task);
    if sizes.topics.is_empty() {
        sizes.topics = default_sizes(settings, corpus);
    }
    let fit = |topics: usize, seed: u64, part: &Corpus, vocabulary: &Vocabulary| {
        let settings = settings.with("topics", topics)?.with("seed", seed)?;
        let set = TrainingSet {
            corpus: part,
            vocabulary,
            filters,
        };
        let for_parts = settings.estimator().for_parts_of(corpus)?;
        let estimator = for_parts.as_deref().unwrap_or(settings.estimator());
        estimator.fit_topics(set, &Run::new(engine, task))
    };
    let share = sizes.holdout_share(corpus);
    let reading = &request.recipe.reading;
    let split = request.holdout.split(corpus, share, reading, task)?;
    let options = settings.estimator().vocabulary_options(filters, corpus)?;
    let selection = sizes.select_with_split(corpus, split, &options, engine, task, fit)?;
    trials.end_scoring();

    let drawn = request
        .plot
        .draw(task, || Ok(Figure::of_selection(&selection)));
    write(&selection, corpus.document_count(), &trials.output)?;
    explain(&selection, task);
    let selected = trials.conclude("topics", selection.recommended)?;
    drawn.map(|()| selected)
}

/// The usual sizes that the settings allow, as seed words need a topic for each name. If they
/// allow none, this is empty, and the first trial says why.
fn default_sizes(settings: &Settings, corpus: &Corpus) -> Vec<usize> {
    let is_allowed = |topics: &usize| {
        let sized = settings.with("topics", topics);
        sized.is_ok_and(|sized| sized.estimator().check().is_ok())
    };
    let usual = Sizes::default_topics(corpus.document_count());
    usual.iter().copied().filter(is_allowed).collect()
}

fn write(selection: &Selection, documents: usize, output: &Output) -> Result<()> {
    let mut names = vec!["topics", "perplexity"];
    names.extend(COHERENCE_NAMES);
    names.extend(["coherence_error", "diversity", "exclusivity"]);
    names.extend(selection.trials[0].stability.map(|_| "stability"));
    names.extend(["recommended", "exposure", "coherence_exposure"]);
    // Perplexity is measured on the held-out documents, and coherence on all.
    let trained_share = 1.0 - selection.held_out_documents as f64 / documents as f64;
    let exposures = [Exposure::HeldOut, Exposure::PartlyTrainedOn(trained_share)];
    output.write_rows(&names, |rows| {
        selection.trials.iter().try_for_each(|trial| {
            let mut cells = vec![
                Cell::Count(trial.topics as u64),
                Cell::Number(trial.perplexity),
            ];
            cells.extend(coherence_cells(trial.coherence));
            cells.extend(
                [trial.coherence_error, trial.diversity, trial.exclusivity].map(Cell::Number),
            );
            cells.extend(trial.stability.map(Cell::Number));
            cells.push(Cell::Flag(trial.topics == selection.recommended));
            cells.extend(exposures.map(|exposure| Cell::Text(exposure.name())));
            rows.write(&cells)
        })
    })
}

fn explain(selection: &Selection, task: &Task) {
    let tokens = counted(selection.scored_tokens, "token");
    task.say("scored", format!("{tokens}, by document completion"));
    let has_windows = selection.trials[0].coherence.by_windows.is_some();
    let measure = if has_windows { "NPMI" } else { "UMass" };
    let coherent = selection.coherent();
    let sizes = Vec::from_iter(coherent.iter().map(|trial| trial.topics.to_string())).join(", ");
    task.say(
        "coherent",
        format!("{sizes}: the sizes whose {measure} is within its standard error of the highest"),
    );
    let topics = counted(selection.recommended, "topic");
    let percent = 100.0 * Selection::MARGIN;
    let rule = match coherent.len() {
        1 => "the most coherent size".to_owned(),
        _ => format!("the fewest of those whose perplexity is within {percent}% of their lowest"),
    };
    task.say("choice", format!("{topics}, {rule}"));
    if let [first, .., last] = &selection.trials[..] {
        if last.topics == selection.recommended {
            task.say(
                "note",
                "that is the largest size tried; more topics may do better",
            );
        } else if first.topics == selection.recommended && first.topics > 2 {
            task.say(
                "note",
                "that is the smallest size tried; fewer topics may do as well",
            );
        }
    }
    if selection.scored_tokens < ENOUGH_TOKENS {
        let holdout = field("holdout");
        task.warn(format!(
            "the choice rests on only {tokens}; raise {holdout}"
        ));
    }
}
