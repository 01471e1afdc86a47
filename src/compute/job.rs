//! Work that has a form for each engine, and how an engine takes it up.

use std::sync::Arc;

use super::auto::Candidate;
use super::gpu::Gpu;
use super::{Engine, SimdLevel, Trial};
use crate::{Error, Event, Observer, Result};

pub(crate) trait Job {
    type Running;

    fn on_reference(&self) -> Result<Self::Running>;
    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running>;
    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running>;

    /// The work with every setting that shapes its kernels, as in "Gibbs sampling with 100 topics".
    /// An adapter is probed once for each description.
    fn describe(&self) -> String;

    /// Whether the adapter and the CPU agree on a little generated work, with this job's own kernels.
    fn probe(&self, gpu: &Arc<Gpu>) -> Result<bool>;

    /// How `auto` is to time the engines. There is none if the job is too small to repay opening a GPU.
    fn trial(&self) -> Option<Trial<'_>>;

    /// The GPU memory that keeps the job resident, if it is bound by the host without that. A trial is
    /// small enough to be resident, and so says nothing about such a job on a card with less.
    fn resident_bytes(&self) -> u64 {
        0
    }
}

impl Engine {
    /// Sets a job up on this engine, and reports where it runs. A GPU is probed first.
    ///
    /// `Auto` takes a GPU where that is faster, and the CPU if the GPU fails to start.
    pub(crate) fn start<J: Job>(&self, job: &J, observer: &dyn Observer) -> Result<J::Running> {
        Ok(self.start_chosen(job, observer)?.0)
    }

    /// As [`start`](Self::start), with the engine that the job is on.
    pub(crate) fn start_chosen<J: Job>(
        &self,
        job: &J,
        observer: &dyn Observer,
    ) -> Result<(J::Running, Self)> {
        let running = match self {
            Self::Auto(simd) => return Self::start_auto(job, *simd, Candidate::find, observer),
            Self::Reference => job.on_reference()?,
            Self::Cpu(simd) => job.on_cpu(*simd)?,
            Self::Gpu(gpu) => {
                gpu.probe(&job.describe(), |gpu| job.probe(gpu))?;
                job.on_gpu(gpu)?
            }
        };
        observer.report(Event::Engine(&self.to_string()))?;
        Ok((running, self.clone()))
    }

    /// `candidate` is called only for a large job, since looking for adapters takes a while.
    pub(super) fn start_auto<J: Job>(
        job: &J,
        simd: SimdLevel,
        candidate: impl FnOnce() -> Option<Candidate>,
        observer: &dyn Observer,
    ) -> Result<(J::Running, Self)> {
        if let Some(trial) = job.trial()
            && let Some(candidate) = candidate()
        {
            let faster = candidate.if_faster(&trial, job.resident_bytes(), simd, observer);
            match faster.and_then(|gpu| gpu.map(|gpu| gpu.start_chosen(job, observer)).transpose())
            {
                Ok(Some(started)) => return Ok(started),
                Ok(None) => {}
                Err(error) => observer.warn(&going_on_without(error)?)?,
            }
        }
        Self::Cpu(simd).start_chosen(job, observer)
    }

    /// Starts a job and gives it to `work`. If a GPU that `Auto` chose fails meanwhile, `work` is called
    /// again with the job on the CPU, and must go on from whatever it has already handed out.
    pub(crate) fn run<J: Job, T>(
        &self,
        job: &J,
        observer: &dyn Observer,
        work: impl FnMut(J::Running) -> Result<T>,
    ) -> Result<T> {
        self.run_started(self.start_chosen(job, observer)?, job, observer, work)
    }

    pub(super) fn run_started<J: Job, T>(
        &self,
        (running, chosen): (J::Running, Self),
        job: &J,
        observer: &dyn Observer,
        mut work: impl FnMut(J::Running) -> Result<T>,
    ) -> Result<T> {
        match (work(running), self, chosen) {
            (Err(error), Self::Auto(simd), Self::Gpu(_)) => {
                observer.warn(&going_on_without(error)?)?;
                work(Self::Cpu(*simd).start(job, observer)?)
            }
            (outcome, ..) => outcome,
        }
    }
}

/// The warning for a GPU's failure. Any other error is passed on.
fn going_on_without(error: Error) -> Result<String> {
    let (Error::Gpu(problem) | Error::GpuMemory(problem)) = error else {
        return Err(error);
    };
    let cause = problem.unspelt().lines().next().unwrap_or_default();
    Ok(format!("{cause}\n  Going on with the CPU."))
}
