//! A step's [`Moments`] on a GPU. The device sums the documents' points and the sampled documents' word
//! products, and the host inverts their Hessians in double precision.

use bytemuck::{Pod, Zeroable};
use ndarray::{Array2, ArrayView2, s};

use super::documents::Visit;
use super::launcher::Launcher;
use super::shape::Shape;
use super::statistics::{columns, scale_for, table_of};
use crate::Result;
use crate::compute::gpu::{Buffer, Gpu};
use crate::models::em::covariates::MAX_COVARIATE;
use crate::models::em::curvature::Curvature;
use crate::models::em::normal_prior::MAX_POSITION;
use crate::models::em::{Batch, Moments, NormalPrior};

/// The most values of word products that are read back together, and their most of the free memory.
pub(super) const MAX_PRODUCT_VALUES: usize = 1 << 22;
const MAX_PRODUCT_PART: u64 = 16;
/// The arithmetic of either kernel for each of its products.
const PRODUCT_OPERATIONS: usize = 8;
/// The part by which a document's word products may miss its tokens.
const TOKEN_TOLERANCE: f64 = 1e-2;

/// Some entries of a sampled document. Twin: shaders/em/word_products.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Piece {
    row: u32,
    first: u32,
    end: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PointSettings {
    /// Where the first point starts among the part's counts.
    start: u32,
    points: u32,
    point_len: u32,
    stripes: u32,
    scale: f32,
}

pub(super) struct MomentBuffers {
    /// A row of sums in fixed point for each value of a point.
    sums: Buffer<u32>,
    scale: f32,
    pieces: Buffer<Piece>,
    /// For each piece, a row for each topic and then the document's shares.
    products: Buffer<f32>,
}

fn piece_len(shape: Shape) -> usize {
    (shape.topics + 1) * shape.width()
}

impl MomentBuffers {
    pub fn new(gpu: &Gpu, batch: &Batch, shape: Shape) -> Result<Self> {
        let sampled = batch.covariates.sampled.iter();
        let entries = sampled.map(|&document| batch.counts.row(document).len());
        let longest = entries.clone().max().unwrap_or(0).min(shape.chunk_len());
        let needed: usize = entries.map(|len| len.div_ceil(shape.chunk_len())).sum();
        let values = MAX_PRODUCT_VALUES
            .min(gpu.tile_len())
            .min((gpu.room() / 4 / MAX_PRODUCT_PART) as usize);
        let pieces = needed
            .min(values / piece_len(shape))
            .min(gpu.dispatch_len(PRODUCT_OPERATIONS * longest * piece_len(shape)))
            .max(1);
        let sums = 2 * batch.point_len(shape.topics) * columns(shape.topics);
        let bytes = 4 * (sums + pieces * (piece_len(shape) + 3));
        gpu.require_room(bytes as u64, &super::advice())?;
        let largest_product = MAX_POSITION * f64::from(MAX_COVARIATE);
        Ok(Self {
            sums: gpu.buffer(sums)?,
            scale: scale_for(largest_product * batch.lengths.len() as f64),
            pieces: gpu.buffer(pieces)?,
            products: gpu.buffer(pieces * piece_len(shape))?,
        })
    }

    /// Adds a part's points to the sums on the device.
    pub fn add_points(&self, visit: Visit, launcher: &mut Launcher) -> Result<()> {
        let shape = launcher.shape;
        let lens = visit.part.lens();
        let items = lens.point_len * shape.depth();
        let at_once = (launcher.queue.gpu).dispatch_len(4 * PRODUCT_OPERATIONS * items);
        for first in (0..lens.documents).step_by(at_once) {
            let points = at_once.min(lens.documents - first);
            let stripes = Launcher::stripes_for(points, items);
            let settings = PointSettings {
                start: (lens.first_point(shape) + first * lens.point_len) as u32,
                points: points as u32,
                point_len: lens.point_len as u32,
                stripes: stripes as u32,
                scale: self.scale,
            };
            let kernel = &launcher.kernels.sum_points;
            launcher.queue.launch(
                kernel,
                settings,
                &[&self.sums, &visit.buffers.counts],
                kernel.workgroups_for(stripes * items),
            )?;
        }
        Ok(())
    }

    /// Moves the sums of all parts' points to `moments`.
    pub fn take_points(&self, moments: &mut Moments) -> Result<()> {
        moments.of_points = table_of(&self.sums.read()?, moments.of_points.dim(), self.scale);
        self.sums.clear()
    }

    /// Adds the Hessians of the part's sampled documents, just after their E-step.
    pub fn add_hessians(
        &self,
        (visit, batch): (Visit, &Batch),
        prior: &NormalPrior,
        moments: &mut Moments,
        launcher: &mut Launcher,
    ) -> Result<()> {
        let shape = launcher.shape;
        let documents = visit.part.documents();
        let pieces = pieces_of(visit, batch, shape);
        // A document's pieces may be read back in several goes.
        let mut open: Vec<(u32, Curvature)> = Vec::new();
        let mut goes = pieces.chunks(self.pieces.len()).peekable();
        while let Some(pieces) = goes.next() {
            let values = self.word_products(pieces, visit, launcher)?;
            for (piece, values) in pieces.iter().zip(values.chunks(piece_len(shape))) {
                let found = curvature_in(values, shape);
                match open.last_mut() {
                    Some((row, earlier)) if *row == piece.row => {
                        earlier.word_products += &found.word_products;
                    }
                    _ => open.push((piece.row, found)),
                }
            }
            let next_row = goes.peek().map(|pieces| pieces[0].row);
            let whole = open.partition_point(|(row, _)| Some(*row) != next_row);
            let has_its_tokens = |(row, curvature): &(u32, Curvature)| {
                let length = batch.lengths[documents.start + *row as usize];
                (curvature.word_products.sum() - length).abs() <= TOKEN_TOLERANCE * length
            };
            launcher.queue.gpu.ensure(
                open[..whole].iter().all(has_its_tokens),
                "its Hessians do not total the tokens",
            )?;
            moments.add_hessians(prior, whole, |index| open[index].1.clone());
            open.drain(..whole);
        }
        Ok(())
    }

    fn word_products(
        &self,
        pieces: &[Piece],
        visit: Visit,
        launcher: &mut Launcher,
    ) -> Result<Vec<f32>> {
        let values = pieces.len() * piece_len(launcher.shape);
        let kernel = &launcher.kernels.word_products;
        self.pieces.write(pieces)?;
        launcher.queue.launch(
            kernel,
            pieces.len() as u32,
            &[
                &self.pieces,
                &visit.buffers.entries,
                &visit.scratch.words,
                &visit.scratch.weights,
                &visit.scratch.ratios,
                &self.products,
            ],
            kernel.workgroups_for(values / 4),
        )?;
        self.products.read_range(0..values)
    }
}

/// The part's sampled documents, cut so that no invocation's loop is long.
fn pieces_of(visit: Visit, batch: &Batch, shape: Shape) -> Vec<Piece> {
    let documents = visit.part.documents();
    let first_entry = batch.counts.span(documents.clone()).start;
    let sampled = batch.covariates.sampled.iter();
    let mut pieces = Vec::new();
    for &document in sampled.filter(|document| documents.contains(document)) {
        let span = batch.counts.span(document..document + 1);
        pieces.extend(span.clone().step_by(shape.chunk_len()).map(|first| Piece {
            row: (document - documents.start) as u32,
            first: (first - first_entry) as u32,
            end: (span.end.min(first + shape.chunk_len()) - first_entry) as u32,
        }));
    }
    pieces
}

fn curvature_in(values: &[f32], shape: Shape) -> Curvature {
    let topics = shape.topics;
    let rows = ArrayView2::from_shape((topics + 1, shape.width()), values);
    let rows = rows.expect("a piece has whole rows");
    let shares = rows.slice(s![topics, ..topics]);
    Curvature {
        shares: shares.iter().copied().map(f64::from).collect(),
        word_products: Array2::from_shape_fn((topics, topics), |at| rows[at].into()),
    }
}
