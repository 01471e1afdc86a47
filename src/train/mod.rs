//! What long training runs in: an engine, checkpoints, and any other workers that share it.

mod checkpointer;
mod checkpoints;
mod identity;
mod resources;
mod steps;

use std::path::Path;
use std::sync::Arc;

use bytesize::ByteSize;

pub(crate) use checkpointer::{Checkpointer, Saved};
pub use checkpoints::{Checkpoints, OnExisting};
pub(crate) use identity::Identity;
pub(crate) use resources::Pace;
pub use resources::ResourceEstimate;
pub(crate) use steps::{Step, Steps, run_steps};

use crate::compute::communicator::{Alone, Communicator};
use crate::message::switch;
use crate::store::{Charge, check_room, free_space};
use crate::{Engine, Error, Observer, Result};

/// The conditions of one training run, apart from the model's settings. Start from [`Run::new`].
#[derive(Clone)]
pub struct Run<'a> {
    /// Where the kernels run.
    pub engine: Engine,
    /// The engine that takes over from the last checkpoint if a GPU fails. A run with several
    /// workers does not use it.
    pub fallback: Option<Engine>,
    /// Connects this worker to any others that train the same model.
    pub communicator: Arc<dyn Communicator>,
    /// Where the run saves its state, and may resume from.
    pub checkpoints: Option<&'a Checkpoints>,
    /// Where the model will be saved. Training does not start if that has no room for it.
    pub output: Option<&'a Path>,
    /// A column whose equal cells keep documents in one fold, where training holds some out to tune itself.
    pub group_by: Option<&'a str>,
    /// Hears of progress and warnings, and may cancel the run.
    pub observer: &'a dyn Observer,
}

impl<'a> Run<'a> {
    /// Makes a run with one worker and no checkpoints. [`Engine::Auto`] falls back on the CPU.
    pub fn new(engine: &Engine, observer: &'a dyn Observer) -> Self {
        Self {
            engine: engine.clone(),
            fallback: match *engine {
                Engine::Auto(simd) => Some(Engine::Cpu(simd)),
                _ => None,
            },
            communicator: Arc::new(Alone),
            checkpoints: None,
            output: None,
            group_by: None,
            observer,
        }
    }

    /// Takes a run's memory, and checks that the disk has room for its model, which will take
    /// `min_file_bytes` or more.
    pub(crate) fn reserve(
        &self,
        resources: &ResourceEstimate,
        min_file_bytes: u64,
    ) -> Result<Charge> {
        let memory = resources.reserve()?;
        let Some(output) = self.output.filter(|_| self.communicator.rank() == 0) else {
            return Ok(memory);
        };
        check_room(output, min_file_bytes)?;
        // This only warns, since a short run writes no checkpoint, and a long one can do without.
        let free = self.checkpoints.and_then(|saved| free_space(saved.path()));
        if let Some(free) = free.filter(|&free| free < resources.checkpoint + min_file_bytes) {
            self.observer.warn(&format!(
                "the disk of {} has {} free, which may not hold a checkpoint of {} beside the model\n  \
                 Make room, if this run is to survive an interruption.",
                output.display(),
                ByteSize(free).display().si(),
                ByteSize(resources.checkpoint).display().si(),
            ))?;
        }
        Ok(memory)
    }

    pub(crate) fn train<T>(&self, train: impl Fn(&Self) -> Result<T>) -> Result<T> {
        if !self.communicator.is_alone() && matches!(self.engine, Engine::Reference) {
            return Err(Error::setting(
                "the reference engine works alone; choose cpu or gpu",
            ));
        }
        let problem = match train(self) {
            Err(Error::Gpu(problem)) => problem,
            Err(Error::GpuMemory(problem))
                if self.fallback.is_some() && self.communicator.is_alone() =>
            {
                problem
            }
            other => return other,
        };
        let saved = self
            .checkpoints
            .filter(|checkpoints| checkpoints.may_resume());
        let Some(engine) = self
            .fallback
            .clone()
            .filter(|_| self.communicator.is_alone())
        else {
            let advice = saved.map(|saved| {
                format!(
                    "\n  With {} it goes on from {}.",
                    switch("resume"),
                    saved.path().display()
                )
            });
            return Err(Error::gpu(
                problem.unspelt().to_owned() + &advice.unwrap_or_default(),
            ));
        };
        let cause = problem.unspelt().lines().next().unwrap_or_default();
        let place = saved.map_or("the start", |_| "the last checkpoint");
        self.observer
            .warn(&format!("{cause}\n  Going on with the CPU, from {place}."))?;
        train(&Self {
            engine,
            ..self.clone()
        })
    }
}
