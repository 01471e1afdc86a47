//! Saves finished work somewhere else when its own path cannot take it.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::draft::{kept_in, write_once};
use super::room::is_lack_of_room;
use super::{Access, Budget, Claim};
use crate::{Error, Result};

/// Has `save` write what was meant for `path` to the first folder that takes it, for its owner
/// alone. Returns `failure`, with the place if there is one.
pub(super) fn rescue(path: &Path, failure: Error, save: impl Fn(&Path) -> Result<()>) -> Error {
    // The reader has all that it wants.
    if matches!(&failure, Error::Write { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe) {
        return failure;
    }
    let name = path.file_name().unwrap_or("result".as_ref());
    let save_in = |parent: PathBuf| {
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix("semlat-rescued-").tempdir_in(parent).ok()?;
        let place = folder.path().join(name);
        let _claim = Claim::take(&place).ok()?.with_access(Access::OWNER);
        save(&place).ok().map(|()| folder.keep().join(name))
    };
    let folders = [
        Budget::current().map(|budget| budget.scratch),
        std::env::current_dir().ok(),
        // Before the system's folder, which may not outlast a restart or a cluster's job.
        dirs::home_dir(),
        Some(std::env::temp_dir()),
    ];
    match folders.into_iter().flatten().find_map(save_in) {
        Some(place) => kept_in(failure, &place),
        None => failure,
    }
}

/// Writes what `fill` makes only once, and rescues it from a copy if it is small. A table of scores
/// can stand for hours of work, while a large result would only fill another disk.
pub(super) fn write_or_rescue<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let failed = |path: &Path, cause| Error::write(path.display(), cause);
    let mut whole_copy = None;
    let written = write_once(path, |out| {
        let mut copier = BufWriter::new(Copier {
            out,
            copy: Some(Vec::new()),
            postponed: None,
        });
        let value = fill(&mut copier)?;
        let copier = copier.into_inner();
        let copier = copier.map_err(|failure| failed(path, failure.into_error()))?;
        whole_copy = copier.copy;
        copier
            .postponed
            .map_or(Ok(value), |cause| Err(failed(path, cause)))
    });
    match (written, whole_copy) {
        (Err(failure @ Error::Write { .. }), Some(bytes)) => Err(rescue(path, failure, |place| {
            write_once(place, |out| {
                out.write_all(&bytes).map_err(|cause| failed(place, cause))
            })
        })),
        (written, _) => written,
    }
}

/// Passes bytes on and keeps a copy. While the copy is whole, a lack of room does not stop it.
struct Copier<'a> {
    out: &'a mut dyn Write,
    copy: Option<Vec<u8>>,
    postponed: Option<io::Error>,
}

impl Copier<'_> {
    const MAX_COPY_BYTES: usize = 16 << 20;

    fn pass(&mut self, step: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self.postponed.take().map_or_else(|| step(self.out), Err) {
            Err(cause) if self.copy.is_some() && is_lack_of_room(&cause) => {
                self.postponed = Some(cause);
                Ok(())
            }
            passed => passed,
        }
    }
}

impl Write for Copier<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.copy {
            Some(copy) if copy.len() + bytes.len() <= Self::MAX_COPY_BYTES => copy.extend(bytes),
            _ => self.copy = None,
        }
        self.pass(|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass(|out| out.flush())
    }
}
