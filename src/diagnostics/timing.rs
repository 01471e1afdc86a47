//! A timed piece of work on one engine.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::compute::gpu::GpuWork;
use crate::{Engine, Event, Observer, Result};

/// What a kernel's rate counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Tokens,
    Pairs,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Timing {
    pub kernel: &'static str,
    /// A place in the list of engines that were timed.
    pub engine: usize,
    pub span: Span,
    pub unit: Unit,
    /// Of the unit, in the span's `work`.
    pub amount: f64,
    /// Whether its result is that of the first engine.
    pub agrees: bool,
}

impl Timing {
    pub fn per_second(&self) -> f64 {
        self.amount / self.span.work.as_secs_f64()
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    /// Building tables, compiling shaders and uploading, where that is timed apart.
    pub setup: Duration,
    pub work: Duration,
    /// During `work`.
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
