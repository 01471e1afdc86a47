//! The sampler on a GPU. All state stays on the device, and a sweep is a fixed list of dispatches.
//!
//! For each slice: the topics' terms, draws for every shard and tile, then the changes, and with
//! many topics the word lists. The kernels are in shaders/gibbs/.

mod buffers;
mod layout;

use std::sync::Arc;

use bytemuck::Zeroable;

use super::weights::Smoothing;
use super::{Chain, Sampler};
use crate::Result;
use crate::compute::gpu::{Commands, Dispatch, Gpu};
use crate::compute::random::Stream;
use crate::models::lda::gibbs::WordTopics;
use crate::models::topic::Priors;
use buffers::{Shard, Tile};
pub(crate) use layout::Layout;
use layout::{Batch, GROUP, MOST_STEPS, Sweep, bounds};

/// Enough work to hide the cost of a submission.
const SUBMISSION_TOKENS: usize = 1 << 20;
/// Enough to fill a large GPU. Kernels with a cost or scratch for each workgroup take no more.
const RESIDENT_WORKGROUPS: usize = 4096;

pub(super) struct GpuSampler {
    gpu: Arc<Gpu>,
    commands: Commands,
    layout: Layout,
    vocabulary_size: usize,
    sweep: wgpu::Buffer,
    alpha: wgpu::Buffer,
    shards: Vec<Shard>,
    tiles: Vec<Tile>,
    submissions: Vec<Vec<Dispatch>>,
}

/// The dispatches for the part of a slice that lies in one shard.
struct Step {
    tokens: usize,
    draws: Vec<Dispatch>,
    changes: Vec<Dispatch>,
}

/// The buffers that every step binds.
struct Workspace {
    totals: wgpu::Buffer,
    terms: wgpu::Buffer,
    /// With many topics: document counts and factors, for this many workgroups.
    scratch: Option<([wgpu::Buffer; 2], usize)>,
}

impl GpuSampler {
    pub fn new(chain: &Chain, gpu: &Arc<Gpu>) -> Result<Self> {
        let layout = Layout {
            topics: chain.topics,
            lanes: gpu.lanes(),
        };
        let mut sampler = Self {
            gpu: Arc::clone(gpu),
            commands: Commands::new(gpu)?,
            layout,
            vocabulary_size: chain.bags.vocabulary_size,
            sweep: gpu.uniform(Sweep::zeroed())?,
            alpha: gpu.zeros(chain.topics)?,
            shards: Shard::all(chain, layout, gpu)?,
            tiles: Tile::all(chain, layout, gpu)?,
            submissions: Vec::new(),
        };
        sampler.plan_and_count(chain)?;
        Ok(sampler)
    }

    /// Lays out a sweep, and runs its changes once to count the first assignments.
    fn plan_and_count(&mut self, chain: &Chain) -> Result<()> {
        let (gpu, layout) = (&*self.gpu, self.layout);
        let workspace = self.workspace(chain)?;
        let prepare_terms = gpu.dispatch(
            &layout.prepare_terms(),
            &[
                &self.sweep,
                &self.alpha,
                &workspace.totals,
                &workspace.terms,
            ],
            layout.slots().div_ceil(GROUP),
        )?;
        let with_lists = self
            .tiles
            .iter()
            .filter_map(|t| Some((t, t.lists.as_ref()?)));
        let build_lists = with_lists
            .map(|(tile, lists)| {
                gpu.dispatch(
                    &layout.build_lists(),
                    &[&tile.table, lists],
                    tile.words.len(),
                )
            })
            .collect::<Result<Vec<_>>>()?;

        let (mut open, mut open_tokens) = (Vec::new(), 0);
        for slice in 0..chain.schedule.slices.len() {
            open.push(prepare_terms.clone());
            let mut changes = Vec::new();
            for shard in self.shards.iter().filter(|s| s.slices[slice].tokens > 0) {
                let step = self.step(shard, slice, &workspace)?;
                open.extend(step.draws);
                changes.extend(step.changes);
                open_tokens += step.tokens;
                if open_tokens >= SUBMISSION_TOKENS {
                    self.submissions.push(std::mem::take(&mut open));
                    open_tokens = 0;
                }
            }
            self.commands.submit(&changes)?;
            open.extend(changes);
            open.extend_from_slice(&build_lists);
        }
        self.submissions.push(open);
        self.commands.submit(&build_lists)?;
        self.commands.finish()
    }

    fn workspace(&self, chain: &Chain) -> Result<Workspace> {
        let (gpu, slots) = (&*self.gpu, self.layout.slots());
        let scratch = || {
            let widest = chain
                .schedule
                .slices
                .iter()
                .map(Vec::len)
                .max()
                .unwrap_or(1);
            let workgroups = (gpu.tile_len() / slots).clamp(1, widest.min(RESIDENT_WORKGROUPS));
            let len = workgroups * slots;
            Ok(([gpu.zeros(len)?, gpu.zeros(len)?], workgroups))
        };
        Ok(Workspace {
            totals: gpu.zeros(slots)?,
            terms: gpu.zeros(3 * slots)?,
            scratch: self.layout.is_sparse().then(scratch).transpose()?,
        })
    }

    fn step(&self, shard: &Shard, slice: usize, workspace: &Workspace) -> Result<Step> {
        let (gpu, part) = (&*self.gpu, &shard.slices[slice]);
        let (sample, apply_changes) = (self.layout.sample(), self.layout.apply_changes());
        let tokens = [&shard.words, &shard.frozen, &shard.drawn, &shard.pieces];
        let mut step = Step {
            tokens: part.tokens,
            draws: Vec::new(),
            changes: Vec::new(),
        };
        for tile in &self.tiles {
            let batch = gpu.uniform(Batch {
                pieces: bounds(&part.pieces),
                first_position: shard.first_position as u32,
                words: bounds(&tile.words),
            })?;
            let counts = tile.lists.as_ref().unwrap_or(&tile.table);
            let mut buffers = [
                &[&self.sweep, &batch, &workspace.terms][..],
                &tokens,
                &[counts],
            ]
            .concat();
            let mut workgroups = part.pieces.len();
            if let Some((scratch, most_workgroups)) = &workspace.scratch {
                buffers.extend(scratch);
                workgroups = workgroups.min(*most_workgroups);
            }
            let draw = gpu.dispatch(&sample, &buffers, workgroups)?;
            step.draws
                .extend(std::iter::repeat_n(draw, part.longest.div_ceil(MOST_STEPS)));

            let buffers = [&[&batch][..], &tokens, &[&tile.table, &workspace.totals]].concat();
            let workgroups = part.pieces.len().min(RESIDENT_WORKGROUPS);
            step.changes
                .push(gpu.dispatch(&apply_changes, &buffers, workgroups)?);
        }
        Ok(step)
    }
}

impl Sampler for GpuSampler {
    fn sweep(&mut self, stream: Stream, priors: &Priors) -> Result<()> {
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
        self.gpu.write(&self.alpha, &alpha)?;
        let mut submissions = self.submissions.iter();
        submissions.try_for_each(|dispatches| self.commands.submit(dispatches))
    }

    fn finish(&self) -> Result<()> {
        self.commands.finish()
    }

    fn assignments(&self) -> Result<Vec<u16>> {
        self.finish()?;
        let topic_in: Vec<usize> = (0..self.layout.slots() as u32)
            .map(|s| self.layout.topic_in(s))
            .collect();
        let mut assignments = Vec::new();
        for shard in &self.shards {
            let slots = self.gpu.read::<u32>(&shard.frozen)?.into_iter();
            assignments.extend(
                slots.map(|slot| topic_in.get(slot as usize).map_or(u16::MAX, |&k| k as u16)),
            );
        }
        self.check_topics(&assignments).map(|()| assignments)
    }

    fn word_topics(&self) -> Result<WordTopics> {
        self.finish()?;
        let mut counts = WordTopics::new();
        for tile in &self.tiles {
            tile.read_into(&mut counts, self.layout, &self.gpu)?;
        }
        self.check_topics(&counts.topics).map(|()| counts)
    }
}

impl GpuSampler {
    /// A faulty driver must end in an error, not in an index out of range.
    fn check_topics(&self, topics: &[u16]) -> Result<()> {
        let largest = topics.iter().fold(0, |largest, &topic| topic.max(largest));
        if usize::from(largest) >= self.layout.topics {
            return Err(self.gpu.failure("it returned a topic that does not exist"));
        }
        Ok(())
    }
}
