//! The chain's state on the device, cut up to fit bindings: tokens into shards of whole documents,
//! and the word table into tiles of whole words.

use std::ops::Range;

use super::layout::{Layout, UNCOUNTED};
use crate::Result;
use crate::compute::gpu::{Gpu, tiles};
use crate::models::lda::gibbs::Chain;
use crate::models::lda::gibbs::WordTopics;

/// A slice of a shard is one dispatch, which a slow GPU must still finish well inside a second.
const MOST_SHARD_TOKENS: usize = 1 << 25;
/// A piece and its cursor, in 4-byte values.
const PIECE_LEN: usize = 5;

pub(super) struct Shard {
    pub first_position: usize,
    pub words: wgpu::Buffer,
    /// Each token's slot as the table counts it.
    pub frozen: wgpu::Buffer,
    /// Each token's latest draw.
    pub drawn: wgpu::Buffer,
    pub pieces: wgpu::Buffer,
    pub slices: Vec<ShardSlice>,
}

/// The part of a slice that lies in one shard.
pub(super) struct ShardSlice {
    pub pieces: Range<usize>,
    pub tokens: usize,
    pub longest: usize,
}

impl Shard {
    /// Uploads the chain's first assignments as draws that have yet to be counted.
    pub fn all(chain: &Chain, layout: Layout, gpu: &Gpu) -> Result<Vec<Self>> {
        let bags = chain.bags;
        let sizes = bags.filled_spans().map(|span| span.len().max(PIECE_LEN));
        let groups = tiles(sizes, gpu.tile_len().min(MOST_SHARD_TOKENS));
        let slot_of: Vec<u32> = (0..chain.topics)
            .map(|k| layout.slot_of(k) as u32)
            .collect();
        let mut slots = chain.first_assignments().map(|k| slot_of[usize::from(k)]);
        let (mut documents, mut start) = (bags.filled_spans(), 0);
        let shards = groups.into_iter().map(|group| {
            let tokens: usize = documents.by_ref().take(group.len()).map(|d| d.len()).sum();
            let span = start..start + tokens;
            start = span.end;
            let (pieces, slices) = pieces_in(chain, &span);
            Ok(Self {
                first_position: span.start,
                words: gpu.storage(&bags.words[span])?,
                frozen: gpu.storage(&vec![UNCOUNTED; tokens])?,
                drawn: gpu.storage(&Vec::from_iter(slots.by_ref().take(tokens)))?,
                pieces: gpu.storage(&pieces)?,
                slices,
            })
        });
        shards.collect()
    }
}

fn pieces_in(chain: &Chain, span: &Range<usize>) -> (Vec<[u32; PIECE_LEN]>, Vec<ShardSlice>) {
    let mut pieces = Vec::new();
    let slices = chain.schedule.slices.iter().map(|slice| {
        let (first, mut tokens, mut longest) = (pieces.len(), 0, 0);
        for p in slice.iter().filter(|p| span.contains(&p.tokens().start)) {
            let positions = [p.document_start, p.document_end, p.start, p.end, p.start];
            pieces.push(positions.map(|position| position - span.start as u32));
            tokens += p.tokens().len();
            longest = longest.max(p.tokens().len());
        }
        ShardSlice {
            pieces: first..pieces.len(),
            tokens,
            longest,
        }
    });
    let slices = slices.collect();
    (pieces, slices)
}

pub(super) struct Tile {
    pub words: Range<usize>,
    pub table: wgpu::Buffer,
    /// With many topics, what the sampler reads in place of the table.
    pub lists: Option<wgpu::Buffer>,
}

impl Tile {
    pub fn all(chain: &Chain, layout: Layout, gpu: &Gpu) -> Result<Vec<Self>> {
        let mut room = chain.bags.word_totals();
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
