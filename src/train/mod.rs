//! What long training runs in: an engine, a team, and checkpoints.

mod checkpointer;
mod checkpoints;
mod identity;
mod needs;
mod steps;

use std::sync::Arc;

pub(crate) use checkpointer::{Checkpointer, Saved};
pub use checkpoints::{Checkpoints, Earlier};
pub(crate) use identity::Identity;
pub use needs::{Needs, Pace};
pub(crate) use steps::{Step, Steps, run_steps};

use crate::compute::team::{Alone, Team};
use crate::{Engine, Error, Observer, Result};

#[derive(Clone)]
pub struct Run<'a> {
    pub engine: Engine,
    /// Takes over from the last checkpoint if a GPU fails. A team has none.
    pub fallback: Option<Engine>,
    pub team: Arc<dyn Team>,
    pub checkpoints: Option<&'a Checkpoints>,
    pub observer: &'a dyn Observer,
}

impl<'a> Run<'a> {
    /// Alone, and without checkpoints. [`Engine::Auto`] falls back on the CPU.
    pub fn new(engine: &Engine, observer: &'a dyn Observer) -> Self {
        Self {
            engine: engine.clone(),
            fallback: match *engine {
                Engine::Auto(simd) => Some(Engine::Cpu(simd)),
                _ => None,
            },
            team: Arc::new(Alone),
            checkpoints: None,
            observer,
        }
    }

    pub(crate) fn train<T>(&self, train: impl Fn(&Self) -> Result<T>) -> Result<T> {
        if !self.team.is_alone() && matches!(self.engine, Engine::Reference) {
            return Err(Error::Setting(
                "the reference engine works alone; choose cpu or gpu".to_owned(),
            ));
        }
        let problem = match train(self) {
            Err(Error::Gpu(problem)) => problem,
            Err(Error::GpuMemory(problem)) if self.fallback.is_some() && self.team.is_alone() => {
                problem
            }
            other => return other,
        };
        let saved = self
            .checkpoints
            .filter(|checkpoints| checkpoints.may_resume());
        let Some(engine) = self.fallback.clone().filter(|_| self.team.is_alone()) else {
            let advice = saved.map(|saved| {
                format!(
                    "\n  With --resume it goes on from {}.",
                    saved.path().display()
                )
            });
            return Err(Error::Gpu(problem + &advice.unwrap_or_default()));
        };
        let (cause, place) = (
            problem.lines().next().unwrap_or_default(),
            saved.map_or("the start", |_| "the last checkpoint"),
        );
        self.observer
            .warn(&format!("{cause}\n  Going on with the CPU, from {place}."))?;
        train(&Self {
            engine,
            ..self.clone()
        })
    }
}
