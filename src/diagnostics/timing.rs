//! A timed piece of work on one engine.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::compute::gpu::GpuWork;
use crate::{Engine, Event, Observer, Result};

/// What a kernel's rate counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// Tokens of the corpus, counted again in each pass.
    Tokens,
    /// Pairs of rows, or of a row and a centre, that were compared or ruled out.
    Pairs,
}

/// How fast one kernel ran on one engine.
#[derive(Debug, Clone, PartialEq)]
pub struct Timing {
    /// The kernel's name, as the rows of the task `bench` give it.
    pub kernel: &'static str,
    /// The engine's index among those that were timed.
    pub engine: usize,
    /// How long the set-up and the work took.
    pub span: Span,
    /// What `amount` counts.
    pub unit: Unit,
    /// How many units were done in the span's `work`.
    pub amount: f64,
    /// Whether its result is that of the first engine.
    pub agrees: bool,
}

impl Timing {
    /// The rate in units a second, over the span's `work`.
    pub fn per_second(&self) -> f64 {
        self.amount / self.span.work.as_secs_f64()
    }
}

/// The wall-clock time that a kernel took.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    /// The time to build tables, compile shaders and upload, where that is timed apart.
    pub setup: Duration,
    /// The time after the set-up, until the engine had finished.
    pub work: Duration,
    /// What the adapter did during `work`, if the engine is a GPU.
    pub gpu: Option<GpuWork>,
}

pub(super) struct Stopwatch<'a> {
    engine: &'a Engine,
    start: Instant,
    setup: Duration,
}

impl<'a> Stopwatch<'a> {
    pub fn start(engine: &'a Engine) -> Result<Self> {
        take_gpu_work(engine)?;
        Ok(Self {
            engine,
            start: Instant::now(),
            setup: Duration::ZERO,
        })
    }

    pub fn end_setup(&mut self) -> Result<()> {
        take_gpu_work(self.engine)?;
        self.setup = self.start.elapsed();
        Ok(())
    }

    pub fn stop(self) -> Result<Span> {
        let gpu = take_gpu_work(self.engine)?;
        Ok(Span {
            setup: self.setup,
            work: self.start.elapsed() - self.setup,
            gpu,
        })
    }
}

/// Times `work`. Its set-up, with any probe, ends when it tells the given observer of its engine.
pub(super) fn timed<T>(
    engine: &Engine,
    observer: &dyn Observer,
    work: impl FnOnce(&dyn Observer) -> Result<T>,
) -> Result<(T, Span)> {
    let watch = Mutex::new(Stopwatch::start(engine)?);
    let outcome = work(&|event: Event| {
        if let Event::Engine(_) = event {
            // A GPU that fails here fails the work too, which reports it.
            let _ = watch
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .end_setup();
        }
        observer.observe(event)
    })?;
    let watch = watch.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok((outcome, watch.stop()?))
}

fn take_gpu_work(engine: &Engine) -> Result<Option<GpuWork>> {
    match engine {
        Engine::Gpu(gpu) => gpu.take_work().map(Some),
        _ => Ok(None),
    }
}
