//! Keeps two runs from working toward one file, where the later would replace the other's result.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::atomic::{Listed, draft_prefix};
use crate::{Error, Result};

/// Held until it is dropped, or the process ends in any way.
pub struct Claim {
    path: PathBuf,
    _lock: File,
    _listed: Listed,
}

impl Claim {
    /// Also deletes the drafts of `target` that a killed run has left.
    pub fn take(target: &Path) -> Result<Self> {
        let failed = |cause| Error::write(target.display(), cause);
        let whole = fs::canonicalize(target)
            .or_else(|_| std::path::absolute(target))
            .map_err(failed)?;
        let prefix = draft_prefix(&whole);
        let path = whole.with_file_name(format!("{prefix}lock"));
        let lock = loop {
            let lock = File::options()
                .create(true)
                .append(true)
                .open(&path)
                .map_err(failed)?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    return Err(failed(io::Error::other(
                        "another run of semlat is making it; wait for that, or choose another name",
                    )));
                }
                // Some network file systems have no locks.
                Err(TryLockError::Error(_)) => break lock,
                // The run before may have deleted the file between the two calls.
                Ok(())
                    if lock.try_clone().and_then(Handle::from_file).ok()
                        == Handle::from_path(&path).ok() =>
                {
                    let siblings = whole
                        .parent()
                        .into_iter()
                        .flat_map(fs::read_dir)
                        .flatten()
                        .flatten();
                    let drafts = siblings
                        .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix));
                    drafts
                        .filter(|draft| draft.path() != path)
                        .for_each(|draft| drop(fs::remove_file(draft.path())));
                    break lock;
                }
                Ok(()) => {}
            }
        };
        Ok(Self {
            _listed: Listed::new(&path),
            path,
            _lock: lock,
        })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.path));
    }
}
