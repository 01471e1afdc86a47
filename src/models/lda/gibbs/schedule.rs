//! Which tokens are sampled together. It depends on the corpus and the number of topics, never on the engine.
//!
//! A slice is one group of [`Bags`].
//! A piece's tokens must be drawn one after another, so a long one would hold up its slice on a wide
//! machine. Documents are therefore cut into pieces that go to consecutive slices.
//!
//! A piece starts from its document's counts. A short document is recounted for that. A long one has its
//! counts [stored](super::document_counts), and may have several pieces in a slice, which do not see
//! each other's draws until it ends.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use crate::compute::random::Stream;
use crate::corpus::{Bags, MIN_GROUPS};

pub(super) const PIECE_TOKENS: usize = 256;
/// A [`Piece::row`] for a document that is recounted.
const NO_ROW: u32 = u32::MAX;

/// Some consecutive tokens of one document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Piece {
    /// The first token's place in the corpus, which its random number comes from.
    pub origin: u64,
    /// Its place in [`Bags::words`].
    pub start: usize,
    len: u32,
    /// The document's tokens before the piece.
    earlier: u32,
    document_len: u32,
    row: u32,
}

impl Piece {
    /// Where its document lies in [`Bags::words`].
    #[inline(always)]
    pub fn document(self) -> Range<usize> {
        let start = self.start - self.earlier as usize;
        start..start + self.document_len as usize
    }

    /// Where it lies in [`Bags::words`].
    #[inline(always)]
    pub fn tokens(self) -> Range<usize> {
        self.start..self.start + self.len as usize
    }

    /// The random number of the token at `position`, in the sweep that has this stream.
    #[inline(always)]
    pub fn random(self, stream: Stream, position: usize) -> u32 {
        let counter = (self.origin as u32).wrapping_add((position - self.start) as u32);
        stream.in_era_of(self.origin).at(counter)
    }

    /// The document's place in [`Schedule::stored`], if its counts are stored.
    #[inline(always)]
    pub fn row(self) -> Option<usize> {
        (self.row != NO_ROW).then_some(self.row as usize)
    }
}

/// A document whose counts are stored.
pub(super) struct StoredDocument {
    pub tokens: Range<usize>,
    /// Whether some slice has more than one of its pieces.
    pub is_shared: bool,
}

pub(super) struct Schedule {
    /// Each has its longest piece first.
    pub slices: Vec<Vec<Piece>>,
    /// In the order of their positions.
    pub stored: Vec<StoredDocument>,
}

impl Schedule {
    pub fn new(bags: &Bags, topics: usize) -> Self {
        let count = bags.groups.len();
        let mut slices = Vec::from_iter(slice_lengths(bags).into_iter().map(Vec::with_capacity));
        let mut stored = Vec::new();
        for (number, group) in bags.groups.iter().enumerate() {
            for own in group.documents.clone() {
                let document = bags.span(own..own + 1);
                let pieces = document.len().div_ceil(PIECE_TOKENS);
                let mut row = NO_ROW;
                if document.len() > longest_recounted(topics) {
                    row = stored.len() as u32;
                    stored.push(StoredDocument {
                        tokens: document.clone(),
                        is_shared: pieces > count,
                    });
                }
                let cut = |piece: usize| document.len() * piece / pieces;
                for piece in 0..pieces {
                    let earlier = cut(piece);
                    slices[(number + piece) % count].push(Piece {
                        origin: bags.origins[own].position + earlier as u64,
                        start: document.start + earlier,
                        len: (cut(piece + 1) - earlier) as u32,
                        earlier: earlier as u32,
                        document_len: document.len() as u32,
                        row,
                    });
                }
            }
        }
        slices
            .par_iter_mut()
            .for_each(|slice| slice.sort_by_key(|piece| Reverse(piece.tokens().len())));
        Self { slices, stored }
    }

    /// Upper bounds on the pieces and on the stored documents of a corpus.
    pub fn bounds(tokens: u64, documents: u64, topics: usize) -> [u64; 2] {
        [
            documents + tokens / PIECE_TOKENS as u64,
            documents.min(tokens / longest_recounted(topics) as u64),
        ]
    }
}

/// The pieces in each slice. In a large corpus they are most of the memory, so none is reserved in vain.
fn slice_lengths(bags: &Bags) -> Vec<usize> {
    let count = bags.groups.len();
    let mut lengths = vec![0; count];
    for (number, group) in bags.groups.iter().enumerate() {
        for own in group.documents.clone() {
            let pieces = bags.span(own..own + 1).len().div_ceil(PIECE_TOKENS);
            (0..pieces).for_each(|piece| lengths[(number + piece) % count] += 1);
        }
    }
    lengths
}

/// Counts are stored from two tokens for each topic, which bounds their memory. They must also be stored
/// if two pieces could meet in a slice, since engines draw in place and a recount would see that.
fn longest_recounted(topics: usize) -> usize {
    (2 * topics).clamp(PIECE_TOKENS, PIECE_TOKENS * MIN_GROUPS)
}
