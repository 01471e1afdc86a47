//! Opening the container. Its header is checked then, and a block when it is read.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::ops::{DerefMut, Range};
use std::path::Path;

use safetensors::tensor::Metadata;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::blocks::{Blocks, checksum, damaged};
use super::{
    BLOCK_BYTES, CHECKSUMS, Element, Envelope, FORMAT_VERSION, INDEX_KIND, METADATA_KEY,
    MIN_BLOCK_BYTES, WatchedFile,
};
use crate::message::{command, switch};
use crate::{Error, Result};

/// What every header starts with, after its length.
pub(super) const SIGNATURE: &[u8] = br#"{"__metadata__":{"semlat":"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Corpus,
    Model,
    Index,
    /// Anything that semlat did not write, folders and pipes included.
    Other,
}

/// Tells semlat's files from others. A `.slc`, `.slm` or `.sli` that it did not write is an error.
pub(crate) fn file_kind(path: &Path) -> Result<FileKind> {
    let named_as_ours = path
        .extension()
        .is_some_and(|e| e == "slc" || e == "slm" || e == "sli");
    if !path.is_file() || !(named_as_ours || has_signature(path)?) {
        return Ok(FileKind::Other);
    }
    Ok(match Container::open(path)?.kind() {
        "corpus" => FileKind::Corpus,
        INDEX_KIND => FileKind::Index,
        _ => FileKind::Model,
    })
}

/// The error for what is called `name` and is of this `kind`, where `needed` should be.
pub(crate) fn wrong_kind(name: impl std::fmt::Display, kind: &str, needed: &str) -> Error {
    let found = match kind {
        "corpus" => "a prepared corpus".to_owned(),
        INDEX_KIND => format!("an index, which is for {}", command("search")),
        "checkpoint" => format!(
            "a checkpoint, which `train` takes with {}",
            switch("resume")
        ),
        model => format!("a model ({model})"),
    };
    Error::stored(
        name,
        format!("this is {found}, but {needed} is needed here"),
    )
}

fn has_signature(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(64).read_to_end(&mut start))
        .map_err(|cause| Error::read(path.display(), cause))?;
    Ok(start.get(8..).is_some_and(|s| s.starts_with(SIGNATURE)))
}

pub(crate) struct Container {
    pub(super) blocks: Blocks,
    metadata: Metadata,
    envelope: Envelope<Value>,
    /// Tensor offsets count from the checksums, and blocks from their end.
    checksum_bytes: usize,
}

impl Container {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if !has_signature(path)? {
            let problem = format!(
                "this is not a semlat file, or its start is damaged\n  \
                {} writes models (.slm), {} indexes (.sli), and {} corpora (.slc).",
                command("train"),
                command("index"),
                command("prepare")
            );
            return Err(Error::stored(name, problem));
        }
        let failed = |cause| Error::read(&name, cause);
        let mut file = WatchedFile::open(path).map_err(failed)?;
        let len = file.file().metadata().map_err(failed)?.len() as usize;
        let header = read_header(&mut file).map_err(failed)?;
        let metadata = serde_json::from_slice::<Metadata>(&header[8..]).ok();
        let metadata = metadata
            .filter(|metadata| len.checked_sub(header.len()) == Some(metadata.data_len()))
            .ok_or_else(|| damaged(&name, "it is cut short, or its header is broken"))?;

        let place = metadata.info(CHECKSUMS).map(|info| info.data_offsets);
        let checksum_bytes = place.map_or(0, |(_, end)| end);
        let extent = header.len() + checksum_bytes..len;
        let mut checksums = vec![0; checksum_bytes / size_of::<u64>()];
        let is_placed = !checksums.is_empty() && place == Some((0, size_of_val(&checksums[..])));
        if is_placed {
            let read = file.read_exact(bytemuck::cast_slice_mut(&mut checksums));
            file.check_unchanged().and(read).map_err(failed)?;
        }
        if !is_placed || checksums.remove(0) != checksum(&header) {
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
        let block_bytes = envelope.block_bytes();
        let is_covered = block_bytes.is_power_of_two()
            && (MIN_BLOCK_BYTES..=BLOCK_BYTES).contains(&block_bytes)
            && checksums.len() == extent.len().div_ceil(block_bytes);
        if !is_covered {
            return Err(damaged(&name, "its checksums do not cover its data"));
        }
        Ok(Self {
            blocks: Blocks::new(name, file, extent, block_bytes, checksums),
            metadata,
            envelope,
            checksum_bytes,
        })
    }

    pub fn kind(&self) -> &str {
        &self.envelope.kind
    }

    /// The description that was saved with the tensors, if the file is of one of these kinds.
    /// `needed` is what an error calls them.
    pub fn content<T: DeserializeOwned>(&self, kinds: &[&str], needed: &str) -> Result<T> {
        if !kinds.contains(&self.kind()) {
            return Err(wrong_kind(&self.blocks.name, self.kind(), needed));
        }
        T::deserialize(&self.envelope.content).map_err(|cause| self.damaged(cause))
    }

    /// Checks all of the data against the checksums, and keeps none of it.
    pub fn verify(&self) -> Result<()> {
        self.blocks.verify(0..self.blocks.len())
    }

    /// The bytes of all its tensors but these.
    pub fn bytes_without(&self, names: &[&str]) -> usize {
        let tensors = names.iter().filter_map(|name| self.metadata.info(name));
        let bytes = tensors.map(|tensor| tensor.data_offsets.1 - tensor.data_offsets.0);
        self.metadata.data_len() - bytes.sum::<usize>()
    }

    pub fn has(&self, name: &str) -> bool {
        self.metadata.info(name).is_some()
    }

    /// Copies a tensor out of the file.
    pub fn read<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        self.read_into(name, |len| Ok(bytemuck::zeroed_vec(len)))
    }

    /// Copies a tensor into the room that `allocate` makes for its number of values.
    pub(super) fn read_into<T: Element, Room: DerefMut<Target = [T]>>(
        &self,
        name: &str,
        allocate: impl FnOnce(usize) -> Result<Room>,
    ) -> Result<Room> {
        let bytes = self.locate::<T>(name)?;
        let mut values = allocate(bytes.len() / size_of::<T>())?;
        let out = bytemuck::cast_slice_mut(&mut values);
        self.blocks.read(bytes.start, out).map(|()| values)
    }

    pub fn damaged(&self, detail: impl Display) -> Error {
        damaged(&self.blocks.name, detail)
    }

    /// A tensor's bytes, counted from the first block.
    pub(super) fn locate<T: Element>(&self, name: &str) -> Result<Range<usize>> {
        let info = self.metadata.info(name).filter(|t| t.dtype == T::DTYPE);
        let offsets = info.map(|tensor| tensor.data_offsets);
        offsets
            .filter(|(start, _)| *start >= self.checksum_bytes)
            .map(|(start, end)| start - self.checksum_bytes..end - self.checksum_bytes)
            .ok_or_else(|| self.damaged(format_args!("it has no tensor `{name}`")))
    }
}

/// The length field and the JSON after it, or as much of that as there is.
fn read_header(file: &mut WatchedFile) -> io::Result<Vec<u8>> {
    /// The limit of safetensors, which keeps a damaged length from reading a whole corpus.
    const MAX_HEADER_BYTES: u64 = 100_000_000;
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let stated = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
    let mut header = length.to_vec();
    file.take(stated).read_to_end(&mut header).map(|_| header)
}
