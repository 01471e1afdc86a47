//! How long work reports progress and warnings, since the library never prints.

use std::ops::ControlFlow;

use crate::{Error, Result};

#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Totals so far while raw input is tokenised.
    Read {
        documents: usize,
        tokens: usize,
    },
    /// The engine that the work has started on.
    Engine(&'a str),
    /// A training sweep has ended.
    Sweep {
        done: u32,
        /// The most sweeps that the run can take.
        planned: u32,
        /// Tokens in one sweep.
        tokens: usize,
        /// Per token, as last measured.
        log_likelihood: Option<f64>,
    },
    /// Documents turned into vectors so far.
    Inferred {
        done: usize,
        total: usize,
    },
    Warning(&'a str),
}

/// Receives [`Event`]s. Any `Fn(Event) -> ControlFlow<()>` is one; `Break` cancels the work.
pub trait Observer: Sync {
    fn observe(&self, event: Event<'_>) -> ControlFlow<()>;
}

impl<F: Fn(Event<'_>) -> ControlFlow<()> + Sync> Observer for F {
    fn observe(&self, event: Event<'_>) -> ControlFlow<()> {
        self(event)
    }
}

/// Ignores every event.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Observer for Silent {
    fn observe(&self, _: Event<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl dyn Observer + '_ {
    pub(crate) fn report(&self, event: Event<'_>) -> Result<()> {
        match self.observe(event) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }

    pub(crate) fn warn(&self, message: &str) -> Result<()> {
        self.report(Event::Warning(message))
    }
}
