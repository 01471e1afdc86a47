//! The loop of a batch method: its curve, its progress and its end.

use crate::models::topic::Training;
use crate::{Event, Observer, Result};

const MOST_ITERATIONS: u32 = 500;
/// Training has levelled off when this many iterations raise the objective, for each token, by less
/// than the gain.
const WINDOW: usize = 5;
const LEAST_GAIN: f64 = 0.001;

/// Calls `step`, which returns its objective, exactly `iterations` times or else until that levels off.
pub(crate) fn iterate(
    training: &mut Training,
    iterations: Option<u32>,
    observer: &dyn Observer,
    mut step: impl FnMut() -> Result<f64>,
) -> Result<()> {
    let planned = iterations.unwrap_or(MOST_ITERATIONS);
    for done in 1..=planned {
        let value = step()? / training.tokens as f64;
        training.iterations = done;
        training.curve.push((done, value));
        observer.report(Event::Step {
            unit: "iteration",
            done: done.into(),
            planned: planned.into(),
            tokens: training.tokens * u64::from(done),
            objective: Some((training.objective(), value)),
        })?;
        let before = training.curve.iter().nth_back(WINDOW);
        if iterations.is_none() && before.is_some_and(|before| value - before.1 < LEAST_GAIN) {
            break;
        }
    }
    Ok(())
}
