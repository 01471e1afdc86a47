//! All state on the device, in shards of whole documents. A sweep is a fixed list of dispatches.

use std::collections::BTreeMap;
use std::ops::Range;

use super::tokens::{PieceRecord, RECORD_LEN, Token, Tokens};
use super::{Residency, Tables};
use crate::Result;
use crate::compute::gpu::{Dispatch, Gpu};
use crate::compute::random::Stream;
use crate::compute::slices::tiles;
use crate::models::lda::gibbs::schedule::Piece;
use crate::models::lda::gibbs::statistics::{Histogram, WordCounts};
use crate::models::lda::gibbs::{Chain, Sampler, WordTopics};
use crate::models::topic::Priors;

/// Bounds the copies on the host.
const TOKENS_TOGETHER: usize = 1 << 22;
/// Taking up a piece costs about as much as this many draws.
const PIECE_COST: usize = 8;

struct Shard {
    documents: Range<usize>,
    tokens: Tokens,
    /// For each slice, what one dispatch takes.
    batches: Vec<Vec<PieceBatch>>,
}

struct PieceBatch {
    pieces: Range<usize>,
    tokens: usize,
}

pub(in crate::models::lda::gibbs) struct ResidentSampler<'a> {
    chain: &'a Chain<'a>,
    tables: Tables,
    shards: Vec<Shard>,
    /// Each with the tokens that it draws.
    sweep: Vec<(Dispatch, usize)>,
    tally_documents: Vec<Dispatch>,
}

impl Shard {
    /// `first_topics` yields those of its tokens, which have yet to be counted.
    fn upload(
        chain: &Chain,
        tables: &Tables,
        documents: Range<usize>,
        first_topics: &mut impl Iterator<Item = u16>,
    ) -> Result<Self> {
        let span = chain.bags.span(documents.clone());
        let width = tables.layout.width();
        let row_from = |position| {
            chain
                .schedule
                .stored
                .partition_point(|stored| stored.tokens.start < position)
        };
        let rows = row_from(span.start)..row_from(span.end);
        let record = |piece: &Piece| {
            let counts = piece.row().map(|row| (row - rows.start) * width);
            PieceRecord::new(*piece, piece.tokens().start - span.start, counts)
        };
        let mut records = Vec::new();
        let mut batches = Vec::new();
        for slice in &chain.schedule.slices {
            let first = records.len();
            records.extend(
                slice
                    .iter()
                    .filter(|piece| span.contains(&piece.tokens().start))
                    .map(record),
            );
            let lengths =
                |pieces: Range<usize>| records[pieces].iter().map(|record| record.tokens().len());
            let costs = lengths(first..records.len()).map(|len| len + PIECE_COST);
            let batch = |cut: Range<usize>| {
                let pieces = first + cut.start..first + cut.end;
                PieceBatch {
                    tokens: lengths(pieces.clone()).sum(),
                    pieces,
                }
            };
            batches.push(
                tiles(costs, tables.dispatch_tokens())
                    .into_iter()
                    .map(batch)
                    .collect(),
            );
        }

        let tokens = Tokens::new(&tables.gpu, span.len(), records.len(), rows.len() * width)?;
        tokens.words.write(&chain.bags.words[span.clone()])?;
        tokens.records.write(&records)?;
        for start in (0..span.len()).step_by(TOKENS_TOGETHER) {
            let topics = first_topics.take(TOKENS_TOGETHER.min(span.len() - start));
            tokens
                .topics
                .write_at(start, &Vec::from_iter(topics.map(Token::settled_in)))?;
        }
        Ok(Self {
            documents,
            tokens,
            batches,
        })
    }
}

impl<'a> ResidentSampler<'a> {
    /// Lays out a sweep, and counts the first assignments.
    pub fn new(chain: &'a Chain<'a>, gpu: &Gpu) -> Result<Self> {
        let schedule = &chain.schedule;
        let pieces = schedule.slices.iter().map(Vec::len).sum();
        let count_cells = schedule.stored.len() * chain.topics.next_multiple_of(4);
        let mut tables = Tables::new(
            chain,
            gpu,
            Residency::Resident,
            Tokens::bytes(chain.bags.words.len(), pieces, count_cells),
        )?;

        // Shards are as large as can be, since each dispatch ends by waiting for its last pieces.
        let size = |span: Range<usize>| {
            let stored = schedule
                .stored
                .binary_search_by_key(&span.start, |stored| stored.tokens.start);
            span.len()
                .max(RECORD_LEN)
                .max(stored.map_or(0, |_| tables.layout.width()))
        };
        let sizes = chain.bags.spans().map(size);
        let mut first_topics = chain.first_assignments();
        let upload = |documents| Shard::upload(chain, &tables, documents, &mut first_topics);
        let shards: Vec<Shard> = tiles(sizes, gpu.tile_len())
            .into_iter()
            .map(upload)
            .collect::<Result<_>>()?;

        let mut sweep = Vec::new();
        let mut tally_documents = Vec::new();
        for slice in 0..schedule.slices.len() {
            sweep.push((tables.prepare_terms.clone(), 0));
            let mut changes = Vec::new();
            for shard in &shards {
                for batch in &shard.batches[slice] {
                    let draws = tables.draws(&shard.tokens, &batch.pieces)?;
                    let each = batch.tokens.div_ceil(draws.len());
                    sweep.extend(draws.into_iter().map(|draw| (draw, each)));
                    changes.extend(tables.changes(&shard.tokens, &batch.pieces, false)?);
                    tally_documents.push(tables.tally.of_documents(&shard.tokens, &batch.pieces)?);
                    let first_counts = tables.changes(&shard.tokens, &batch.pieces, true)?;
                    tables.commands.submit(&first_counts)?;
                }
            }
            changes.extend_from_slice(&tables.build_lists);
            sweep.extend(changes.into_iter().map(|dispatch| (dispatch, 0)));
        }
        tables.commands.submit(&tables.build_lists)?;
        tables.commands.finish()?;
        Ok(Self {
            chain,
            tables,
            shards,
            sweep,
            tally_documents,
        })
    }

    /// As [`ReferenceSampler::digests`](crate::models::lda::gibbs::reference::ReferenceSampler::digests).
    pub fn digests(&self) -> Result<BTreeMap<u64, u32>> {
        let mut digests = BTreeMap::new();
        for shard in &self.shards {
            digests.extend(
                shard
                    .tokens
                    .records
                    .read()?
                    .iter()
                    .map(|record| (record.origin(), record.digest)),
            );
        }
        Ok(digests)
    }
}

impl Sampler for ResidentSampler<'_> {
    fn sweep(&mut self, stream: Stream, priors: &Priors) -> Result<()> {
        self.tables.begin_sweep(stream, priors)?;
        self.tables.commands.submit_paced(&self.sweep)
    }

    fn finish(&self) -> Result<()> {
        self.tables.commands.finish()
    }

    fn visit_assignments(&self, visit: &mut dyn FnMut(usize, &[u16])) -> Result<()> {
        let bags = self.chain.bags;
        for shard in &self.shards {
            let first = shard.documents.start;
            let start = bags.span(shard.documents.clone()).start;
            let lengths = shard
                .documents
                .clone()
                .map(|document| bags.span(document..document + 1).len());
            for part in tiles(lengths, TOKENS_TOGETHER) {
                let span = bags.span(first + part.start..first + part.end);
                let tokens = shard
                    .tokens
                    .topics
                    .read_range(span.start - start..span.end - start)?;
                visit(span.start, &self.tables.drawn_topics(&tokens)?);
            }
        }
        Ok(())
    }

    fn in_documents(&self) -> Result<Option<Vec<Histogram>>> {
        self.tables.in_documents(&self.tally_documents)
    }

    fn word_counts(&self) -> Result<Option<WordCounts>> {
        self.tables.word_counts()
    }

    fn word_topics(&self) -> Result<WordTopics> {
        self.tables.word_topics()
    }
}
