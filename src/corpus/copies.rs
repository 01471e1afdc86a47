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

    /// For each document, the one in `other` that has its id and its tokens.
    pub fn places_in(&self, other: &Self) -> Result<Vec<Option<usize>>> {
        let mut by_id = HashMap::<&str, Vec<usize>>::default();
        other
            .ids
            .iter()
            .enumerate()
            .for_each(|(place, id)| by_id.entry(id).or_default().push(place));
        let (ours, theirs) = (self.tokens()?, other.tokens()?);
        let place = |document: usize| {
            let words = || {
                ours[self.span(document)]
                    .iter()
                    .map(|&word| &self.words[word as usize])
            };
            let is_same = |&place: &usize| {
                words().eq(theirs[other.span(place)]
                    .iter()
                    .map(|&word| &other.words[word as usize]))
            };
            by_id
                .get(&self.ids[document])?
                .iter()
                .copied()
                .find(is_same)
        };
        Ok((0..self.document_count()).map(place).collect())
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
