//! semlat's own files: a checksummed safetensors container, and writes that lose nothing.
//!
//! docs/files.md gives the layout.

mod access;
mod array;
pub(crate) mod atomic;
mod blocks;
mod budget;
mod claim;
mod draft;
mod lazy;
mod lock;
mod machine;
pub(crate) mod memory;
mod ownership;
mod paged;
mod reader;
mod rescue;
mod room;
mod spill;
mod strings;
mod target;
mod watch;
mod write_behind;
mod writer;

pub use access::Access;
pub(crate) use array::Array;
pub(crate) use atomic::write_atomically;
pub(crate) use budget::thread_pool;
pub use budget::{Budget, run_observed};
pub use claim::Claim;
pub(crate) use draft::Draft;
pub(crate) use lazy::LazyTensor;
pub use lock::remove_drafts;
pub use memory::require_table;
pub(crate) use memory::{
    Charge, FEWER_DOCUMENTS, require_memory, reserve_memory, reserve_table, size_to_ask_for,
    zeroed_table,
};
#[cfg(feature = "plot")]
pub(crate) use ownership::PNG_SOFTWARE;
pub(crate) use ownership::{ResultKind, is_exported};
pub(crate) use paged::{ListCursor, Paged, PagedLists, PagedStrings, StringCursor};
pub(crate) use reader::{Container, FileKind, file_kind, wrong_kind};
pub use room::check_writable;
pub(crate) use room::{MIN_BYTES_PER_WORD, check_room, free_space};
pub(crate) use spill::Spill;
pub use strings::Strings;
pub(crate) use strings::StringsBuilder;
pub(crate) use target::{is_stream, resolve};
pub(crate) use watch::{Changed, WatchedFile};
pub(crate) use writer::ContainerWriter;

use safetensors::Dtype;
use serde::{Deserialize, Serialize};

const _: () = assert!(
    cfg!(target_endian = "little"),
    "files are read without swapping bytes"
);

/// The newest layout that this release writes and reads.
const FORMAT_VERSION: u32 = 2;

/// The data that one checksum covers, unless the file names a smaller size.
const BLOCK_BYTES: usize = 1 << 20;
const MIN_BLOCK_BYTES: usize = 1 << 13;
/// The kind of a search index's file.
pub(crate) const INDEX_KIND: &str = "index";
const METADATA_KEY: &str = "semlat";
/// The first tensor: a CRC-32 of the header, then one for each block of the data after it.
const CHECKSUMS: &str = "checksums";

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    block_bytes: Option<usize>,
    content: T,
}

impl<T> Envelope<T> {
    fn block_bytes(&self) -> usize {
        self.block_bytes.unwrap_or(BLOCK_BYTES)
    }
}

/// A type that tensors can hold.
pub(crate) trait Element: bytemuck::Pod + Send + Sync {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($rust:ty => $dtype:ident),*) => {
        $(impl Element for $rust {
            const DTYPE: Dtype = Dtype::$dtype;
        })*
    };
}
elements!(u8 => U8, u16 => U16, u32 => U32, u64 => U64, half::f16 => F16, f32 => F32, f64 => F64);

/// Whether `offsets` cut `0..len` into consecutive ranges.
pub(crate) fn offsets_cover(offsets: &[u64], len: usize) -> bool {
    offsets.first() == Some(&0) && offsets.last() == Some(&(len as u64)) && offsets.is_sorted()
}
