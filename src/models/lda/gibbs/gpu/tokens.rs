//! Some documents on the device: their tokens, their pieces, and the stored counts of the long ones.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::layout::NOT_STORED;
use crate::Result;
use crate::compute::gpu::{Binding, Buffer, Gpu};
use crate::models::lda::gibbs::schedule::Piece;

/// In 4-byte values.
pub(super) const RECORD_LEN: usize = size_of::<PieceRecord>() / 4;

/// Twin: `PieceRecord` in shaders/gibbs/layout.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PieceRecord {
    document: [u32; 2],
    tokens: [u32; 2],
    shift: u32,
    era: u32,
    counts: u32,
    pub digest: u32,
}

impl PieceRecord {
    /// For a piece whose tokens start at `place`, with its document's stored counts at `counts`.
    ///
    /// With those, the rest of the document need not be there, and only its length has a meaning.
    pub fn new(piece: Piece, place: usize, counts: Option<usize>) -> Self {
        let moved = |span: Range<usize>| {
            let offset = place.wrapping_sub(piece.start);
            [span.start, span.end].map(|position| position.wrapping_add(offset) as u32)
        };
        Self {
            document: moved(piece.document()),
            tokens: moved(piece.tokens()),
            shift: (piece.origin as u32).wrapping_sub(place as u32),
            era: (piece.origin >> 32) as u32,
            counts: counts.map_or(NOT_STORED, |start| start as u32),
            digest: 0,
        }
    }

    /// For tokens whose changes are only to be applied to the word table.
    pub fn of_span(span: Range<usize>) -> Self {
        Self {
            tokens: [span.start as u32, span.end as u32],
            counts: NOT_STORED,
            ..Self::zeroed()
        }
    }

    pub fn tokens(&self) -> Range<usize> {
        self.tokens[0] as usize..self.tokens[1] as usize
    }

    /// The place in the corpus of the piece's first token.
    pub fn origin(&self) -> u64 {
        u64::from(self.era) << 32 | u64::from(self.tokens[0].wrapping_add(self.shift))
    }
}

/// Twin: `token_of` in shaders/gibbs/layout.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Token {
    /// The topic that the counts have it in.
    pub frozen: u16,
    pub drawn: u16,
}

impl Token {
    pub fn settled_in(topic: u16) -> Self {
        Self {
            frozen: topic,
            drawn: topic,
        }
    }
}

pub(super) struct Tokens {
    pub words: Buffer<u32>,
    pub topics: Buffer<Token>,
    pub records: Buffer<PieceRecord>,
    pub document_counts: Buffer<i32>,
}

impl Tokens {
    pub fn bytes(tokens: usize, pieces: usize, count_cells: usize) -> u64 {
        4 * (2 * tokens + RECORD_LEN * pieces + count_cells) as u64
    }

    pub fn new(gpu: &Gpu, tokens: usize, pieces: usize, count_cells: usize) -> Result<Self> {
        Ok(Self {
            words: gpu.buffer(tokens)?,
            topics: gpu.buffer(tokens)?,
            records: gpu.buffer(pieces)?,
            document_counts: gpu.buffer(count_cells)?,
        })
    }

    /// In the order of the kernels' bindings.
    pub fn all(&self) -> [&dyn Binding; 4] {
        [
            &self.words,
            &self.topics,
            &self.records,
            &self.document_counts,
        ]
    }
}
