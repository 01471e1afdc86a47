//! The kernels on a GPU. Documents and their counts stay on the device as far as they fit, and the rest
//! go up for each step. For each shard the weights of its words go up, and its sums come back.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;
use rayon::prelude::*;

use super::shard::{Limits, Shard};
use super::word_weights::{RowSums, WordWeights};
use super::{Batch, FLOOR, Kernels, Logs, Rule, TopicCounts, Weighting};
use crate::compute::SimdLevel;
use crate::compute::gpu::{Commands, Dispatch, Gpu, Lanes, Shader, tiles};
use crate::compute::simd::Vector;
use crate::store::Spill;
use crate::{Error, Result};

const GROUP: usize = 64;
/// The most postings that one invocation sums.
const SEGMENT: usize = 1024;
/// Products of two weights, in one pass over a run of documents and in one dispatch.
const RUN_WORK: usize = 1 << 28;
const DISPATCH_WORK: usize = 1 << 31;
/// Values in a shard's buffer. Shards set the order of the sums, so they must not follow the budget.
const SHARD_VALUES: usize = 1 << 24;
/// One workgroup has about this part of a GPU.
const WORKGROUPS_IN_FLIGHT: usize = 1024;

pub(crate) fn expect_shader(lanes: Lanes) -> Shader {
    let source = include_str!("../../../shaders/em/expect.wgsl");
    Shader::new("expect", &[], &[source]).with_lanes(lanes)
}

pub(crate) fn sum_shader() -> Shader {
    let source = include_str!("../../../shaders/em/sum_by_word.wgsl");
    Shader::new("sum_by_word", &[("GROUP", GROUP as u32)], &[source])
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ShaderRule {
    topics: u32,
    depth: u32,
    power: f32,
    floor: f32,
    warm: u32,
    most_passes: u32,
    tolerance: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Document {
    start: u32,
    end: u32,
    length: f32,
    passes: u32,
    settled: u32,
    log: f32,
}

pub(super) struct GpuKernels {
    gpu: Arc<Gpu>,
    commands: Commands,
    topics: usize,
    /// Values in a row: whole vectors of four.
    width: usize,
    rule: wgpu::Buffer,
    alpha: wgpu::Buffer,
    words: WordWeights,
    batch: Arc<Batch>,
    scratch: Option<Scratch>,
    shards: Vec<Shard>,
    /// The first shards.
    resident: Vec<Loaded>,
    /// `n_dk`, as last read back.
    in_documents: Spill<f32>,
}

/// Buffers that the shards take turns with.
struct Scratch {
    words: wgpu::Buffer,
    weights: wgpu::Buffer,
    ratios: wgpu::Buffer,
    sums: wgpu::Buffer,
}

/// A shard on the device.
struct Loaded {
    unsettled: Vec<Document>,
    progress: wgpu::Buffer,
    counts: wgpu::Buffer,
    /// The E-step for each run of documents, with the passes that one dispatch makes.
    runs: Vec<(Dispatch, u32)>,
    sum: Dispatch,
    /// Each row's first segment, and the end.
    first_segments: Vec<usize>,
}

impl GpuKernels {
    pub fn new(topics: usize, gpu: &Arc<Gpu>) -> Result<Self> {
        let width = topics.next_multiple_of(4);
        Ok(Self {
            gpu: Arc::clone(gpu),
            commands: Commands::new(gpu)?,
            topics,
            width,
            rule: gpu.uniform(ShaderRule::zeroed())?,
            alpha: gpu.zeros(width)?,
            words: WordWeights::new(topics, SimdLevel::best()),
            batch: Arc::default(),
            scratch: None,
            shards: Vec::new(),
            resident: Vec::new(),
            in_documents: Spill::default(),
        })
    }

    /// Where a shard's `n_dk` lie.
    fn cells(&self, shard: &Shard) -> Range<usize> {
        shard.documents.start * self.width..shard.documents.end * self.width
    }

    fn upload(&self, shard: &Shard, scratch: &Scratch) -> Result<Loaded> {
        let (gpu, batch) = (&*self.gpu, &*self.batch);
        let first_entry = batch.counts.span(shard.documents.clone()).start;
        let unsettled = shard.documents.clone().map(|document| {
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
        let mut entries = vec![[0u32; 2]; shard.postings.len().max(1)];
        let (mut segments, mut first_segments) = (Vec::new(), vec![0]);
        for row in 0..shard.rows.len() {
            let span = shard.span(row);
            for entry in shard.postings[span.clone()]
                .iter()
                .map(|p| p.entry as usize)
            {
                entries[entry] = [row as u32, batch.counts.entries[first_entry + entry].count];
            }
            let starts = span.clone().step_by(SEGMENT);
            segments.extend(
                starts.map(|start| [start, span.end.min(start + SEGMENT)].map(|at| at as u32)),
            );
            first_segments.push(segments.len());
        }
        segments.resize(segments.len().max(1), [0, 0]);

        let (entries, postings) = (gpu.storage(&entries)?, gpu.zeros(2 * entries.len())?);
        gpu.write(&postings, &shard.postings)?;
        let (progress, counts) = (
            gpu.storage(&unsettled)?,
            gpu.storage(&self.in_documents[self.cells(shard)])?,
        );
        let work = |document: &Document| (document.end - document.start) as usize * self.width;
        let run = |documents: Range<usize>| {
            let works = || unsettled[documents.clone()].iter().map(work);
            let slowest = works().max().unwrap_or(0) * WORKGROUPS_IN_FLIGHT;
            let passes = (DISPATCH_WORK / slowest.max(works().sum()).max(1)).max(1) as u32;
            let run = gpu.uniform([documents.start as u32, documents.end as u32, passes])?;
            let buffers = [
                &self.rule,
                &run,
                &self.alpha,
                &scratch.words,
                &entries,
                &progress,
                &counts,
                &scratch.weights,
                &scratch.ratios,
            ];
            let dispatch = gpu.dispatch(&expect_shader(gpu.lanes()), &buffers, documents.len())?;
            Ok((dispatch, passes))
        };
        let runs = tiles(unsettled.iter().map(work), RUN_WORK).into_iter();
        let runs = runs.map(run).collect::<Result<_>>()?;
        let depth = self.width / 4;
        let buffers = [
            &gpu.uniform(depth as u32)?,
            &gpu.storage(&segments)?,
            &postings,
            &scratch.weights,
            &scratch.ratios,
            &scratch.sums,
        ];
        let workgroups = (segments.len() * depth).div_ceil(GROUP);
        Ok(Loaded {
            sum: gpu.dispatch(&sum_shader(), &buffers, workgroups)?,
            unsettled,
            progress,
            counts,
            runs,
            first_segments,
        })
    }

    fn write_rule(&self, rule: &Rule) -> Result<()> {
        let alpha: Vec<f32> = rule.alpha.iter().map(|&alpha| alpha as f32).collect();
        self.gpu.write(&self.alpha, &alpha)?;
        let rule = ShaderRule {
            topics: self.topics as u32,
            depth: self.width as u32 / 4,
            power: match rule.documents {
                Weighting::Digamma => 0.0,
                Weighting::Power(power) => power as f32,
            },
            floor: FLOOR as f32,
            warm: rule.warm.into(),
            most_passes: rule.most_passes,
            tolerance: rule.tolerance as f32,
        };
        self.gpu.write(&self.rule, &[rule])
    }
}

impl Kernels for GpuKernels {
    fn with_topics(&self, topics: usize) -> Result<Box<dyn Kernels>> {
        Ok(Box::new(Self::new(topics, &self.gpu)?))
    }

    fn load(&mut self, batch: Arc<Batch>) -> Result<()> {
        let (gpu, width, room) = (
            &*self.gpu,
            self.width,
            self.gpu.tile_len().min(SHARD_VALUES.max(4 * self.width)),
        );
        // Rows and further segments each get half of the buffer of sums.
        let rows = room / 2 / width;
        let limits = Limits {
            documents: room / width.max(size_of::<Document>() / 4),
            entries: (room / 2).min(rows * SEGMENT),
            rows,
        };
        (self.scratch, self.resident) = (None, Vec::new());
        self.shards = Shard::cut(&batch, limits)?;
        self.in_documents = Spill::zeroed(batch.counts.len() * width)?;
        self.batch = batch;
        let most = |size: fn(&Shard) -> usize| self.shards.iter().map(size).fold(1, usize::max);
        let lens = [
            most(|s| s.rows.len()) * width,
            most(|s| s.documents.len()) * width,
            most(|s| s.postings.len()),
            most(|s| s.rows.len() + s.postings.len() / SEGMENT) * width,
        ];
        let bytes = |s: &Shard| {
            4 * (4 * s.postings.len() + 3 * s.rows.len() + s.documents.len() * (width + 6)) as u64
        };
        // One shard may be passing through, and the next on its way.
        let least = 4 * lens.iter().sum::<usize>() as u64
            + self.shards.len().min(2) as u64 * self.shards.iter().map(bytes).max().unwrap_or(0);
        let mut room = gpu.room_beside(least, "Lower --topics")?;
        let [words, weights, ratios, sums] = lens.map(|len| gpu.zeros(len));
        let scratch = Scratch {
            words: words?,
            weights: weights?,
            ratios: ratios?,
            sums: sums?,
        };
        for (number, shard) in (1..).zip(&self.shards) {
            let is_last = number == self.shards.len();
            let Some(left) = room.checked_sub(if is_last { 0 } else { bytes(shard) }) else {
                break;
            };
            match self.upload(shard, &scratch) {
                Err(Error::GpuMemory(_)) => {
                    self.resident.truncate(self.resident.len() / 2);
                    break;
                }
                loaded => self.resident.push(loaded?),
            }
            room = left;
        }
        self.scratch = Some(scratch);
        Ok(())
    }

    fn restore(&mut self, counts: &[f32]) -> Result<()> {
        let rows = self
            .in_documents
            .chunks_mut(self.width)
            .zip(counts.chunks(self.topics));
        rows.for_each(|(padded, row)| padded[..row.len()].copy_from_slice(row));
        let mut resident = self.shards.iter().zip(&self.resident);
        resident.try_for_each(|(shard, loaded)| {
            self.gpu
                .write(&loaded.counts, &self.in_documents[self.cells(shard)])
        })
    }

    fn weigh_words(&mut self, counts: &TopicCounts, rule: &Rule) -> f64 {
        self.words.set(&self.batch, counts, rule)
    }

    fn step(&mut self, rule: &Rule, mut counts: Option<&mut TopicCounts>) -> Result<Logs> {
        self.write_rule(rule)?;

        let (gpu, width, mut logs) = (&*self.gpu, self.width, Logs::default());
        let Some(scratch) = &self.scratch else {
            return Ok(logs);
        };
        let mut ahead = None;
        for (number, shard) in self.shards.iter().enumerate() {
            let passing;
            let loaded = match self.resident.get(number) {
                Some(loaded) => loaded,
                None => {
                    passing = ahead
                        .take()
                        .map_or_else(|| self.upload(shard, scratch), Ok)?;

                    &passing
                }
            };
            let rows = shard.rows.iter();
            let rows = rows.map(|&row| &self.words.row(row as usize).as_flattened()[..width]);
            gpu.write(&scratch.words, &rows.collect::<Vec<_>>().concat())?;
            gpu.write(&loaded.progress, &loaded.unsettled)?;
            for (dispatch, passes) in &loaded.runs {
                for _ in 0..rule.most_passes.div_ceil(*passes) {
                    self.commands.submit(std::slice::from_ref(dispatch))?;
                }
            }
            // While the GPU works. If there is no room yet, the next shard waits for its turn.
            if let Some(next) = self.shards.get(number + 1)
                && number + 1 >= self.resident.len()
            {
                ahead = match self.upload(next, scratch) {
                    Err(Error::GpuMemory(_)) => None,
                    loaded => Some(loaded?),
                };
            }
            if let Some(counts) = &mut counts {
                self.commands.submit(std::slice::from_ref(&loaded.sum))?;
                let sums = Segments {
                    sums: read_numbers(gpu, &scratch.sums)?,
                    first: &loaded.first_segments,
                    width,
                };
                let of = (&*self.batch, shard);
                logs.words += self.words.add_sums(of, &sums, rule, counts);
            }
            let cells = self.cells(shard);
            self.in_documents[cells].copy_from_slice(&read_numbers(gpu, &loaded.counts)?);
            let documents = gpu.read::<Document>(&loaded.progress)?;
            logs.documents += documents.iter().map(|d| f64::from(d.log)).sum::<f64>();
        }
        self.commands.finish()?;
        Ok(logs)
    }

    fn write_document(&self, document: usize, counts: &mut [f64]) {
        let row = &self.in_documents[document * self.width..];
        counts
            .iter_mut()
            .zip(row)
            .for_each(|(to, &n)| *to = n.into());
    }
}

fn read_numbers(gpu: &Gpu, buffer: &wgpu::Buffer) -> Result<Vec<f32>> {
    let values: Vec<f32> = gpu.read(buffer)?;
    let is_finite = |part: &[f32]| part.iter().fold(true, |all, x| all & x.is_finite());
    if !values.par_chunks(1 << 16).all(is_finite) {
        return Err(gpu.failure("it returned a count that is not a number"));
    }
    Ok(values)
}

struct Segments<'a> {
    sums: Vec<f32>,
    first: &'a [usize],
    width: usize,
}

impl RowSums for Segments<'_> {
    #[inline(always)]
    fn write<S: Simd>(&self, _: S, index: usize, sums: &mut [Vector]) {
        let of_row = &self.sums[self.first[index] * self.width..self.first[index + 1] * self.width];
        for segment in of_row.chunks(self.width) {
            let sums = sums.as_flattened_mut().iter_mut();
            sums.zip(segment).for_each(|(sum, part)| *sum += part);
        }
    }
}
