//! The hidden files of runs in progress: drafts and claims.
//!
//! Each is locked by the run that made it. The system drops the lock however that run ends, so one
//! that can be locked is a leftover, which any later run may delete.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;

const PREFIX: &str = ".semlat-";

/// What the names of a file's drafts and of its claim start with.
pub(super) fn hidden_prefix(target: &Path) -> String {
    let name = target.file_name().unwrap_or_default();
    format!("{PREFIX}{:08x}-", crc32fast::hash(name.as_encoded_bytes()))
}

fn is_hidden_name(name: &str) -> bool {
    let parts = name
        .strip_prefix(PREFIX)
        .and_then(|rest| rest.split_once('-'));
    parts.is_some_and(|(hash, end)| {
        hash.len() == 8
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
            && end.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

pub(super) enum Locking {
    Taken,
    HeldByAnother,
    /// The file is being deleted, or has been, so it must be opened anew.
    Retry,
}

/// Tries to lock `file`, which was opened as `path`.
pub(super) fn lock(file: &File, path: &Path) -> Locking {
    match file.try_lock() {
        Ok(()) if is_still_named(file, path) => Locking::Taken,
        Ok(()) => Locking::Retry,
        // Only a sweep takes a shared lock.
        Err(TryLockError::WouldBlock) if file.try_lock_shared().is_ok() => Locking::Retry,
        Err(TryLockError::WouldBlock) => Locking::HeldByAnother,
        // Some network file systems have no locks. Nothing is swept there either.
        Err(TryLockError::Error(_)) => Locking::Taken,
    }
}

fn is_still_named(file: &File, path: &Path) -> bool {
    let opened = file.try_clone().and_then(Handle::from_file);
    opened.ok() == Handle::from_path(path).ok()
}

/// Deletes what killed runs have left in the folder of `target`, whatever they were making.
pub(super) fn sweep_beside(target: &Path) {
    let sweep = |path: PathBuf| -> io::Result<()> {
        let file = File::open(&path)?;
        if file.try_lock_shared().is_ok() && is_still_named(&file, &path) {
            fs::remove_file(path)?;
        }
        Ok(())
    };
    let entries = target.parent().into_iter().flat_map(fs::read_dir).flatten();
    for entry in entries.flatten() {
        if entry.file_name().to_str().is_some_and(is_hidden_name)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
        {
            // Another user's leftover may be out of reach, which does no harm.
            drop(sweep(entry.path()));
        }
    }
}

/// Deletes the unfinished files of writes in progress, for a program that is about to exit.
pub fn remove_drafts() {
    listed().iter().for_each(|path| drop(fs::remove_file(path)));
}

/// This list is the process's, since a signal ends all of its runs at once.
fn listed() -> MutexGuard<'static, Vec<PathBuf>> {
    static LISTED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    LISTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a hidden file in the list for [`remove_drafts`].
pub(super) struct Listed(pub PathBuf);

impl Listed {
    pub fn new(path: &Path) -> Self {
        listed().push(path.to_owned());
        Self(path.to_owned())
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        listed().retain(|path| *path != self.0);
    }
}
