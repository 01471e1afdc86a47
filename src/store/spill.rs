//! An array that grows with the corpus: in memory while the budget allows, else in a mapped scratch file.

use std::fmt;
use std::io;
use std::ops::{Deref, DerefMut, Range};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;
use memmap2::MmapMut;

use super::budget::{Account, Budget};
use super::memory::Charge;
use crate::message::field;
use crate::{Error, Result};

pub(crate) struct Spill<T> {
    place: Place<T>,
    len: usize,
}

/// Each has room for `len` values or more.
enum Place<T> {
    /// Without a charge, it was in memory before it was a spill, and stays there.
    Memory(Vec<T>, Option<Charge>),
    /// Memory of its own from the system, with a charge, or else a scratch file.
    Mapped(MmapMut, Option<Charge>),
}

impl<T: Pod> Spill<T> {
    pub fn zeroed(len: usize) -> Result<Self> {
        match Charge::hold((len * size_of::<T>()) as u64) {
            Ok(charge) => Ok(Self {
                place: Place::Memory(bytemuck::zeroed_vec(len), Some(charge)),
                len,
            }),
            Err(folder) => Self::in_scratch(&folder, len),
        }
    }

    fn in_scratch(folder: &Path, len: usize) -> Result<Self> {
        let bytes = (len * size_of::<T>()) as u64;
        if let Some(account) = Account::current() {
            account.spilled.fetch_add(bytes, Relaxed);
        }
        let map = map_scratch(folder, bytes).map_err(|cause| {
            let name = format!(
                "a scratch file of {} in {} (see {})",
                bytesize::ByteSize(bytes),
                folder.display(),
                field("scratch")
            );
            Error::write(name, cause)
        })?;
        let place = Place::Mapped(map, None);
        Ok(Self { place, len })
    }

    /// For a copy of a stored corpus or checkpoint. It stays in memory only if it is small beside
    /// the budget, which the model may need nearly all of.
    pub fn leaving_room(len: usize) -> Result<Self> {
        const BUDGET_PARTS: u64 = 8;
        let bytes = (len * size_of::<T>()) as u64;
        match Budget::current().filter(|budget| bytes > budget.bytes / BUDGET_PARTS) {
            Some(budget) => Self::in_scratch(&budget.scratch, len),
            None => Self::in_huge_pages(len),
        }
    }

    /// As [`zeroed`](Self::zeroed), for a copy of a file. With small pages, their faults would
    /// take longer than the copying.
    pub fn in_huge_pages(len: usize) -> Result<Self> {
        const MIN_BYTES: usize = 4 << 20;
        let bytes = len * size_of::<T>();
        if bytes >= MIN_BYTES
            && let Ok(charge) = Charge::hold(bytes as u64)
            && let Ok(map) = MmapMut::map_anon(bytes)
        {
            // It is only advice, so a refusal changes nothing.
            #[cfg(target_os = "linux")]
            drop(map.advise(memmap2::Advice::HugePage));
            let place = Place::Mapped(map, Some(charge));
            return Ok(Self { place, len });
        }
        Self::zeroed(len)
    }

    /// Zeros that take memory only where they are written, to stand in for a huge array.
    #[cfg(all(test, target_os = "linux"))]
    pub fn unreserved(len: usize) -> Self {
        let mut options = memmap2::MmapOptions::new();
        let map = options
            .len(len * size_of::<T>())
            .no_reserve_swap()
            .map_anon();
        let place = Place::Mapped(map.unwrap(), None);
        Self { place, len }
    }

    pub fn extend_from_slice(&mut self, values: &[T]) -> Result<()> {
        let start = self.len;
        let end = self.len + values.len();
        match &mut self.place {
            Place::Memory(room, None) => room.resize(end, T::zeroed()),
            Place::Memory(room, _) if end <= room.len() => {}
            Place::Mapped(room, _) if end * size_of::<T>() <= room.len() => {}
            _ => {
                let mut larger = Self::zeroed(end.max(2 * start))?;
                larger[..start].copy_from_slice(self);
                *self = larger;
            }
        }
        self.len = end;
        self[start..].copy_from_slice(values);
        Ok(())
    }

    pub fn push(&mut self, value: T) -> Result<()> {
        self.extend_from_slice(&[value])
    }

    /// Keeps the room.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Has the system start to read these values, if they are on disk.
    pub fn prefetch(&self, values: Range<usize>) {
        #[cfg(unix)]
        if let Place::Mapped(map, None) = &self.place {
            let size = size_of::<T>();
            // It is only advice, so a refusal changes nothing.
            drop(map.advise_range(
                memmap2::Advice::WillNeed,
                values.start * size,
                values.len() * size,
            ));
        }
        let _ = values;
    }
}

fn map_scratch(folder: &Path, bytes: u64) -> io::Result<MmapMut> {
    let file = tempfile::tempfile_in(folder)?;
    // A full disk is then an error now, and not a signal at some later write.
    match fs4::FileExt::allocate(&file, bytes) {
        Err(cause) if cause.kind() == io::ErrorKind::Unsupported => file.set_len(bytes),
        other => other,
    }?;
    // SAFETY: the file has no name, so nothing but this map can reach it.
    unsafe { MmapMut::map_mut(&file) }
}

impl<T: Pod> Default for Spill<T> {
    fn default() -> Self {
        Self {
            place: Place::Memory(Vec::new(), Charge::hold(0).ok()),
            len: 0,
        }
    }
}

/// It stays in memory, however it grows.
impl<T> From<Vec<T>> for Spill<T> {
    fn from(values: Vec<T>) -> Self {
        Self {
            len: values.len(),
            place: Place::Memory(values, None),
        }
    }
}

impl<T: Pod> Clone for Spill<T> {
    fn clone(&self) -> Self {
        self.to_vec().into()
    }
}

impl<T: Pod> Deref for Spill<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.place {
            Place::Memory(values, _) => &values[..self.len],
            Place::Mapped(map, _) => bytemuck::cast_slice(&map[..self.len * size_of::<T>()]),
        }
    }
}

impl<T: Pod> DerefMut for Spill<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.place {
            Place::Memory(values, _) => &mut values[..self.len],
            Place::Mapped(map, _) => {
                bytemuck::cast_slice_mut(&mut map[..self.len * size_of::<T>()])
            }
        }
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for Spill<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
