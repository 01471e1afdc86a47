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
use crate::progress::stop_if_cancelled;
use crate::{Error, Result};

pub(super) struct Blocks {
    pub name: String,
    file: WatchedFile,
    /// Where the blocks lie in the file. All other ranges count from its start.
    extent: Range<usize>,
    block_bytes: usize,
    checksums: Vec<u64>,
    /// The blocks that hold the end of a tensor, which its neighbours need too. Small blocks are
    /// quicker to read again, and have no place here.
    shared: Vec<OnceLock<Vec<u8>>>,
}

impl Blocks {
    pub fn new(
        name: String,
        file: WatchedFile,
        extent: Range<usize>,
        block_bytes: usize,
        checksums: Vec<u64>,
    ) -> Self {
        let shared = match block_bytes {
            BLOCK_BYTES => checksums.len(),
            _ => 0,
        };
        Self {
            name,
            file,
            extent,
            block_bytes,
            shared: vec![OnceLock::new(); shared],
            checksums,
        }
    }

    /// The blocks that these bytes lie in.
    pub fn covering(&self, bytes: &Range<usize>) -> Range<usize> {
        match bytes.is_empty() {
            true => 0..0,
            false => bytes.start / self.block_bytes..bytes.end.div_ceil(self.block_bytes),
        }
    }

    /// All bytes of the blocks that these lie in.
    pub fn widened(&self, bytes: &Range<usize>) -> Range<usize> {
        let blocks = self.covering(bytes);
        blocks.start * self.block_bytes..self.extent.len().min(blocks.end * self.block_bytes)
    }

    /// Those of `bytes` that lie in a block.
    pub fn overlap(&self, block: usize, bytes: &Range<usize>) -> Range<usize> {
        bytes.start.max(block * self.block_bytes)..bytes.end.min((block + 1) * self.block_bytes)
    }

    /// Checks every block against its checksum, and keeps none.
    pub fn verify(&self, blocks: Range<usize>) -> Result<()> {
        Self::try_each(blocks, |block| self.block(block).map(drop))
    }

    pub fn len(&self) -> usize {
        self.checksums.len()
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
        /// Few enough for the cache to hold while they are verified.
        const BYTES_TOGETHER: usize = 1 << 18;
        let to_boundary = start.next_multiple_of(self.block_bytes) - start;
        let (first, rest) = out.split_at_mut(to_boundary.min(out.len()));
        let (middle, last) = rest.split_at_mut(rest.len() / self.block_bytes * self.block_bytes);
        self.read_in_block(start, first)?;
        let start = start + to_boundary;
        let together = BYTES_TOGETHER.max(self.block_bytes);
        let parts = middle.par_chunks_mut(together).enumerate();
        let failure = parts.find_map_first(|(index, part)| {
            self.read_whole_blocks(start + index * together, part).err()
        });
        failure.map_or(Ok(()), Err)?;
        self.read_in_block(start + middle.len(), last)
    }

    /// As [`read`](Self::read), within one block and on this thread alone.
    pub fn read_in_block(&self, start: usize, out: &mut [u8]) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        let block = start / self.block_bytes;
        if out.len() == self.block_len(block) {
            return self.read_whole_blocks(start, out);
        }
        let bytes = match self.shared.get(block) {
            None => &self.block(block)?,
            Some(kept) => match kept.get() {
                Some(bytes) => bytes,
                None => {
                    let bytes = self.block(block)?;
                    kept.get_or_init(|| bytes)
                }
            },
        };
        out.copy_from_slice(&bytes[start % self.block_bytes..][..out.len()]);
        Ok(())
    }

    fn block(&self, block: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.block_len(block)];
        self.read_whole_blocks(block * self.block_bytes, &mut bytes)?;
        Ok(bytes)
    }

    fn block_len(&self, block: usize) -> usize {
        self.overlap(block, &(0..self.extent.len())).len()
    }

    /// As [`read`](Self::read), from the start of a block to the end of one, on this thread alone.
    pub fn read_whole_blocks(&self, start: usize, out: &mut [u8]) -> Result<()> {
        stop_if_cancelled();
        let read = read_exact_at(self.file.file(), out, self.extent.start + start);
        let mut blocks = (start / self.block_bytes..).zip(out.chunks(self.block_bytes));
        let wrong = blocks.find(|&(block, bytes)| checksum(bytes) != self.checksums[block]);
        if read.is_err() || wrong.is_some() {
            let cause = self.file.check_unchanged().and(read);
            cause.map_err(|cause| Error::read(&self.name, cause))?;
        }
        wrong.map_or(Ok(()), |(block, _)| {
            let detail = format_args!("block {block} does not match its checksum");
            Err(damaged(&self.name, detail))
        })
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
