//! The buffers of the chain's state: tokens, and the word table in tiles of whole words.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::layout::Layout;
use crate::Result;
use crate::compute::gpu::{Gpu, tiles};
use crate::models::lda::gibbs::schedule::Piece;
use crate::models::lda::gibbs::{Chain, WordTopics};

/// In 4-byte values.
pub(super) const PIECE_LEN: usize = size_of::<DevicePiece>() / 4;

/// Twin: `Piece` in shaders/gibbs/layout.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DevicePiece {
    document: [u32; 2],
    tokens: [u32; 2],
    cursor: u32,
    shift: u32,
}

impl DevicePiece {
    /// For a piece whose document starts at `place` in the buffers.
    pub fn new(piece: Piece, place: usize) -> Self {
        let moved = |position: u32| position - piece.document_start + place as u32;
        Self {
            document: [piece.document_start, piece.document_end].map(moved),
            tokens: [piece.start, piece.end].map(moved),
            cursor: moved(piece.start),
            shift: piece
                .shift
                .wrapping_add(piece.document_start)
                .wrapping_sub(place as u32),
        }
    }

    /// For tokens that are only to be counted.
    pub fn of_span(span: Range<usize>) -> Self {
        Self {
            tokens: [span.start as u32, span.end as u32],
            ..Self::zeroed()
        }
    }

    pub fn tokens(&self) -> Range<usize> {
        self.tokens[0] as usize..self.tokens[1] as usize
    }
}

pub(super) struct Tokens {
    pub words: wgpu::Buffer,
    /// Each token's slot as the table counts it.
    pub frozen: wgpu::Buffer,
    /// Each token's latest draw.
    pub drawn: wgpu::Buffer,
    pub pieces: wgpu::Buffer,
}

impl Tokens {
    pub fn new(tokens: usize, pieces: usize, gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            words: gpu.zeros(tokens)?,
            frozen: gpu.zeros(tokens)?,
            drawn: gpu.zeros(tokens)?,
            pieces: gpu.zeros(PIECE_LEN * pieces)?,
        })
    }

    /// In the order of the kernels' bindings.
    pub fn all(&self) -> [&wgpu::Buffer; 4] {
        [&self.words, &self.frozen, &self.drawn, &self.pieces]
    }
}

pub(super) struct Tile {
    pub words: Range<usize>,
    pub table: wgpu::Buffer,
    /// With many topics, what the sampler reads in place of the table.
    pub lists: Option<wgpu::Buffer>,
}

impl Tile {
    pub fn all(chain: &Chain, layout: Layout, gpu: &Gpu) -> Result<Vec<Self>> {
        let mut room = chain.word_totals();
        for entries in &mut room {
            *entries = if layout.is_sparse() {
                chain.topics.min(*entries)
            } else {
                0
            };
        }
        let sizes = room
            .iter()
            .map(|entries| layout.row_len().max(2 * (1 + entries)));
        let tile = |words: Range<usize>| {
            let lists = layout
                .is_sparse()
                .then(|| empty_lists(&room[words.clone()], gpu));
            Ok(Self {
                table: gpu.zeros(words.len() * layout.row_len())?,
                lists: lists.transpose()?,
                words,
            })
        };
        tiles(sizes, gpu.tile_len()).into_iter().map(tile).collect()
    }

    pub fn read_into(&self, counts: &mut WordTopics, layout: Layout, gpu: &Gpu) -> Result<()> {
        if let Some(lists) = &self.lists {
            let lists: Vec<[u32; 2]> = gpu.read(lists)?;
            for &[start, len] in &lists[..self.words.len()] {
                let list = lists.iter().skip(start as usize).take(len as usize);
                counts.push_word(list.map(|&[slot, count]| (layout.topic_in(slot), count)));
            }
        } else {
            let slots: Vec<usize> = (0..layout.topics).map(|k| layout.slot_of(k)).collect();
            for row in gpu.read::<u32>(&self.table)?.chunks(layout.row_len()) {
                counts.push_word(slots.iter().map(|&slot| row[slot]).enumerate());
            }
        }
        Ok(())
    }
}

/// A head for each word, followed by the room for its entries.
fn empty_lists(room: &[usize], gpu: &Gpu) -> Result<wgpu::Buffer> {
    let mut end = room.len();
    let heads = room.iter().map(|entries| {
        end += entries;
        [(end - entries) as u32, 0]
    });
    let heads: Vec<[u32; 2]> = heads.collect();
    let lists = gpu.zeros(2 * end)?;
    gpu.write(&lists, &heads)?;
    Ok(lists)
}
