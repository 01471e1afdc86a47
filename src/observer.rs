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
    /// This many later copies of documents were left out, as asked.
    Deduplicated {
        copies: usize,
    },
    /// What `auto` has found out about a GPU, and chooses the engine by.
    Auto(&'a str),
    /// The engine that the work has started on.
    Engine(&'a str),
    /// Training goes on from a checkpoint, after a step such as `sweep 120`.
    Resumed(&'a str),
    /// A step of training has ended.
    Step {
        /// Such as `sweep` or `batch`.
        unit: &'static str,
        done: u64,
        /// The most steps that the run can take.
        planned: u64,
        /// In all steps so far.
        tokens: u64,
        /// What training improves, and its value for each token as last measured.
        objective: Option<(&'static str, f64)>,
    },
    /// A step that has no tokens to count has ended.
    Iterated {
        unit: &'static str,
        done: u64,
        planned: u64,
    },
    /// An epoch of word vector training has ended.
    Epoch {
        done: u32,
        planned: u32,
        /// Those that were trained, after subsampling.
        tokens: u64,
        /// For each of those.
        loss: f64,
    },
    /// Words so far while vectors are imported.
    Imported {
        words: usize,
    },
    /// Documents turned into vectors so far.
    Inferred {
        done: usize,
        total: usize,
    },
    /// Rows that have been compared with all the others so far.
    Compared {
        done: usize,
        total: usize,
    },
    /// One of the models that `select` compares has been scored.
    Tried {
        topics: usize,
        seed: u64,
        perplexity: f64,
    },
    /// A choice about the input that was made for the user, as it would follow "took".
    Detected(&'a str),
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
