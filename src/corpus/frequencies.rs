//! How often words occur, and in how many documents.

use rayon::prelude::*;

use super::Corpus;
use crate::Result;
use crate::progress::tracked;
use crate::store::Charge;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Frequency {
    pub tokens: u64,
    pub documents: u64,
}

impl Corpus {
    /// For each of `len` groups, into which `group_of` sorts the corpus's words.
    pub(crate) fn frequencies<Groups: IntoIterator<Item = usize>>(
        &self,
        len: usize,
        group_of: impl Fn(u32) -> Groups + Sync,
    ) -> Result<Vec<Frequency>> {
        /// Each has a tally of every group.
        const MAX_PARTS: usize = 4;
        let tokens = self.tokens()?;
        let documents = self.document_count();
        let most = rayon::current_num_threads().min(MAX_PARTS);
        let parts = (tokens.len() / (16 * len.max(1))).clamp(1, most);
        let charge = Charge::hold(((parts - 1) * len * size_of::<(Frequency, usize)>()) as u64);
        let parts = if charge.is_ok() { parts } else { 1 };
        let count = |part: usize| {
            let mut tallies = vec![(Frequency::default(), usize::MAX); len];
            let own = documents * part / parts..documents * (part + 1) / parts;
            for document in tracked("counting words", own) {
                for group in tokens[self.span(document)]
                    .iter()
                    .flat_map(|&word| group_of(word))
                {
                    let (frequency, last_seen) = &mut tallies[group];
                    frequency.tokens += 1;
                    frequency.documents += u64::from(*last_seen != document);
                    *last_seen = document;
                }
            }
            tallies
        };
        let parts: Vec<_> = (0..parts).into_par_iter().map(count).collect();
        let sum = |group: usize| Frequency {
            tokens: parts.iter().map(|part| part[group].0.tokens).sum(),
            documents: parts.iter().map(|part| part[group].0.documents).sum(),
        };
        Ok((0..len).map(sum).collect())
    }
}
