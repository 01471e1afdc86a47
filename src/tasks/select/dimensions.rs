//! Choosing the number of dimensions of LSA or PCA.

use super::{Selected, Trials};
use crate::corpus::Exposure;
use crate::evaluate::DimensionTrials;
use crate::formats::Cell;
use crate::models::classifier::Labels;
use crate::models::lsa::LsaParams;
use crate::plot::Figure;
use crate::tasks::wording::counted;
use crate::tasks::{Output, Task};
use crate::{Corpus, Result};

const DEFAULT_HOLDOUT: f64 = 0.2;
const NAMES: [&str; 5] = [
    "dimensions",
    "explained_variance",
    "accuracy",
    "recommended",
    "exposure",
];

/// Checks the settings with each size, before any document is read.
pub(super) fn check(params: LsaParams, sizes: &[usize]) -> Result<()> {
    params.check()?;
    sizes.iter().try_for_each(|&size| {
        let dimensions = Some(size);
        LsaParams {
            dimensions,
            ..params
        }
        .check()
    })
}

pub(super) fn select(trials: &Trials, params: LsaParams) -> Result<Selected> {
    let Trials {
        request,
        task,
        engine,
        filters,
        corpus,
        ..
    } = trials;
    let task = *task;
    let sizes = &request.dimensions;
    let has_classes = match Labels::of(corpus) {
        labels if request.holdout.is_given() => labels.map(|_| true)?,
        labels => labels.is_ok_and(|labels| are_classes(&labels, corpus)),
    };
    let scores = if has_classes {
        let reading = &request.recipe.reading;
        let split = request
            .holdout
            .split(corpus, DEFAULT_HOLDOUT, reading, task)?;
        DimensionTrials::labelled(params, sizes, &split, filters, engine, task)?
    } else {
        DimensionTrials::unlabelled(params, sizes, corpus, filters, engine, task)?.0
    };
    trials.end_scoring();

    let drawn = request
        .plot
        .draw(task, || Ok(Figure::of_dimension_trials(&scores)));
    write(&scores, &trials.output)?;
    explain(&scores, task);
    let selected = trials.conclude("dimensions", scores.recommended())?;
    drawn.map(|()| selected)
}

/// Labels that seldom repeat are titles or ids, and no test of accuracy.
fn are_classes(labels: &Labels, corpus: &Corpus) -> bool {
    let texts = corpus.uncut_count().unwrap_or(corpus.document_count());
    let most = texts.min(labels.labelled().len()) / 2;
    (2..=most).contains(&labels.names.len())
}

fn write(scores: &DimensionTrials, output: &Output) -> Result<()> {
    let recommended = scores.recommended();
    output.write_rows(&NAMES, |rows| {
        scores.0.iter().try_for_each(|trial| {
            // Without an accuracy, the only score is the training documents' variance.
            let exposure = match trial.accuracy {
                Some(_) => Exposure::HeldOut,
                None => Exposure::TrainedOn,
            };
            rows.write(&[
                Cell::Count(trial.dimensions as u64),
                Cell::Number(trial.explained_variance),
                trial.accuracy.into(),
                Cell::Flag(trial.dimensions == recommended),
                Cell::Text(exposure.name()),
            ])
        })
    })
}

fn explain(scores: &DimensionTrials, task: &Task) {
    let Some(largest) = scores.0.last() else {
        return;
    };
    let rule = match largest.accuracy {
        Some(_) => format!(
            "the fewest whose accuracy is within {} of the best",
            DimensionTrials::ACCURACY_MARGIN
        ),
        None if largest.reaches_noise => {
            "the fewest after which the singular values are only a floor of noise".to_owned()
        }
        None => format!(
            "the fewest that explain {}% of what the most do; labels would give a better test",
            100.0 * DimensionTrials::VARIANCE_PART
        ),
    };
    let recommended = scores.recommended();
    let dimensions = counted(recommended, "dimension");
    task.say("choice", format!("{dimensions}, {rule}"));
    if scores.0.len() > 1 && recommended == largest.dimensions && !largest.reaches_noise {
        task.say(
            "note",
            "that is the largest size tried; more dimensions may do better",
        );
    }
}
