//! Only the counts on the device. A slice's documents pass through it a part at a time, and the
//! changes go back up as a list, with those of the team's other members.

use std::ops::Range;

use super::buffers::{DevicePiece, PIECE_LEN, Tokens};
use super::layout::UNCOUNTED;
use super::{Tables, dispatch_tokens};
use crate::compute::gpu::tiles;
use crate::compute::random::Stream;
use crate::models::lda::gibbs::schedule::Piece;
use crate::models::lda::gibbs::{Chain, Change, Sampler, WordTopics};
use crate::models::topic::Priors;
use crate::store::Spill;
use crate::{Error, Result};

/// A token's word, its two slots, and room for pieces.
const TOKEN_BYTES: u64 = 16;
/// Changes that one workgroup applies.
const CHANGES_TOGETHER: usize = 1024;

pub(super) struct StreamedSampler<'a> {
    chain: &'a Chain<'a>,
    tables: Tables,
    buffers: Tokens,
    /// In tokens.
    capacity: usize,
    slot_of: Vec<u32>,
    topics: Spill<u16>,
}

/// The documents of some pieces, side by side.
#[derive(Default)]
struct Packed {
    words: Vec<u32>,
    slots: Vec<u32>,
    pieces: Vec<DevicePiece>,
}

fn size(piece: &Piece) -> usize {
    piece.document().len().max(PIECE_LEN)
}

impl<'a> StreamedSampler<'a> {
    pub fn new(chain: &'a Chain<'a>, tables: Tables) -> Result<Self> {
        let (gpu, slices) = (&*tables.gpu, &chain.schedule.slices);
        let least = slices
            .iter()
            .flatten()
            .map(size)
            .fold(PIECE_LEN, usize::max);
        let useful = slices
            .iter()
            .map(|slice| slice.iter().map(size).sum())
            .fold(CHANGES_TOGETHER, usize::max);
        gpu.require(
            TOKEN_BYTES * least as u64,
            tables.room,
            "Cut long documents with --chunk-tokens",
        )?;
        let allowed = (tables.room / TOKEN_BYTES) as usize;
        let mut capacity = useful
            .min(allowed)
            .min(gpu.tile_len())
            .min(dispatch_tokens(gpu))
            .max(least);
        let buffers = loop {
            match Tokens::new(capacity, capacity / PIECE_LEN, gpu) {
                Err(Error::GpuMemory(_)) if capacity > least => capacity = least.max(capacity / 2),
                buffers => break buffers?,
            }
        };
        let mut topics = Spill::zeroed(chain.bags.words.len())?;
        topics
            .iter_mut()
            .zip(chain.first_assignments())
            .for_each(|(to, topic)| *to = topic);
        let mut sampler = Self {
            chain,
            slot_of: tables.slots(),
            tables,
            buffers,
            capacity,
            topics,
        };
        chain.visit_first_tokens(|tokens| sampler.apply(tokens, |_| UNCOUNTED))?;
        sampler.end_slice()?;
        sampler.finish().map(|()| sampler)
    }

    fn pack(&self, pieces: &[Piece]) -> Packed {
        let mut packed = Packed::default();
        for &piece in pieces {
            packed
                .pieces
                .push(DevicePiece::new(piece, packed.words.len()));
            packed
                .words
                .extend_from_slice(&self.chain.bags.words[piece.document()]);
            packed.slots.extend(
                self.topics[piece.document()]
                    .iter()
                    .map(|&topic| self.slot_of[usize::from(topic)]),
            );
        }
        packed
    }

    fn send(&self, packed: &Packed) -> Result<Range<usize>> {
        let gpu = &self.tables.gpu;
        gpu.write(&self.buffers.words, &packed.words)?;
        gpu.write(&self.buffers.frozen, &packed.slots)?;
        gpu.write(&self.buffers.pieces, &packed.pieces)?;
        Ok(0..packed.pieces.len())
    }

    /// Draws for a slice, and returns the changes, which the table has yet to get.
    fn draw(&mut self, slice: &[Piece]) -> Result<Vec<Change>> {
        let mut parts = tiles(slice.iter().map(size), self.capacity)
            .into_iter()
            .map(|part| &slice[part]);
        let (mut next, mut changes) =
            (parts.next().map(|part| (part, self.pack(part))), Vec::new());
        while let Some((part, packed)) = next {
            let draws =
                self.tables
                    .draws(&self.buffers, &self.send(&packed)?, part[0].tokens().len())?;
            self.tables.commands.submit(&draws)?;
            // While the GPU draws.
            next = parts.next().map(|part| (part, self.pack(part)));
            let drawn: Vec<u32> = self.tables.gpu.read(&self.buffers.drawn)?;
            for (piece, placed) in part.iter().zip(&packed.pieces) {
                let (words, topics) = (
                    &packed.words[placed.tokens()],
                    &mut self.topics[piece.tokens()],
                );
                for ((&word, topic), to) in words
                    .iter()
                    .zip(topics)
                    .zip(self.tables.topics_in(&drawn[placed.tokens()])?)
                {
                    let from = std::mem::replace(topic, to);
                    changes.extend((from != to).then_some(Change { word, from, to }));
                }
            }
        }
        Ok(changes)
    }

    /// `frozen` gives a change's old slot from that of its old topic.
    fn apply(&mut self, changes: &[Change], frozen: fn(u32) -> u32) -> Result<()> {
        for changes in changes.chunks(self.capacity) {
            let slot = |topic: u16| self.slot_of[usize::from(topic)];
            let run = |start: usize| {
                DevicePiece::of_span(start..changes.len().min(start + CHANGES_TOGETHER))
            };
            let pieces = self.send(&Packed {
                words: changes.iter().map(|change| change.word).collect(),
                slots: changes
                    .iter()
                    .map(|change| frozen(slot(change.from)))
                    .collect(),
                pieces: (0..changes.len())
                    .step_by(CHANGES_TOGETHER)
                    .map(run)
                    .collect(),
            })?;
            let drawn = Vec::from_iter(changes.iter().map(|change| slot(change.to)));
            self.tables.gpu.write(&self.buffers.drawn, &drawn)?;
            let dispatches = self.tables.changes(&self.buffers, &pieces)?;
            self.tables.commands.submit(&dispatches)?;
        }
        Ok(())
    }

    fn end_slice(&mut self) -> Result<()> {
        self.tables.commands.submit(&self.tables.build_lists)
    }
}

impl Sampler for StreamedSampler<'_> {
    fn sweep(&mut self, stream: Stream, priors: &Priors) -> Result<()> {
        let chain = self.chain;
        self.tables.begin_sweep(stream, priors)?;
        for (number, slice) in chain.schedule.slices.iter().enumerate() {
            chain.prefetch_after(number, &self.topics);
            self.tables
                .commands
                .submit(std::slice::from_ref(&self.tables.prepare_terms))?;
            let own = self.draw(slice)?;
            // Draws that the system cut short must not reach another member.
            self.finish()?;
            for changes in chain.team.gather(&own) {
                self.apply(&changes, |slot| slot)?;
            }
            self.end_slice()?;
        }
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        self.tables.commands.finish()
    }

    fn visit_assignments(&self, visit: &mut dyn FnMut(usize, &[u16])) -> Result<()> {
        visit(0, &self.topics);
        Ok(())
    }

    fn word_topics(&self) -> Result<WordTopics> {
        self.tables.word_topics()
    }
}
