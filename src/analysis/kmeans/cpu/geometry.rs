//! What the CPU's k-means asks of its points, whether they are dense or sparse.

use std::ops::Range;

use crate::compute::Accumulator;
use crate::compute::simd::Vector;
use crate::similarity::Weight;

/// A point that joins a cluster, or leaves it.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub point: u32,
    /// 1 if it joins, and -1 if it leaves.
    pub sign: f32,
}

/// The points, with a table of centres to measure them against. The table has panels of 16 centres.
pub(super) trait Geometry: Sync {
    fn width(&self) -> usize;

    /// A point's columns and values.
    fn point(&self, point: usize) -> Vec<Weight>;

    /// Adds each point, times its sign, to `sums`.
    fn add_points(&self, transfers: &[Transfer], sums: &mut Accumulator);

    /// How many of a table's `panels` make a group, which a point meets whole or not at all.
    fn group_panels(&self, panels: usize) -> usize;

    /// The most memory that a table takes.
    fn table_bytes(&self, panels: usize) -> u64;

    /// Replaces the table.
    fn set_centres(&mut self, centres: &[&[Weight]]);

    /// Writes the squared distances of `points` x `panels`, which are whole groups. A lane with no
    /// centre is infinite. No value depends on which other points or centres are measured.
    fn measure(&self, points: &[u32], panels: Range<usize>, squares: &mut [Vector]);
}
