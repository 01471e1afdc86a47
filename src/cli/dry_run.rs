//! `train --dry-run`: each engine's speed on a sample, and what the whole run would take.

use std::time::Duration;

use crate::formats::Cell;
use crate::store::Budget;
use crate::train::{Pace, ResourceEstimate, Run};
use crate::{Corpus, Error, Result};
use bytesize::ByteSize;
use indicatif::HumanDuration;

use super::options::Global;
use super::output::Output;
use super::reporter::{Reporter, corpus_size};

const PATIENCE: Duration = Duration::from_secs(6);
const NAMES: [&str; 8] = [
    "engine",
    "tokens_per_second",
    "seconds",
    "most_seconds",
    "memory_bytes",
    "scratch_bytes",
    "checkpoint_bytes",
    "gpu_bytes",
];

/// `train` gets the sample.
pub fn run(
    corpus: &Corpus,
    needs: &ResourceEstimate,
    global: &Global,
    reporter: &Reporter,
    train: impl Fn(&Corpus, &Run) -> Result<()>,
) -> Result<()> {
    let in_memory = Budget::current().map_or(needs.stream, |budget| {
        needs.stream.min(budget.room_beside(needs.model))
    });
    // An array goes to disk whole, so once any does, all may.
    let memory = needs.model + in_memory;
    let scratch = if in_memory < needs.stream {
        needs.stream
    } else {
        0
    };
    reporter.say(
        "memory",
        format!(
            "up to {}, of which the model needs {}",
            ByteSize(memory).display().si(),
            ByteSize(needs.model).display().si()
        ),
    );
    reporter.say(
        "disk",
        format!(
            "up to {} of scratch files, and two checkpoints of {}",
            ByteSize(scratch).display().si(),
            ByteSize(needs.checkpoint).display().si()
        ),
    );
    reporter.say(
        "gpu",
        format!(
            "up to {} to keep all of the work on a GPU",
            ByteSize(needs.gpu).display().si()
        ),
    );
    needs.check()?;
    let sample = Pace::sample(corpus)?;
    reporter.say("sample", corpus_size(&sample));

    let mut paces = Vec::new();
    for engine in super::devices::side_by_side(global, &[], reporter)? {
        match Pace::of(PATIENCE, |observer| {
            train(&sample, &Run::new(&engine, observer))
        }) {
            Ok(pace) => paces.push((engine.to_string(), pace)),
            Err(error @ (Error::Gpu(_) | Error::GpuMemory(_))) => reporter.warn(&format!(
                "{engine} cannot do this: {}",
                error.message().unspelt()
            )),
            Err(error) => return Err(error),
        }
    }
    let seconds = |pace: &Pace| {
        [needs.passes.start(), needs.passes.end()].map(|passes| {
            pace.start.as_secs_f64() + (passes * needs.tokens) as f64 / pace.tokens_per_second
        })
    };
    if let Some((engine, pace)) = paces
        .iter()
        .min_by(|a, b| seconds(&a.1)[0].total_cmp(&seconds(&b.1)[0]))
    {
        let [least, most] = seconds(pace)
            .map(|seconds| HumanDuration(Duration::try_from_secs_f64(seconds).unwrap_or_default()));
        let time = match needs.passes.start() == needs.passes.end() {
            true => format!("about {least}"),
            false => format!("{least} to {most}, by when the fit levels off"),
        };
        reporter.say("fastest", format!("{engine}: {time}"));
    }
    reporter.end_progress();
    Output::standard(global).write_rows(&NAMES, |rows| {
        paces.iter().try_for_each(|(engine, pace)| {
            let ([least, most], sizes) = (
                seconds(pace).map(Cell::Number),
                [memory, scratch, needs.checkpoint, needs.gpu].map(Cell::Count),
            );
            rows.write(
                &[
                    &[
                        Cell::Text(engine),
                        Cell::Count(pace.tokens_per_second as u64),
                        least,
                        most,
                    ],
                    &sizes[..],
                ]
                .concat(),
            )
        })
    })
}
