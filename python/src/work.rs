//! Long work runs on its own threads. The caller's thread stays free to show progress and to hear Ctrl-C,
//! which Python delivers nowhere else.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pyo3::prelude::*;
use semlat::store::run_observed;
use semlat::train::Checkpoints;
use semlat::{Event, NoticeKind, Observer};

use crate::errors::{exception_with, spell};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Twin: `Work` in semlat/_work.py.
#[derive(FromPyObject)]
pub struct Work {
    threads: Option<usize>,
    /// For the fields that Python has other names for.
    keywords: HashMap<String, String>,
    advance: Py<PyAny>,
    fill_silence: Py<PyAny>,
    warn: Py<PyAny>,
}

/// Where training puts its checkpoints, if it has any.
type SharedCheckpoints = OnceLock<Arc<Checkpoints>>;

enum Message {
    /// A unit, how many are done, and the total if that is known.
    Progress(&'static str, u64, Option<u64>),
    Working(String),
    Notice(semlat::Notice),
}

struct Relay<'a> {
    messages: Sender<Message>,
    is_cancelled: &'a AtomicBool,
    checkpoints: &'a SharedCheckpoints,
}

impl Observer for Relay<'_> {
    fn observe(&self, event: Event<'_>) -> ControlFlow<()> {
        let message = match event {
            Event::Step {
                unit,
                done,
                planned,
                ..
            }
            | Event::Iterated {
                unit,
                done,
                planned,
            } => Some(Message::Progress(unit, done, Some(planned))),
            Event::Inferred { done, total } => Some(Message::Progress(
                "document",
                done as u64,
                Some(total as u64),
            )),
            Event::Compared { done, total } => {
                Some(Message::Progress("row", done as u64, Some(total as u64)))
            }
            Event::Read { tokens, .. } => Some(Message::Progress("token", tokens as u64, None)),
            Event::Imported { words } => Some(Message::Progress("word", words as u64, None)),
            Event::Working(activity)
                if self
                    .checkpoints
                    .get()
                    .is_some_and(|saved| saved.is_stopping()) =>
            {
                let advice = "a checkpoint follows this step; interrupt again to stop at once";
                Some(Message::Working(format!("{activity}, {advice}")))
            }
            Event::Working(activity) => Some(Message::Working(activity.to_owned())),
            Event::Notice(notice) => Some(Message::Notice(notice.clone())),
            _ => None,
        };
        let is_heard = message.is_none_or(|message| self.messages.send(message).is_ok());
        match is_heard && !self.is_cancelled.load(Relaxed) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }
}

impl Work {
    /// Runs `job` on the threads that were asked for.
    pub fn run<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce() -> semlat::Result<T> + Send,
    ) -> PyResult<T> {
        // A pool of its own, since the global one would have no threads after a fork.
        self.watch(py, |observer, _| {
            run_observed(None, self.threads, observer, job)
        })
    }

    /// Runs `job` on another thread, and shows what it reports.
    pub fn watch<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&dyn Observer, &SharedCheckpoints) -> semlat::Result<T> + Send,
    ) -> PyResult<T> {
        let is_cancelled = &AtomicBool::new(false);
        let checkpoints = &SharedCheckpoints::new();
        let (messages, inbox) = mpsc::channel();
        py.detach(move || {
            std::thread::scope(|scope| {
                let worker = scope.spawn(move || {
                    let relay = Relay {
                        messages,
                        is_cancelled,
                        checkpoints,
                    };
                    job(&relay, checkpoints)
                });
                let mut first_exception = None;
                while let Err(exception) = self.listen(&inbox, first_exception.is_none()) {
                    // As on the command line, training first saves a checkpoint, unless it is interrupted twice.
                    if !checkpoints.get().is_some_and(|saved| saved.ask_to_stop()) {
                        is_cancelled.store(true, Relaxed);
                    }
                    first_exception.get_or_insert(exception);
                }
                let outcome = worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                first_exception.map_or(Ok(()), Err)?;
                // Until here an interruption would drop the model, so its checkpoint was kept.
                let release = |value| {
                    let removed = checkpoints.get().map_or(Ok(()), |saved| saved.remove());
                    removed.map(|()| value)
                };
                outcome
                    .and_then(release)
                    .map_err(|error| exception_with(self.spell(&error.message()), error))
            })
        })
    }

    /// With fields as keywords.
    pub fn spell(&self, message: &semlat::Message) -> String {
        spell(message, &self.keywords)
    }

    /// Warnings and guesses are Python's warnings. The rest is only in the summary.
    fn show(&self, py: Python, notice: &semlat::Notice) -> PyResult<()> {
        let text = self.spell(&notice.message);
        match notice.kind {
            NoticeKind::Warning => self.warn.call1(py, (text,)).map(drop),
            NoticeKind::Guess => self.warn.call1(py, (format!("took {text}"),)).map(drop),
            NoticeKind::Auto | NoticeKind::Summary(_) => Ok(()),
        }
    }

    /// Until the job is over, or Python raises an exception. Warnings may be exceptions too, so
    /// a job that is already stopping `shows_notices` no more.
    fn listen(&self, inbox: &mpsc::Receiver<Message>, shows_notices: bool) -> PyResult<()> {
        loop {
            let first = match inbox.recv_timeout(SIGNAL_INTERVAL) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                received => received.ok(),
            };
            Python::attach(|py| {
                let mut latest = None;
                let mut activity = None;
                for message in first.into_iter().chain(inbox.try_iter()) {
                    match message {
                        Message::Progress(unit, done, total) => latest = Some((unit, done, total)),
                        Message::Working(text) => activity = Some(text),
                        Message::Notice(notice) if shows_notices => self.show(py, &notice)?,
                        Message::Notice(_) => {}
                    }
                }
                latest
                    .map(|progress| self.advance.call1(py, progress))
                    .transpose()?;
                activity
                    .map(|text| self.fill_silence.call1(py, (text,)))
                    .transpose()?;
                py.check_signals()
            })?;
        }
    }
}
