//! A source's bytes, out of their gzip or zstd, with the first of them at hand.

use std::fs::File;
use std::io::{self, Chain, Cursor, Read, Seek};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use flate2::read::MultiGzDecoder;

use super::limits::{Expands, check_expansion};
use super::source::Source;
use crate::store::{Changed, WatchedFile};
use crate::{Error, Result};

/// How much of the start is at hand for telling formats apart.
pub(super) const HEAD_BYTES: usize = 1 << 16;
/// `zstd --long=31`, which large dumps of posts are packed with.
const MAX_ZSTD_WINDOW_LOG: u32 = 31;

type Bytes = Box<dyn Read + Send>;
pub(super) type Peeked = Chain<Cursor<Vec<u8>>, Bytes>;

pub(crate) struct ByteStream {
    pub(super) name: String,
    pub(super) bytes: Peeked,
    /// The file itself, if these are its very bytes.
    file: Option<File>,
}

impl ByteStream {
    pub fn open(source: &Source) -> Result<Self> {
        Self::new(source, true)
    }

    /// For a model, whose tables may well be mostly zeros.
    pub fn open_unlimited(source: &Source) -> Result<Self> {
        Self::new(source, false)
    }

    fn new(source: &Source, is_limited: bool) -> Result<Self> {
        let name = source.to_string();
        match unpack(source, is_limited) {
            Ok((bytes, file)) => Ok(Self { name, bytes, file }),
            Err(cause) => Err(read_error(&name, cause)),
        }
    }

    pub(super) fn head(&self) -> &[u8] {
        head(&self.bytes)
    }

    /// For a format that is read from its end. What is piped or packed goes to a nameless scratch file.
    #[cfg_attr(not(feature = "tables"), expect(dead_code))]
    pub(super) fn into_file(mut self) -> Result<File> {
        let file = self.file.map_or_else(
            || {
                let mut scratch = tempfile::tempfile()?;
                io::copy(&mut self.bytes, &mut scratch).map(|_| scratch)
            },
            Ok,
        );
        file.and_then(|mut file| file.rewind().map(|()| file))
            .map_err(|cause| read_error(&self.name, cause))
    }
}

fn unpack(source: &Source, is_limited: bool) -> io::Result<(Peeked, Option<File>)> {
    let (raw, file): (Bytes, _) = match source {
        Source::Path(path) => {
            let file = File::open(path)?;
            let copy = file.metadata()?.is_file().then(|| file.try_clone());
            (Box::new(WatchedFile::new(file)?), copy.transpose()?)
        }
        Source::Stdin => (Box::new(io::stdin()), None),
        Source::Memory(_) => unreachable!("documents in memory have readers of their own"),
    };
    let raw = peek(raw)?;
    let packed = Arc::new(AtomicU64::new(0));
    let bytes: Bytes = match head(&raw) {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(Counted(raw, packed.clone()))),
        // The second is a skippable frame, which pzstd writes first.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::new(Counted(raw, packed.clone()))?;
            decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
        _ => return Ok((raw, file)),
    };
    let unpacker = Unpacker {
        bytes,
        packed: is_limited.then_some(packed),
        unpacked: 0,
    };
    Ok((peek(Box::new(unpacker))?, None))
}

struct Counted(Peeked, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1.fetch_add(read as u64, Relaxed);
        Ok(read)
    }
}

struct Unpacker {
    bytes: Bytes,
    packed: Option<Arc<AtomicU64>>,
    unpacked: u64,
}

#[derive(Debug, thiserror::Error)]
#[error("the gzip or zstd data is cut short or damaged ({0})")]
struct Damaged(io::Error);

impl Read for Unpacker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self
            .bytes
            .read(buffer)
            .map_err(|cause| match cause.raw_os_error() {
                Some(_) => cause,
                None if cause.get_ref().is_some_and(|inner| inner.is::<Changed>()) => cause,
                None => io::Error::other(Damaged(cause)),
            })?;
        self.unpacked += read as u64;
        if let Some(packed) = &self.packed {
            check_expansion(packed.load(Relaxed), self.unpacked).map_err(io::Error::other)?;
        }
        Ok(read)
    }
}

pub(super) fn peek(mut bytes: Bytes) -> io::Result<Peeked> {
    let mut head = Vec::new();
    bytes
        .by_ref()
        .take(HEAD_BYTES as u64)
        .read_to_end(&mut head)?;
    Ok(Cursor::new(head).chain(bytes))
}

pub(super) fn head(bytes: &Peeked) -> &[u8] {
    bytes.get_ref().0.get_ref()
}

pub(crate) fn read_error(name: &str, cause: io::Error) -> Error {
    match cause.get_ref() {
        Some(inner) if inner.is::<Damaged>() || inner.is::<Expands>() => Error::input(name, inner),
        _ => Error::read(name, cause),
    }
}
