//! Which tokens are sampled together. It depends on the corpus alone, never on the engine.
//!
//! A slice is one group of [`Bags`].
//! A document's tokens must be drawn one after another, so a long one would hold up its slice on a
//! wide machine. It is therefore cut into pieces that go to consecutive slices.

use std::cmp::Reverse;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::corpus::{Bags, LEAST_GROUPS};

const PIECE_TOKENS: usize = 1024;

/// Positions in [`Bags::words`]: the tokens to sample, and the document around them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Piece {
    pub document_start: u32,
    pub document_end: u32,
    pub start: u32,
    pub end: u32,
    /// Added to a position, it gives the token's place in the corpus, which is its random counter.
    pub shift: u32,
}

impl Piece {
    pub fn document(self) -> Range<usize> {
        self.document_start as usize..self.document_end as usize
    }

    pub fn tokens(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub(super) struct Schedule {
    /// Each has its longest piece first, and no document is in one twice.
    pub slices: Vec<Vec<Piece>>,
}

impl Schedule {
    pub fn new(bags: &Bags) -> Self {
        let count = bags.groups.len();
        let mut slices = vec![Vec::new(); count];
        for (number, group) in bags.groups.iter().enumerate() {
            for own in group.documents.clone() {
                let document = bags.span(own..own + 1);
                let shift = bags.origins[own].position.wrapping_sub(document.start) as u32;
                // Each piece recounts its whole document, so their number has a bound.
                let pieces = document.len().div_ceil(PIECE_TOKENS).min(LEAST_GROUPS);
                let cut = |piece: usize| (document.start + document.len() * piece / pieces) as u32;
                for piece in 0..pieces {
                    slices[(number + piece) % count].push(Piece {
                        document_start: cut(0),
                        document_end: cut(pieces),
                        start: cut(piece),
                        end: cut(piece + 1),
                        shift,
                    });
                }
            }
        }
        for slice in &mut slices {
            slice.sort_by_key(|piece| Reverse(piece.tokens().len()));
        }
        Self { slices }
    }
}
