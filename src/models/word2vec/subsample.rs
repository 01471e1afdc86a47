//! Thinning out frequent words afresh for each epoch. As in word2vec, a word with a part f of the
//! tokens keeps sqrt(s/f) + s/f of them.

use std::ops::Range;

use rayon::prelude::*;

use super::schedule::{Epoch, FIRST};
use crate::compute::cache::ask_for_huge_pages;
use crate::compute::random::Stream;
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
    corpus
        .tokens()?
        .iter()
        .for_each(|&token| counts[token as usize] += 1);
    let (mut kept, mut tokens) = (0.0, 0);
    for (fate, count) in fates.iter().zip(counts).filter(|(fate, _)| fate.chance > 0) {
        kept += count as f64 * f64::from(fate.chance) / 2f64.powi(31);
        tokens += count;
    }
    Ok((fates, kept, tokens))
}

impl Epoch {
    /// Replaces the tokens with a fresh sample of these documents'.
    pub fn subsample(
        &mut self,
        corpus: &Corpus,
        documents: Range<usize>,
        fates: &[Fate],
        stream: Stream,
    ) -> Result<()> {
        const DOCUMENTS_TOGETHER: usize = 256;
        let (all, mut start) = (corpus.tokens()?, 0);
        self.tokens = Spill::zeroed(
            documents
                .clone()
                .map(|document| corpus.span(document).len())
                .sum(),
        )?;
        ask_for_huge_pages(&mut self.tokens);
        let (mut rest, mut parts) = (&mut self.tokens[..], Vec::new());
        for first in documents.clone().step_by(DOCUMENTS_TOGETHER) {
            let part = first..documents.end.min(first + DOCUMENTS_TOGETHER);
            let len = corpus.span(part.end - 1).end - corpus.span(first).start;
            let room = rest.split_off_mut(..len);
            parts.push((part, start, room.unwrap_or_default()));
            start += len;
        }
        let filled = parts.into_par_iter().map(|(part, start, kept)| {
            let mut len = 0;
            for span in part.map(|document| corpus.span(document)) {
                let first = len;
                for (position, &token) in span.clone().zip(&all[span]) {
                    let fate = fates[token as usize];
                    kept[len] = fate.word;
                    len += usize::from(stream.at(position as u32) >> 1 < fate.chance);
                }
                match len - first {
                    ..2 => len = first,
                    _ => kept[first] |= FIRST,
                }
            }
            start..start + len
        });
        let mut len = 0;
        for span in filled.collect::<Vec<_>>() {
            self.tokens.copy_within(span.clone(), len);
            len += span.len();
        }
        self.tokens.truncate(len);
        Ok(())
    }
}
