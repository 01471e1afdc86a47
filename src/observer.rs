//! How long work reports progress and warnings, since the library never prints.

use std::ops::ControlFlow;

use crate::{Error, Notice, NoticeKind, Result};

#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Totals so far while raw input is tokenised.
    Read { documents: usize, tokens: usize },
    /// This many later copies of documents were left out, as asked.
    Deduplicated { copies: usize },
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
    Imported { words: usize },
    /// Documents turned into vectors so far.
    Inferred { done: usize, total: usize },
    /// Rows that have been compared with all the others so far.
    Compared { done: usize, total: usize },
    /// One of the models that `select` compares has been scored.
    Tried {
        topics: usize,
        seed: u64,
        perplexity: f64,
    },
    /// A warning, a guess or a line of the summary.
    Notice(&'a Notice),
    /// The long work is over for now, so its progress need not be shown.
    Idle,
    /// Results are about to go to the task's stream, which progress must not mix with.
    Streaming,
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

    pub(crate) fn notify(&self, kind: NoticeKind, text: &str) -> Result<()> {
        let message = text.into();
        self.report(Event::Notice(&Notice { kind, message }))
    }

    pub(crate) fn warn(&self, text: &str) -> Result<()> {
        self.notify(NoticeKind::Warning, text)
    }

    /// Shows a choice that was made for the user. `choice` follows "took".
    pub(crate) fn guess(&self, choice: &str) -> Result<()> {
        self.notify(NoticeKind::Guess, choice)
    }
}
