//! Documents that have the same tokens in the same order. One without words is never a copy.

use foldhash::HashMap;

use super::Corpus;
use crate::{Event, Observer, Result};

/// For a document's entry in a table that is doubling, and its place in the result.
const BYTES_PER_DOCUMENT: usize = 96;

impl Corpus {
    /// For each document, the first that it is a copy of, or itself.
    pub(super) fn originals(&self) -> Result<Vec<usize>> {
        self.require("finding the copies among", BYTES_PER_DOCUMENT)?;
        let tokens = self.tokens()?;
        let mut first = HashMap::default();
        let original = |(document, span): (usize, std::ops::Range<usize>)| match &tokens[span] {
            [] => document,
            tokens => *first.entry(tokens).or_insert(document),
        };
        Ok(self.spans().enumerate().map(original).collect())
    }

    /// For each document, the first in `other` that has the same tokens. Ids are not compared, since
    /// those of plain lines change when the lines are pasted into another file.
    pub fn places_in(&self, other: &Self) -> Result<Vec<Option<usize>>> {
        other.require("finding the copies among", BYTES_PER_DOCUMENT)?;
        let ours = self.tokens()?;
        let theirs = other.tokens()?;
        let mut first = HashMap::default();
        for (place, span) in other.spans().enumerate() {
            first.entry(&theirs[span]).or_insert(place);
        }
        let ids: HashMap<&str, u32> = other.words.iter().zip(0..).collect();
        let ids = Vec::from_iter(self.words.iter().map(|word| ids.get(word).copied()));
        let place = |span: std::ops::Range<usize>| {
            let tokens: Option<Vec<u32>> =
                ours[span].iter().map(|&word| ids[word as usize]).collect();
            first
                .get(&tokens.filter(|tokens| !tokens.is_empty())?[..])
                .copied()
        };
        Ok(self.spans().map(place).collect())
    }

    /// As [`places_in`](Self::places_in), but a document with the very same precomputed vector comes
    /// first. Texts that differ only in punctuation, or that have no words, are told apart by that.
    pub(crate) fn own_places_in(&self, other: &Self) -> Result<Vec<Option<usize>>> {
        let mut places = self.places_in(other)?;
        if let Some((ours, theirs)) = self.vectors().zip(other.vectors()) {
            for (place, by_vector) in places.iter_mut().zip(ours.places_in(theirs)) {
                *place = by_vector.or(*place);
            }
        }
        Ok(places)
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
