//! Only the counts on the device. A slice's documents pass through it a part at a time, and the
//! changes go back up as a list, with those of the other processes.

use std::ops::Range;

use super::tokens::{PieceRecord, RECORD_LEN, Token, Tokens};
use super::{Residency, Tables};
use crate::Result;
use crate::compute::gpu::{Gpu, halving};
use crate::compute::random::Stream;
use crate::compute::slices::tiles;
use crate::models::lda::gibbs::document_counts::{DocumentCounts, Gain};
use crate::models::lda::gibbs::schedule::Piece;
use crate::models::lda::gibbs::statistics::WordCounts;
use crate::models::lda::gibbs::{Chain, Change, Sampler, WordTopics};
use crate::models::topic::Priors;
use crate::store::Spill;

/// Changes that are applied as one piece.
const CHANGES_TOGETHER: usize = 256;

pub(super) struct StreamedSampler<'a> {
    chain: &'a Chain<'a>,
    tables: Tables,
    buffers: Tokens,
    topics: Spill<u16>,
    document_counts: DocumentCounts,
}

/// Some pieces side by side, each with its document's stored counts, or else with its whole document.
#[derive(Default)]
struct Packed {
    words: Vec<u32>,
    topics: Vec<Token>,
    records: Vec<PieceRecord>,
    document_counts: Vec<i32>,
}

/// The tokens that go up for a piece.
fn sent_tokens(piece: Piece) -> Range<usize> {
    piece.row().map_or(piece.document(), |_| piece.tokens())
}

/// The most values that a piece takes in any one buffer.
fn size(piece: Piece, width: usize) -> usize {
    sent_tokens(piece)
        .len()
        .max(piece.row().map_or(0, |_| width))
        .max(RECORD_LEN)
}

impl<'a> StreamedSampler<'a> {
    pub fn new(chain: &'a Chain<'a>, gpu: &Gpu) -> Result<Self> {
        let width = chain.topics.next_multiple_of(4);
        let sizes = |slice: &'a Vec<Piece>| slice.iter().map(move |&piece| size(piece, width));
        let slices = chain.schedule.slices.iter();
        let least = slices.clone().flat_map(sizes).fold(RECORD_LEN, usize::max);
        let useful = slices
            .map(|slice| sizes(slice).sum())
            .fold(CHANGES_TOGETHER, usize::max);
        let tables = Tables::new(
            chain,
            gpu,
            Residency::Streamed,
            Tokens::bytes(least, least / RECORD_LEN, least),
        )?;
        let most = useful.min(gpu.tile_len()).min(tables.dispatch_tokens());
        let buffers = halving(most, least, |capacity| {
            let buffers = Tokens::new(gpu, capacity, capacity / RECORD_LEN, capacity)?;
            // Each part's dispatches take a little more.
            tables.draws(&buffers, &(0..0)).map(|_| buffers)
        })?;

        let mut topics = Spill::zeroed(chain.bags.words.len())?;
        topics
            .iter_mut()
            .zip(chain.first_assignments())
            .for_each(|(to, topic)| *to = topic);
        let mut sampler = Self {
            chain,
            tables,
            buffers,
            document_counts: DocumentCounts::new(&chain.schedule, width, &topics)?,
            topics,
        };
        chain.visit_first_tokens(|tokens| sampler.apply(tokens, true))?;
        sampler.end_slice()?;
        sampler.finish().map(|()| sampler)
    }

    fn pack(&self, pieces: &[Piece]) -> Packed {
        let mut packed = Packed::default();
        for &piece in pieces {
            let sent = sent_tokens(piece);
            let place = packed.words.len() + piece.tokens().start - sent.start;
            let counts = piece.row().map(|row| {
                let start = packed.document_counts.len();
                packed
                    .document_counts
                    .extend_from_slice(self.document_counts.row(row));
                start
            });
            packed.records.push(PieceRecord::new(piece, place, counts));
            packed
                .words
                .extend_from_slice(&self.chain.bags.words[sent.clone()]);
            packed
                .topics
                .extend(self.topics[sent].iter().copied().map(Token::settled_in));
        }
        packed
    }

    /// Returns the places of its pieces.
    fn send(&self, packed: &Packed) -> Result<Range<usize>> {
        self.buffers.words.write(&packed.words)?;
        self.buffers.topics.write(&packed.topics)?;
        self.buffers.records.write(&packed.records)?;
        self.buffers
            .document_counts
            .write(&packed.document_counts)?;
        Ok(0..packed.records.len())
    }

    /// Draws for a slice, and returns the changes, which the table has yet to get.
    fn draw(&mut self, slice: &[Piece]) -> Result<Vec<Change>> {
        let width = self.document_counts.width;
        let cuts = tiles(
            slice.iter().map(|&piece| size(piece, width)),
            self.buffers.words.len(),
        );
        let mut parts = cuts.into_iter().map(|part| &slice[part]);
        let mut next = parts.next().map(|part| (part, self.pack(part)));
        let mut changes = Vec::new();
        let mut gains = Vec::new();
        while let Some((part, packed)) = next {
            let draws = self.tables.draws(&self.buffers, &self.send(&packed)?)?;
            self.tables.commands.submit(&draws)?;
            // The next part is packed while the GPU draws.
            next = parts.next().map(|part| (part, self.pack(part)));
            let drawn = self
                .tables
                .drawn_topics(&self.buffers.topics.read_range(0..packed.topics.len())?)?;
            for (piece, record) in part.iter().zip(&packed.records) {
                let first_change = changes.len();
                for (place, topic) in record.tokens().zip(&mut self.topics[piece.tokens()]) {
                    let word = packed.words[place];
                    let to = drawn[place];
                    let from = std::mem::replace(topic, to);
                    changes.extend((from != to).then_some(Change { word, from, to }));
                }
                if let Some(row) = piece.row() {
                    let gain = |topic: u16, tokens| Gain {
                        cell: row * width + usize::from(topic),
                        tokens,
                    };
                    let own = changes[first_change..].iter();
                    gains
                        .extend(own.flat_map(|change| [gain(change.from, -1), gain(change.to, 1)]));
                }
            }
        }
        self.document_counts.add(gains.into_iter());
        Ok(changes)
    }

    fn apply(&mut self, changes: &[Change], is_first: bool) -> Result<()> {
        for changes in changes.chunks(self.buffers.words.len()) {
            let token = |change: &Change| Token {
                frozen: change.from,
                drawn: change.to,
            };
            let record = |start: usize| {
                PieceRecord::of_span(start..changes.len().min(start + CHANGES_TOGETHER))
            };
            let pieces = self.send(&Packed {
                words: changes.iter().map(|change| change.word).collect(),
                topics: changes.iter().map(token).collect(),
                records: (0..changes.len())
                    .step_by(CHANGES_TOGETHER)
                    .map(record)
                    .collect(),
                document_counts: Vec::new(),
            })?;
            let dispatches = self.tables.changes(&self.buffers, &pieces, is_first)?;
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
            for changes in chain.communicator.gather(&own) {
                self.apply(&changes, false)?;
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

    fn word_counts(&self) -> Result<Option<WordCounts>> {
        self.tables.word_counts()
    }

    fn word_topics(&self) -> Result<WordTopics> {
        self.tables.word_topics()
    }
}
