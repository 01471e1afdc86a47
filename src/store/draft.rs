//! Writing a file beside its target and renaming it into place.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::claim::Terms;
use super::lock::{Listed, Locking, hidden_prefix, lock, sweep_beside};
use super::ownership::{self, Role};
use super::target::{is_stream, resolve};
use super::write_behind::WriteBehind;
use crate::{Error, Result};

/// As [`write_atomically`](super::write_atomically), but a write that fails is not tried elsewhere.
pub(super) fn write_once<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    if is_stream(path) {
        let stream = File::options().append(true).open(path);
        let stream = stream.map_err(|cause| Error::write(path.display(), cause))?;
        return fill_file(&stream, path, fill);
    }
    let mut draft = Draft::new(path)?;
    let value = draft.fill(fill)?;
    match draft.check_replaces() {
        Ok(()) => draft.rename().map(|()| value),
        Err(refusal) if Terms::of(path).keeps_work => Err(draft.set_aside(refusal)),
        Err(refusal) => Err(refusal),
    }
}

fn fill_file<T>(
    file: &File,
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let mut writer = BufWriter::with_capacity(1 << 16, WriteBehind::new(file));
    let value = fill(&mut writer)?;
    let flushed = writer.flush();
    flushed.map_err(|cause| Error::write(path.display(), cause))?;
    Ok(value)
}

/// A hidden file that is to take the place of another. It is deleted if it is dropped.
pub(crate) struct Draft {
    /// As the user spelt it.
    path: PathBuf,
    target: PathBuf,
    pub(super) file: NamedTempFile,
    role: Role,
    /// Whether the file system took [`ownership::mark`].
    is_marked: bool,
    _listed: Listed,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        Self::create(path).map_err(|cause| Error::write(path.display(), cause))
    }

    /// For one of the files in an export's folder, which a later export may delete.
    pub fn in_export(path: &Path) -> Result<Self> {
        Ok(Self {
            role: Role::InExport,
            ..Self::new(path)?
        })
    }

    fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        match &existing {
            Some(old) if old.is_file() && old.permissions().readonly() => {
                return Err(io::Error::other("the file is read-only"));
            }
            Some(old) if old.is_file() => {}
            None if !names_folder => {}
            _ => return Err(io::Error::other("that is a folder; name a file")),
        }
        let target = resolve(path);
        let folder = target.parent().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| io::Error::other("its folder does not exist"))?;
        if let Err(cause) = fs::symlink_metadata(&target)
            && cause.kind() != io::ErrorKind::NotFound
        {
            return Err(cause);
        }
        sweep_beside(&target);
        let prefix = hidden_prefix(&target);
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix);
        let plain_file = match existing {
            Some(old) => old,
            // A plain new file shows what the umask and the folder would give.
            None => builder
                .make_in(folder, |path| File::create_new(path))?
                .as_file()
                .metadata()?,
        };
        // It starts private, so that nobody can open it before its permissions are set.
        let file = loop {
            let file = builder.tempfile_in(folder)?;
            if let Locking::Taken = lock(file.as_file(), file.path()) {
                break file;
            }
        };
        Terms::of(path)
            .access
            .apply(file.as_file(), &plain_file, folder)?;
        Ok(Self {
            path: path.to_owned(),
            target,
            _listed: Listed::new(file.path()),
            file,
            role: Role::Alone,
            is_marked: false,
        })
    }

    /// Writes the whole of it, and waits for the disk.
    pub fn fill<T>(&mut self, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        let file = self.file.as_file();
        let value = fill_file(file, &self.path, fill)?;
        let synced = file.sync_all();
        synced.map_err(|cause| Error::write(self.path.display(), cause))?;
        self.is_marked = ownership::mark(file, self.role);
        Ok(value)
    }

    /// Puts files that belong together in place, or none of them if one is refused.
    pub fn commit_all(drafts: Vec<Self>) -> Result<()> {
        drafts.iter().try_for_each(Self::check_replaces)?;
        drafts.into_iter().try_for_each(Self::rename)
    }

    fn check_replaces(&self) -> Result<()> {
        ownership::check_replaces(&self.path, self.file.as_file(), self.is_marked)
    }

    fn rename(self) -> Result<()> {
        let renamed = self.file.persist(&self.target).map(drop);
        renamed.map_err(|failure| Error::write(self.path.display(), failure.error))
    }

    /// Keeps a result that may not replace `name.csv` as `name.semlat.csv`, and says so.
    fn set_aside(mut self, refusal: Error) -> Error {
        let extension = self.path.extension().unwrap_or_default();
        let aside = self.target.with_extension("semlat");
        self.target = aside.with_added_extension(extension);
        self.path = self.target.clone();
        let place = self.path.clone();
        match Self::commit_all(vec![self]) {
            Ok(()) => kept_in(refusal, &place),
            Err(_) => refusal,
        }
    }
}

pub(super) fn kept_in(failure: Error, place: &Path) -> Error {
    Error::Rescued {
        failure: failure.into(),
        place: place.to_owned(),
    }
}
