//! The data of a container, read into private memory and verified a block at a time.
//!
//! The file is never mapped, since another program could then change bytes that have been
//! verified, or end the process by truncating them. The checksums are those read at opening, so a
//! block is either as it was then, or an error.

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{BLOCK_BYTES, WatchedFile};
use crate::{Error, Result};

pub(super) struct Blocks {
    pub name: String,
    file: WatchedFile,
    /// Where the blocks lie in the file. All other ranges count from its start.
    extent: Range<usize>,
    checksums: Vec<u64>,
    /// The blocks that hold the end of a tensor, which its neighbours need too.
    shared: Vec<OnceLock<Vec<u8>>>,
}

impl Blocks {
    pub fn new(name: String, file: WatchedFile, extent: Range<usize>, checksums: Vec<u64>) -> Self {
        Self {
            name,
            file,
            extent,
            shared: vec![OnceLock::new(); checksums.len()],
            checksums,
        }
    }

    /// The blocks that these bytes lie in.
    pub fn covering(bytes: &Range<usize>) -> Range<usize> {
        match bytes.is_empty() {
            true => 0..0,
            false => bytes.start / BLOCK_BYTES..bytes.end.div_ceil(BLOCK_BYTES),
        }
    }

    /// Those of `bytes` that lie in a block.
    pub fn overlap(block: usize, bytes: &Range<usize>) -> Range<usize> {
        bytes.start.max(block * BLOCK_BYTES)..bytes.end.min((block + 1) * BLOCK_BYTES)
    }

    /// Visits blocks, in parallel if they are many, and returns the error of the first that fails.
    pub fn try_each(
        blocks: Range<usize>,
        visit: impl Fn(usize) -> Result<()> + Sync,
    ) -> Result<()> {
        if blocks.len() <= 2 {
            return blocks.into_iter().try_for_each(visit);
        }
        let failure = blocks.into_par_iter().find_map_first(|b| visit(b).err());
        failure.map_or(Ok(()), Err)
    }

    /// Fills `out` with the bytes from `start` on.
    pub fn read(&self, start: usize, out: &mut [u8]) -> Result<()> {
        let to_boundary = start.next_multiple_of(BLOCK_BYTES) - start;
        let (first, rest) = out.split_at_mut(to_boundary.min(out.len()));
        self.read_in_block(start, first)?;
        let parts = rest.par_chunks_mut(BLOCK_BYTES).enumerate();
        let failure = parts.find_map_first(|(index, part)| {
            let start = start + to_boundary + index * BLOCK_BYTES;
            self.read_in_block(start, part).err()
        });
        failure.map_or(Ok(()), Err)
    }

    /// As [`read`](Self::read), within one block and on this thread alone.
    pub fn read_in_block(&self, start: usize, out: &mut [u8]) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        let block = start / BLOCK_BYTES;
        if out.len() == self.block_len(block) {
            return self.read_block(block, out);
        }
        let bytes = match self.shared[block].get() {
            Some(bytes) => bytes,
            None => {
                let bytes = self.block(block)?;
                self.shared[block].get_or_init(|| bytes)
            }
        };
        out.copy_from_slice(&bytes[start % BLOCK_BYTES..][..out.len()]);
        Ok(())
    }

    pub fn block(&self, block: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.block_len(block)];
        self.read_block(block, &mut bytes).map(|()| bytes)
    }

    fn block_len(&self, block: usize) -> usize {
        Self::overlap(block, &(0..self.extent.len())).len()
    }

    fn read_block(&self, block: usize, out: &mut [u8]) -> Result<()> {
        let read = read_exact_at(
            self.file.file(),
            out,
            self.extent.start + block * BLOCK_BYTES,
        );
        if read.is_ok() && checksum(out) == self.checksums[block] {
            return Ok(());
        }
        let cause = self.file.check_unchanged().and(read);
        cause.map_err(|cause| Error::read(&self.name, cause))?;
        let detail = format_args!("block {block} does not match its checksum");
        Err(damaged(&self.name, detail))
    }
}

pub(super) fn checksum(bytes: &[u8]) -> u64 {
    crc32fast::hash(bytes).into()
}

pub(super) fn damaged(name: &str, detail: impl Display) -> Error {
    let problem = format!("the file is damaged: {detail}\n  Copy it again, or make it anew.");
    Error::stored(name, problem)
}

#[cfg(unix)]
fn read_exact_at(file: &File, out: &mut [u8], offset: usize) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, out, offset as u64)
}

#[cfg(windows)]
fn read_exact_at(file: &File, out: &mut [u8], offset: usize) -> io::Result<()> {
    use std::os::windows::fs::FileExt;
    let mut filled = 0;
    while filled < out.len() {
        match file.seek_read(&mut out[filled..], (offset + filled) as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => filled += read,
        }
    }
    Ok(())
}
