//! How often words occur, and in how many documents.

use super::Corpus;
use crate::Result;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Frequency {
    pub tokens: u64,
    pub documents: u64,
}

impl Corpus {
    /// For each of `len` groups, into which `group_of` sorts the corpus's words.
    pub(crate) fn frequencies(
        &self,
        len: usize,
        group_of: impl Fn(u32) -> Option<usize>,
    ) -> Result<Vec<Frequency>> {
        let (tokens, mut tallies) = (
            self.tokens()?,
            vec![(Frequency::default(), usize::MAX); len],
        );
        for (document, span) in self.spans().enumerate() {
            for group in tokens[span].iter().filter_map(|&word| group_of(word)) {
                let (frequency, last_seen) = &mut tallies[group];
                frequency.tokens += 1;
                frequency.documents += u64::from(*last_seen != document);
                *last_seen = document;
            }
        }
        Ok(tallies
            .into_iter()
            .map(|(frequency, _)| frequency)
            .collect())
    }
}
