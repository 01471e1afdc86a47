//! All state on the device, in shards of whole documents. A sweep is a fixed list of dispatches.

use std::ops::Range;

use super::buffers::{DevicePiece, PIECE_LEN, Tokens};
use super::layout::{Layout, UNCOUNTED};
use super::{Tables, dispatch_tokens, tally};
use crate::compute::gpu::{Dispatch, tiles};
use crate::compute::random::Stream;
use crate::models::lda::gibbs::schedule::Piece;
use crate::models::lda::gibbs::statistics::Histogram;
use crate::models::lda::gibbs::{Chain, Sampler, WordTopics};
use crate::models::topic::Priors;
use crate::{Error, Result};

/// Bounds the copies on the host.
const MOST_SHARD_TOKENS: usize = 1 << 23;

pub(super) struct Shard {
    first_position: usize,
    tokens: Tokens,
    /// For each slice, what one dispatch takes.
    runs: Vec<Vec<PieceRun>>,
}

struct PieceRun {
    pieces: Range<usize>,
    tokens: usize,
    longest: usize,
}

pub(super) struct ResidentSampler {
    tables: Tables,
    shards: Vec<Shard>,
    /// Each with the tokens that it draws.
    sweep: Vec<(Dispatch, usize)>,
    tally_lens: Option<[usize; 2]>,
}

pub(super) fn bytes(chain: &Chain, layout: Layout) -> u64 {
    let pieces: usize = chain.schedule.slices.iter().map(Vec::len).sum();
    let tokens = chain.bags.words.len();
    let tallies: usize = tally::lens(layout, tokens).iter().flatten().sum();
    4 * (3 * tokens + PIECE_LEN * pieces + tallies) as u64
}

/// With the chain's first assignments as draws that have yet to be counted.
pub(super) fn upload(chain: &Chain, tables: &Tables) -> Result<Vec<Shard>> {
    let (gpu, bags, slot_of) = (&*tables.gpu, chain.bags, tables.slots());
    let mut slots = chain
        .first_assignments()
        .map(|topic| slot_of[usize::from(topic)]);
    let sizes = bags.spans().map(|span| span.len().max(PIECE_LEN));
    let shard = |documents| {
        let span = bags.span(documents);
        let (mut pieces, mut runs) = (Vec::new(), Vec::new());
        for slice in &chain.schedule.slices {
            let own: Vec<Piece> = slice
                .iter()
                .copied()
                .filter(|piece| span.contains(&piece.tokens().start))
                .collect();
            let run = |run: Range<usize>| PieceRun {
                pieces: pieces.len() + run.start..pieces.len() + run.end,
                tokens: own[run.clone()]
                    .iter()
                    .map(|piece| piece.tokens().len())
                    .sum(),
                longest: own[run.start].tokens().len(),
            };
            let cuts = tiles(
                own.iter().map(|piece| piece.tokens().len()),
                dispatch_tokens(gpu),
            );
            runs.push(cuts.into_iter().map(run).collect());
            pieces.extend(
                own.iter()
                    .map(|&piece| DevicePiece::new(piece, piece.document().start - span.start)),
            );
        }
        let tokens = Tokens::new(span.len(), pieces.len(), gpu)?;
        gpu.write(&tokens.words, &bags.words[span.clone()])?;
        gpu.write(&tokens.frozen, &vec![UNCOUNTED; span.len()])?;
        gpu.write(
            &tokens.drawn,
            &Vec::from_iter(slots.by_ref().take(span.len())),
        )?;
        gpu.write(&tokens.pieces, &pieces)?;
        Ok(Shard {
            first_position: span.start,
            tokens,
            runs,
        })
    };
    tiles(sizes, gpu.tile_len().min(MOST_SHARD_TOKENS))
        .into_iter()
        .map(shard)
        .collect()
}

impl ResidentSampler {
    /// Lays out a sweep, and runs its changes once to count the first assignments.
    pub fn new(mut tables: Tables, shards: Vec<Shard>, tokens: usize) -> Result<Self> {
        let mut sweep = Vec::new();
        for slice in 0..shards.first().map_or(0, |shard| shard.runs.len()) {
            sweep.push((tables.prepare_terms.clone(), 0));
            let mut changes = Vec::new();
            for shard in &shards {
                for run in &shard.runs[slice] {
                    let draws = tables.draws(&shard.tokens, &run.pieces, run.longest)?;
                    let each = run.tokens.div_ceil(draws.len());
                    sweep.extend(draws.into_iter().map(|draw| (draw, each)));
                    changes.extend(tables.changes(&shard.tokens, &run.pieces)?);
                }
            }
            tables.commands.submit(&changes)?;
            sweep.extend(
                changes
                    .iter()
                    .chain(&tables.build_lists)
                    .map(|dispatch| (dispatch.clone(), 0)),
            );
        }
        tables.commands.submit(&tables.build_lists)?;
        tables.commands.finish()?;
        Ok(Self {
            tally_lens: tally::lens(tables.layout, tokens),
            tables,
            shards,
            sweep,
        })
    }
}

impl Sampler for ResidentSampler {
    fn sweep(&mut self, stream: Stream, priors: &Priors) -> Result<()> {
        self.tables.begin_sweep(stream, priors)?;
        self.tables.commands.submit_paced(&self.sweep)
    }

    fn finish(&self) -> Result<()> {
        self.tables.commands.finish()
    }

    fn visit_assignments(&self, visit: &mut dyn FnMut(usize, &[u16])) -> Result<()> {
        self.finish()?;
        for shard in &self.shards {
            let slots = self.tables.gpu.read(&shard.tokens.frozen)?;
            visit(shard.first_position, &self.tables.topics_in(&slots)?);
        }
        Ok(())
    }

    fn in_documents(&self) -> Result<Option<Vec<Histogram>>> {
        let shards = self.shards.iter().map(|shard| &shard.tokens);
        match self
            .tally_lens
            .map(|lens| tally::in_documents(&self.tables, shards, lens))
        {
            Some(Err(Error::GpuMemory(_))) => Ok(None),
            tallied => tallied.transpose(),
        }
    }

    fn word_topics(&self) -> Result<WordTopics> {
        self.tables.word_topics()
    }
}
