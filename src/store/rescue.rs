//! Saves finished work somewhere else when its own path cannot take it.

use std::io;
use std::path::{Path, PathBuf};

use super::{Access, Budget, Claim};
use crate::{Error, Result};

/// Has `save` write what was meant for `path` to the first folder that takes it, for its owner
/// alone. Returns `failure`, with the place if there is one.
pub(crate) fn rescue(path: &Path, failure: Error, save: impl Fn(&Path) -> Result<()>) -> Error {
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

pub(super) fn kept_in(failure: Error, place: &Path) -> Error {
    Error::Rescued {
        failure: failure.into(),
        place: place.to_owned(),
    }
}
