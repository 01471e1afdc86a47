//! Which words are in more than one text, where copies and the pieces of one text count as one.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use rayon::prelude::*;

use super::{Corpus, Vocabulary};
use crate::Result;
use crate::store::Spill;

/// For each document, a number that it shares only with its copies and with the other pieces of its text.
pub(crate) struct DistinctTexts(Spill<u64>);

/// The texts that something has been seen in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum SeenIn {
    #[default]
    None,
    One(u64),
    Several,
}

impl DistinctTexts {
    pub fn of(corpus: &Corpus) -> Result<Self> {
        let mut texts = Spill::zeroed(corpus.document_count())?;
        if let Some(first_pieces) = corpus.first_pieces() {
            let pairs = texts.iter_mut().zip(corpus.originals()?);
            pairs.for_each(|(text, original)| *text = first_pieces[original] as u64);
        } else {
            // A hash tells copies with no table of all the documents, which the budget could not hold.
            let tokens = corpus.tokens()?;
            let hash = |document| FixedState::default().hash_one(&tokens[corpus.span(document)]);
            let numbered = texts.par_iter_mut().enumerate();
            numbered.for_each(|(document, text)| *text = hash(document));
        }
        Ok(Self(texts))
    }

    pub fn add(&self, seen: &mut SeenIn, document: usize) {
        let own = SeenIn::One(self.0[document]);
        let is_only = *seen == SeenIn::None || *seen == own;
        *seen = if is_only { own } else { SeenIn::Several };
    }

    /// For each of `len` terms, whether several texts have it. `terms_of` gives a document's.
    pub fn shared_terms<Terms: Iterator<Item = u32>>(
        &self,
        len: usize,
        terms_of: impl Fn(usize) -> Terms,
    ) -> Vec<bool> {
        let mut seen = vec![SeenIn::None; len];
        for document in 0..self.0.len() {
            terms_of(document).for_each(|term| self.add(&mut seen[term as usize], document));
        }
        Vec::from_iter(seen.into_iter().map(|seen| seen == SeenIn::Several))
    }

    /// The same for a vocabulary's words and phrases.
    pub fn shared_words(&self, vocabulary: &Vocabulary, corpus: &Corpus) -> Result<Vec<bool>> {
        let known = vocabulary.known_words(corpus)?;
        Ok(self.shared_terms(vocabulary.len(), |document| known.of(document)))
    }
}

impl Vocabulary {
    /// The lowest document count from which every word is in several texts of the corpus.
    pub(crate) fn min_shared_count(&self, corpus: &Corpus) -> Result<u64> {
        let shared = DistinctTexts::of(corpus)?.shared_words(self, corpus)?;
        let counts = self.document_counts().iter().zip(shared);
        let of_single_texts = counts.filter(|(_, is_shared)| !is_shared);
        Ok(of_single_texts
            .map(|(count, _)| count + 1)
            .fold(2, u64::max))
    }
}
