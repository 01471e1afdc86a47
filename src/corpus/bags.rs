//! Documents as sorted lists of a model's word ids.

use std::ops::Range;

use rayon::prelude::*;

use super::KnownWords;
use crate::compute::random::{Stream, another, below};

/// Every document of a corpus, in order, with a word id repeated for each time that it occurs.
pub(crate) struct Bags {
    offsets: Vec<usize>,
    pub words: Vec<u32>,
    /// One more than the largest id that `words` may hold.
    pub vocabulary_size: usize,
}

impl Bags {
    pub fn new(known: &KnownWords, vocabulary_size: usize) -> Self {
        let lengths = known.lengths();
        let mut words = vec![0; lengths.iter().sum()];
        let mut rest = words.as_mut_slice();
        let mut offsets = vec![0];
        let mut bags = Vec::with_capacity(lengths.len());
        for length in lengths {
            offsets.push(offsets[bags.len()] + length);
            bags.extend(rest.split_off_mut(..length));
        }
        bags.into_par_iter()
            .enumerate()
            .for_each(|(document, bag)| {
                bag.iter_mut()
                    .zip(known.of(document))
                    .for_each(|(slot, id)| *slot = id);
                bag.sort_unstable();
            });
        Self {
            offsets,
            words,
            vocabulary_size,
        }
    }

    /// Documents of 1 to `longest` tokens with no structure but a few frequent words.
    pub fn scattered(documents: usize, longest: u32, vocabulary_size: u32) -> Self {
        let stream = Stream::new(0, 0);
        let (mut offsets, mut words) = (vec![0], Vec::new());
        for _ in 0..documents {
            let start = words.len();
            for _ in 0..=below(stream.at(!(start as u32)), longest) {
                let random = stream.at(words.len() as u32);
                words.push(below(another(random), 1 + below(random, vocabulary_size)));
            }
            words[start..].sort_unstable();
            offsets.push(words.len());
        }
        Self {
            offsets,
            words,
            vocabulary_size: vocabulary_size as usize,
        }
    }

    pub fn document_count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn span(&self, document: usize) -> Range<usize> {
        self.offsets[document]..self.offsets[document + 1]
    }

    /// Where each document that has words lies in `words`.
    pub fn filled_spans(&self) -> impl Iterator<Item = Range<usize>> {
        let spans = self.offsets.windows(2).map(|pair| pair[0]..pair[1]);
        spans.filter(|span| !span.is_empty())
    }

    /// How often each word occurs in all.
    pub fn word_totals(&self) -> Vec<usize> {
        let mut totals = vec![0; self.vocabulary_size];
        self.words.iter().for_each(|&w| totals[w as usize] += 1);
        totals
    }
}
