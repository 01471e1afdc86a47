//! The kernels on a GPU. Documents and their counts stay on the device as far as they fit, and the rest
//! go up for each step. For each part the weights of its words go up, and its sums come back.

mod buffers;
mod part;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;
use rayon::prelude::*;

use super::shard::{Limits, Shard};
use super::word_weights::{RowSums, WordWeights};
use super::{Batch, FLOOR, Kernels, Logs, Pinned, Rule, TopicCounts, Weighting};
use crate::compute::SimdLevel;
use crate::compute::gpu::{Commands, Gpu, Lanes, Shader};
use crate::compute::simd::Vector;
use crate::store::Spill;
use crate::{Error, Result};
use buffers::{Document, Loaded, Scratch};
use part::{Part, SEGMENT};

const GROUP: usize = 64;
/// Values in a shard's buffer. Shards set the order of the sums, so they must not follow the budget.
const SHARD_VALUES: usize = 1 << 24;

pub(crate) fn expect_shader(lanes: Lanes) -> Shader {
    let source = include_str!("../../../../shaders/em/expect.wgsl");
    Shader::new("expect", &[], &[source]).with_lanes(lanes)
}

pub(crate) fn sum_shader() -> Shader {
    let source = include_str!("../../../../shaders/em/sum_by_word.wgsl");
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
    parts: Vec<Part>,
    /// The first parts.
    resident: Vec<Loaded>,
    /// `n_dk`, as last read back.
    in_documents: Spill<f32>,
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
            parts: Vec::new(),
            resident: Vec::new(),
            in_documents: Spill::default(),
        })
    }

    /// Where a part's `n_dk` lie.
    fn cells(&self, part: &Part) -> Range<usize> {
        part.index.documents.start * self.width..part.index.documents.end * self.width
    }

    /// Makes the shared buffers, and keeps as many parts on the device as the budget allows.
    fn allocate(&mut self) -> Result<()> {
        let (lens, width) = (Scratch::lens(&self.parts, self.width), self.width);
        let bytes = |part: &Part| Loaded::bytes(part, width);
        // One part may be passing through, and the next on its way.
        let least = 4 * lens.iter().sum::<usize>() as u64
            + self.parts.len().min(2) as u64 * self.parts.iter().map(bytes).max().unwrap_or(0);
        let mut room = self.gpu.room_beside(least, "Lower --topics")?;
        let scratch = Scratch::new(lens, &self.gpu)?;
        for (number, part) in (1..).zip(&self.parts) {
            let is_last = number == self.parts.len();
            let Some(left) = room.checked_sub(if is_last { 0 } else { bytes(part) }) else {
                break;
            };
            match Loaded::new(part, &scratch, self) {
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

    fn halve(&mut self, number: usize) -> Result<()> {
        let halves = self.parts[number].halves(&self.batch)?;
        self.parts.splice(number..=number, halves);
        Ok(())
    }

    /// Sends up a part that is not resident, halved as often as it takes.
    fn pass_through(&mut self, number: usize, scratch: &Scratch) -> Result<Loaded> {
        loop {
            match Loaded::new(&self.parts[number], scratch, self) {
                Err(Error::GpuMemory(_)) if self.parts[number].can_halve() => self.halve(number)?,
                loaded => return loaded,
            }
        }
    }

    fn step_in(
        &mut self,
        scratch: &Scratch,
        rule: &Rule,
        mut counts: Option<&mut TopicCounts>,
    ) -> Result<Logs> {
        let (gpu, width) = (Arc::clone(&self.gpu), self.width);
        let (mut logs, mut sums, mut ahead) = (Logs::default(), Segments::default(), None);
        let mut number = 0;
        while number < self.parts.len() {
            let passing = match ahead.take() {
                None if number >= self.resident.len() => Some(self.pass_through(number, scratch)?),
                sent => sent,
            };
            let loaded = passing.as_ref().unwrap_or_else(|| &self.resident[number]);
            let part = &self.parts[number];
            let rows = part.index.rows.iter();
            let rows = rows.map(|&row| &self.words.row(row as usize).as_flattened()[..width]);
            gpu.write(&scratch.words, &rows.collect::<Vec<_>>().concat())?;
            gpu.write(&loaded.progress, &loaded.unsettled)?;
            let mut dispatches = Vec::new();
            for run in &loaded.runs {
                let work = run.work * run.passes.min(rule.most_passes) as usize;
                let times = rule.most_passes.div_ceil(run.passes) as usize;
                dispatches.extend(std::iter::repeat_n((run.dispatch.clone(), work), times));
            }
            if counts.is_some() {
                match part.starts_shard() {
                    true => sums = Segments::new(part, width),
                    false => gpu.write(&scratch.sums, &sums.so_far(&loaded.segments))?,
                }
                dispatches.push((loaded.sum.clone(), part.index.postings.len() * width));
            }
            self.commands.submit_paced(&dispatches)?;

            // While the GPU works. If there is no room yet, the next part waits for its turn.
            number += 1;
            if let Some(next) = self.parts.get(number)
                && number >= self.resident.len()
            {
                ahead = match Loaded::new(next, scratch, self) {
                    Err(Error::GpuMemory(_)) => None,
                    loaded => Some(loaded?),
                };
            }
            self.commands.drain()?;
            if let Some(counts) = &mut counts {
                sums.set(&loaded.segments, read_numbers(&gpu, &scratch.sums)?);
                if part.ends_shard() {
                    let of = (&*self.batch, &*part.shard);
                    logs.words += self.words.add_sums(of, &sums, rule, counts);
                }
            }
            let cells = self.cells(part);
            self.in_documents[cells].copy_from_slice(&read_numbers(&gpu, &loaded.counts)?);
            for document in gpu.read::<Document>(&loaded.progress)? {
                logs.documents += f64::from(document.log);
            }
        }
        self.commands.finish().map(|()| logs)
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
        let width = self.width;
        let room = self.gpu.tile_len().min(SHARD_VALUES.max(4 * width));
        // Rows and further segments each get half of the buffer of sums.
        let rows = room / 2 / width;
        let limits = Limits {
            documents: room / width.max(size_of::<Document>() / 4),
            entries: (room / 2).min(rows * SEGMENT),
            rows,
        };
        (self.scratch, self.resident) = (None, Vec::new());
        self.parts = Vec::from_iter(Shard::cut(&batch, limits)?.into_iter().map(Part::whole));
        self.in_documents = Spill::zeroed(batch.counts.len() * width)?;
        self.batch = batch;
        loop {
            match self.allocate() {
                Err(Error::GpuMemory(_)) if self.parts.iter().any(Part::can_halve) => {}
                allocated => return allocated,
            }
            let mut halved = Vec::new();
            for part in std::mem::take(&mut self.parts) {
                match part.can_halve() {
                    true => halved.extend(part.halves(&self.batch)?),
                    false => halved.push(part),
                }
            }
            self.parts = halved;
        }
    }

    fn restore(&mut self, counts: &[f32]) -> Result<()> {
        let rows = self
            .in_documents
            .chunks_mut(self.width)
            .zip(counts.chunks(self.topics));
        rows.for_each(|(padded, row)| padded[..row.len()].copy_from_slice(row));
        let mut resident = self.parts.iter().zip(&self.resident);
        resident.try_for_each(|(part, loaded)| {
            self.gpu
                .write(&loaded.counts, &self.in_documents[self.cells(part)])
        })
    }

    fn weigh_words(&mut self, counts: &Pinned, rule: &Rule) -> f64 {
        self.words.set(&self.batch, counts, rule)
    }

    fn step(&mut self, rule: &Rule, counts: Option<&mut TopicCounts>) -> Result<Logs> {
        self.write_rule(rule)?;
        let Some(scratch) = self.scratch.take() else {
            return Ok(Logs::default());
        };
        let logs = self.step_in(&scratch, rule, counts);
        self.scratch = Some(scratch);
        logs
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

/// The sums of a shard's segments.
#[derive(Default)]
struct Segments {
    sums: Vec<f32>,
    first: Arc<[usize]>,
    width: usize,
}

impl Segments {
    fn new(part: &Part, width: usize) -> Self {
        let first = Arc::clone(&part.first_segments);
        Self {
            sums: vec![0.0; first[first.len() - 1] * width],
            first,
            width,
        }
    }

    fn so_far(&self, numbers: &[usize]) -> Vec<f32> {
        let row = |&number: &usize| &self.sums[number * self.width..][..self.width];
        Vec::from_iter(numbers.iter().map(row)).concat()
    }

    fn set(&mut self, numbers: &[usize], sums: Vec<f32>) {
        if numbers.len() * self.width == self.sums.len() {
            self.sums = sums;
            return self.sums.truncate(numbers.len() * self.width);
        }
        for (&number, row) in numbers.iter().zip(sums.chunks(self.width)) {
            self.sums[number * self.width..][..self.width].copy_from_slice(row);
        }
    }
}

impl RowSums for Segments {
    #[inline(always)]
    fn write<S: Simd>(&self, _: S, index: usize, sums: &mut [Vector]) {
        let of_row = &self.sums[self.first[index] * self.width..self.first[index + 1] * self.width];
        for segment in of_row.chunks(self.width) {
            let sums = sums.as_flattened_mut().iter_mut();
            sums.zip(segment).for_each(|(sum, part)| *sum += part);
        }
    }
}
