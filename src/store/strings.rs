//! Many short strings in two flat arrays, the same in memory as in a file.

use std::fmt;
use std::sync::Arc;

use super::{
    Array, Container, ContainerWriter, Paged, PagedLists, PagedStrings, Spill, offsets_cover,
};
use crate::{Error, Result};

/// A list of strings, such as words or ids, packed into one buffer. `&strings[i]` is one of them.
#[derive(Clone)]
pub struct Strings(Storage);

#[derive(Clone)]
enum Storage {
    Owned {
        text: String,
        offsets: Vec<u64>,
    },
    Shared {
        text: Array<u8>,
        offsets: Array<u64>,
    },
}

impl Default for Strings {
    fn default() -> Self {
        Self(Storage::Owned {
            text: String::new(),
            offsets: vec![0],
        })
    }
}

impl Strings {
    /// Collects strings that may outgrow the memory budget.
    pub(crate) fn spilling(strings: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut all = StringsBuilder::new(0)?;
        strings
            .into_iter()
            .try_for_each(|string| all.push(string.as_ref()))?;
        Ok(all.finish())
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.parts().1.len() - 1
    }

    /// Whether the list has no strings.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Goes through the strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    /// Adds a string at the end. A list that shares its storage is copied first.
    pub fn push(&mut self, string: &str) {
        match &mut self.0 {
            Storage::Owned { text, offsets } => {
                text.push_str(string);
                offsets.push(text.len() as u64);
            }
            Storage::Shared { .. } => *self = self.iter().chain([string]).collect(),
        }
    }

    #[inline]
    fn parts(&self) -> (&[u8], &[u64]) {
        match &self.0 {
            Storage::Owned { text, offsets } => (text.as_bytes(), offsets),
            Storage::Shared { text, offsets } => (text, offsets),
        }
    }

    pub(crate) fn add_to<'a>(&'a self, writer: &mut ContainerWriter<'a>, name: &str) {
        let (text, offsets) = self.parts();
        writer.add(&format!("{name}.text"), text);
        writer.add(&format!("{name}.offsets"), offsets);
    }

    pub(crate) fn paged(&self) -> PagedStrings<'_> {
        let (text, offsets) = self.parts();
        PagedStrings(PagedLists::new(
            Paged::Borrowed(offsets),
            Paged::Borrowed(text),
        ))
    }

    /// Copies them out of the file, within the memory budget.
    pub(crate) fn load(file: &Arc<Container>, name: &str) -> Result<Self> {
        let offsets = Array::<u64>::load(file, &format!("{name}.offsets"))?;
        let text = Array::load(file, &format!("{name}.text"))?;
        if !str::from_utf8(&text).is_ok_and(|text| cuts(&offsets, text)) {
            return Err(not_strings(file, name));
        }
        Ok(Self(Storage::Shared { text, offsets }))
    }

    /// Copies them into memory, where they are faster to index.
    pub(crate) fn read(file: &Arc<Container>, name: &str) -> Result<Self> {
        let offsets: Vec<u64> = file.read(&format!("{name}.offsets"))?;
        match String::from_utf8(file.read(&format!("{name}.text"))?) {
            Ok(text) if cuts(&offsets, &text) => Ok(Self(Storage::Owned { text, offsets })),
            _ => Err(not_strings(file, name)),
        }
    }
}

/// Whether `offsets` cut all of `text` into strings.
fn cuts(offsets: &[u64], text: &str) -> bool {
    offsets_cover(offsets, text.len())
        && offsets.iter().all(|&at| text.is_char_boundary(at as usize))
}

fn not_strings(file: &Container, name: &str) -> Error {
    file.damaged(format_args!("`{name}` is not a list of strings"))
}

/// For strings that may outgrow the memory budget.
pub(crate) struct StringsBuilder {
    text: Spill<u8>,
    offsets: Spill<u64>,
}

impl StringsBuilder {
    /// It starts with `len` empty ones.
    pub fn new(len: usize) -> Result<Self> {
        Ok(Self {
            text: Spill::default(),
            offsets: Spill::zeroed(len + 1)?,
        })
    }

    pub fn push(&mut self, string: &str) -> Result<()> {
        self.text.extend_from_slice(string.as_bytes())?;
        self.offsets.push(self.text.len() as u64)
    }

    pub fn finish(self) -> Strings {
        Strings(Storage::Shared {
            text: self.text.into(),
            offsets: self.offsets.into(),
        })
    }
}

impl std::ops::Index<usize> for Strings {
    type Output = str;

    #[inline]
    fn index(&self, index: usize) -> &str {
        let span = |offsets: &[u64]| offsets[index] as usize..offsets[index + 1] as usize;
        match &self.0 {
            Storage::Owned { text, offsets } => &text[span(offsets)],
            Storage::Shared { text, offsets } => {
                str::from_utf8(&text[span(offsets)]).unwrap_or_default()
            }
        }
    }
}

impl PartialEq for Strings {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for Strings {}

impl fmt::Debug for Strings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|s| all.push(s.as_ref()));
        all
    }
}
