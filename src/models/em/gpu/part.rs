//! The documents that a dispatch can reach at once, and their form on the device.
//!
//! All sums over documents are in fixed point, so no way of cutting them into parts changes a bit.

use std::cmp::Reverse;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::run::Run;
use super::shape::Shape;
use super::statistics::scale_for;
use super::tiled::Tiling;
use crate::Result;
use crate::compute::gpu::{Buffer, Gpu};
use crate::models::em::Batch;
use crate::models::em::shard::{Posting, Shard};

/// The most postings that one invocation sums, so that a frequent word does not keep the rest waiting.
pub(super) const SEGMENT_LEN: usize = 64;

/// Twin: shaders/em/layout.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    row: u32,
    count: f32,
}

/// Twin: shaders/em/layout.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Document {
    row: u32,
    first: u32,
    end: u32,
    length: f32,
    /// The E-step's own. Steps count from 1, so zeros say that the document has yet to begin.
    progress: [u32; 4],
}

/// Twin: shaders/em/sum_by_word.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Segment {
    first: u32,
    end: u32,
    row: u32,
    place: u32,
    scale: f32,
}

/// The sizes of a part, or of the buffers that must hold any of several.
#[derive(Clone, Copy, Default)]
pub(super) struct Lens {
    pub documents: usize,
    pub entries: usize,
    pub words: usize,
    pub segments: usize,
    /// The values in a document's position and its covariates, if it has those.
    pub point_len: usize,
}

impl Lens {
    pub fn of_document(entries: usize, point_len: usize) -> Self {
        Self {
            documents: 1,
            entries,
            words: entries,
            segments: entries,
            point_len,
        }
    }

    /// Where the documents' points start in the buffer of their counts.
    pub fn first_point(self, shape: Shape) -> usize {
        self.documents * shape.topics
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            documents: self.documents.max(other.documents),
            entries: self.entries.max(other.entries),
            words: self.words.max(other.words),
            segments: self.segments.max(other.segments),
            point_len: self.point_len.max(other.point_len),
        }
    }
}

pub(super) struct Part {
    shard: Shard,
    /// The vocabulary's id of each of its rows.
    pub words: Vec<u32>,
    /// Each row's first segment, and the end.
    first_segments: Vec<u32>,
    /// Its documents that have words, counted from its first. The longest lead, so that they start first.
    order: Vec<u32>,
    pub runs: Vec<Run>,
    point_len: usize,
}

impl Part {
    pub fn new(shard: Shard, batch: &Batch, shape: Shape, gpu: &Gpu) -> Self {
        let entries = |&row: &u32| batch.counts.row(shard.documents.start + row as usize).len();
        let mut order =
            Vec::from_iter((0..shard.documents.len() as u32).filter(|row| entries(row) > 0));
        order.sort_by_key(|row| Reverse(entries(row)));
        let ends = (0..shard.rows.len()).scan(0, |end, row| {
            *end += shard.span(row).len().div_ceil(SEGMENT_LEN) as u32;
            Some(*end)
        });
        let point_len = batch.point_len(shape.topics);
        Self {
            words: shard
                .rows
                .iter()
                .map(|&row| batch.words[row as usize])
                .collect(),
            first_segments: std::iter::once(0).chain(ends).collect(),
            runs: Run::plan(
                &Vec::from_iter(order.iter().map(entries)),
                point_len,
                shape,
                gpu,
            ),
            point_len,
            order,
            shard,
        }
    }

    pub fn lens(&self) -> Lens {
        Lens {
            documents: self.shard.documents.len(),
            entries: self.shard.postings.len(),
            words: self.words.len(),
            segments: self.first_segments[self.words.len()] as usize,
            point_len: self.point_len,
        }
    }

    /// Its places in the batch.
    pub fn documents(&self) -> Range<usize> {
        self.shard.documents.clone()
    }

    /// The documents that have words.
    pub fn filled_documents(&self) -> usize {
        self.order.len()
    }

    /// Where its rows lie in a table with `row_len` values for each of the batch's documents.
    pub fn cells(&self, row_len: usize) -> Range<usize> {
        self.shard.documents.start * row_len..self.shard.documents.end * row_len
    }

    pub fn segments_of(&self, rows: Range<usize>) -> Range<u32> {
        self.first_segments[rows.start]..self.first_segments[rows.end]
    }

    fn in_batch(&self, row: u32) -> usize {
        self.shard.documents.start + row as usize
    }
}

pub(super) struct PartBuffers {
    pub documents: Buffer<Document>,
    pub entries: Buffer<Entry>,
    pub postings: Buffer<Posting>,
    pub segments: Buffer<Segment>,
    /// Where each of its words lies in its tile.
    pub places: Buffer<u32>,
    /// `n_dk`, and then any points. The E-step has no binding to spare for those.
    pub counts: Buffer<f32>,
}

impl PartBuffers {
    pub fn bytes(lens: Lens, shape: Shape) -> u64 {
        let of_documents =
            lens.documents * (size_of::<Document>() + 4 * (shape.topics + lens.point_len));
        let of_entries = lens.entries * (size_of::<Entry>() + size_of::<Posting>());
        (of_documents + of_entries + lens.segments * size_of::<Segment>() + 4 * lens.words) as u64
    }

    pub fn new(gpu: &Gpu, lens: Lens, shape: Shape) -> Result<Self> {
        Ok(Self {
            documents: gpu.buffer(lens.documents)?,
            entries: gpu.buffer(lens.entries)?,
            postings: gpu.buffer(lens.entries)?,
            segments: gpu.buffer(lens.segments)?,
            places: gpu.buffer(lens.words)?,
            counts: gpu.buffer(lens.documents * (shape.topics + lens.point_len))?,
        })
    }

    /// Sends all of a part but its counts and points.
    pub fn write(&self, part: &Part, batch: &Batch, tiling: Tiling) -> Result<()> {
        let shard = &part.shard;
        let first_entry = batch.counts.span(shard.documents.clone()).start;
        let document = |&row: &u32| {
            let in_batch = part.in_batch(row);
            let span = batch.counts.span(in_batch..in_batch + 1);
            Document {
                row,
                first: (span.start - first_entry) as u32,
                end: (span.end - first_entry) as u32,
                length: batch.lengths[in_batch] as f32,
                progress: [0; 4],
            }
        };
        self.documents
            .write(&Vec::from_iter(part.order.iter().map(document)))?;

        let mut entries = vec![Entry::zeroed(); shard.postings.len()];
        let mut segments = Vec::new();
        let mut places = Vec::new();
        for (row, &word) in part.words.iter().enumerate() {
            let span = shard.span(row);
            for posting in &shard.postings[span.clone()] {
                let at = posting.entry as usize;
                entries[at] = Entry {
                    row: row as u32,
                    count: batch.counts.entries[first_entry + at].count as f32,
                };
            }
            let place = tiling.place(row, word);
            places.push(place);
            segments.extend(span.clone().step_by(SEGMENT_LEN).map(|first| Segment {
                first: first as u32,
                end: span.end.min(first + SEGMENT_LEN) as u32,
                row: row as u32,
                place,
                scale: scale_for(batch.word_tokens[shard.rows[row] as usize]),
            }));
        }
        self.entries.write(&entries)?;
        self.postings.write(&shard.postings)?;
        self.segments.write(&segments)?;
        self.places.write(&places)
    }
}

/// The buffers that parts take turns with.
pub(super) struct Scratch {
    /// `t_wk`, and the logarithm of what each word's were divided by.
    pub words: Buffer<f32>,
    pub word_logs: Buffer<f32>,
    /// `e_dk` and `r_dw`.
    pub weights: Buffer<f32>,
    pub ratios: Buffer<f32>,
}

impl Scratch {
    pub fn bytes(lens: Lens, shape: Shape) -> u64 {
        4 * (lens.words * (shape.width() + 1)
            + lens.documents * shape.working_width()
            + lens.entries) as u64
    }

    pub fn new(gpu: &Gpu, lens: Lens, shape: Shape) -> Result<Self> {
        Ok(Self {
            words: gpu.buffer(lens.words * shape.width())?,
            word_logs: gpu.buffer(lens.words)?,
            weights: gpu.buffer(lens.documents * shape.working_width())?,
            ratios: gpu.buffer(lens.entries)?,
        })
    }
}
