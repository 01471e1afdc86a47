//! What the long trainers share: checkpoints, several adapters or ranks, and a dry run.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::compute::Device;
use crate::compute::team::in_threads;
use crate::train::{Checkpoints, OnExisting, Run};
use crate::{Engine, Error, Observer, Result, Silent};

use super::options::Global;
use super::ranks::{self, Job};
use super::reporter::Reporter;
use super::{output, signals};

#[derive(clap::Args)]
#[command(next_help_heading = "Long runs")]
pub struct LongRunOptions {
    /// Time a sample on each engine, and project the whole run's time, memory and disk
    #[arg(long, conflicts_with_all = ["resume", "restart"])]
    pub dry_run: bool,
    /// Go on from the checkpoint beside the model's file, if there is one
    #[arg(long)]
    resume: bool,
    /// Discard that checkpoint
    #[arg(long, conflicts_with = "resume")]
    restart: bool,
    /// Save a checkpoint this often, and at Ctrl-C or SIGTERM [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    checkpoint_every: Option<Duration>,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("give a number of seconds, such as 600")
}

/// A run whose output and devices have been checked.
pub struct LongRun<'a> {
    path: &'a Path,
    job: Job,
    engines: Vec<Engine>,
    checkpoints: Option<Arc<Checkpoints>>,
    pub reporter: Reporter,
}

impl LongRunOptions {
    pub fn begin<'a>(&self, global: &'a Global, inputs: &[&Path]) -> Result<LongRun<'a>> {
        if ranks::is_launched() && inputs.contains(&Path::new("-")) {
            let problem = "only one rank would get standard input; name a file that all can read";
            return Err(Error::setting(problem));
        }
        let job = Job::join()?;
        let is_first = job.team.rank() == 0;
        let path = match global.output_path().filter(|_| !is_first) {
            Some(path) => path,
            None => output::required_path(global, "slm", inputs)?,
        };
        let reporter = if is_first {
            Reporter::new(global)
        } else {
            Reporter::mute(global)
        };
        let places = match &global.device {
            Device::Gpus(places) if job.team.is_alone() => places.clone(),
            Device::Gpus(places) => vec![places[ranks::local_rank() % places.len()]],
            _ => Vec::new(),
        };
        let engines = match places[..] {
            [] => vec![global.engine()?],
            _ => places
                .into_iter()
                .map(|place| Engine::open(Device::Gpu(place), global.simd()))
                .collect::<Result<_>>()?,
        };
        let file =
            (!crate::store::is_stream(path)).then(|| path.with_added_extension("checkpoint"));
        if file.is_none() && (self.resume || self.checkpoint_every.is_some()) {
            let problem = "a checkpoint lies beside the model, so -o must name a plain file";
            return Err(Error::setting(problem));
        }
        let checkpoints = file
            .map(|file| self.checkpoints(file, &job, &reporter))
            .transpose()?;
        Ok(LongRun {
            path,
            job,
            engines,
            checkpoints,
            reporter,
        })
    }

    fn checkpoints(
        &self,
        file: PathBuf,
        job: &Job,
        reporter: &Reporter,
    ) -> Result<Arc<Checkpoints>> {
        if job.team.rank() == 0 {
            output::claim(&file)?;
        }
        if self.resume && !file.exists() {
            reporter.warn(&format!(
                "there is no checkpoint {}, so training starts afresh",
                file.display()
            ));
        }
        let every = self
            .checkpoint_every
            .unwrap_or(Checkpoints::DEFAULT_INTERVAL);
        let earlier = match (self.resume, self.restart) {
            (true, _) => OnExisting::Resume,
            (_, true) => OnExisting::Replace,
            _ => OnExisting::Refuse,
        };
        let checkpoints = Arc::new(Checkpoints::new(file, every, earlier)?);
        signals::save_on_signal(&checkpoints);
        Ok(checkpoints)
    }
}

impl LongRun<'_> {
    pub fn train<Model: Send>(&self, fit: impl Fn(&Run) -> Result<Model> + Sync) -> Result<Model> {
        let engines = &self.engines;
        let checkpoints = self.checkpoints.as_deref();
        let reporter = &self.reporter;
        let member = |engine, team, observer| {
            fit(&Run {
                team,
                checkpoints,
                output: Some(self.path),
                ..Run::new(engine, observer)
            })
        };
        let members = engines.len() * self.job.team.size();
        if members > 1 {
            let kind = if engines.len() > 1 {
                "adapters"
            } else {
                "ranks"
            };
            reporter.say(
                "team",
                format!("{members} {kind}, each with a share of the documents"),
            );
        }
        match &engines[..] {
            [engine] => member(engine, Arc::clone(&self.job.team), reporter),
            _ => in_threads(engines.len(), |team| {
                let observer: &dyn Observer = if team.rank() == 0 { reporter } else { &Silent };
                member(&engines[team.rank()], team, observer)
            }),
        }
    }

    /// Has the first rank save the model, and only then lets go of the checkpoint.
    pub fn finish(
        self,
        save: impl FnOnce(&Path) -> Result<()>,
        show: impl FnOnce(&Reporter) -> Result<()>,
    ) -> Result<()> {
        let is_first = self.job.team.rank() == 0;
        if is_first {
            save(self.path)?;
            self.checkpoints
                .as_deref()
                .map(Checkpoints::remove)
                .transpose()?;
            self.reporter.say("wrote", self.path.display().to_string());
        }
        self.job.leave();
        if is_first {
            show(&self.reporter)
        } else {
            Ok(())
        }
    }
}
