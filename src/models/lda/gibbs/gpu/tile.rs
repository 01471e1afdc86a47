//! The word table, in tiles of whole words that each fit a binding.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::layout::Layout;
use crate::Result;
use crate::compute::gpu::{Buffer, Gpu};
use crate::compute::slices::tiles;
use crate::models::lda::gibbs::WordTopics;

/// Four entries of a word's list, or a word's head. Twin: shaders/gibbs/lists.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Chunk {
    topics: [u32; 4],
    counts: [u32; 4],
}

const CHUNK_LEN: usize = size_of::<Chunk>() / 4;

pub(super) struct Tile {
    pub words: Range<usize>,
    pub table: Buffer<u32>,
    /// With many topics, what the sampler reads in place of the table.
    pub lists: Option<Buffer<Chunk>>,
}

/// The chunks that a word with this many tokens may need, with its head.
fn list_room(layout: Layout, word_total: usize) -> usize {
    let lanes = layout.lanes.count as usize;
    match word_total.min(layout.topics).div_ceil(4) {
        _ if !layout.is_sparse() => 0,
        chunks if chunks <= lanes => 1 + chunks,
        chunks => 1 + chunks.next_multiple_of(lanes),
    }
}

impl Tile {
    pub fn bytes_of_all(layout: Layout, word_totals: &[usize]) -> u64 {
        let of_word =
            |&total: &usize| 4 * (layout.row_len() + CHUNK_LEN * list_room(layout, total)) as u64;
        word_totals.iter().map(of_word).sum()
    }

    pub fn all(gpu: &Gpu, layout: Layout, word_totals: &[usize]) -> Result<Vec<Self>> {
        let rooms = Vec::from_iter(word_totals.iter().map(|&total| list_room(layout, total)));
        let sizes = rooms
            .iter()
            .map(|room| layout.row_len().max(CHUNK_LEN * room));
        let tile = |words: Range<usize>| {
            let lists = layout
                .is_sparse()
                .then(|| empty_lists(gpu, &rooms[words.clone()]));
            Ok(Self {
                table: gpu.buffer(words.len() * layout.row_len())?,
                lists: lists.transpose()?,
                words,
            })
        };
        tiles(sizes, gpu.tile_len()).into_iter().map(tile).collect()
    }

    pub fn read_into(&self, counts: &mut WordTopics, layout: Layout) -> Result<()> {
        let Some(lists) = &self.lists else {
            for row in self.table.read()?.chunks(layout.row_len()) {
                counts.push_word(row[..layout.topics].iter().copied().enumerate());
            }
            return Ok(());
        };
        let lists = lists.read()?;
        let lanes = layout.lanes.count as usize;
        for head in &lists[..self.words.len()] {
            let [start, entries, ..] = head.topics.map(|value| value as usize);
            let chunks = entries.min(layout.topics).div_ceil(4);
            let each = chunks.div_ceil(lanes);
            // A list that a faulty card has spoilt comes out short, which the caller notices.
            let in_order = (0..chunks)
                .filter_map(|chunk| lists.get(start + chunk % each * lanes + chunk / each));
            let pairs = in_order.flat_map(|chunk| {
                chunk
                    .topics
                    .map(|topic| topic as usize)
                    .into_iter()
                    .zip(chunk.counts)
            });
            let mut row = Vec::from_iter(pairs.filter(|&(topic, _)| topic < layout.topics));
            row.sort_unstable();
            counts.push_word(row);
        }
        Ok(())
    }
}

/// A head for each word, followed by the room for all their chunks.
fn empty_lists(gpu: &Gpu, rooms: &[usize]) -> Result<Buffer<Chunk>> {
    let mut end = rooms.len();
    let heads = Vec::from_iter(rooms.iter().map(|room| {
        let start = end;
        end += room - 1;
        Chunk {
            topics: [start as u32, 0, 0, 0],
            ..Chunk::zeroed()
        }
    }));
    let lists = gpu.buffer(end)?;
    lists.write(&heads).map(|()| lists)
}
