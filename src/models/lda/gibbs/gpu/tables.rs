//! The counts on the device, and the dispatches that draw from them and change them.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;

use super::buffers::{DevicePiece, Tile, Tokens};
use super::layout::{Batch, GROUP, Layout, MOST_STEPS, Sweep, UNCOUNTED, bounds};
use crate::Result;
use crate::compute::gpu::{Commands, Dispatch, Gpu};
use crate::compute::random::Stream;
use crate::models::lda::gibbs::weights::Smoothing;
use crate::models::lda::gibbs::{Chain, WordTopics};
use crate::models::topic::Priors;

/// Enough to fill a large GPU. Kernels with a cost or scratch for each workgroup take no more.
const RESIDENT_WORKGROUPS: usize = 4096;

pub(super) struct Tables {
    pub gpu: Arc<Gpu>,
    pub commands: Commands,
    pub layout: Layout,
    /// The bytes that are left for tokens.
    pub room: u64,
    /// The first dispatch of a slice, and with many topics its last ones.
    pub prepare_terms: Dispatch,
    pub build_lists: Vec<Dispatch>,
    vocabulary_size: usize,
    sweep: wgpu::Buffer,
    alpha: wgpu::Buffer,
    tiles: Vec<Tile>,
    totals: wgpu::Buffer,
    terms: wgpu::Buffer,
    /// With many topics: document counts and factors, for this many workgroups.
    scratch: Option<([wgpu::Buffer; 2], usize)>,
}

impl Tables {
    /// Only the pinned tokens are counted.
    pub fn new(chain: &Chain, gpu: &Arc<Gpu>) -> Result<Self> {
        let layout = Layout {
            topics: chain.topics,
            lanes: gpu.lanes(),
        };
        let (slots, word_totals) = (layout.slots(), chain.word_totals());
        let widest = chain
            .schedule
            .slices
            .iter()
            .map(Vec::len)
            .fold(1, usize::max);
        let workgroups = (gpu.tile_len() / slots).clamp(1, widest.min(RESIDENT_WORKGROUPS));
        let lists: usize = word_totals
            .iter()
            .map(|&total| 2 * (1 + total.min(chain.topics)))
            .sum();
        let values = word_totals.len() * layout.row_len()
            + if layout.is_sparse() {
                lists + 2 * workgroups * slots
            } else {
                0
            };
        let room = gpu.room_beside(4 * values as u64, "Lower --topics or --max-words")?;

        let (sweep, alpha) = (gpu.uniform(Sweep::zeroed())?, gpu.zeros(chain.topics)?);
        let (tiles, totals, terms) = (
            Tile::all(chain, layout, gpu)?,
            gpu.zeros(slots)?,
            gpu.zeros(3 * slots)?,
        );
        let scratch = || {
            Ok((
                [
                    gpu.zeros(workgroups * slots)?,
                    gpu.zeros(workgroups * slots)?,
                ],
                workgroups,
            ))
        };
        let build_lists = tiles.iter().filter_map(|tile| {
            Some(gpu.dispatch(
                &layout.build_lists(),
                &[&tile.table, tile.lists.as_ref()?],
                tile.words.len(),
            ))
        });
        let mut tables = Self {
            gpu: Arc::clone(gpu),
            commands: Commands::new(gpu),
            layout,
            room,
            prepare_terms: gpu.dispatch(
                &layout.prepare_terms(),
                &[&sweep, &alpha, &totals, &terms],
                slots.div_ceil(GROUP),
            )?,
            build_lists: build_lists.collect::<Result<_>>()?,
            vocabulary_size: word_totals.len(),
            scratch: layout.is_sparse().then(scratch).transpose()?,
            sweep,
            alpha,
            tiles,
            totals,
            terms,
        };
        if !chain.pins.is_empty() {
            tables.count_pins(chain)?;
        }
        Ok(tables)
    }

    fn count_pins(&mut self, chain: &Chain) -> Result<()> {
        const TOGETHER: usize = 1 << 12;
        let (gpu, slots) = (Arc::clone(&self.gpu), self.slots());
        let buffers = Tokens::new(TOGETHER, 1, &gpu)?;
        let dispatches = self.changes(&buffers, &(0..1))?;
        chain.visit_pins(TOGETHER, |tokens| {
            gpu.write(
                &buffers.words,
                &Vec::from_iter(tokens.iter().map(|token| token.word)),
            )?;
            gpu.write(&buffers.frozen, &vec![UNCOUNTED; tokens.len()])?;
            gpu.write(
                &buffers.drawn,
                &Vec::from_iter(tokens.iter().map(|token| slots[usize::from(token.to)])),
            )?;
            gpu.write(&buffers.pieces, &[DevicePiece::of_span(0..tokens.len())])?;
            self.commands.submit(&dispatches)
        })?;
        gpu.write(&self.totals, &vec![0u32; self.layout.slots()])
    }

    pub fn begin_sweep(&self, stream: Stream, priors: &Priors) -> Result<()> {
        let smoothing = Smoothing::new(priors, self.vocabulary_size);
        let sweep = Sweep {
            key: stream.key,
            beta: smoothing.beta,
            beta_sum: smoothing.beta_sum,
            alpha_sum: smoothing.alpha_sum,
            zero: 0,
        };
        let alpha: Vec<f32> = priors.alpha.iter().map(|&alpha| alpha as f32).collect();
        self.gpu.write(&self.sweep, &[sweep])?;
        self.gpu.write(&self.alpha, &alpha)
    }

    fn batch(&self, pieces: &Range<usize>, tile: &Tile) -> Result<wgpu::Buffer> {
        self.gpu.uniform(Batch {
            pieces: bounds(pieces),
            words: bounds(&tile.words),
        })
    }

    /// Draws for these pieces, of which the longest has this many tokens.
    pub fn draws(
        &self,
        tokens: &Tokens,
        pieces: &Range<usize>,
        longest: usize,
    ) -> Result<Vec<Dispatch>> {
        let (shader, mut draws) = (self.layout.sample(), Vec::new());
        for tile in &self.tiles {
            let (batch, counts) = (
                self.batch(pieces, tile)?,
                tile.lists.as_ref().unwrap_or(&tile.table),
            );
            let mut buffers = [
                &[&self.sweep, &batch, &self.terms][..],
                &tokens.all(),
                &[counts],
            ]
            .concat();
            let mut workgroups = pieces.len();
            if let Some((scratch, most_workgroups)) = &self.scratch {
                buffers.extend(scratch);
                workgroups = workgroups.min(*most_workgroups);
            }
            let draw = self.gpu.dispatch(&shader, &buffers, workgroups)?;
            draws.extend(std::iter::repeat_n(draw, longest.div_ceil(MOST_STEPS)));
        }
        Ok(draws)
    }

    /// Moves the counts of these pieces' tokens from their frozen topics to their drawn ones.
    pub fn changes(&self, tokens: &Tokens, pieces: &Range<usize>) -> Result<Vec<Dispatch>> {
        let shader = self.layout.apply_changes();
        let of_tile = |tile| {
            let batch = self.batch(pieces, tile)?;
            let buffers = [&[&batch][..], &tokens.all(), &[&tile.table, &self.totals]].concat();
            self.gpu
                .dispatch(&shader, &buffers, pieces.len().min(RESIDENT_WORKGROUPS))
        };
        self.tiles.iter().map(of_tile).collect()
    }

    /// For each topic.
    pub fn slots(&self) -> Vec<u32> {
        (0..self.layout.topics)
            .map(|topic| self.layout.slot_of(topic) as u32)
            .collect()
    }

    /// A faulty driver must end in an error, not in an index out of range.
    pub fn topics_in(&self, slots: &[u32]) -> Result<Vec<u16>> {
        let topics = Vec::from_iter(
            slots
                .iter()
                .map(|&slot| self.layout.topic_in(slot).min(u16::MAX.into()) as u16),
        );
        let largest = slots.iter().fold(0, |largest, &slot| slot.max(largest));
        self.check((largest as usize) < self.layout.slots(), &topics)
            .map(|()| topics)
    }

    pub fn word_topics(&self) -> Result<WordTopics> {
        self.commands.finish()?;
        let mut counts = WordTopics::new();
        for tile in &self.tiles {
            tile.read_into(&mut counts, self.layout, &self.gpu)?;
        }
        self.check(true, &counts.topics).map(|()| counts)
    }

    fn check(&self, is_sound: bool, topics: &[u16]) -> Result<()> {
        let largest = topics.iter().fold(0, |largest, &topic| topic.max(largest));
        match is_sound && usize::from(largest) < self.layout.topics {
            true => Ok(()),
            false => Err(self.gpu.failure("it returned a topic that does not exist")),
        }
    }
}
