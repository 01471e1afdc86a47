//! A task while it runs: its engine, its clock, and all that it has said so far.

use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use indexmap::IndexMap;

use super::checks::within;
use super::claims::Claims;
use super::wording::{counted, rate};
use super::{Context, Outcome, RunOptions};
use crate::compute::Device;
use crate::formats::Table;
use crate::progress::cancel_run;
use crate::store::run_observed;
use crate::{Engine, Event, Message, Notice, NoticeKind, Observer, Result};

const MAX_THREADS: usize = 1024;

/// It is the observer of the task's work, and passes each event on to the context's.
pub(crate) struct Task<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) options: &'a RunOptions,
    pub(super) began: Instant,
    state: Mutex<State>,
}

pub(super) struct State {
    pub claims: Claims,
    pub table: Option<Table>,
    pub side_tables: IndexMap<&'static str, Table>,
    notices: Vec<Notice>,
    engine: String,
    engine_started: Instant,
    has_resumed: bool,
}

impl Context<'_> {
    /// Does work of the caller's own, such as converting a task's input, with the threads, the
    /// budget and the observer that a task would have.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        Ok(self.run(|_| work())?.result)
    }

    /// Does a task's work, on threads and within a budget of its own.
    pub(crate) fn run<T: Send>(
        &self,
        work: impl FnOnce(&Task) -> Result<T> + Send,
    ) -> Result<Outcome<T>> {
        let threads = self.options.threads;
        within("threads", threads, 1..=MAX_THREADS)?;
        let budget = self.options.budget()?;
        let task = Task::new(self);
        let result = run_observed(Some(budget), threads, self.observer, || work(&task))?;
        Ok(task.into_outcome(result))
    }
}

impl<'a> Task<'a> {
    fn new(context: &'a Context<'a>) -> Self {
        let state = State {
            claims: Claims::new(context.access),
            table: None,
            side_tables: IndexMap::new(),
            notices: Vec::new(),
            engine: String::new(),
            engine_started: Instant::now(),
            has_resumed: false,
        };
        Self {
            context,
            options: &context.options,
            began: Instant::now(),
            state: Mutex::new(state),
        }
    }

    fn into_outcome<T>(self, result: T) -> Outcome<T> {
        let state = self
            .state
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        Outcome {
            result,
            notices: state.notices,
            table: state.table,
            side_tables: state.side_tables,
            access: state.claims.access(),
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Opens the device that was asked for.
    pub(super) fn engine(&self) -> Result<Engine> {
        Engine::open(self.options.device.clone(), self.options.simd())
    }

    /// The same if there is work for an engine, and else the CPU, as [`use_no_engine`](Self::use_no_engine).
    pub(super) fn engine_if(&self, has_kernel: bool) -> Result<Engine> {
        if has_kernel {
            return self.engine();
        }
        self.use_no_engine();
        Ok(Engine::default())
    }

    /// For work that has no kernel, so that asking for a GPU is not silently ignored.
    pub(super) fn use_no_engine(&self) {
        if let Device::Gpu(_) | Device::Gpus(_) = self.options.device {
            self.warn("this command has no work for a GPU, and runs on the CPU");
        }
    }

    /// One line of the summary.
    pub(super) fn say(&self, heading: &'static str, text: impl Into<Message>) {
        self.note(NoticeKind::Summary(heading), text.into());
    }

    pub(super) fn warn(&self, text: impl Into<Message>) {
        self.note(NoticeKind::Warning, text.into());
    }

    fn note(&self, kind: NoticeKind, message: Message) {
        // A wish to cancel takes effect at the work's next stop point.
        let _ = self.observe(Event::Notice(&Notice { kind, message }));
    }

    /// Says that the long work is over for now.
    pub(super) fn end_progress(&self) {
        let _ = self.observe(Event::Idle);
    }

    /// Of the engine that the work last started on.
    pub(super) fn engine_name(&self) -> String {
        self.state().engine.clone()
    }

    /// Since the engine started, or else since the task did.
    pub(super) fn seconds(&self) -> f64 {
        self.state().engine_started.elapsed().as_secs_f64()
    }

    /// How long training took, and its rate unless part of it was done before.
    pub(super) fn timing(&self, tokens: f64) -> String {
        let seconds = self.seconds();
        match self.state().has_resumed {
            true => format!("in {seconds:.2} s since the checkpoint"),
            false => format!("in {seconds:.2} s, {}", rate(tokens / seconds)),
        }
    }
}

impl Observer for Task<'_> {
    fn observe(&self, event: Event<'_>) -> ControlFlow<()> {
        match event {
            Event::Notice(notice) => self.state().notices.push(notice.clone()),
            Event::Engine(engine) => {
                let mut state = self.state();
                engine.clone_into(&mut state.engine);
                state.engine_started = Instant::now();
            }
            Event::Resumed(after) => {
                self.state().has_resumed = true;
                self.say("resumed", format!("after {after}"));
            }
            Event::Deduplicated { copies } => {
                self.say(
                    "copies",
                    format!("{} left out", counted(copies, "document")),
                );
            }
            Event::Tried {
                topics,
                seed,
                perplexity,
            } => {
                let topics = counted(topics, "topic");
                self.say(
                    "tried",
                    format!("{topics}, seed {seed}: perplexity {perplexity:.1}"),
                );
            }
            // About ten lines at most, however many epochs there are.
            Event::Epoch {
                done,
                planned,
                tokens,
                loss,
            } if tokens > 0 && (done == 1 || done * 10 / planned > (done - 1) * 10 / planned) => {
                let tokens = counted(tokens, "token");
                self.say(
                    "epoch",
                    format!("{done}: loss {loss:.4} for each of {tokens}"),
                );
            }
            _ => {}
        }
        let flow = self.context.observer.observe(event);
        if flow.is_break() {
            cancel_run();
        }
        flow
    }
}
