//! The counts on the device, and the dispatches that draw from them and change them.

use std::ops::Range;

use bytemuck::Zeroable;

use super::Residency;
use super::layout::{Batch, Layout, PIECE_INVOCATIONS, RESIDENT_WORKGROUPS, Sweep};
use super::tally::{MAX_TALLIED_TOKENS, Tally};
use super::tile::Tile;
use super::tokens::{Token, Tokens};
use crate::Result;
use crate::compute::gpu::{Binding, Buffer, Commands, Dispatch, Gpu};
use crate::compute::random::Stream;
use crate::message::field;
use crate::models::lda::gibbs::statistics::{Histogram, WordCounts};
use crate::models::lda::gibbs::weights::Smoothing;
use crate::models::lda::gibbs::{Chain, WordTopics};
use crate::models::topic::{Priors, SeedCounts};

/// The most values that documents' states may take in a scratch buffer.
const MAX_SCRATCH_LEN: usize = 1 << 25;
/// Words whose flags one workgroup looks at: few, since it then rebuilds their lists in turn.
const WORDS_PER_WORKGROUP: usize = 32;

pub(super) struct Tables {
    pub gpu: Gpu,
    pub commands: Commands,
    pub layout: Layout,
    /// The first dispatch of a slice, and with many topics its last ones.
    pub prepare_terms: Dispatch,
    pub build_lists: Vec<Dispatch>,
    /// Each word's tokens in the table, seeded ones included.
    word_totals: Vec<usize>,
    all_tokens: usize,
    sweep: Buffer<Sweep>,
    alpha: Buffer<f32>,
    /// What that buffer holds.
    sent_alpha: Vec<f32>,
    tiles: Vec<Tile>,
    /// Each topic's, as its low and its high half.
    totals: Buffer<[u32; 2]>,
    extra_totals: Vec<i64>,
    terms: Buffer<[f32; 4]>,
    scratch: Option<Buffer<u32>>,
    pub tally: Tally,
    add_seed_counts: Vec<Dispatch>,
    remove_seed_counts: Vec<Dispatch>,
}

/// For as many whole workgroups as fit `limit` and as `pieces` can keep busy.
fn scratch_len(layout: Layout, pieces: usize, limit: usize) -> usize {
    let groups = layout.lanes.groups as usize;
    let of_workgroup = groups * layout.state_len();
    let workgroups = (limit.min(MAX_SCRATCH_LEN) / of_workgroup).min(pieces.div_ceil(groups));
    usize::from(layout.has_scratch) * workgroups.max(1) * of_workgroup
}

impl Tables {
    /// `widest` is the most pieces in a slice.
    pub fn bytes(
        layout: Layout,
        word_totals: &[usize],
        widest: usize,
        residency: Residency,
    ) -> u64 {
        /// The constants of a sweep's dispatches.
        const SMALL_BUFFERS: u64 = 16 << 10;
        let by_topic = 7 * layout.width() + scratch_len(layout, widest, usize::MAX);
        Tile::bytes_of_all(layout, word_totals)
            + Tally::bytes(layout, word_totals.iter().sum(), residency)
            + 4 * by_topic as u64
            + SMALL_BUFFERS
    }

    /// Only the seeded tokens are counted. `token_bytes` must then fit beside the tables.
    pub fn new(chain: &Chain, gpu: &Gpu, residency: Residency, token_bytes: u64) -> Result<Self> {
        let layout = Layout::on(gpu, chain.topics);
        let word_totals = chain.word_totals();
        let widest = chain
            .schedule
            .slices
            .iter()
            .map(Vec::len)
            .fold(1, usize::max);
        gpu.require_room(
            Self::bytes(layout, &word_totals, widest, residency) + token_bytes,
            &format!("Lower {} or {}", field("topics"), field("max_words")),
        )?;

        let sweep = gpu.constant(Sweep::zeroed())?;
        let alpha = gpu.buffer(chain.topics)?;
        let halves = |&total: &i64| [total as u32, (total >> 32) as u32];
        let totals = gpu.upload(&Vec::from_iter(chain.extra_totals.iter().map(halves)))?;
        let terms = gpu.buffer(layout.width())?;
        let tiles = Tile::all(gpu, layout, &word_totals)?;
        let scratch = layout
            .has_scratch
            .then(|| gpu.buffer(scratch_len(layout, widest, gpu.tile_len())));
        let build_lists = tiles.iter().filter_map(|tile| {
            let workgroups = tile.words.len().div_ceil(WORDS_PER_WORKGROUP);
            let lists = tile.lists.as_ref()?;
            Some(gpu.bind(&layout.build_lists(), &[&tile.table, lists], workgroups))
        });
        let prepare = layout.prepare_terms();
        let mut tables = Self {
            gpu: gpu.clone(),
            commands: Commands::new(gpu),
            layout,
            prepare_terms: gpu.bind(
                &prepare,
                &[&sweep, &alpha, &totals, &terms],
                prepare.workgroups_for(chain.topics),
            )?,
            build_lists: build_lists.collect::<Result<_>>()?,
            tally: Tally::new(gpu, layout, chain.bags.all_tokens, residency, &tiles)?,
            add_seed_counts: change_seed_counts(gpu, layout, &tiles, &chain.seed_counts, 1)?,
            remove_seed_counts: change_seed_counts(gpu, layout, &tiles, &chain.seed_counts, -1)?,
            scratch: scratch.transpose()?,
            all_tokens: chain.bags.all_tokens,
            extra_totals: chain.extra_totals.clone(),
            sent_alpha: Vec::new(),
            word_totals,
            sweep,
            alpha,
            tiles,
            totals,
            terms,
        };
        tables.commands.submit(&tables.add_seed_counts)?;
        Ok(tables)
    }

    pub fn begin_sweep(&mut self, stream: Stream, priors: &Priors) -> Result<()> {
        let alpha = Vec::from_iter(priors.alpha.iter().map(|&alpha| alpha as f32));
        if alpha != self.sent_alpha {
            self.alpha.write(&alpha)?;
            self.sent_alpha = alpha;
        }
        let smoothing = Smoothing::new(priors, self.word_totals.len());
        self.sweep.write(&[Sweep {
            key: stream.key,
            beta: smoothing.beta,
            beta_sum: smoothing.beta_sum,
            alpha_sum: smoothing.alpha_sum,
            zero: 0,
        }])
    }

    /// The most tokens for one dispatch.
    pub fn dispatch_tokens(&self) -> usize {
        self.gpu.dispatch_len(self.layout.draw_operations())
    }

    fn batch(&self, pieces: &Range<usize>, tile: &Tile, is_first: bool) -> Result<Buffer<Batch>> {
        let bounds = |range: &Range<usize>| [range.start as u32, range.end as u32];
        self.gpu.constant(Batch {
            pieces: bounds(pieces),
            words: bounds(&tile.words),
            is_first: is_first.into(),
        })
    }

    /// Draws for these pieces, a tile at a time.
    pub fn draws(&self, tokens: &Tokens, pieces: &Range<usize>) -> Result<Vec<Dispatch>> {
        let kernel = self.layout.sample();
        let groups = self.layout.lanes.groups as usize;
        let of_tile = |tile: &Tile| {
            let batch = self.batch(pieces, tile, false)?;
            let mut buffers: Vec<&dyn Binding> = vec![&self.sweep, &batch, &self.terms];
            buffers.extend(tokens.all());
            buffers.push(
                tile.lists
                    .as_ref()
                    .map_or(&tile.table as &dyn Binding, |lists| lists),
            );
            let mut workgroups = pieces.len().div_ceil(groups);
            if let Some(scratch) = &self.scratch {
                buffers.push(scratch);
                workgroups = workgroups.min(scratch.len() / (groups * self.layout.state_len()));
            }
            self.gpu.bind(&kernel, &buffers, workgroups)
        };
        self.tiles.iter().map(of_tile).collect()
    }

    /// Moves the counts of these pieces' tokens from their frozen topics to their drawn ones. Tokens
    /// that are counted for the first time are only added.
    pub fn changes(
        &self,
        tokens: &Tokens,
        pieces: &Range<usize>,
        is_first: bool,
    ) -> Result<Vec<Dispatch>> {
        let kernel = self.layout.apply_changes();
        let workgroups = kernel
            .workgroups_for(pieces.len() * PIECE_INVOCATIONS)
            .min(RESIDENT_WORKGROUPS);
        let of_tile = |tile: &Tile| {
            let batch = self.batch(pieces, tile, is_first)?;
            let mut buffers: Vec<&dyn Binding> = vec![&tile.table, &batch, &self.totals];
            buffers.extend(tokens.all());
            self.gpu.bind(&kernel, &buffers, workgroups)
        };
        self.tiles.iter().map(of_tile).collect()
    }

    /// A faulty card must end in an error, not in an index out of range.
    pub fn drawn_topics(&self, tokens: &[Token]) -> Result<Vec<u16>> {
        let topics = Vec::from_iter(tokens.iter().map(|token| token.drawn));
        let largest = topics.iter().fold(0, |largest, &topic| topic.max(largest));
        self.gpu.ensure(
            usize::from(largest) < self.layout.topics,
            "it returned a topic that does not exist",
        )?;
        Ok(topics)
    }

    pub fn word_topics(&self) -> Result<WordTopics> {
        let mut counts = WordTopics::new();
        for tile in &self.tiles {
            tile.read_into(&mut counts, self.layout)?;
        }
        let total_of = |word| {
            counts
                .row(word)
                .map(|(_, count)| count as usize)
                .sum::<usize>()
        };
        let is_whole = self
            .word_totals
            .iter()
            .enumerate()
            .all(|(word, &total)| total_of(word) == total);
        self.ensure_whole(is_whole).map(|()| counts)
    }

    /// The corpus's tokens in each topic.
    fn topic_totals(&self) -> Result<Vec<u64>> {
        let totals = self.totals.read()?.into_iter().zip(&self.extra_totals);
        let total = |([low, high], &extra): ([u32; 2], &i64)| {
            (u64::from(high) << 32 | u64::from(low)).wrapping_sub(extra as u64)
        };
        Ok(totals.map(total).collect())
    }

    pub fn word_counts(&self) -> Result<Option<WordCounts>> {
        if self.all_tokens > MAX_TALLIED_TOKENS {
            return Ok(None);
        }
        let dispatches = [
            &self.remove_seed_counts[..],
            self.tally.of_words(),
            &self.add_seed_counts,
        ]
        .concat();
        let in_words = self.tally.run(&dispatches)?.swap_remove(self.layout.topics);
        let topic_totals = Histogram::of(self.topic_totals()?.into_iter());
        self.ensure_whole(
            in_words.total() == self.all_tokens as u64 && topic_totals.total() == in_words.total(),
        )?;
        Ok(Some(WordCounts {
            in_words,
            topic_totals,
        }))
    }

    /// For each topic, its counts in documents. `dispatches` must tally them all.
    pub fn in_documents(&self, dispatches: &[Dispatch]) -> Result<Option<Vec<Histogram>>> {
        if self.all_tokens > MAX_TALLIED_TOKENS {
            return Ok(None);
        }
        let mut histograms = self.tally.run(dispatches)?;
        histograms.truncate(self.layout.topics);
        let totals = self.topic_totals()?;
        self.ensure_whole(histograms.iter().map(Histogram::total).eq(totals))?;
        Ok(Some(histograms))
    }

    fn ensure_whole(&self, is_whole: bool) -> Result<()> {
        self.gpu
            .ensure(is_whole, "its counts do not total the tokens")
    }
}

/// Adds the seed words' counts to the table, times `sign`. They are in no topic's total.
fn change_seed_counts(
    gpu: &Gpu,
    layout: Layout,
    tiles: &[Tile],
    seed_counts: &SeedCounts,
    sign: i32,
) -> Result<Vec<Dispatch>> {
    let mut dispatches = Vec::new();
    for tile in tiles {
        let own = seed_counts
            .all()
            .iter()
            .filter(|seed_count| tile.words.contains(&(seed_count.word as usize)));
        let changes = Vec::from_iter(own.map(|seed_count| {
            let word = seed_count.word - tile.words.start as u32;
            [
                word,
                seed_count.topic.into(),
                (sign * seed_count.count as i32).cast_unsigned(),
            ]
        }));
        if !changes.is_empty() {
            let kernel = layout.add_seed_counts();
            let workgroups = kernel.workgroups_for(changes.len());
            dispatches.push(gpu.bind(
                &kernel,
                &[&tile.table, &gpu.upload(&changes)?],
                workgroups,
            )?);
        }
    }
    Ok(dispatches)
}
