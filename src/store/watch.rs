//! Notices when another program writes to a file that is being read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use crate::progress::stop_if_cancelled;

/// What any write to a file changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    pub len: u64,
    pub modified: Option<SystemTime>,
}

impl Stamp {
    pub fn of(file: &File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self {
            len: metadata.len(),
            modified: metadata.modified().ok(),
        })
    }
}

/// A file whose end is an error if it was written to after it was opened. Another file that is
/// renamed over it changes nothing, since this one stays open.
pub(crate) struct WatchedFile {
    file: File,
    /// None for a pipe or a device.
    opened: Option<Stamp>,
}

impl WatchedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::new(File::open(path)?)
    }

    pub fn new(file: File) -> io::Result<Self> {
        let opened = file.metadata()?.is_file().then(|| Stamp::of(&file));
        Ok(Self {
            opened: opened.transpose()?,
            file,
        })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn check_unchanged(&self) -> io::Result<()> {
        match self.opened {
            Some(opened) if opened != Stamp::of(&self.file)? => Err(io::Error::other(Changed)),
            _ => Ok(()),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("another program changed it while it was in use; try again when that has finished")]
pub(crate) struct Changed;

impl Read for WatchedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        stop_if_cancelled();
        let read = self.file.read(buffer)?;
        // Readers that know the length do not ask for the end, so a short read counts as it.
        if read < buffer.len() {
            self.check_unchanged()?;
        }
        Ok(read)
    }
}

impl Seek for WatchedFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
