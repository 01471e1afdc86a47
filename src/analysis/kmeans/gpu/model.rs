//! All that stays on the device however short memory is: the centres, and 12 bytes for each point.

use bytemuck::{Pod, Zeroable};

use super::centres::{Clusters, Table};
use super::kernels::{BLOCK, Kernels, SET};
use crate::Result;
use crate::analysis::kmeans::points::Points;
use crate::analysis::kmeans::tries;
use crate::compute::gpu::{Buffer, Dispatch, Gpu};
use crate::message::field;
use crate::similarity::cut;

/// With more centres in a table, a dispatch could hold too few points to fill a GPU.
const MAX_TABLE_CENTRES: usize = 256;
/// Each workgroup that tallies sends one part of the inertia back.
const MAX_TALLY_WORKGROUPS: usize = 128;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Nearest {
    pub square: f32,
    /// Counted from 1.
    pub cluster: u32,
}

pub(super) struct Model {
    pub kernels: Kernels,
    pub nearest: Buffer<Nearest>,
    pub previous: Buffer<u32>,
    pub potentials: Buffer<f32>,
    /// See shaders/kmeans/tally.wgsl.
    pub tally: Buffer<u32>,
    pub make_tally: Dispatch,
    /// The points that are being tried for a start.
    pub candidates: Table,
    pub clusters: Vec<Clusters>,
}

impl Model {
    pub fn new(points: &Points, gpu: &Gpu) -> Result<Self> {
        let len = points.rows.len();
        let kernels = Kernels::new(points.rows.width(), points.rows.as_sparse().is_some());
        let tables = Table::bytes(points.clusters, kernels.width) + Table::bytes(1, kernels.width);
        let sums = size_of::<u64>() * points.clusters * kernels.width;
        let assignments = (size_of::<Nearest>() + size_of::<u32>()) * len;
        let advice = format!("Lower {}", field("clusters"));
        gpu.require_room((tables + sums + assignments) as u64, &advice)?;

        let nearest = gpu.buffer(len)?;
        let previous = gpu.buffer(len)?;
        let workgroups = kernels.tally.workgroups_for(len).min(MAX_TALLY_WORKGROUPS);
        let tally = gpu.buffer(1 + points.clusters + workgroups)?;
        let count = gpu.constant(points.clusters as u32)?;
        // The sums of half a set are as large as a table of one set.
        let table_len = match gpu.tile_len() / (2 * kernels.width) {
            ..SET => SET / 2,
            fitting => (fitting / SET * SET).min(MAX_TABLE_CENTRES),
        };
        let ranges = cut(0..points.clusters, table_len);
        Ok(Self {
            make_tally: gpu.bind(
                &kernels.tally,
                &[&count, &nearest, &previous, &tally],
                workgroups,
            )?,
            potentials: gpu.buffer(len.div_ceil(BLOCK) * tries(points.clusters))?,
            candidates: Table::new(gpu, &kernels, SET)?,
            clusters: Result::from_iter(
                ranges.map(|range| Clusters::new(gpu, &kernels, range, &tally)),
            )?,
            kernels,
            nearest,
            previous,
            tally,
        })
    }
}
