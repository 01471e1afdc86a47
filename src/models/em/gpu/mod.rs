//! The kernels on a GPU.
//!
//! If everything fits, a step sends up one table of weights, and reads back one of sums. Otherwise documents
//! stay on the device as far as they fit, and each part's words go up and come back in turn. The bits are the same.

mod buffers;
mod part;
mod shaders;
mod totals;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::shard::{Limits, Shard};
use super::word_weights::WordWeights;
use super::{Batch, FLOOR, Kernels, Logs, Pinned, Rule, TopicCounts, Weighting};
use crate::compute::SimdLevel;
use crate::compute::gpu::{Commands, Gpu};
use crate::store::Spill;
use crate::{Error, Result};
use buffers::{Document, Loaded, Scratch};
use part::{Part, SEGMENT};
#[cfg(test)]
pub(crate) use shaders::{expect_shader, sum_shaders};
use totals::{Segments, Totals};

/// Values in a shard's buffer. Shards set the order of the sums, so they must not follow the budget.
const SHARD_VALUES: usize = 1 << 24;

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
    /// Whether the resident parts have made a step since.
    is_stale: bool,
    topic_sums: Vec<[f64; 2]>,
}

impl GpuKernels {
    pub fn new(topics: usize, gpu: &Arc<Gpu>) -> Result<Self> {
        let width = topics.next_multiple_of(4);
        Ok(Self {
            gpu: Arc::clone(gpu),
            commands: Commands::new(gpu),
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
            is_stale: false,
            topic_sums: Vec::new(),
        })
    }

    /// Where a part's `n_dk` lie.
    fn cells(&self, part: &Part) -> Range<usize> {
        part.index.documents.start * self.width..part.index.documents.end * self.width
    }

    /// Puts all parts and all words on the device, if they fit.
    fn allocate_whole(&self) -> Result<Option<(Scratch, Vec<Loaded>)>> {
        let lens = Scratch::lens(self, true);
        let room = self.gpu.room_beside(lens.bytes(), "")?;
        let bytes = self
            .parts
            .iter()
            .map(|part| Loaded::bytes(part, self.width) + 4 * self.batch.words.len() as u64);
        if lens
            .totals
            .is_none_or(|len| len == 0 || len > self.gpu.tile_len())
            || bytes.sum::<u64>() > room
        {
            return Ok(None);
        }
        let scratch = Scratch::new(lens, &self.gpu)?;
        let loaded = self
            .parts
            .iter()
            .map(|part| Loaded::new(part, &scratch, self));
        let resident = loaded.collect::<Result<_>>()?;
        Ok(Some((scratch, resident)))
    }

    /// Makes the shared buffers, and keeps as many parts on the device as the budget allows.
    fn allocate(&mut self) -> Result<()> {
        let (lens, width) = (Scratch::lens(self, false), self.width);
        let bytes = |part: &Part| Loaded::bytes(part, width);
        // One part may be passing through, and the next on its way.
        let least = lens.bytes()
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

    fn write_words(
        &self,
        scratch: &Scratch,
        rows: impl IndexedParallelIterator<Item = usize>,
    ) -> Result<()> {
        let mut values = vec![0.0; rows.len() * self.width];
        let pairs = values.par_chunks_mut(self.width).zip(rows);
        pairs.for_each(|(to, row)| {
            to.copy_from_slice(&self.words.row(row).as_flattened()[..self.width])
        });
        self.gpu.write(&scratch.words, &values)
    }

    /// Returns the sums by word, if they are wanted.
    fn step_whole(&mut self, scratch: &Scratch, rule: &Rule, by_word: bool) -> Result<Vec<f32>> {
        self.write_words(scratch, (0..self.batch.words.len()).into_par_iter())?;
        let dispatches = self
            .resident
            .iter()
            .flat_map(|loaded| loaded.dispatches(rule, by_word));
        self.commands.submit_paced(&Vec::from_iter(dispatches))?;
        self.commands.drain()?;
        let totals = scratch.totals.as_ref().filter(|_| by_word);
        totals.map_or(Ok(Vec::new()), |totals| read_numbers(&self.gpu, totals))
    }

    /// As [`step_whole`](Self::step_whole).
    fn step_in_turns(&mut self, scratch: &Scratch, rule: &Rule, by_word: bool) -> Result<Vec<f32>> {
        let (gpu, width) = (Arc::clone(&self.gpu), self.width);
        let values = vec![0.0; usize::from(by_word) * self.batch.words.len() * width];
        let (mut totals, mut sums, mut ahead) =
            (Totals { values, width }, Segments::default(), None);
        let mut number = 0;
        while number < self.parts.len() {
            let passing = match ahead.take() {
                None if number >= self.resident.len() => Some(self.pass_through(number, scratch)?),
                sent => sent,
            };
            let loaded = passing.as_ref().unwrap_or_else(|| &self.resident[number]);
            let part = &self.parts[number];
            self.write_words(scratch, part.index.rows.par_iter().map(|&row| row as usize))?;
            if by_word {
                match part.starts_shard() {
                    true => sums = Segments::new(part, width),
                    false => gpu.write(&scratch.sums, &sums.so_far(&loaded.segments))?,
                }
            }
            self.commands
                .submit_paced(&loaded.dispatches(rule, by_word))?;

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
            if by_word {
                sums.set(&loaded.segments, read_numbers(&gpu, &scratch.sums)?);
                if part.ends_shard() {
                    totals.add(&part.shard.rows, &sums);
                }
            }
            if passing.is_some() {
                let cells = self.cells(part);
                self.in_documents[cells].copy_from_slice(&read_numbers(&gpu, &loaded.counts)?);
            }
        }
        Ok(totals.values)
    }

    fn step_in(
        &mut self,
        scratch: &Scratch,
        rule: &Rule,
        counts: Option<&mut TopicCounts>,
    ) -> Result<Logs> {
        self.is_stale = true;
        let values = match scratch.is_whole() {
            true => self.step_whole(scratch, rule, counts.is_some())?,
            false => self.step_in_turns(scratch, rule, counts.is_some())?,
        };
        self.commands.finish()?;
        let (mut logs, width) = (Logs::default(), self.width);
        if let Some(counts) = counts {
            let rows = Vec::from_iter(0..self.batch.words.len() as u32);
            logs.words = self.words.add_sums(
                (&self.batch, &rows),
                &Totals { values, width },
                rule,
                counts,
            );
        }
        self.topic_sums = vec![[0.0; 2]; self.topics];
        for block in
            read_numbers(&self.gpu, &scratch.by_topic)?.chunks_exact(buffers::block_width(width))
        {
            for (topic, [square, total]) in self.topic_sums.iter_mut().enumerate() {
                *square += f64::from(block[topic]);
                *total += f64::from(block[width + topic]);
            }
            logs.documents += f64::from(block[2 * width]);
        }
        Ok(logs)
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
        (self.batch, self.is_stale) = (batch, false);
        match self.allocate_whole() {
            Ok(Some((scratch, resident))) => {
                (self.scratch, self.resident) = (Some(scratch), resident);
                return Ok(());
            }
            Ok(None) | Err(Error::GpuMemory(_)) => {}
            Err(fault) => return Err(fault),
        }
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

    fn topic_sums(&self) -> Option<Vec<[f64; 2]>> {
        Some(self.topic_sums.clone())
    }

    fn fetch_documents(&mut self) -> Result<()> {
        for (part, loaded) in self
            .parts
            .iter()
            .zip(&self.resident)
            .filter(|_| self.is_stale)
        {
            let cells = self.cells(part);
            self.in_documents[cells].copy_from_slice(&read_numbers(&self.gpu, &loaded.counts)?);
        }
        self.is_stale = false;
        Ok(())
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
