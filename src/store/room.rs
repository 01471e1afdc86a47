//! Finding out before the work whether its result can be written.

use std::io::{self, ErrorKind};
use std::path::Path;

use bytesize::ByteSize;

use super::{Draft, is_stream};
use crate::{Error, Result};

/// What a model's file takes for a word of one letter: the letter, its offset and its two counts.
pub(crate) const MIN_BYTES_PER_WORD: u64 = 25;

/// Fails now if a result could not be started at `path`, as on a disk that is full. It changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    check_room(path, 1)
}

/// Fails now if a file of this size could not be written at `path`, beside the one that it replaces.
pub(crate) fn check_room(path: &Path, bytes: u64) -> Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    let draft = Draft::new(path)?;
    // Some file systems report no size at all.
    let disk = fs4::statvfs(draft.file.path()).ok();
    let disk = disk.filter(|disk| disk.total_space() > 0);
    let reserved = match &disk {
        // A failed reservation would fill the disk for a moment, under other programs.
        Some(disk) if disk.free_space() < bytes => Err(ErrorKind::StorageFull.into()),
        // Only a reservation meets quotas and limits on a file's size.
        _ => fs4::FileExt::allocate(draft.file.as_file(), bytes),
    };
    let Some(cause) = reserved.err().filter(is_lack_of_room) else {
        return Ok(());
    };
    let size = |bytes| ByteSize(bytes).display().si();
    let obstacle = match (cause.kind(), disk) {
        (ErrorKind::StorageFull, Some(disk)) => {
            format!("its disk has {} free", size(disk.available_space()))
        }
        (ErrorKind::StorageFull, None) => "its disk is full".to_owned(),
        (ErrorKind::QuotaExceeded, _) => "your quota leaves no room for it".to_owned(),
        _ => "the limit on a file's size leaves no room for it".to_owned(),
    };
    let need = match bytes {
        1 => String::new(),
        _ => format!("it needs at least {}, and ", size(bytes)),
    };
    let problem = format!("{need}{obstacle}\n  Make room, or write it to another disk.");
    Err(Error::write(
        path.display(),
        io::Error::new(cause.kind(), problem),
    ))
}

pub(super) fn is_lack_of_room(cause: &io::Error) -> bool {
    use ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge)
}

/// The bytes that are free where `path` would be written, if it is a file and the system tells.
pub(crate) fn free_space(path: &Path) -> Option<u64> {
    match is_stream(path) {
        // Standard output may have been sent to a file.
        true => fs4::available_space(path).ok().filter(|_| path.is_file()),
        false => fs4::available_space(super::resolve(path).parent()?).ok(),
    }
}
