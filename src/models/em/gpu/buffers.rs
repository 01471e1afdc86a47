//! A part's buffers and dispatches, and the buffers that all parts take turns with.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::GpuKernels;
use super::part::Part;
use super::shaders::{GROUP, expect_shader, sum_shaders};
use crate::Result;
use crate::compute::gpu::{Dispatch, Gpu, tiles};
use crate::models::em::Rule;

/// Products of two weights, in one pass over a run of documents and in one dispatch.
const RUN_WORK: usize = 1 << 28;
const DISPATCH_WORK: usize = 1 << 29;
/// One workgroup has about this part of a GPU.
const WORKGROUPS_IN_FLIGHT: usize = 1024;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Document {
    start: u32,
    end: u32,
    length: f32,
    passes: u32,
    settled: u32,
    log: f32,
}

/// With `usize`, their lengths.
pub(super) struct Scratch<Buffer = wgpu::Buffer> {
    pub words: Buffer,
    weights: Buffer,
    ratios: Buffer,
    pub sums: Buffer,
    pub by_topic: Buffer,
    /// The sums by word of all shards. With it, `words` has all of the batch's too.
    pub totals: Option<Buffer>,
}

/// Documents that one invocation sums by topic: enough for those sums to take about a megabyte.
fn block_len(kernels: &GpuKernels) -> usize {
    ((kernels.batch.lengths.len() * kernels.width) >> 17).clamp(256, 1 << 14)
}

/// A block's values in [`Scratch::by_topic`].
pub(super) fn block_width(width: usize) -> usize {
    2 * width + 4
}

impl Scratch<usize> {
    pub fn bytes(&self) -> u64 {
        4 * (self.words
            + self.weights
            + self.ratios
            + self.sums
            + self.by_topic
            + self.totals.unwrap_or(0)) as u64
    }
}

impl Scratch {
    /// Whether all parts and all words are on the device.
    pub fn is_whole(&self) -> bool {
        self.totals.is_some()
    }

    pub fn lens(kernels: &GpuKernels, is_whole: bool) -> Scratch<usize> {
        let GpuKernels {
            parts,
            batch,
            width,
            ..
        } = kernels;
        let most = |size: fn(&Part) -> usize| parts.iter().map(size).fold(1, usize::max);
        let totals = is_whole.then_some(batch.words.len() * width);
        Scratch {
            words: totals.unwrap_or(most(|part| part.index.rows.len()) * width),
            weights: most(|part| part.index.documents.len()) * width,
            ratios: most(|part| part.index.postings.len()),
            // A half that is cut later has no segment that its whole lacks.
            sums: most(|part| part.segments().len()) * width,
            by_topic: batch.lengths.len().div_ceil(block_len(kernels)) * block_width(*width),
            totals,
        }
    }

    pub fn new(lens: Scratch<usize>, gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            words: gpu.zeros(lens.words)?,
            weights: gpu.zeros(lens.weights)?,
            ratios: gpu.zeros(lens.ratios)?,
            sums: gpu.zeros(lens.sums)?,
            by_topic: gpu.zeros(lens.by_topic)?,
            totals: lens.totals.map(|len| gpu.zeros(len)).transpose()?,
        })
    }
}

/// A part on the device. Each dispatch comes with its work.
pub(super) struct Loaded {
    pub counts: wgpu::Buffer,
    runs: Vec<Run>,
    by_topic: (Dispatch, usize),
    by_word: Vec<(Dispatch, usize)>,
    /// The shard's segment that each row of sums belongs to.
    pub segments: Vec<usize>,
}

/// Some passes of the E-step over a run of documents.
struct Run {
    dispatch: Dispatch,
    passes: u32,
    work: usize,
}

impl Loaded {
    pub fn bytes(part: &Part, width: usize) -> u64 {
        let index = &part.index;
        4 * (4 * index.postings.len() + 3 * index.rows.len() + index.documents.len() * (width + 6))
            as u64
    }

    pub fn new(part: &Part, scratch: &Scratch, kernels: &GpuKernels) -> Result<Self> {
        let (gpu, batch, index) = (&*kernels.gpu, &*kernels.batch, &*part.index);
        let first_entry = batch.counts.span(index.documents.clone()).start;
        let unsettled = index.documents.clone().map(|document| {
            let span = batch.counts.span(document..document + 1);
            Document {
                start: (span.start - first_entry) as u32,
                end: (span.end - first_entry) as u32,
                length: batch.lengths[document] as f32,
                settled: span.is_empty().into(),
                ..Document::zeroed()
            }
        });
        let unsettled: Vec<Document> = unsettled.collect();

        // One of each at least, since a binding cannot be empty.
        let mut entries = vec![[0u32; 2]; index.postings.len().max(1)];
        for row in 0..index.rows.len() {
            let in_words = if scratch.is_whole() {
                index.rows[row]
            } else {
                row as u32
            };
            for posting in &index.postings[index.span(row)] {
                let entry = posting.entry as usize;
                entries[entry] = [in_words, batch.counts.entries[first_entry + entry].count];
            }
        }
        let segments = part.segments();
        let spans = segments.iter().map(|s| [s.postings.start, s.postings.end]);
        let mut spans = Vec::from_iter(spans.map(|span| span.map(|at| at as u32)));
        spans.resize(spans.len().max(1), [0, 0]);

        let (entries, postings) = (gpu.storage(&entries)?, gpu.zeros(2 * entries.len())?);
        gpu.write(&postings, &index.postings)?;
        let progress = gpu.storage(&unsettled)?;
        let counts = gpu.storage(&kernels.in_documents[kernels.cells(part)])?;
        let work = |document: &Document| (document.end - document.start) as usize * kernels.width;
        let run = |documents: Range<usize>| {
            let works = || unsettled[documents.clone()].iter().map(work);
            let slowest = works().max().unwrap_or(0) * WORKGROUPS_IN_FLIGHT;
            let of_pass = slowest.max(works().sum()).max(1);
            let passes = (DISPATCH_WORK / of_pass).max(1);
            let run = [documents.start, documents.end, passes].map(|value| value as u32);
            let buffers = [
                &kernels.rule,
                &gpu.uniform(run)?,
                &kernels.alpha,
                &scratch.words,
                &entries,
                &progress,
                &counts,
                &scratch.weights,
                &scratch.ratios,
            ];
            Ok(Run {
                dispatch: gpu.dispatch(&expect_shader(gpu.lanes()), &buffers, documents.len())?,
                passes: passes as u32,
                work: of_pass,
            })
        };
        let runs = tiles(unsettled.iter().map(work), RUN_WORK).into_iter();
        let runs = runs.map(run).collect::<Result<_>>()?;
        let ([by_word, add_segments, by_topic], depth) = (sum_shaders(), kernels.width / 4);
        let buffers = [
            &gpu.uniform([depth as u32, u32::from(!part.starts_shard())])?,
            &gpu.storage(&spans)?,
            &postings,
            &scratch.weights,
            &scratch.ratios,
            &scratch.sums,
        ];
        let workgroups = (spans.len() * depth).div_ceil(GROUP);
        let mut by_word = vec![(
            gpu.dispatch(&by_word, &buffers, workgroups)?,
            index.postings.len() * kernels.width,
        )];
        if let Some(totals) = &scratch.totals {
            let words = batch.words.len();
            let buffers = [
                &gpu.uniform([depth as u32, u32::from(index.documents.start > 0)])?,
                &gpu.storage(&part.first_segments_of_all(words))?,
                &scratch.sums,
                totals,
            ];
            by_word.push((
                gpu.dispatch(&add_segments, &buffers, (words * depth).div_ceil(GROUP))?,
                words * kernels.width,
            ));
        }
        let (documents, block_len) = (index.documents.len(), block_len(kernels));
        let place = [depth, index.documents.start, block_len].map(|value| value as u32);
        let buffers = [&gpu.uniform(place)?, &progress, &counts, &scratch.by_topic];
        let workgroups = ((documents.div_ceil(block_len) + 1) * (depth + 1)).div_ceil(GROUP);
        Ok(Self {
            by_topic: (
                gpu.dispatch(&by_topic, &buffers, workgroups)?,
                documents * kernels.width,
            ),
            by_word,
            counts,
            runs,
            segments: segments.iter().map(|segment| segment.number).collect(),
        })
    }

    /// Those of one step.
    pub fn dispatches(&self, rule: &Rule, by_word: bool) -> Vec<(Dispatch, usize)> {
        let mut dispatches = Vec::new();
        for run in &self.runs {
            let work = run.work * run.passes.min(rule.most_passes) as usize;
            let times = rule.most_passes.div_ceil(run.passes) as usize;
            dispatches.extend(std::iter::repeat_n((run.dispatch.clone(), work), times));
        }
        dispatches.push(self.by_topic.clone());
        dispatches.extend(self.by_word.iter().filter(|_| by_word).cloned());
        dispatches
    }
}
