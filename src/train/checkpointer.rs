//! A training loop's side of checkpoints: what to start from, when to save, and the file.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Identity, Run};
use crate::message::switch;
use crate::store::{Array, Container, ContainerWriter, Element};
use crate::{Engine, Error, Event, Result};

const KIND: &str = "checkpoint";
/// A GPU that is lost takes its state along, so there the intervals double from this.
const FIRST_GPU_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Serialize, Deserialize)]
struct Content<State> {
    identity: Identity,
    /// Such as `sweep 120`.
    after: String,
    state: State,
}

pub(crate) struct Checkpointer<'a> {
    pub(super) run: &'a Run<'a>,
    /// None where nothing needs it, since it takes a pass over the corpus.
    identity: Option<Identity>,
    saved_at: Instant,
    interval: Duration,
    /// The step that training goes on from, until the loop has begun.
    resumed_after: Option<String>,
    /// Before the loop there is nothing to save, so a request to stop need not wait for it.
    has_begun: bool,
    is_stopping: bool,
}

pub(crate) struct Saved<State> {
    pub state: State,
    file: Arc<Container>,
}

impl<State> Saved<State> {
    /// A tensor that must have `len` values.
    pub fn tensor<T: Element>(&self, name: &str, len: usize) -> Result<Array<T>> {
        let tensor = Array::load(&self.file, name)?;
        self.check(tensor.len() == len).map(|()| tensor)
    }

    /// A tensor of any length, which stays in memory.
    pub fn read<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        self.file.read(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.file.has(name)
    }

    pub fn check(&self, is_sound: bool) -> Result<()> {
        is_sound
            .then_some(())
            .ok_or_else(|| self.file.damaged("its state does not fit its settings"))
    }
}

impl<'a> Checkpointer<'a> {
    /// With the state to go on from, if there is one.
    pub fn open<State: DeserializeOwned>(
        run: &'a Run<'a>,
        identify: impl FnOnce() -> Result<Identity>,
    ) -> Result<(Self, Option<Saved<State>>)> {
        let identity = (run.checkpoints.is_some() || !run.communicator.is_alone())
            .then(identify)
            .transpose()?;
        let mut saved = None;
        let mut after = None;
        if let Some((checkpoints, identity)) = run
            .checkpoints
            .zip(identity.as_ref())
            .filter(|(found, _)| found.may_resume())
        {
            let file = Arc::new(Container::open(checkpoints.path())?);
            let content: Content<serde_json::Value> = file.content(&[KIND], "a checkpoint")?;
            if let Some(difference) = identity.difference(&content.identity) {
                let problem = format!(
                    "this checkpoint is of another run: {difference}\n  \
                     Give that run's command, or discard the checkpoint with {}.",
                    switch("restart")
                );
                return Err(Error::stored(checkpoints.path().display(), problem));
            }
            let state = State::deserialize(content.state).map_err(|cause| file.damaged(cause))?;

            (saved, after) = (Some(Saved { state, file }), Some(content.after));
        }
        let starts = run
            .communicator
            .gather_one((identity.clone(), after.clone()));
        if starts.iter().any(|start| *start != starts[0]) {
            let problem = "the ranks do not all have the same corpus, settings and checkpoint; put the files on a shared disk";
            return Err(Error::setting(problem));
        }
        let checkpointer = Self {
            run,
            identity,
            saved_at: Instant::now(),
            interval: run.checkpoints.map_or(Duration::MAX, |saved| saved.every),
            resumed_after: after,
            has_begun: false,
            is_stopping: false,
        };
        Ok((checkpointer, saved))
    }

    /// For each loop of a run, once it has started its engine.
    pub(super) fn begin_loop(&mut self, engine: &Engine) -> Result<()> {
        if matches!(engine, Engine::Gpu(_)) {
            self.interval = self.interval.min(FIRST_GPU_INTERVAL);
        }
        if let Some(checkpoints) = self.run.checkpoints.filter(|_| !self.has_begun) {
            checkpoints.listeners.fetch_add(1, SeqCst);
        }
        self.has_begun = true;
        match self.resumed_after.take() {
            Some(after) => self.run.observer.report(Event::Resumed(&after)),
            None => Ok(()),
        }
    }

    /// After a step: whether to [`save`](Self::save). All workers get the same answer.
    pub(super) fn is_due(&mut self) -> bool {
        let Some(checkpoints) = self.run.checkpoints else {
            return false;
        };
        let wishes = [
            checkpoints.must_stop.load(SeqCst),
            self.saved_at.elapsed() >= self.interval,
        ];
        let all = self.run.communicator.gather(&wishes.map(u8::from));
        self.is_stopping = all.iter().any(|wishes| wishes[0] == 1);
        self.is_stopping || all[0][1] == 1
    }

    /// Only the first member's tensors are written. `after` names the last step.
    pub fn save(
        &mut self,
        after: impl Display,
        state: &impl Serialize,
        tensors: ContainerWriter,
    ) -> Result<()> {
        let Some((checkpoints, identity)) = self.run.checkpoints.zip(self.identity.clone()) else {
            return Ok(());
        };
        let content = Content {
            identity,
            after: after.to_string(),
            state,
        };
        let written = match self.run.communicator.rank() {
            0 if self.is_stopping => tensors.save_or_rescue(checkpoints.path(), KIND, &content),
            0 => tensors.save(checkpoints.path(), KIND, &content),
            _ => Ok(()),
        };
        // Else a member that stops could end the job while the file is being written.
        self.run.communicator.gather::<u8>(&[]);
        checkpoints.is_ours.fetch_or(written.is_ok(), SeqCst);
        self.saved_at = Instant::now();
        self.interval = self.interval.saturating_mul(2).min(checkpoints.every);
        match written {
            Ok(()) if self.is_stopping => Err(Error::Stopped {
                after: content.after,
                checkpoint: checkpoints.path().to_owned(),
            }),
            Err(error) if !self.is_stopping => self.run.observer.warn(&format!(
                "{}\n  Training goes on without this checkpoint.",
                error.message().unspelt()
            )),
            written => written,
        }
    }
}

impl Drop for Checkpointer<'_> {
    fn drop(&mut self) {
        if let Some(checkpoints) = self.run.checkpoints.filter(|_| self.has_begun) {
            checkpoints.listeners.fetch_sub(1, SeqCst);
        }
    }
}
