//! Many short strings in two flat arrays, the same in memory as in a file.

use super::{Container, ContainerWriter, offsets_cover};
use crate::Result;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Strings {
    text: String,
    offsets: Vec<u64>,
}

impl Default for Strings {
    fn default() -> Self {
        Self {
            text: String::new(),
            offsets: vec![0],
        }
    }
}

impl Strings {
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.offsets.push(self.text.len() as u64);
    }

    pub(crate) fn add_to<'a>(&'a self, writer: &mut ContainerWriter<'a>, name: &str) {
        writer.add(&format!("{name}.text"), self.text.as_bytes());
        writer.add(&format!("{name}.offsets"), &self.offsets);
    }

    pub(crate) fn read(file: &Container, name: &str) -> Result<Self> {
        let offsets = file.read::<u64>(&format!("{name}.offsets"))?;
        String::from_utf8(file.read(&format!("{name}.text"))?)
            .ok()
            .filter(|text| offsets_cover(&offsets, text.len()))
            .filter(|text| offsets.iter().all(|&at| text.is_char_boundary(at as usize)))
            .map(|text| Self { text, offsets })
            .ok_or_else(|| file.damaged(format_args!("`{name}` is not a list of strings")))
    }
}

impl std::ops::Index<usize> for Strings {
    type Output = str;

    #[inline]
    fn index(&self, index: usize) -> &str {
        &self.text[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|s| all.push(s.as_ref()));
        all
    }
}
