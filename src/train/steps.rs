//! The one training loop: a step, its progress, and a checkpoint if one is due.

use super::Checkpointer;
use crate::{Engine, Event, Result};

/// A training method that is under way on some engine.
pub(crate) trait Steps {
    /// Makes the next step, or returns nothing once training has ended.
    fn step(&mut self) -> Result<Option<Step>>;

    /// Gives [`Checkpointer::save`] all that is needed to go on from the last step.
    fn save(&mut self, checkpointer: &mut Checkpointer) -> Result<()>;
}

/// How far training has come. The fields but the last are those of [`Event::Step`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Step {
    pub unit: &'static str,
    pub done: u64,
    pub planned: u64,
    pub tokens: u64,
    pub objective: Option<(&'static str, f64)>,
    /// A last step needs no checkpoint, since the model is about to be saved.
    pub is_last: bool,
}

/// Runs `steps` to their end. `engine` is the one that they were started on.
pub(crate) fn run_steps(
    steps: &mut impl Steps,
    engine: &Engine,
    checkpointer: &mut Checkpointer,
) -> Result<()> {
    checkpointer.begin_loop(engine)?;
    while let Some(step) = steps.step()? {
        if let (Engine::Gpu(gpu), Some((name, value))) = (engine, step.objective) {
            gpu.ensure(value.is_finite(), &format!("its {name} is not a number"))?;
        }
        checkpointer.run.observer.report(Event::Step {
            unit: step.unit,
            done: step.done,
            planned: step.planned,
            tokens: step.tokens,
            objective: step.objective,
        })?;
        if step.is_last {
            break;
        }
        if checkpointer.is_due() {
            steps.save(checkpointer)?;
        }
    }
    Ok(())
}
