//! Arrays that are used a part at a time, whether they lie in memory or in a file.
//!
//! Unlike a [`LazyTensor`](super::LazyTensor), these keep nothing of what they read. So the cost of
//! a look-up, in time and in memory, does not grow with the file.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::{Array, Container, ContainerWriter, Element, Spill};
use crate::Result;

#[derive(Clone)]
pub(crate) enum Paged<'a, T> {
    Borrowed(&'a [T]),
    Owned(Array<T>),
    Stored {
        file: Arc<Container>,
        bytes: Range<usize>,
    },
}

impl<T> From<Spill<T>> for Paged<'_, T> {
    fn from(values: Spill<T>) -> Self {
        Self::Owned(values.into())
    }
}

impl<T: Element> Paged<'_, T> {
    /// Finds a tensor without touching its bytes.
    pub fn open(file: &Arc<Container>, name: &str) -> Result<Self> {
        Ok(Self::Stored {
            bytes: file.locate::<T>(name)?,
            file: Arc::clone(file),
        })
    }

    /// # Panics
    /// If the values are in a file already.
    pub fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>, name: &str) {
        match self {
            Self::Borrowed(values) => file.add(name, values),
            Self::Owned(values) => file.add(name, values),
            Self::Stored { .. } => unreachable!("only what was just built is saved"),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Borrowed(values) => values.len(),
            Self::Owned(values) => values.len(),
            Self::Stored { bytes, .. } => bytes.len() / size_of::<T>(),
        }
    }

    pub fn cursor(&self) -> Cursor<'_, T> {
        Cursor {
            source: self,
            held: 0..0,
            buffer: Vec::new(),
        }
    }

    /// Fills `out` with the values from `start` on, in parallel. For long stretches.
    pub fn copy_to(&self, start: usize, out: &mut [T]) -> Result<()> {
        assert!(start + out.len() <= self.len());
        match self {
            Self::Borrowed(values) => out.copy_from_slice(&values[start..][..out.len()]),
            Self::Owned(values) => out.copy_from_slice(&values[start..][..out.len()]),
            Self::Stored { file, bytes } => {
                let start = bytes.start + start * size_of::<T>();
                file.blocks.read(start, bytemuck::cast_slice_mut(out))?;
            }
        }
        Ok(())
    }
}

/// One thread's view of a [`Paged`]. It holds the blocks that it read last, so parts that are asked
/// for in rising order cost about one pass at most.
pub(crate) struct Cursor<'a, T> {
    source: &'a Paged<'a, T>,
    /// The file's bytes that the buffer starts with.
    held: Range<usize>,
    /// Of the widest element, so that any tensor is aligned in it as in the file.
    buffer: Vec<u64>,
}

impl<T: Element> Cursor<'_, T> {
    /// A range that a file's values do not cover came from that file, which is therefore damaged.
    #[inline]
    pub fn get(&mut self, values: Range<usize>) -> Result<&[T]> {
        let (file, tensor) = match self.source {
            Paged::Borrowed(all) => return Ok(&all[values]),
            Paged::Owned(all) => return Ok(&all[values]),
            Paged::Stored { file, bytes } => (file, bytes),
        };
        if values.start > values.end || values.end > self.source.len() {
            return Err(file.damaged("one of its parts points outside another"));
        }
        if values.is_empty() {
            return Ok(&[]);
        }
        let start = tensor.start + values.start * size_of::<T>();
        let end = tensor.start + values.end * size_of::<T>();
        if start < self.held.start || end > self.held.end {
            self.fetch(file, start..end)?;
        }
        let bytes: &[u8] = bytemuck::cast_slice(&self.buffer);
        bytemuck::try_cast_slice(&bytes[start - self.held.start..end - self.held.start])
            .map_err(|_| file.damaged("a tensor is not aligned"))
    }

    fn fetch(&mut self, file: &Container, bytes: Range<usize>) -> Result<()> {
        let whole = file.blocks.widened(&bytes);
        let words = whole.len().div_ceil(size_of::<u64>());
        if self.buffer.len() < words {
            self.buffer = vec![0; words];
        }
        self.held = 0..0;
        let out = &mut bytemuck::cast_slice_mut(&mut self.buffer)[..whole.len()];
        file.blocks.read_whole_blocks(whole.start, out)?;
        self.held = whole;
        Ok(())
    }
}

/// Lists of values, one after another, such as the tokens of each document.
#[derive(Clone)]
pub(crate) struct PagedLists<'a, T> {
    /// Where each list starts, and where the last ends.
    offsets: Paged<'a, u64>,
    values: Paged<'a, T>,
}

impl<'a, T: Element> PagedLists<'a, T> {
    pub fn new(offsets: Paged<'a, u64>, values: Paged<'a, T>) -> Self {
        Self { offsets, values }
    }

    pub fn open(file: &Arc<Container>, name: &str) -> Result<Self> {
        Self::open_as(file, name, "values")
    }

    fn open_as(file: &Arc<Container>, name: &str, values: &str) -> Result<Self> {
        let offsets = Paged::open(file, &format!("{name}.offsets"))?;
        if offsets.len() == 0 {
            return Err(file.damaged(format_args!("`{name}` has no offsets")));
        }
        let values = Paged::open(file, &format!("{name}.{values}"))?;
        Ok(Self { offsets, values })
    }

    pub fn add_to<'b>(&'b self, file: &mut ContainerWriter<'b>, name: &str) {
        self.add_as(file, name, "values");
    }

    fn add_as<'b>(&'b self, file: &mut ContainerWriter<'b>, name: &str, values: &str) {
        self.offsets.add_to(file, &format!("{name}.offsets"));
        self.values.add_to(file, &format!("{name}.{values}"));
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of values in all lists.
    pub fn total(&self) -> usize {
        self.values.len()
    }

    pub fn cursor(&self) -> ListCursor<'_, T> {
        ListCursor {
            offsets: self.offsets.cursor(),
            values: self.values.cursor(),
        }
    }
}

pub(crate) struct ListCursor<'a, T> {
    offsets: Cursor<'a, u64>,
    values: Cursor<'a, T>,
}

impl<T: Element> ListCursor<'_, T> {
    /// Where a list lies among all values.
    #[inline]
    pub fn span(&mut self, list: usize) -> Result<Range<usize>> {
        let ends = self.offsets.get(list..list + 2)?;
        Ok(ends[0] as usize..ends[1] as usize)
    }

    #[inline]
    pub fn get(&mut self, list: usize) -> Result<&[T]> {
        let span = self.span(list)?;
        self.values.get(span)
    }
}

/// A list of strings, with the tensors of [`Strings`](super::Strings).
#[derive(Clone)]
pub(crate) struct PagedStrings<'a>(pub PagedLists<'a, u8>);

impl PagedStrings<'_> {
    pub fn open(file: &Arc<Container>, name: &str) -> Result<Self> {
        PagedLists::open_as(file, name, "text").map(Self)
    }

    pub fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>, name: &str) {
        self.0.add_as(file, name, "text");
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn cursor(&self) -> StringCursor<'_> {
        StringCursor(self.0.cursor())
    }
}

impl<'s> FromIterator<&'s str> for PagedStrings<'_> {
    fn from_iter<I: IntoIterator<Item = &'s str>>(strings: I) -> Self {
        let mut text = Vec::new();
        let mut offsets = vec![0];
        for string in strings {
            text.extend_from_slice(string.as_bytes());
            offsets.push(text.len() as u64);
        }
        Self(PagedLists::new(
            Spill::from(offsets).into(),
            Spill::from(text).into(),
        ))
    }
}

pub(crate) struct StringCursor<'a>(ListCursor<'a, u8>);

impl StringCursor<'_> {
    pub fn get(&mut self, index: usize) -> Result<Cow<'_, str>> {
        self.0.get(index).map(|bytes| match str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) => String::from_utf8_lossy(bytes),
        })
    }
}
