//! What a path that is to be written stands for.

use std::fs;
use std::path::{Path, PathBuf};

/// Whether `path` is a pipe, a device or an open descriptor, which a rename would destroy.
pub(crate) fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    descriptors.iter().any(|start| path.starts_with(start))
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The one name of a file that need not exist yet. For a symbolic link it is the file behind it.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_folder = || {
        Some(
            whole
                .parent()?
                .canonicalize()
                .ok()?
                .join(whole.file_name()?),
        )
    };
    whole
        .canonicalize()
        .ok()
        .or_else(in_folder)
        .unwrap_or(whole)
}
