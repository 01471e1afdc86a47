//! Where and how often a run saves its state, and the way to ask it to stop.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use crate::message::switch;
use crate::store::ResultKind;
use crate::{Error, Result};

/// What to do with a checkpoint that is already there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnExisting {
    /// Fails, so that unfinished work is not lost by accident.
    Refuse,
    /// Goes on from the saved state.
    Resume,
    /// Starts afresh. The old file stays until this run has something to put in its place.
    Replace,
}

/// The file that a [`Run`](super::Run) saves its state in, and how often it does so.
///
/// Another thread may use it to [ask the run to stop](Self::ask_to_stop).
#[derive(Debug)]
pub struct Checkpoints {
    path: PathBuf,
    pub(super) every: Duration,
    earlier: OnExisting,
    /// Whether the file may be read: the caller said so, or this run wrote it.
    pub(super) is_ours: AtomicBool,
    pub(super) must_stop: AtomicBool,
    /// Loops that will see a request to stop.
    pub(super) listeners: AtomicUsize,
}

impl Checkpoints {
    /// The time between checkpoints that the training tasks take by default.
    pub const DEFAULT_INTERVAL: Duration = Duration::from_secs(300);

    /// Plans a checkpoint at `path` each time that `every` has passed. Nothing is written yet.
    ///
    /// Unless `earlier` is to resume, it fails if the file there is not a checkpoint, or is one that
    /// `earlier` refuses.
    pub fn new(path: PathBuf, every: Duration, earlier: OnExisting) -> Result<Self> {
        // A run that resumes says more exactly what is wrong with the file.
        if earlier != OnExisting::Resume {
            ResultKind::Checkpoint.check_replaces(&path)?;
        }
        if earlier == OnExisting::Refuse && path.exists() {
            let problem = format!(
                "an unfinished run has left this checkpoint\n  \
                Go on from it with {}, or discard it with {}.",
                switch("resume"),
                switch("restart")
            );
            return Err(Error::stored(path.display(), problem));
        }
        Ok(Self {
            path,
            every,
            earlier,
            is_ours: (earlier == OnExisting::Resume).into(),
            must_stop: false.into(),
            listeners: 0.into(),
        })
    }

    /// The file that holds the checkpoint, once there is one.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Has training save its state after the present step, and end in [`Error::Stopped`].
    /// It is false if no step has begun or the last has ended, or if this was asked before.
    pub fn ask_to_stop(&self) -> bool {
        self.listeners.load(SeqCst) > 0 && !self.must_stop.swap(true, SeqCst)
    }

    /// Whether training has taken a request to stop. One in its last step lets it finish instead.
    pub fn is_stopping(&self) -> bool {
        self.must_stop.load(SeqCst)
    }

    pub(super) fn may_resume(&self) -> bool {
        self.is_ours.load(SeqCst) && self.path.exists()
    }

    /// Deletes the checkpoint that this run wrote, resumed or replaces. Call it once the model is saved.
    pub fn remove(&self) -> Result<()> {
        match self.may_resume() || (self.earlier == OnExisting::Replace && self.path.exists()) {
            true => std::fs::remove_file(&self.path)
                .map_err(|cause| Error::write(self.path.display(), cause)),
            false => Ok(()),
        }
    }
}
