//! Long work runs on its own threads. The caller's thread stays free to show progress and to hear Ctrl-C,
//! which Python delivers nowhere else.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use pyo3::prelude::*;
use semlat::compute::SimdLevel;
use semlat::{Engine, Event, Observer};

use crate::errors::{LimitError, exception, in_python_terms};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Twin: `Work` in semlat/_work.py.
#[derive(FromPyObject)]
pub struct Work {
    device: String,
    threads: usize,
    advance: Py<PyAny>,
    warn: Py<PyAny>,
}

enum Message {
    Progress(&'static str, u64, u64),
    Warning(String),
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
            Event::Warning(warning) => Some(Message::Warning(in_python_terms(warning))),
            Event::Detected(choice) => {
                // Python has no options for reading, so the one that overrides the choice is left out.
                let choice = choice.rsplit_once(" (--").map_or(choice, |parts| parts.0);
                Some(Message::Warning(format!("took {choice}")))
            }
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
    pub fn run<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&Engine, &dyn Observer) -> semlat::Result<T> + Send,
    ) -> PyResult<T> {
        // A pool of its own, since the global one would have no threads after a fork.
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build();
        let pool = pool.map_err(|cause| {
            LimitError::new_err(format!("cannot start the threads: {cause}; lower n_jobs"))
        })?;
        let is_cancelled = &AtomicBool::new(false);
        py.detach(|| {
            let ((messages, inbox), mut outcome) = (mpsc::channel(), None);
            let heard = pool.in_place_scope(|scope| {
                let outcome = &mut outcome;
                scope.spawn(move |_| {
                    let engine = self
                        .device
                        .parse()
                        .and_then(|device| Engine::open(device, SimdLevel::best()));
                    *outcome = Some(engine.and_then(|engine| {
                        job(
                            &engine,
                            &Relay {
                                messages,
                                is_cancelled,
                            },
                        )
                    }));
                });
                self.listen(&inbox)
                    .inspect_err(|_| is_cancelled.store(true, Relaxed))
            });
            heard.and_then(|()| {
                outcome
                    .unwrap_or(Err(semlat::Error::Cancelled))
                    .map_err(exception)
            })
        })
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
                        Message::Warning(warning) => drop(self.warn.call1(py, (warning,))?),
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
