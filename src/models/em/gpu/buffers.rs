//! A part's buffers and dispatches, and the buffers that all parts take turns with.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::part::Part;
use super::{GROUP, GpuKernels, expect_shader, sum_shader};
use crate::Result;
use crate::compute::gpu::{Dispatch, Gpu, tiles};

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
    pub log: f32,
}

pub(super) struct Scratch {
    pub words: wgpu::Buffer,
    weights: wgpu::Buffer,
    ratios: wgpu::Buffer,
    pub sums: wgpu::Buffer,
}

impl Scratch {
    pub fn lens(parts: &[Part], width: usize) -> [usize; 4] {
        let most = |size: fn(&Part) -> usize| parts.iter().map(size).fold(1, usize::max);
        [
            most(|part| part.index.rows.len()) * width,
            most(|part| part.index.documents.len()) * width,
            most(|part| part.index.postings.len()),
            // A half that is cut later has no segment that its whole lacks.
            most(|part| part.segments().len()) * width,
        ]
    }

    pub fn new([words, weights, ratios, sums]: [usize; 4], gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            words: gpu.zeros(words)?,
            weights: gpu.zeros(weights)?,
            ratios: gpu.zeros(ratios)?,
            sums: gpu.zeros(sums)?,
        })
    }
}

/// A part on the device.
pub(super) struct Loaded {
    pub unsettled: Vec<Document>,
    pub progress: wgpu::Buffer,
    pub counts: wgpu::Buffer,
    pub runs: Vec<Run>,
    pub sum: Dispatch,
    /// The shard's segment that each row of sums belongs to.
    pub segments: Vec<usize>,
}

/// Some passes of the E-step over a run of documents.
pub(super) struct Run {
    pub dispatch: Dispatch,
    pub passes: u32,
    pub work: usize,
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
            for posting in &index.postings[index.span(row)] {
                let entry = posting.entry as usize;
                entries[entry] = [row as u32, batch.counts.entries[first_entry + entry].count];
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
        let depth = kernels.width / 4;
        let buffers = [
            &gpu.uniform([depth as u32, u32::from(!part.starts_shard())])?,
            &gpu.storage(&spans)?,
            &postings,
            &scratch.weights,
            &scratch.ratios,
            &scratch.sums,
        ];
        let workgroups = (spans.len() * depth).div_ceil(GROUP);
        Ok(Self {
            sum: gpu.dispatch(&sum_shader(), &buffers, workgroups)?,
            unsettled,
            progress,
            counts,
            runs,
            segments: segments.iter().map(|segment| segment.number).collect(),
        })
    }
}
