//! A dry run: each engine's speed on a sample, and what the whole run would take.

use std::time::Duration;

use bytesize::ByteSize;

use crate::formats::Cell;
use crate::models::{Stepwise, TrainingSet};
use crate::store::Budget;
use crate::tasks::devices::side_by_side;
use crate::tasks::wording::{corpus_size, counted};
use crate::tasks::{Output, Task};
use crate::train::{Pace, ResourceEstimate, Run};
use crate::{Error, Observer, Result};

/// How long each engine is timed for.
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

/// The most bytes that the run takes within its budget.
struct Footprint {
    memory: u64,
    scratch: u64,
}

/// The whole run on one engine.
struct Projection {
    engine: String,
    tokens_per_second: f64,
    /// With the fewest passes that the stopping rule allows.
    seconds: f64,
    /// With the most passes.
    max_seconds: f64,
}

pub(super) fn run(estimator: &dyn Stepwise, set: TrainingSet, task: &Task) -> Result<()> {
    let (for_sample, estimate) = estimator.estimate(set.corpus, set.vocabulary)?;
    let footprint = Footprint::of(&estimate);
    footprint.describe(&estimate, task);
    estimate.check()?;
    let corpus = &Pace::sample(set.corpus)?;
    task.say("sample", corpus_size(corpus));

    let sample = TrainingSet { corpus, ..set };
    let mut projections = Vec::new();
    for engine in side_by_side(&[], task)? {
        let train = |observer: &dyn Observer| {
            let run = Run::new(&engine, observer);
            for_sample.fit_model(sample, &run).map(drop)
        };
        match Pace::of(PATIENCE, train) {
            Ok(pace) => projections.push(Projection::new(engine.to_string(), pace, &estimate)),
            Err(error @ (Error::Gpu(_) | Error::GpuMemory(_))) => {
                task.warn(format!(
                    "{engine} cannot do this: {}",
                    error.message().unspelt()
                ));
            }
            Err(error) => return Err(error),
        }
    }
    say_fastest(&projections, &estimate, task);
    task.end_progress();
    Output::standard(task).write_rows(&NAMES, |rows| {
        projections.iter().try_for_each(|projection| {
            rows.write(&[
                Cell::Text(&projection.engine),
                Cell::Count(projection.tokens_per_second as u64),
                Cell::Number(projection.seconds),
                Cell::Number(projection.max_seconds),
                Cell::Count(footprint.memory),
                Cell::Count(footprint.scratch),
                Cell::Count(estimate.checkpoint),
                Cell::Count(estimate.gpu),
            ])
        })
    })
}

impl Footprint {
    fn of(estimate: &ResourceEstimate) -> Self {
        let room = Budget::current().map_or(u64::MAX, |budget| budget.room_beside(estimate.model));
        Self {
            memory: estimate.model + estimate.stream.min(room),
            // An array goes to disk whole, so once any does, all may.
            scratch: if room < estimate.stream {
                estimate.stream
            } else {
                0
            },
        }
    }

    fn describe(&self, estimate: &ResourceEstimate, task: &Task) {
        let size = |bytes| ByteSize(bytes).display().si();
        let memory = size(self.memory);
        let model = size(estimate.model);
        task.say(
            "memory",
            format!("up to {memory}, of which the model needs {model}"),
        );
        let scratch = size(self.scratch);
        let checkpoint = size(estimate.checkpoint);
        task.say(
            "disk",
            format!("up to {scratch} of scratch files, and two checkpoints of {checkpoint}"),
        );
        let gpu = size(estimate.gpu);
        task.say(
            "gpu",
            format!("up to {gpu} to keep all of the work on a GPU"),
        );
    }
}

impl Projection {
    fn new(engine: String, pace: Pace, estimate: &ResourceEstimate) -> Self {
        let seconds = |passes: &u64| {
            pace.start.as_secs_f64() + (passes * estimate.tokens) as f64 / pace.tokens_per_second
        };
        Self {
            engine,
            tokens_per_second: pace.tokens_per_second,
            seconds: seconds(estimate.passes.start()),
            max_seconds: seconds(estimate.passes.end()),
        }
    }
}

fn say_fastest(projections: &[Projection], estimate: &ResourceEstimate, task: &Task) {
    let by_time = |a: &&Projection, b: &&Projection| a.seconds.total_cmp(&b.seconds);
    let Some(fastest) = projections.iter().min_by(by_time) else {
        return;
    };
    let least = rough_time(fastest.seconds);
    let most = rough_time(fastest.max_seconds);
    let time = match estimate.passes.start() == estimate.passes.end() {
        true => format!("about {least}"),
        false => format!("{least} to {most}, by when the fit levels off"),
    };
    task.say("fastest", format!("{}: {time}", fastest.engine));
}

/// In the largest unit that it rounds to two of, as in `89 seconds` and `2 minutes`.
fn rough_time(seconds: f64) -> String {
    const UNITS: [(&str, f64); 5] = [
        ("year", 365.0 * 86_400.0),
        ("week", 7.0 * 86_400.0),
        ("day", 86_400.0),
        ("hour", 3600.0),
        ("minute", 60.0),
    ];
    let fitting = UNITS
        .into_iter()
        .find(|(_, length)| seconds >= 1.5 * length);
    let (unit, length) = fitting.unwrap_or(("second", 1.0));
    counted((seconds / length).round() as u64, unit)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_time_takes_the_largest_unit_that_it_rounds_to_two_of() {
        let times = [1.2, 89.0, 90.0, 3.0 * 86_400.0].map(super::rough_time);
        assert_eq!(times, ["1 second", "89 seconds", "2 minutes", "3 days"]);
    }
}
