//! What a run will take: its memory and disk by formula, and its time from a short trial.

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::store::Charge;
use crate::{Corpus, Error, Event, Observer, Result};

/// What training will take. Sizes are upper bounds in bytes, for one worker. docs/scale.md has the formulas.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ResourceEstimate {
    /// The tokens in one pass, counting only words of the vocabulary.
    pub tokens: u64,
    /// The passes over the corpus, from the fewest to the most that the stopping rule allows.
    pub passes: RangeInclusive<u64>,
    /// What must be in memory.
    pub model: u64,
    /// What grows with the corpus, and may go to scratch files.
    pub stream: u64,
    /// What a checkpoint takes on disk.
    pub checkpoint: u64,
    /// What stays on a GPU, where that has room for all of it.
    pub gpu: u64,
    pub(crate) advice: String,
}

impl ResourceEstimate {
    /// Fails if the model does not fit the [`Budget`](crate::store::Budget).
    pub fn check(&self) -> Result<()> {
        self.reserve().map(drop)
    }

    pub(crate) fn reserve(&self) -> Result<Charge> {
        Charge::reserve(self.model, "training", &self.advice)
    }
}

/// An engine's speed on a sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pace {
    pub tokens_per_second: f64,
    /// Until the end of the first step.
    pub start: Duration,
}

impl Pace {
    const SAMPLE_TOKENS: usize = 4_000_000;

    /// Documents from all over the corpus.
    pub fn sample(corpus: &Corpus) -> Result<Corpus> {
        let stride = corpus.token_count().div_ceil(Self::SAMPLE_TOKENS).max(1);
        corpus.evenly_spaced(corpus.document_count().div_ceil(stride))
    }

    /// Runs `train` for about this long, and takes the rate of the last stage that it reached.
    pub fn of(patience: Duration, train: impl FnOnce(&dyn Observer) -> Result<()>) -> Result<Self> {
        let clock = Instant::now();
        let steps = Mutex::new(Vec::new());
        let observer = |event: Event| {
            let Event::Step { unit, tokens, .. } = event else {
                return ControlFlow::Continue(());
            };
            let mut steps = steps.lock().unwrap_or_else(PoisonError::into_inner);
            steps.push((unit, tokens, clock.elapsed()));
            match steps[..] {
                [(_, _, first), .., (before, ..), _]
                    if before == unit && clock.elapsed() > first + patience =>
                {
                    ControlFlow::Break(())
                }
                _ => ControlFlow::Continue(()),
            }
        };
        match train(&observer) {
            Ok(()) | Err(Error::Cancelled) => {}
            Err(error) => return Err(error),
        }
        let steps = steps.into_inner().unwrap_or_else(PoisonError::into_inner);
        let stage = steps
            .chunk_by(|a, b| a.0 == b.0)
            .rfind(|stage| stage.len() > 1);
        let (tokens, time) = match (stage, steps.first()) {
            (Some([first, .., last]), _) => (last.1 - first.1, last.2 - first.2),
            (_, only) => only.map_or((0, clock.elapsed()), |step| (step.1, step.2)),
        };
        Ok(Self {
            tokens_per_second: tokens as f64 / time.as_secs_f64(),
            start: steps.first().map_or(time, |step| step.2),
        })
    }
}
