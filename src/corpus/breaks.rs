//! Where punctuation stood among a corpus's tokens, so that no phrase or n-gram crosses it.

use std::ops::Range;

use crate::Result;
use crate::store::{Array, Container, ContainerWriter, Spill};

const TENSOR: &str = "breaks";

/// A bit for each token, set if punctuation stood before it. The bits after the last set one are
/// left out, so a corpus that knows of no punctuation has none.
#[derive(Clone)]
pub(super) struct Breaks(Array<u64>);

impl Default for Breaks {
    fn default() -> Self {
        Self(Vec::new().into())
    }
}

impl From<Vec<u64>> for Breaks {
    fn from(bits: Vec<u64>) -> Self {
        Self(bits.into())
    }
}

impl Breaks {
    #[inline]
    pub fn is_before(&self, token: usize) -> bool {
        (self.0.get(token / 64)).is_some_and(|bits| bits >> (token % 64) & 1 == 1)
    }

    /// The stretches of `span` that hold no punctuation.
    pub fn clauses(&self, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut start = span.start;
        let ends =
            (span.start + 1..=span.end).filter(move |&at| at == span.end || self.is_before(at));
        ends.map(move |end| std::mem::replace(&mut start, end)..end)
    }

    pub fn bits(&self) -> &[u64] {
        &self.0
    }

    pub fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) {
        if !self.0.is_empty() {
            file.add(TENSOR, &self.0);
        }
    }

    pub fn load(file: &Container) -> Result<Self> {
        match file.has(TENSOR) {
            true => Array::load(file, TENSOR).map(Self),
            false => Ok(Self::default()),
        }
    }
}

#[derive(Default)]
pub(super) struct BreaksBuilder(pub Spill<u64>);

impl BreaksBuilder {
    #[inline]
    pub fn add_before(&mut self, token: usize) -> Result<()> {
        while self.0.len() <= token / 64 {
            self.0.push(0)?;
        }
        self.0[token / 64] |= 1 << (token % 64);
        Ok(())
    }

    /// Copies the breaks of the tokens in `span`, which here lie from `start` on.
    pub fn copy(&mut self, from: &Breaks, span: Range<usize>, start: usize) -> Result<()> {
        let mut breaks = span.zip(start..).filter(|&(old, _)| from.is_before(old));
        breaks.try_for_each(|(_, new)| self.add_before(new))
    }

    pub fn finish(self) -> Breaks {
        Breaks(self.0.into())
    }
}
