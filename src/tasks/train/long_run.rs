//! Who trains and where the model goes: checkpoints, several adapters, and the ranks of a job.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::compute::Device;
use crate::compute::communicator::{Alone, Communicator};
use crate::compute::member_threads::in_threads;
use crate::message::field;
use crate::models::Model;
use crate::store::is_stream;
use crate::tasks::Job;
use crate::tasks::Task;
use crate::tasks::options::{FilePath, exclusive};
use crate::tasks::paths::refuse_same;
use crate::train::{Checkpoints, OnExisting, Run};
use crate::{Engine, Error, Observer, Result, Silent};

/// The options of training that goes in steps.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LongRun {
    /// Trains no model, but times a sample on each engine and projects time, memory and disk.
    pub dry_run: bool,
    /// Goes on from the checkpoint, if there is one.
    pub resume: bool,
    /// Discards the checkpoint.
    pub restart: bool,
    /// The seconds between checkpoints, which are 300 when unset.
    pub checkpoint_every: Option<f64>,
    /// The checkpoint's file. When unset it lies beside the output, and with no output there is none.
    pub checkpoint: Option<FilePath>,
}

impl LongRun {
    pub(super) fn check(&self) -> Result<()> {
        exclusive(&[
            ("dry_run", self.dry_run),
            ("resume", self.resume),
            ("restart", self.restart),
        ])?;
        self.interval().map(drop)
    }

    fn interval(&self) -> Result<Duration> {
        let Some(seconds) = self.checkpoint_every else {
            return Ok(Checkpoints::DEFAULT_INTERVAL);
        };
        Duration::try_from_secs_f64(seconds).map_err(|_| {
            let option = field("checkpoint_every");
            Error::setting(format!("{option}: give a number of seconds, such as 600"))
        })
    }

    fn file(&self, output: Option<&Path>) -> Result<Option<PathBuf>> {
        if let Some(file) = self.checkpoint.as_deref() {
            return refuse_same(file, output).map(|()| Some(file.to_owned()));
        }
        let option = field("output");
        let problem = match output {
            Some(path) if !is_stream(path) => {
                return Ok(Some(path.with_added_extension("checkpoint")));
            }
            _ if !self.resume && self.checkpoint_every.is_none() => return Ok(None),
            Some(_) => {
                format!("a checkpoint lies beside the model, so {option} must name a plain file")
            }
            None => format!(
                "name the checkpoint's file with {}, or the model's with {option}",
                field("checkpoint")
            ),
        };
        Err(Error::setting(problem))
    }

    fn open(&self, destination: &Destination, task: &Task) -> Result<Option<Arc<Checkpoints>>> {
        let Some(file) = self.file(destination.path)? else {
            return Ok(None);
        };
        if destination.is_first() {
            task.claim(&file)?;
        }
        if self.resume && !file.exists() {
            let file = file.display();
            task.warn(format!(
                "there is no checkpoint {file}, so training starts afresh"
            ));
        }
        let on_existing = match (self.resume, self.restart) {
            (true, _) => OnExisting::Resume,
            (_, true) => OnExisting::Replace,
            _ => OnExisting::Refuse,
        };
        let checkpoints = Arc::new(Checkpoints::new(file, self.interval()?, on_existing)?);
        if let Some(shared) = task.context.checkpoints {
            shared.get_or_init(|| Arc::clone(&checkpoints));
        }
        Ok(Some(checkpoints))
    }
}

/// The model's path, which only the first rank of a job claims and writes.
pub(super) struct Destination<'a> {
    path: Option<&'a Path>,
    job: Option<Box<dyn Job>>,
}

impl<'a> Destination<'a> {
    /// Joins the context's job, if it has one.
    pub fn claim(inputs: &[&Path], task: &'a Task) -> Result<Self> {
        let join = task.context.job;
        if join.is_some() && inputs.contains(&Path::new("-")) {
            let problem = "only one rank would get standard input; name a file that all can read";
            return Err(Error::setting(problem));
        }
        let mut destination = Self {
            path: task.options.output_path(),
            job: join.map(|join| join()).transpose()?,
        };
        if destination.is_first() || destination.path.is_none() {
            destination.path = task.stored_path("slm", inputs)?;
        }
        Ok(destination)
    }

    fn communicator(&self) -> Arc<dyn Communicator> {
        match &self.job {
            Some(job) => job.communicator(),
            None => Arc::new(Alone),
        }
    }

    fn is_first(&self) -> bool {
        self.communicator().rank() == 0
    }
}

/// The engines of this process, with the place of their model and of their checkpoints.
pub(super) struct Workers<'a> {
    task: &'a Task<'a>,
    destination: Destination<'a>,
    engines: Vec<Engine>,
    checkpoints: Option<Arc<Checkpoints>>,
}

impl<'a> Workers<'a> {
    /// One engine, and no checkpoints.
    pub fn alone(has_kernel: bool, destination: Destination<'a>, task: &'a Task) -> Result<Self> {
        Ok(Self {
            task,
            destination,
            engines: vec![task.engine_if(has_kernel)?],
            checkpoints: None,
        })
    }

    /// An engine for each adapter that was asked for, or for one of them in each rank of a job.
    pub fn for_steps(
        options: &LongRun,
        destination: Destination<'a>,
        task: &'a Task,
    ) -> Result<Self> {
        let open = |&adapter| Engine::open(Device::Gpu(adapter), task.options.simd());
        let engines = match (&task.options.device, &destination.job) {
            (Device::Gpus(adapters), Some(job)) => {
                vec![open(&adapters[job.local_rank() % adapters.len()])?]
            }
            (Device::Gpus(adapters), None) => adapters.iter().map(open).collect::<Result<_>>()?,
            _ => vec![task.engine()?],
        };
        Ok(Self {
            task,
            checkpoints: options.open(&destination, task)?,
            destination,
            engines,
        })
    }

    /// The first of the engines.
    pub fn engine(&self) -> &Engine {
        &self.engines[0]
    }

    /// The run for work that no communicator shares.
    pub fn run_alone(&self) -> Run<'_> {
        Run::new(self.engine(), self.task)
    }

    /// Has each rank of the communicator call `fit`, and returns the first one's model.
    pub fn train(&self, fit: impl Fn(&Run) -> Result<Model> + Sync) -> Result<Model> {
        let task = self.task;
        let engines = &self.engines;
        let checkpoints = self.checkpoints.as_deref();
        let output = self.destination.path;
        let member = |engine, communicator, observer| {
            fit(&Run {
                communicator,
                checkpoints,
                output,
                ..Run::new(engine, observer)
            })
        };
        let ranks = self.destination.communicator();
        let members = engines.len() * ranks.size();
        if members > 1 {
            let noun = if ranks.is_alone() {
                "adapters"
            } else {
                "ranks"
            };
            task.say(
                "workers",
                format!("{members} {noun}, each with a share of the documents"),
            );
        }
        match &engines[..] {
            [engine] => member(engine, ranks, task),
            _ => in_threads(engines.len(), |communicator| {
                let observer: &dyn Observer = if communicator.rank() == 0 {
                    task
                } else {
                    &Silent
                };
                member(&engines[communicator.rank()], communicator, observer)
            }),
        }
    }

    /// Has the first rank save the model, and only then lets go of the checkpoint. It returns
    /// whether this is that rank.
    pub fn finish(self, model: &Model) -> Result<bool> {
        let is_first = self.destination.is_first();
        if is_first {
            let path = self.destination.path;
            path.map(|path| model.save(path)).transpose()?;
            // A caller that can be interrupted may yet drop a model that is only in memory.
            if let Some(checkpoints) = &self.checkpoints
                && (path.is_some() || self.task.context.checkpoints.is_none())
            {
                checkpoints.remove()?;
            }
            if let Some(path) = path {
                self.task.say("wrote", path.display().to_string());
            }
        }
        if let Some(job) = self.destination.job {
            job.leave();
        }
        Ok(is_first)
    }
}
