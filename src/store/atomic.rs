//! Writing a file beside its target and renaming it into place.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use super::write_behind::WriteBehind;
use crate::{Error, Result};

/// Replaces `path` with what `fill` writes. After a failure the old file is as it was.
pub fn write_atomically<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let failed = |cause| Error::write(path.display(), cause);
    let fill_file = |file: &File| {
        let mut writer = BufWriter::with_capacity(1 << 16, WriteBehind::new(file));
        let value = fill(&mut writer)?;
        writer.flush().map_err(failed)?;
        Ok(value)
    };
    match Destination::of(path).map_err(failed)? {
        Destination::Stream => fill_file(&File::options().append(true).open(path).map_err(failed)?),
        Destination::File { target, draft } => {
            let _listed = Listed::new(draft.path());
            let value = fill_file(draft.as_file())?;
            draft.as_file().sync_all().map_err(failed)?;
            draft.persist(target).map_err(|e| failed(e.error))?;
            Ok(value)
        }
    }
}

/// Fails now if [`write_atomically`] could not start on `path`. It changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    Destination::of(path)
        .map(drop)
        .map_err(|cause| Error::write(path.display(), cause))
}

/// The bytes that are free where `path` would be written, if it is a file and the system tells.
pub fn free_space(path: &Path) -> Option<u64> {
    match Destination::of(path).ok()? {
        Destination::File { draft, .. } => fs4::available_space(draft.path()).ok(),
        // Standard output may have been sent to a file.
        Destination::Stream => fs4::available_space(path).ok().filter(|_| path.is_file()),
    }
}

/// Deletes the unfinished files of writes in progress, for a program that is about to exit.
pub fn remove_drafts() {
    drafts()
        .iter()
        .for_each(|draft| drop(fs::remove_file(draft)));
}

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a draft in the list while it is being written.
pub(super) struct Listed(PathBuf);

impl Listed {
    pub fn new(draft: &Path) -> Self {
        drafts().push(draft.to_owned());
        Self(draft.to_owned())
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        drafts().retain(|draft| *draft != self.0);
    }
}

/// What the names of a file's drafts start with.
pub(super) fn draft_prefix(target: &Path) -> String {
    let name = target.file_name().unwrap_or_default();
    format!(".semlat-{:08x}-", crc32fast::hash(name.as_encoded_bytes()))
}

/// Whether `path` is a pipe, a device or an open descriptor, which a rename would destroy.
pub fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    descriptors.iter().any(|start| path.starts_with(start))
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

enum Destination {
    Stream,
    File {
        target: PathBuf,
        draft: NamedTempFile,
    },
}

impl Destination {
    fn of(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        let target = match &existing {
            _ if is_stream(path) => return Ok(Self::Stream),
            Some(old) if old.is_file() && old.permissions().readonly() => {
                return Err(io::Error::other("the file is read-only"));
            }
            // Replace the file behind a symbolic link, not the link.
            Some(old) if old.is_file() => fs::canonicalize(path)?,
            None if !names_folder => std::path::absolute(path)?,
            _ => return Err(io::Error::other("that is a folder; name a file")),
        };
        let folder = target.parent().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| io::Error::other("its folder does not exist"))?;
        if let Err(cause) = fs::symlink_metadata(&target)
            && cause.kind() != io::ErrorKind::NotFound
        {
            return Err(cause);
        }
        // tempfile's own files are private to their owner; a result should follow the umask.
        let draft = tempfile::Builder::new()
            .prefix(&draft_prefix(&target))
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = existing {
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self::File { target, draft })
    }
}
