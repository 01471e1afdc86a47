//! Cuts a part's documents into runs, each of which is dispatched together.

use std::ops::Range;

use super::shape::Shape;
use crate::compute::gpu::Gpu;
use crate::compute::slices::tiles;
use crate::models::em::normal_prior::STEPS;

/// A dispatch has room for this many turns of each of its documents, since most settle in fewer.
const MIN_TURNS: usize = 16;

/// A turn costs about as much as this many entries, beside its own.
const TURN_OVERHEAD: usize = 16;

/// One workgroup gets at least about this part of a GPU.
const WORKGROUPS_AT_ONCE: usize = 64;

/// Documents that are dispatched together.
pub(super) struct Run {
    /// In the device's order.
    pub documents: Range<u32>,
    /// The most turns that one dispatch may give each.
    pub turns: u32,
    /// The turns in one pass of the longest.
    pub chunks: u64,
}

impl Run {
    /// `entries` has those of each document, falling. Each value of a point costs a row in each of its steps.
    pub fn plan(entries: &[usize], point_len: usize, shape: Shape, gpu: &Gpu) -> Vec<Self> {
        let overhead = TURN_OVERHEAD + STEPS * point_len;
        let cost = |&entries: &usize| entries.min(shape.chunk_len()) + overhead;
        let allowed = gpu.dispatch_len(2 * shape.width());
        let run = |documents: Range<usize>| {
            let longest = &entries[documents.start];
            let together: usize = entries[documents.clone()].iter().map(cost).sum();
            let turns = allowed / together.max(WORKGROUPS_AT_ONCE * cost(longest));
            Self {
                documents: documents.start as u32..documents.end as u32,
                turns: u32::try_from(turns.max(1)).unwrap_or(u32::MAX),
                chunks: longest.div_ceil(shape.chunk_len()) as u64,
            }
        };
        tiles(entries.iter().map(cost), allowed / MIN_TURNS)
            .into_iter()
            .map(run)
            .collect()
    }
}
