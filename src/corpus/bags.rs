//! Documents as sorted lists of a model's word ids, in groups that a sampler takes one at a time.

use std::ops::Range;

use rayon::prelude::*;

use super::KnownWords;
use crate::Result;
use crate::compute::communicator::{Alone, Communicator};
use crate::compute::random::{Stream, another, below};
use crate::compute::slices::split_mut;
use crate::progress::{CHUNK_LEN, stop_if_cancelled, tracked};
use crate::store::Spill;

/// Fewer make topics more diffuse, and more add only synchronisation.
pub(crate) const MIN_GROUPS: usize = 16;
/// A large corpus gets more groups, which bounds what a step holds.
const GROUP_TOKENS: usize = 1 << 23;

/// One process's share of the documents that have words, with a word id repeated for each time
/// that it occurs.
///
/// Documents are dealt to the groups in turn, which mixes a corpus that is sorted by label. A group
/// lies in one stretch, so that a corpus on disk is read in order. Each member has a part of each.
pub(crate) struct Bags {
    offsets: Vec<usize>,
    pub words: Spill<u32>,
    pub groups: Vec<Group>,
    /// For each document.
    pub origins: Vec<Origin>,
    /// This and the two below cover all processes.
    pub word_totals: Vec<usize>,
    pub all_tokens: usize,
    /// Empty ones included.
    pub all_documents: usize,
}

pub(crate) struct Group {
    pub documents: Range<usize>,
    /// Where those would start in the bags of a lone process.
    pub first_position: usize,
}

/// A document's place in the corpus, and that of its first known token.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub document: usize,
    pub position: u64,
}

impl Bags {
    pub fn new(
        known: &KnownWords,
        vocabulary_size: usize,
        communicator: &dyn Communicator,
    ) -> Result<Self> {
        let fill = |document, bag: &mut [u32]| {
            bag.iter_mut()
                .zip(known.of(document))
                .for_each(|(slot, id)| *slot = id)
        };
        Self::deal(&known.lengths(), fill, vocabulary_size, communicator)
    }

    /// These documents, for a lone process.
    pub fn of_documents(documents: &[Vec<u32>], vocabulary_size: usize) -> Result<Self> {
        let lengths = Vec::from_iter(documents.iter().map(Vec::len));
        let fill = |document: usize, bag: &mut [u32]| bag.copy_from_slice(&documents[document]);
        Self::deal(&lengths, fill, vocabulary_size, &Alone)
    }

    pub fn group_count(tokens: usize) -> usize {
        (tokens / GROUP_TOKENS).max(MIN_GROUPS)
    }

    fn deal(
        lengths: &[usize],
        fill: impl Fn(usize, &mut [u32]) + Sync,
        vocabulary_size: usize,
        communicator: &dyn Communicator,
    ) -> Result<Self> {
        const FILLED_TOGETHER: usize = 1 << 16;
        let filled = Vec::from_iter((0..lengths.len()).filter(|&document| lengths[document] > 0));
        let count = Self::group_count(lengths.iter().sum());
        let mut offsets = vec![0];
        let mut groups = Vec::new();
        let mut is_own = vec![false; filled.len()];
        let starts = Vec::from_iter(filled.iter().scan(0, |end, &document| {
            Some(std::mem::replace(end, *end + lengths[document]))
        }));
        let mut origins = Vec::new();
        let mut all_tokens = 0;
        for group in tracked("dealing documents", 0..count) {
            let members = || {
                (group..filled.len())
                    .step_by(count)
                    .map(|number| (number, lengths[filled[number]]))
            };
            let tokens = members().map(|member| member.1).sum::<usize>();
            let first = offsets.len() - 1;
            let mut start = None;
            let mut before = 0;
            for (number, length) in members() {
                is_own[number] =
                    (before + length / 2) * communicator.size() / tokens == communicator.rank();
                if is_own[number] {
                    start.get_or_insert(all_tokens);
                    origins.push(Origin {
                        document: filled[number],
                        position: starts[number] as u64,
                    });
                    offsets.push(offsets[offsets.len() - 1] + length);
                }
                (before, all_tokens) = (before + length, all_tokens + length);
            }

            groups.push(Group {
                documents: first..offsets.len() - 1,
                first_position: start.unwrap_or(0),
            });
        }

        let mut words = Spill::zeroed(offsets[offsets.len() - 1])?;
        let mut rest = &mut words[..];
        let room = |group: &Group| {
            rest.split_off_mut(..offsets[group.documents.end] - offsets[group.documents.start])
                .unwrap_or_default()
        };
        let mut rooms = Vec::from_iter(groups.iter().map(room));
        for first in tracked("sorting tokens", (0..filled.len()).step_by(FILLED_TOGETHER)) {
            let numbers =
                (first..filled.len().min(first + FILLED_TOGETHER)).filter(|&number| is_own[number]);
            let bags = numbers.filter_map(|number| {
                Some((
                    filled[number],
                    rooms[number % count].split_off_mut(..lengths[filled[number]])?,
                ))
            });
            Vec::from_iter(bags)
                .into_par_iter()
                .for_each(|(document, bag)| {
                    fill(document, bag);
                    bag.sort_unstable();
                });
        }
        Ok(Self {
            word_totals: word_totals(&words, vocabulary_size, communicator),
            offsets,
            words,
            groups,
            origins,
            all_tokens,
            all_documents: lengths.len(),
        })
    }

    /// Gives each token the id that `new_id` returns for its position in the corpus and its word.
    pub fn renumber(
        &mut self,
        vocabulary_size: usize,
        new_id: impl Fn(u64, u32) -> u32 + Sync,
        communicator: &dyn Communicator,
    ) {
        for group in &self.groups {
            let documents = group.documents.clone();
            let span = self.span(documents.clone());
            let offsets = &self.offsets[documents.start..=documents.end];
            let lengths = offsets.windows(2).map(|pair| pair[1] - pair[0]);
            let bags = split_mut(&mut self.words[span], lengths).into_par_iter();
            bags.zip(&self.origins[documents])
                .for_each(|(bag, origin)| {
                    for (word, position) in bag.iter_mut().zip(origin.position..) {
                        *word = new_id(position, *word);
                    }
                    bag.sort_unstable();
                });
        }
        self.word_totals = word_totals(&self.words, vocabulary_size, communicator);
    }

    /// Documents of 1 to `longest` tokens with no structure but a few frequent words.
    #[cfg(test)]
    pub fn scattered(documents: u32, longest: u32, vocabulary_size: u32) -> Result<Self> {
        let length = |document| 1 + below(Stream::new(0, document).at(!0), longest) as usize;
        Self::scattered_with_lengths(&Vec::from_iter((0..documents).map(length)), vocabulary_size)
    }

    /// Documents with no structure but a few frequent words.
    pub fn scattered_with_lengths(lengths: &[usize], vocabulary_size: u32) -> Result<Self> {
        let stream = |document: usize| Stream::new(0, document as u32);
        let fill = |document, bag: &mut [u32]| {
            for (word, random) in bag.iter_mut().zip((0..).map(|at| stream(document).at(at))) {
                *word = below(another(random), 1 + below(random, vocabulary_size));
            }
        };
        Self::deal(lengths, fill, vocabulary_size as usize, &Alone)
    }

    /// The same documents, as if `gap` other tokens lay before them. `words` then no longer fits.
    #[cfg(test)]
    pub fn displaced(mut self, gap: usize) -> Self {
        self.offsets.iter_mut().for_each(|offset| *offset += gap);
        self
    }

    /// About `tokens` of this process's, in whole documents from all over, for a lone process.
    pub fn evenly_spaced(&self, tokens: usize) -> Result<Self> {
        let spans = Vec::from_iter(
            self.spans()
                .step_by(self.words.len().div_ceil(tokens).max(1)),
        );
        let lengths = Vec::from_iter(spans.iter().map(Range::len));
        let fill = |document: usize, bag: &mut [u32]| {
            bag.copy_from_slice(&self.words[spans[document].clone()])
        };
        Self::deal(&lengths, fill, self.vocabulary_size(), &Alone)
    }

    /// One more than the largest id that `words` may hold.
    pub fn vocabulary_size(&self) -> usize {
        self.word_totals.len()
    }

    /// Where these documents lie in `words`.
    pub fn span(&self, documents: Range<usize>) -> Range<usize> {
        stop_if_cancelled();
        self.offsets[documents.start]..self.offsets[documents.end]
    }

    /// Where each document lies in `words`.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.offsets.windows(2).map(|pair| pair[0]..pair[1])
    }

    /// The documents that make up this part of `words`.
    pub fn documents_in(&self, span: Range<usize>) -> Range<usize> {
        let first_from = |position| self.offsets.partition_point(|&start| start < position);
        first_from(span.start)..first_from(span.end)
    }

    /// For each group, where it would lie in the bags of a lone process.
    pub fn whole_spans(&self) -> impl Iterator<Item = Range<usize>> {
        let span = |group: &Group| {
            group.first_position..group.first_position + self.span(group.documents.clone()).len()
        };
        self.groups.iter().map(span)
    }
}

/// The tokens of each word in all processes.
fn word_totals(
    words: &[u32],
    vocabulary_size: usize,
    communicator: &dyn Communicator,
) -> Vec<usize> {
    let mut totals = vec![0usize; vocabulary_size];
    for words in tracked("counting words", words.chunks(CHUNK_LEN)) {
        words.iter().for_each(|&word| totals[word as usize] += 1);
    }
    let mut totals = Vec::from_iter(totals.into_iter().map(|total| total as f64));
    communicator.sum(&mut totals);
    totals.into_iter().map(|total| total as usize).collect()
}
