//! Thinning out frequent words afresh for each epoch. As in word2vec, a word with a part f of the
//! tokens keeps sqrt(s/f) + s/f of them.

use std::ops::Range;

use rayon::prelude::*;

use super::pieces;
use super::schedule::FIRST;
use crate::compute::cache::ask_for_huge_pages;
use crate::compute::random::Stream;
use crate::compute::slices::split_mut;
use crate::progress::{CHUNK_LEN, tracked};
use crate::store::Spill;
use crate::{Corpus, Result, Vocabulary};

/// What becomes of the tokens of one of the corpus's words.
#[derive(Clone, Copy, Default)]
pub(super) struct Fate {
    pub word: u32,
    /// A token is kept with this chance in 2^31.
    pub chance: u32,
}

/// Returns the fate of each of the corpus's words, the tokens that an epoch expects to keep, and the
/// known tokens.
pub(super) fn fates_of(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    sample: f64,
) -> Result<(Vec<Fate>, f64, u64)> {
    let all = vocabulary.counts().iter().sum::<u64>() as f64;
    let fate = |word: u32| {
        let ratio = sample * all / vocabulary.counts()[word as usize] as f64;
        let chance = if sample == 0.0 {
            1.0
        } else {
            (ratio.sqrt() + ratio).min(1.0)
        };
        Fate {
            word,
            chance: (chance * 2f64.powi(31)).ceil() as u32,
        }
    };
    let words = vocabulary.map(corpus)?.into_iter();
    let fates: Vec<Fate> = words
        .map(|word| word.map(fate).unwrap_or_default())
        .collect();
    let mut counts = vec![0u64; fates.len()];
    for tokens in tracked("counting words", corpus.tokens()?.chunks(CHUNK_LEN)) {
        tokens.iter().for_each(|&token| counts[token as usize] += 1);
    }
    let mut kept = 0.0;
    let mut tokens = 0;
    for (fate, count) in fates.iter().zip(counts).filter(|(fate, _)| fate.chance > 0) {
        kept += count as f64 * f64::from(fate.chance) / 2f64.powi(31);
        tokens += count;
    }
    Ok((fates, kept, tokens))
}

/// Draws one epoch's sample of some documents' tokens. It may do so in parts, which change nothing.
pub(super) struct Subsampler<'a> {
    corpus: &'a Corpus,
    all_tokens: &'a [u32],
    documents: Range<usize>,
    fates: &'a [Fate],
    stream: Stream,
    next_document: usize,
    /// It has room for every token, and the first `len` are the sample so far.
    kept: Spill<u32>,
    len: usize,
}

impl<'a> Subsampler<'a> {
    pub fn new(
        corpus: &'a Corpus,
        documents: Range<usize>,
        fates: &'a [Fate],
        stream: Stream,
    ) -> Result<Self> {
        let lengths = documents
            .clone()
            .map(|document| corpus.span(document).len());
        let mut kept = Spill::zeroed(lengths.sum())?;
        ask_for_huge_pages(&mut kept);
        Ok(Self {
            corpus,
            all_tokens: corpus.tokens()?,
            next_document: documents.start,
            documents,
            fates,
            stream,
            kept,
            len: 0,
        })
    }

    /// Goes on until `done` of the documents' `parts` are sampled.
    pub fn advance_to(&mut self, done: usize, parts: usize) {
        const DOCUMENTS_TOGETHER: usize = 256;
        let end = self.documents.start + self.documents.len() * done / parts;
        let groups = Vec::from_iter(pieces(self.next_document..end, DOCUMENTS_TOGETHER));
        let room = |group: &Range<usize>| {
            self.corpus.span(group.end - 1).end - self.corpus.span(group.start).start
        };
        let mut kept = std::mem::take(&mut self.kept);
        let rooms = split_mut(&mut kept[self.len..], groups.iter().map(room));
        let filled = rooms.into_par_iter().zip(&groups);
        let lengths: Vec<usize> = filled
            .map(|(room, group)| self.sample(group.clone(), room))
            .collect();
        let mut start = self.len;
        for (group, len) in groups.iter().zip(lengths) {
            kept.copy_within(start..start + len, self.len);
            self.len += len;
            start += room(group);
        }
        self.kept = kept;
        self.next_document = end;
    }

    /// Returns how many tokens it kept.
    fn sample(&self, documents: Range<usize>, kept: &mut [u32]) -> usize {
        let mut len = 0;
        for span in documents.map(|document| self.corpus.span(document)) {
            let first = len;
            for (position, &token) in span.clone().zip(&self.all_tokens[span]) {
                let fate = self.fates[token as usize];
                kept[len] = fate.word;
                len += usize::from(self.stream.at(position as u32) >> 1 < fate.chance);
            }
            match len - first {
                ..2 => len = first,
                _ => kept[first] |= FIRST,
            }
        }
        len
    }

    /// The whole sample, as [`Epoch::tokens`](super::Epoch::tokens).
    pub fn finish(mut self) -> Spill<u32> {
        self.advance_to(1, 1);
        self.kept.truncate(self.len);
        self.kept
    }
}
