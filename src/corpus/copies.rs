//! Documents that have the same tokens in the same order. One without words is never a copy.

use foldhash::HashMap;

use super::Corpus;
use crate::{Event, Observer, Result};

impl Corpus {
    /// For each document, the first that it is a copy of, or itself.
    pub(super) fn originals(&self) -> Result<Vec<usize>> {
        let (tokens, mut first) = (self.tokens()?, HashMap::default());
        let original = |(document, span): (usize, std::ops::Range<usize>)| match &tokens[span] {
            [] => document,
            tokens => *first.entry(tokens).or_insert(document),
        };
        Ok(self.spans().enumerate().map(original).collect())
    }

    pub(super) fn without_copies(self, observer: &dyn Observer) -> Result<Self> {
        let originals = self.originals()?;
        let kept: Vec<usize> = (0..originals.len())
            .filter(|&d| originals[d] == d)
            .collect();
        let copies = originals.len() - kept.len();
        observer.report(Event::Deduplicated { copies })?;
        match copies {
            0 => Ok(self),
            _ => self.subset(&kept),
        }
    }
}
