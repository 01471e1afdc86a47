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

use crate::corpus::{Bags, MIN_GROUPS};

const PIECE_TOKENS: usize = 256;
/// A [`Piece::row`] for a document that is recounted.
const NO_ROW: u32 = u32::MAX;

/// Positions in [`Bags::words`]: the tokens to sample, and the document around them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Piece {
    pub document_start: u32,
    pub document_end: u32,
    pub start: u32,
    pub end: u32,
    /// Added to a position, it gives the token's place in the corpus, which is its random counter.
    pub shift: u32,
    row: u32,
}

impl Piece {
    pub fn document(self) -> Range<usize> {
        self.document_start as usize..self.document_end as usize
    }

    pub fn tokens(self) -> Range<usize> {
        self.start as usize..self.end as usize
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
        let mut slices = vec![Vec::new(); count];
        let mut stored = Vec::new();
        for (number, group) in bags.groups.iter().enumerate() {
            for own in group.documents.clone() {
                let document = bags.span(own..own + 1);
                let shift = bags.origins[own].position.wrapping_sub(document.start) as u32;
                let pieces = document.len().div_ceil(PIECE_TOKENS);
                let mut row = NO_ROW;
                if document.len() > longest_recounted(topics) {
                    row = stored.len() as u32;
                    stored.push(StoredDocument {
                        tokens: document.clone(),
                        is_shared: pieces > count,
                    });
                }
                let cut = |piece: usize| (document.start + document.len() * piece / pieces) as u32;
                for piece in 0..pieces {
                    slices[(number + piece) % count].push(Piece {
                        document_start: cut(0),
                        document_end: cut(pieces),
                        start: cut(piece),
                        end: cut(piece + 1),
                        shift,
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

/// Counts are stored from two tokens for each topic, which bounds their memory. They must also be stored
/// if two pieces could meet in a slice, since engines draw in place and a recount would see that.
fn longest_recounted(topics: usize) -> usize {
    (2 * topics).clamp(PIECE_TOKENS, PIECE_TOKENS * MIN_GROUPS)
}
