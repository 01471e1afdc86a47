//! Writing the container. The same tensors and content always give the same bytes.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use serde::Serialize;

use super::claim::Terms;
use super::draft::write_once;
use super::rescue::rescue;
use super::{
    BLOCK_BYTES, CHECKSUMS, Element, Envelope, FORMAT_VERSION, METADATA_KEY, MIN_BLOCK_BYTES,
    ResultKind,
};
use crate::progress::{CHUNK_LEN, tracked};
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct ContainerWriter<'a> {
    tensors: Vec<(String, Dtype, Cow<'a, [u8]>)>,
    has_small_blocks: bool,
}

impl<'a> ContainerWriter<'a> {
    /// For a file of which small parts are read here and there. Its checksums cover less each.
    pub fn for_random_access() -> Self {
        Self {
            has_small_blocks: true,
            ..Self::default()
        }
    }

    pub fn add<T: Element>(&mut self, name: &str, values: &'a [T]) {
        let bytes = Cow::Borrowed(bytemuck::cast_slice(values));
        self.tensors.push((name.to_owned(), T::DTYPE, bytes));
    }

    /// For values that are made only to be stored.
    pub fn add_owned<T: Element>(&mut self, name: &str, values: impl Iterator<Item = T>) {
        let mut bytes = Vec::with_capacity(values.size_hint().0 * size_of::<T>());
        values.for_each(|value| bytes.extend_from_slice(bytemuck::bytes_of(&value)));
        self.tensors
            .push((name.to_owned(), T::DTYPE, Cow::Owned(bytes)));
    }

    /// The first `used` values of each row of `width`.
    pub fn add_trimmed<T: Element + Sync>(
        &mut self,
        name: &str,
        rows: &[T],
        (used, width): (usize, usize),
    ) {
        let mut bytes = vec![0; rows.len() / width * used * size_of::<T>()];
        let pairs = bytes
            .par_chunks_mut(used * size_of::<T>())
            .zip(rows.par_chunks(width));
        pairs.for_each(|(to, row)| to.copy_from_slice(bytemuck::cast_slice(&row[..used])));
        self.tensors
            .push((name.to_owned(), T::DTYPE, Cow::Owned(bytes)));
    }

    pub fn save(self, path: &Path, kind: &str, content: &impl Serialize) -> Result<()> {
        self.save_with(path, kind, content, || Ok(()))
    }

    /// As [`save`](Self::save), but for work that must not be lost whatever the claim on `path` says.
    pub fn save_or_rescue(self, path: &Path, kind: &str, content: &impl Serialize) -> Result<()> {
        let envelope = self.envelope(kind, content);
        self.finish(path, &envelope, true, || Ok(()))
    }

    /// Runs `before_replacing` once the draft is written. If that fails, the old file stays.
    pub fn save_with(
        self,
        path: &Path,
        kind: &str,
        content: &impl Serialize,
        before_replacing: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let envelope = self.envelope(kind, content);
        let keeps_work = Terms::of(path).keeps_work;
        self.finish(path, &envelope, keeps_work, before_replacing)
    }

    fn envelope<T>(&self, kind: &str, content: T) -> Envelope<T> {
        /// All checksums are read on opening, so blocks grow with the file.
        const MAX_SMALL_BLOCKS: usize = 1 << 16;
        let total: usize = self.tensors.iter().map(|(_, _, bytes)| bytes.len()).sum();
        let small = (total / MAX_SMALL_BLOCKS).next_power_of_two();
        let small = small.clamp(MIN_BLOCK_BYTES, BLOCK_BYTES / 2);
        Envelope {
            version: FORMAT_VERSION,
            kind: kind.to_owned(),
            block_bytes: self.has_small_blocks.then_some(small),
            content,
        }
    }

    fn finish(
        mut self,
        path: &Path,
        envelope: &Envelope<impl Serialize>,
        keeps_work: bool,
        before_replacing: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        // Widest elements first, so that every tensor is aligned without padding.
        self.tensors
            .sort_by_key(|(_, dtype, _)| Reverse(dtype.bitsize()));
        let fill = |path: &Path, out: &mut dyn Write| {
            let written = self.write(out, envelope).and_then(|()| out.flush());
            written.map_err(|cause| Error::write(path.display(), cause))
        };
        let saved = ResultKind::stored_as(&envelope.kind)
            .check_replaces(path)
            .and_then(|()| {
                write_once(path, |out| {
                    fill(path, out).and_then(|()| before_replacing())
                })
            });
        match saved {
            Err(failure) if keeps_work => Err(rescue(path, failure, |place| {
                write_once(place, |out| fill(place, out))
            })),
            saved => saved,
        }
    }

    fn write(&self, out: &mut dyn Write, envelope: &Envelope<impl Serialize>) -> io::Result<()> {
        let mut checksums = vec![0];
        checksums.extend(self.block_checksums(envelope.block_bytes()));
        let header = self.header(checksums.len(), serde_json::to_string(envelope)?)?;
        checksums[0] = u64::from(crc32fast::hash(&header));

        out.write_all(&header)?;
        out.write_all(bytemuck::cast_slice(&checksums))?;
        self.chunks("writing")
            .try_for_each(|bytes| out.write_all(bytes))
    }

    /// The bytes of all tensors, as an activity of that name.
    fn chunks(&self, name: &'static str) -> impl Iterator<Item = &[u8]> {
        let chunks = self
            .tensors
            .iter()
            .flat_map(|(_, _, bytes)| bytes.chunks(CHUNK_LEN));
        tracked(name, Vec::from_iter(chunks).into_iter())
    }

    /// The length field and the JSON after it, padded so that the data starts aligned.
    fn header(&self, checksums: usize, envelope: String) -> io::Result<Vec<u8>> {
        let sizes = self.tensors.iter();
        let sizes = sizes.map(|(name, dtype, bytes)| (name.as_str(), *dtype, bytes.len()));
        let mut end = 0;
        let tensors = std::iter::once((CHECKSUMS, Dtype::U64, checksums * 8))
            .chain(sizes)
            .map(|(name, dtype, bytes)| {
                end += bytes;
                let info = TensorInfo {
                    dtype,
                    shape: vec![bytes * 8 / dtype.bitsize()],
                    data_offsets: (end - bytes, end),
                };
                (name.to_owned(), info)
            });
        let entry = [(METADATA_KEY.to_owned(), envelope)];
        let metadata =
            Metadata::new(Some(entry.into()), tensors.collect()).map_err(io::Error::other)?;
        let mut json = serde_json::to_vec(&metadata)?;
        json.resize(json.len().next_multiple_of(8), b' ');
        Ok([&(json.len() as u64).to_le_bytes()[..], &json].concat())
    }

    fn block_checksums(&self, block_bytes: usize) -> Vec<u64> {
        let mut checksums = Vec::new();
        let mut hasher = crc32fast::Hasher::new();
        let mut filled = 0;
        for mut bytes in self.chunks("making checksums") {
            while let Some(part) = bytes.split_off(..bytes.len().min(block_bytes - filled))
                && !part.is_empty()
            {
                hasher.update(part);
                filled = (filled + part.len()) % block_bytes;
                if filled == 0 {
                    checksums.push(u64::from(std::mem::take(&mut hasher).finalize()));
                }
            }
        }
        checksums.extend((filled > 0).then(|| u64::from(hasher.finalize())));
        checksums
    }
}
