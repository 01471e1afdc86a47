//! How long work reports progress and warnings, since the library never prints.

use std::ops::ControlFlow;

use crate::{Error, Notice, NoticeKind, Result};

/// What long work tells an [`Observer`]: its progress, and anything that the user should hear of.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// More raw input has been tokenised. The numbers are totals so far.
    Read {
        /// The documents that have been read.
        documents: usize,
        /// The tokens in those documents.
        tokens: usize,
    },
    /// Later copies of documents were left out, as asked.
    Deduplicated {
        /// How many documents were left out.
        copies: usize,
    },
    /// The engine that the work has started on.
    Engine(&'a str),
    /// Training goes on from a checkpoint, after a step such as `sweep 120`.
    Resumed(&'a str),
    /// A step of training has ended.
    Step {
        /// What a step is called, such as `sweep` or `batch`.
        unit: &'static str,
        /// How many steps have ended.
        done: u64,
        /// The most steps that the run can take.
        planned: u64,
        /// The tokens in all steps so far.
        tokens: u64,
        /// What training improves, and its value for each token as last measured.
        objective: Option<(&'static str, f64)>,
    },
    /// A step that has no tokens to count has ended.
    Iterated {
        /// What a step is called, such as `iteration` or `fold`.
        unit: &'static str,
        /// How many steps have ended.
        done: u64,
        /// The most steps that the work can take.
        planned: u64,
    },
    /// An epoch of word vector training has ended.
    Epoch {
        /// How many epochs have ended.
        done: u32,
        /// How many epochs the run has.
        planned: u32,
        /// The tokens that were trained, after subsampling.
        tokens: u64,
        /// The mean loss per trained token.
        loss: f64,
    },
    /// More word vectors have been imported.
    Imported {
        /// How many words have been read.
        words: usize,
    },
    /// More documents have been turned into vectors.
    Inferred {
        /// How many documents have their vectors.
        done: usize,
        /// How many documents there are.
        total: usize,
    },
    /// More rows have been compared with all the others.
    Compared {
        /// How many rows are finished.
        done: usize,
        /// How many rows there are.
        total: usize,
    },
    /// One of the models that `select` compares has been scored.
    Tried {
        /// The model's number of topics.
        topics: usize,
        /// The seed that it was trained with.
        seed: u64,
        /// Its perplexity on held-out documents. Lower is better.
        perplexity: f64,
    },
    /// What a task is busy with, such as `sampling 40%`, or else `working`. It comes ten times a
    /// second from the thread that called the task, and is worth showing when other events have paused.
    Working(&'a str),
    /// A warning, a guess or a line of the summary.
    Notice(&'a Notice),
    /// The long work is over for now, so its progress need not be shown.
    Idle,
    /// Results are about to go to the task's stream, which progress must not mix with.
    Streaming,
}

/// Receives [`Event`]s. Any `Fn(Event) -> ControlFlow<()>` is one; `Break` cancels the work.
pub trait Observer: Sync {
    /// Hears of one event. `Break` ends the work with [`Error::Cancelled`].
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
