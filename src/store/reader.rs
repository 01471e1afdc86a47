//! Mapping the container. A block is checked when a tensor in it is first used.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use memmap2::Mmap;
use rayon::prelude::*;
use safetensors::SafeTensors;
use safetensors::tensor::Metadata;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{BLOCK_BYTES, CHECKSUMS, Element, Envelope, FORMAT_VERSION, METADATA_KEY};
use crate::{Error, Result};

/// What every header starts with, after its length.
const SIGNATURE: &[u8] = br#"{"__metadata__":{"semlat":"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Corpus,
    Model,
    /// Anything that semlat did not write, folders and pipes included.
    Other,
}

/// Tells semlat's files from others. A `.slc` or `.slm` that is neither is an error.
pub fn file_kind(path: &Path) -> Result<FileKind> {
    let named_as_ours = path.extension().is_some_and(|e| e == "slc" || e == "slm");
    if !path.is_file() || !(named_as_ours || has_signature(path)?) {
        return Ok(FileKind::Other);
    }
    Ok(match Container::open(path)?.kind() {
        "corpus" => FileKind::Corpus,
        _ => FileKind::Model,
    })
}

fn has_signature(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(64).read_to_end(&mut start))
        .map_err(|cause| Error::read(path.display(), cause))?;
    Ok(start.get(8..).is_some_and(|s| s.starts_with(SIGNATURE)))
}

pub(crate) struct Container {
    name: String,
    map: Mmap,
    metadata: Metadata,
    envelope: Envelope<Value>,
    /// Where tensor offsets count from.
    data_start: usize,
    /// Where the checksummed blocks begin.
    blocks_start: usize,
    intact: Vec<OnceLock<bool>>,
}

impl Container {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if !has_signature(path)? {
            let problem = "this is not a semlat file, or its start is damaged\n  \
                `semlat train` writes models (.slm), and `semlat prepare` corpora (.slc).";
            return Err(Error::stored(name, problem));
        }
        let map = map(path).map_err(|cause| Error::read(&name, cause))?;
        let (header_len, metadata) = SafeTensors::read_metadata(&map)
            .map_err(|_| damaged(&name, "it is cut short, or its header is broken"))?;

        let data_start = 8 + header_len;
        let checksums = metadata.info(CHECKSUMS).map(|info| info.data_offsets);
        let blocks_start = data_start + checksums.map_or(0, |(_, end)| end);
        let blocks = (map.len() - blocks_start).div_ceil(BLOCK_BYTES);
        if checksums != Some((0, 8 * (blocks + 1)))
            || !matches_checksum(&map[..data_start], &map[data_start..])
        {
            return Err(damaged(&name, "its header does not match its checksum"));
        }

        let envelope = metadata.metadata().as_ref();
        let envelope: Envelope<Value> = envelope
            .and_then(|entries| serde_json::from_str(entries.get(METADATA_KEY)?).ok())
            .ok_or_else(|| damaged(&name, "its description cannot be read"))?;
        if envelope.version > FORMAT_VERSION {
            let problem = format!(
                "it has format version {}, and this release reads up to {FORMAT_VERSION}; upgrade semlat",
                envelope.version
            );
            return Err(Error::stored(name, problem));
        }
        Ok(Self {
            name,
            map,
            metadata,
            envelope,
            data_start,
            blocks_start,
            intact: vec![OnceLock::new(); blocks],
        })
    }

    pub fn kind(&self) -> &str {
        &self.envelope.kind
    }

    /// The description that was saved with the tensors, if the file is of one of these kinds.
    /// `needed` is what an error calls them.
    pub fn content<T: DeserializeOwned>(&self, kinds: &[&str], needed: &str) -> Result<T> {
        if !kinds.contains(&self.kind()) {
            let found = match self.kind() {
                "corpus" => "a prepared corpus".to_owned(),
                "checkpoint" => "a checkpoint, which `train` takes with --resume".to_owned(),
                model => format!("a model ({model})"),
            };
            let problem = format!("this is {found}, but {needed} is needed here");
            return Err(Error::stored(&self.name, problem));
        }
        T::deserialize(&self.envelope.content).map_err(|cause| self.damaged(cause))
    }

    pub fn has(&self, name: &str) -> bool {
        self.metadata.info(name).is_some()
    }

    /// Copies a tensor out of the file.
    pub fn read<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        Ok(self.checked(self.locate::<T>(name)?)?.to_vec())
    }

    /// Finds a tensor without touching its bytes.
    pub fn mapped<T: Element>(self: &Arc<Self>, name: &str) -> Result<Mapped<T>> {
        Ok(Mapped {
            bytes: self.locate::<T>(name)?,
            file: Arc::clone(self),
            element: PhantomData,
        })
    }

    pub fn damaged(&self, detail: impl Display) -> Error {
        damaged(&self.name, detail)
    }

    fn locate<T: Element>(&self, name: &str) -> Result<Range<usize>> {
        let info = self.metadata.info(name).filter(|t| t.dtype == T::DTYPE);
        info.map(|t| self.data_start + t.data_offsets.0..self.data_start + t.data_offsets.1)
            .filter(|bytes| bytes.start >= self.blocks_start)
            .ok_or_else(|| self.damaged(format_args!("it has no tensor `{name}`")))
    }

    fn checked<T: Element>(&self, bytes: Range<usize>) -> Result<&[T]> {
        let first = (bytes.start - self.blocks_start) / BLOCK_BYTES;
        let end = (bytes.end - self.blocks_start).div_ceil(BLOCK_BYTES);
        let is_broken = |block: &usize| !self.is_intact(*block);
        let broken = match end - first {
            ..=2 => (first..end).find(is_broken),
            _ => (first..end).into_par_iter().find_first(is_broken),
        };
        if let Some(block) = broken {
            return Err(self.damaged(format_args!("block {block} does not match its checksum")));
        }
        bytemuck::try_cast_slice(&self.map[bytes]).map_err(|cause| self.damaged(cause))
    }

    fn is_intact(&self, block: usize) -> bool {
        *self.intact[block].get_or_init(|| {
            let rest = &self.map[self.blocks_start + block * BLOCK_BYTES..];
            let stored = &self.map[self.data_start + 8 * (block + 1)..];
            matches_checksum(&rest[..rest.len().min(BLOCK_BYTES)], stored)
        })
    }
}

/// A tensor that stays in its file.
#[derive(Clone)]
pub(crate) struct Mapped<T> {
    pub file: Arc<Container>,
    bytes: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Element> Mapped<T> {
    pub fn len(&self) -> usize {
        self.bytes.len() / size_of::<T>()
    }

    pub fn get(&self) -> Result<&[T]> {
        self.file.checked(self.bytes.clone())
    }

    /// Checks only the blocks that these values lie in.
    pub fn part(&self, values: Range<usize>) -> Result<&[T]> {
        assert!(values.end <= self.len());
        let at = |index: usize| self.bytes.start + index * size_of::<T>();
        self.file.checked(at(values.start)..at(values.end))
    }

    /// For a tensor that [`get`](Self::get) has accepted.
    #[inline]
    pub(super) fn verified(&self) -> &[T] {
        bytemuck::cast_slice(&self.file.map[self.bytes.clone()])
    }
}

fn map(path: &Path) -> io::Result<Mmap> {
    let file = File::open(path)?;
    // SAFETY: the map is read-only, and semlat replaces its files by renaming, which leaves
    // mapped bytes as they were. Only another program writing in place could change them.
    unsafe { Mmap::map(&file) }
}

fn matches_checksum(bytes: &[u8], stored: &[u8]) -> bool {
    stored.starts_with(&u64::from(crc32fast::hash(bytes)).to_le_bytes())
}

fn damaged(name: &str, detail: impl Display) -> Error {
    let problem = format!("the file is damaged: {detail}\n  Copy it again, or make it anew.");
    Error::stored(name, problem)
}
