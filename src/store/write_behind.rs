//! Sends a file to disk while it is being written, so that its final sync has little left to wait for.

use std::fs::File;
use std::io::{self, Write};

use crate::progress::stop_if_cancelled;

const BYTES_TOGETHER: usize = 4 << 20;

pub(super) struct WriteBehind<'a> {
    file: &'a File,
    /// Written since the disk was last started.
    waiting: usize,
}

impl<'a> WriteBehind<'a> {
    pub fn new(file: &'a File) -> Self {
        Self { file, waiting: 0 }
    }
}

impl Write for WriteBehind<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        stop_if_cancelled();
        let written = self.file.write(&bytes[..bytes.len().min(BYTES_TOGETHER)])?;
        self.waiting += written;
        if self.waiting >= BYTES_TOGETHER {
            self.waiting = 0;
            #[cfg(target_os = "linux")]
            // SAFETY: it takes no pointer. It only starts the writing, whose faults the sync reports.
            unsafe {
                libc::sync_file_range(
                    std::os::fd::AsRawFd::as_raw_fd(self.file),
                    0,
                    0,
                    libc::SYNC_FILE_RANGE_WRITE,
                );
            }
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
