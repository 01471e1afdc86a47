//! Long work runs on its own threads. The caller's thread stays free to show progress and to hear Ctrl-C,
//! which Python delivers nowhere else.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use pyo3::prelude::*;
use semlat::{Event, NoticeKind, Observer};

use crate::errors::{LimitError, exception_with, spell};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Twin: `Work` in semlat/_work.py.
#[derive(FromPyObject)]
pub struct Work {
    threads: usize,
    /// For the fields that Python has other names for.
    keywords: HashMap<String, String>,
    advance: Py<PyAny>,
    warn: Py<PyAny>,
}

enum Message {
    Progress(&'static str, u64, u64),
    Notice(semlat::Notice),
}

struct Relay<'a> {
    messages: Sender<Message>,
    is_cancelled: &'a AtomicBool,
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
            } => Some(Message::Progress(unit, done, planned)),
            Event::Inferred { done, total } => {
                Some(Message::Progress("document", done as u64, total as u64))
            }
            Event::Compared { done, total } => {
                Some(Message::Progress("row", done as u64, total as u64))
            }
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
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build();
        let pool = pool.map_err(|cause| {
            LimitError::new_err(format!("cannot start the threads: {cause}; lower n_jobs"))
        })?;
        self.watch(py, |_| pool.install(job))
    }

    /// Runs `job` on another thread, and shows what it reports.
    pub fn watch<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&dyn Observer) -> semlat::Result<T> + Send,
    ) -> PyResult<T> {
        let is_cancelled = &AtomicBool::new(false);
        let (messages, inbox) = mpsc::channel();
        py.detach(move || {
            std::thread::scope(|scope| {
                let worker = scope.spawn(move || {
                    job(&Relay {
                        messages,
                        is_cancelled,
                    })
                });
                let heard = self
                    .listen(&inbox)
                    .inspect_err(|_| is_cancelled.store(true, Relaxed));
                let outcome = worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                heard?;
                outcome.map_err(|error| exception_with(self.spell(&error.message()), error))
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

    /// Until the job is over, or Python raises an exception.
    fn listen(&self, inbox: &mpsc::Receiver<Message>) -> PyResult<()> {
        loop {
            let first = match inbox.recv_timeout(SIGNAL_INTERVAL) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                received => received.ok(),
            };
            Python::attach(|py| {
                let mut latest = None;
                for message in first.into_iter().chain(inbox.try_iter()) {
                    match message {
                        Message::Progress(unit, done, total) => latest = Some((unit, done, total)),
                        Message::Notice(notice) => self.show(py, &notice)?,
                    }
                }
                latest
                    .map(|progress| self.advance.call1(py, progress))
                    .transpose()?;
                py.check_signals()
            })?;
        }
    }
}
