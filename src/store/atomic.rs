//! Writes that leave the old file whole if they fail.

use std::io::Write;
use std::path::Path;

use super::claim::Terms;
use super::draft::write_once;
use super::rescue::write_or_rescue;
use crate::Result;

/// Replaces `path` with what `fill` writes, unless a file that is not semlat's is there. After a
/// failure the old file is as it was.
pub fn write_atomically<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    match Terms::of(path).keeps_work {
        true => write_or_rescue(path, fill),
        false => write_once(path, fill),
    }
}
