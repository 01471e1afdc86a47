//! A corpus as a vocabulary sees it, without a copy of its tokens.

use std::ops::Range;

use rayon::prelude::*;

use super::{Corpus, Counts, Vocabulary};
use crate::Result;
use crate::compute::slices::tiles;
use crate::progress::tracked;

pub(crate) struct KnownWords<'a> {
    /// With the vocabulary's phrases joined.
    pub corpus: &'a Corpus,
    /// As it was given, with its columns.
    pub source: &'a Corpus,
    /// Whether the vocabulary's words met no tokeniser.
    pub is_verbatim: bool,
    /// Whether quotations were stripped or kept as they were in the vocabulary's own corpus.
    pub is_read_alike: bool,
    tokens: &'a [u32],
    /// For each of the corpus's words.
    ids: Vec<Option<u32>>,
    /// For each of the corpus's words, the ids of its parts. Empty unless the vocabulary counts those.
    parts: Vec<Box<[u32]>>,
    /// Whether each has any. Few do, and this table is small enough to stay in cache.
    has_parts: Vec<bool>,
    pub min_tokens: usize,
}

impl Vocabulary {
    pub(crate) fn known_words<'a>(&self, source: &'a Corpus) -> Result<KnownWords<'a>> {
        let corpus = self.phrased(source)?;
        let parts = self.map_parts(corpus);
        Ok(KnownWords {
            corpus,
            source,
            is_verbatim: self.is_verbatim(),
            is_read_alike: self.reading().strips_quoted() == source.reading().strips_quoted(),
            ids: self.map(corpus)?,
            has_parts: parts.iter().map(|ids| !ids.is_empty()).collect(),
            parts,
            tokens: corpus.tokens()?,
            min_tokens: 0,
        })
    }

    /// Whether its counts are those of this corpus.
    pub(crate) fn was_built_from(&self, corpus: &Corpus) -> Result<bool> {
        let known = self.known_words(corpus)?;
        let mut counts = vec![0; self.len()];
        let words = (0..corpus.document_count()).flat_map(|document| known.of(document));
        words.for_each(|word| counts[word as usize] += 1);
        Ok(counts == self.counts() && counts.iter().any(|&count| count > 0))
    }
}

impl KnownWords<'_> {
    /// Makes a document with fewer known tokens count as empty.
    pub fn at_least(self, min_tokens: usize) -> Self {
        Self { min_tokens, ..self }
    }

    /// All of a document's tokens, as places among the corpus's words.
    pub fn tokens_of(&self, document: usize) -> &[u32] {
        &self.tokens[self.corpus.span(document)]
    }

    /// A document's word ids in order, however few they are, and then those of its codes' parts.
    pub fn of(&self, document: usize) -> impl Iterator<Item = u32> {
        let words = self.in_span(self.corpus.span(document));
        words.chain(self.parts_of(document))
    }

    /// The word ids of each stretch of a document that holds no punctuation.
    pub fn clauses(&self, document: usize) -> impl Iterator<Item = impl Iterator<Item = u32>> {
        let clauses = self.corpus.breaks.clauses(self.corpus.span(document));
        clauses.map(|clause| self.in_span(clause))
    }

    /// The ids of the parts of a document's codes, such as `covid` for `covid-19`.
    pub fn parts_of(&self, document: usize) -> impl Iterator<Item = u32> {
        let tokens = match self.parts.is_empty() {
            true => &[],
            false => self.tokens_of(document),
        };
        let codes = tokens.iter().filter(|&&word| self.has_parts[word as usize]);
        codes.flat_map(|&word| self.parts[word as usize].iter().copied())
    }

    fn in_span(&self, span: Range<usize>) -> impl Iterator<Item = u32> {
        let tokens = self.tokens[span].iter();
        tokens.filter_map(|&word| self.ids[word as usize])
    }

    /// All of a document's tokens, each with its id if it is known.
    pub fn spelt(&self, document: usize) -> impl Iterator<Item = (&str, Option<u32>)> {
        let tokens = self.tokens_of(document).iter();
        tokens.map(|&word| (&self.corpus.words()[word as usize], self.ids[word as usize]))
    }

    pub fn length(&self, document: usize) -> usize {
        let length = self.of(document).count();
        if length < self.min_tokens { 0 } else { length }
    }

    pub fn lengths(&self) -> Vec<usize> {
        let documents = (0..self.corpus.document_count()).into_par_iter();
        documents.map(|document| self.length(document)).collect()
    }

    /// Fills an empty list with a document's word ids.
    pub fn fill(&self, document: usize, words: &mut Vec<u32>) {
        words.extend(self.of(document));
        if words.len() < self.min_tokens {
            words.clear();
        }
    }

    /// As [`counts`](Self::counts), for more documents than memory may hold.
    pub fn all_counts(&self, documents: Range<usize>) -> Result<Counts> {
        self.counts_of_some(documents, |_| true)
    }

    /// The same, in which the documents that are not kept have no words.
    pub fn counts_of_some(
        &self,
        documents: Range<usize>,
        is_kept: impl Fn(usize) -> bool + Sync,
    ) -> Result<Counts> {
        const TOKENS_TOGETHER: usize = 1 << 20;
        let sizes = documents
            .clone()
            .map(|document| self.corpus.span(document).len() + 1);
        let parts = tracked("counting words", tiles(sizes, TOKENS_TOGETHER).into_iter());
        let fill = |place, words: &mut Vec<u32>| {
            if is_kept(documents.start + place) {
                self.fill(documents.start + place, words);
            }
        };
        Counts::joined(parts.map(|part| Counts::gather(part, fill)))
    }

    pub fn counts(&self, documents: Range<usize>) -> Counts {
        Counts::gather(documents, |document, words| self.fill(document, words))
    }
}
