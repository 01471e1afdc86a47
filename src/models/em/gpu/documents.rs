//! A batch's documents on the device. As many parts stay there as fit, and the rest pass through.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::advice;
use super::launcher::CELL_OPERATIONS;
use super::part::{Document, Lens, Part, PartBuffers, Scratch};
use super::shape::Shape;
use super::tiled::Tiling;
use crate::Result;
use crate::compute::gpu::{Gpu, halving, if_it_fits};
use crate::models::em::Batch;
use crate::models::em::documents::{DocumentCounts, SavedDocuments, widen};
use crate::models::em::shard::{Limits, Shard};
use crate::store::Spill;

/// The most values in one of a part's buffers. A larger part would only take more scratch memory.
pub(super) const MAX_PART_VALUES: usize = 1 << 26;
/// The arithmetic of the sum by word, for each entry and topic.
pub(super) const POSTING_OPERATIONS: usize = 16;

/// The parts, and the buffers that they got.
struct Placement {
    parts: Vec<Part>,
    scratch: Scratch,
    /// For the first parts.
    resident: Vec<PartBuffers>,
    /// For each of the others in turn.
    passing: Option<PartBuffers>,
}

/// Fails unless parts of this size can pass through, one at a time.
fn require_room(gpu: &Gpu, lens: Lens, shape: Shape) -> Result<()> {
    gpu.require_room(
        Scratch::bytes(lens, shape) + PartBuffers::bytes(lens, shape),
        &advice(),
    )
}

impl Placement {
    /// No buffer has more than `values`, unless one document needs more.
    fn new(gpu: &Gpu, batch: &Batch, shape: Shape, values: usize) -> Result<Self> {
        let width = shape.width();
        let rows =
            |row_len: usize| (values / row_len).min(gpu.dispatch_len(CELL_OPERATIONS * width));
        let of_document = shape.topics + batch.point_len(shape.topics);
        let limits = Limits {
            documents: rows(
                of_document
                    .max(shape.working_width())
                    .max(size_of::<Document>() / 4),
            ),
            entries: (values / 2).min(gpu.dispatch_len(POSTING_OPERATIONS * width)),
            // A row has a segment of five values at least.
            rows: rows(width.max(8)),
        };
        let shards = Shard::cut(batch, limits)?.into_par_iter();
        let filled = shards.filter(|shard| !shard.postings.is_empty());
        let parts: Vec<Part> = filled
            .map(|shard| Part::new(shard, batch, shape, gpu))
            .collect();
        let largest = parts
            .iter()
            .map(Part::lens)
            .fold(Lens::default(), Lens::max);
        require_room(gpu, largest, shape)?;

        let scratch = Scratch::new(gpu, largest, shape)?;
        let bytes = parts
            .iter()
            .map(|part| PartBuffers::bytes(part.lens(), shape));
        let buffers = |part: &Part| PartBuffers::new(gpu, part.lens(), shape);
        let all = match bytes.sum::<u64>() <= gpu.room() {
            true => if_it_fits(parts.iter().map(buffers).collect())?,
            false => None,
        };
        let passing = all
            .is_none()
            .then(|| PartBuffers::new(gpu, largest, shape))
            .transpose()?;
        let some = || {
            parts
                .iter()
                .map_while(|part| if_it_fits(buffers(part)).transpose())
                .collect()
        };
        Ok(Self {
            resident: all.map_or_else(some, Ok)?,
            parts,
            scratch,
            passing,
        })
    }
}

/// A part while it is on the device.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub part: &'a Part,
    pub buffers: &'a PartBuffers,
    pub scratch: &'a Scratch,
}

/// What steps change, on the host. The rows of resident parts are as they were last fetched.
struct HostRows {
    topics: usize,
    point_len: usize,
    /// `n_dk`.
    counts: Spill<f32>,
    /// Each document's position and then its covariates, if it has those.
    points: Spill<f32>,
}

impl HostRows {
    fn new(batch: &Batch, topics: usize) -> Result<Self> {
        let point_len = batch.point_len(topics);
        let mut points = Spill::zeroed(batch.counts.len() * point_len)?;
        for (document, point) in points.chunks_mut(point_len.max(1)).enumerate() {
            point[topics..].copy_from_slice(batch.covariates.row(document));
        }
        Ok(Self {
            topics,
            point_len,
            counts: Spill::zeroed(batch.counts.len() * topics)?,
            points,
        })
    }

    fn send(&self, part: &Part, buffers: &PartBuffers) -> Result<()> {
        buffers
            .counts
            .write(&self.counts[part.cells(self.topics)])?;
        self.send_points(part, buffers)
    }

    fn send_points(&self, part: &Part, buffers: &PartBuffers) -> Result<()> {
        match &self.points[part.cells(self.point_len)] {
            [] => Ok(()),
            points => buffers
                .counts
                .write_at(part.cells(self.topics).len(), points),
        }
    }

    fn fetch(&mut self, part: &Part, buffers: &PartBuffers) -> Result<()> {
        let counts = &mut self.counts[part.cells(self.topics)];
        buffers.counts.read_into(0, counts)?;
        match &mut self.points[part.cells(self.point_len)] {
            [] => Ok(()),
            points => buffers.counts.read_into(counts.len(), points),
        }
    }
}

pub(super) struct LoadedDocuments {
    gpu: Arc<Gpu>,
    tiling: Tiling,
    pub batch: Arc<Batch>,
    placement: Placement,
    rows: HostRows,
    /// Each length that a document has, and the number that have it.
    pub lengths: Vec<[f64; 2]>,
}

impl LoadedDocuments {
    pub fn new(gpu: &Arc<Gpu>, batch: &Arc<Batch>, shape: Shape, tiling: Tiling) -> Result<Self> {
        let entries = (0..batch.counts.len()).map(|document| batch.counts.row(document).len());
        let longest = entries.max().unwrap_or(0);
        // No part is less than a document, so one that cannot fit is refused before any is cut.
        require_room(
            gpu,
            Lens::of_document(longest, batch.point_len(shape.topics)),
            shape,
        )?;
        gpu.buffer::<f32>(longest * shape.width())?;
        let most = gpu
            .tile_len()
            .min(MAX_PART_VALUES)
            .min(gpu.room() as usize / 8);
        let placement = halving(most, 1, |values| Placement::new(gpu, batch, shape, values))?;
        let rows = HostRows::new(batch, shape.topics)?;
        for (part, buffers) in placement.parts.iter().zip(&placement.resident) {
            buffers.write(part, batch, tiling)?;
            rows.send_points(part, buffers)?;
        }
        let mut lengths = BTreeMap::new();
        for &length in &batch.lengths {
            *lengths.entry(length as u64).or_insert(0.0) += 1.0;
        }
        Ok(Self {
            gpu: Arc::clone(gpu),
            tiling,
            batch: Arc::clone(batch),
            placement,
            rows,
            lengths: lengths
                .into_iter()
                .map(|(length, documents)| [length as f64, documents])
                .collect(),
        })
    }

    pub fn restore(&mut self, saved: SavedDocuments) -> Result<()> {
        let rows = &mut self.rows;
        rows.counts.copy_from_slice(saved.counts);
        let points = rows.points.chunks_mut(rows.point_len.max(1));
        for (point, position) in points.zip(saved.positions.chunks(rows.topics)) {
            point[..position.len()].copy_from_slice(position);
        }
        let mut resident = self.placement.parts.iter().zip(&self.placement.resident);
        resident.try_for_each(|(part, buffers)| rows.send(part, buffers))
    }

    /// Brings the resident parts' rows to the host, where the others' already are.
    pub fn fetch(&mut self) -> Result<()> {
        for (part, buffers) in self.placement.parts.iter().zip(&self.placement.resident) {
            self.rows.fetch(part, buffers)?;
        }
        self.gpu.ensure_finite(&self.rows.counts)?;
        self.gpu.ensure_finite(&self.rows.points)
    }

    /// Gives `work` each part in turn.
    pub fn visit(&mut self, mut work: impl FnMut(Visit) -> Result<()>) -> Result<()> {
        let Placement {
            parts,
            scratch,
            resident,
            passing,
        } = &self.placement;
        let batch = &*self.batch;
        let mut work_on = |part, buffers| {
            work(Visit {
                part,
                buffers,
                scratch,
            })
        };
        for (part, buffers) in parts.iter().zip(resident) {
            work_on(part, buffers)?;
        }
        for (part, buffers) in parts[resident.len()..].iter().zip(passing.iter().cycle()) {
            buffers.write(part, batch, self.tiling)?;
            self.rows.send(part, buffers)?;
            work_on(part, buffers)?;
            self.rows.fetch(part, buffers)?;
        }
        Ok(())
    }
}

impl DocumentCounts for LoadedDocuments {
    fn write_document(&self, document: usize, counts: &mut [f64]) {
        widen(&self.rows.counts[document * self.rows.topics..], counts);
    }

    fn write_position(&self, document: usize, position: &mut [f64]) {
        widen(
            &self.rows.points[document * self.rows.point_len..],
            position,
        );
    }
}
