//! Dense rows on a GPU. See shaders/similarity/panels.wgsl.

use std::ops::Range;

use super::{Costs, Kernels, Layout, Shape};
use crate::compute::gpu::{Kernel, wgsl};
use crate::compute::simd::TERMS_TOGETHER;
use crate::similarity::planes::{BOUND_SLACK, Formula, Panel, Plane};
use crate::similarity::{Comparison, Rows};

/// Eight quads fill a cache line.
const PANEL_ROWS: usize = 8;
const QUAD: usize = 4;

pub(super) struct Dense<'a> {
    right: &'a Rows,
    formula: Formula,
    left_planes: Vec<Plane>,
    right_plane: Plane,
    panel: Panel,
}

impl<'a> Dense<'a> {
    pub fn new(comparison: &'a Comparison<'a>) -> Self {
        let (formula, [left, right]) = comparison.formula();
        let (left_planes, right_plane) = match formula {
            Formula::KullbackLeibler => (vec![left, Plane::Log], right),
            Formula::JensenShannon => (vec![Plane::Root], Plane::Root),
            Formula::Product | Formula::Distance { .. } => (vec![left], right),
        };
        Self {
            right: &comparison.right,
            formula,
            left_planes,
            right_plane,
            panel: Panel {
                rows: PANEL_ROWS,
                depth: comparison.right.width().next_multiple_of(QUAD),
            },
        }
    }

    fn pack(
        &self,
        planes: &[Plane],
        all: &Rows,
        len: usize,
        row: impl Fn(usize) -> usize + Sync,
    ) -> Vec<u32> {
        let plane_len = self.panel.len_for(len);
        let mut words = vec![0; planes.len() * plane_len];
        for (plane, words) in planes.iter().zip(words.chunks_mut(plane_len)) {
            let values = |at| (at < len).then(|| all.values(row(at)));
            plane.pack_into::<QUAD>(bytemuck::cast_slice_mut(words), self.panel, values);
        }
        words
    }
}

impl Layout for Dense<'_> {
    fn kernels(&self) -> Kernels {
        // Partial sums and logarithms need the registers that a second half of the block would take.
        let has_spare_registers =
            self.panel.depth <= TERMS_TOGETHER && self.formula != Formula::KullbackLeibler;
        let block = Shape {
            rows: 128,
            others: if has_spare_registers { 128 } else { 64 },
        };
        let (name, formula) = match self.formula {
            Formula::Product => ("pairwise_product", 0),
            Formula::Distance { .. } => ("pairwise_distance", 1),
            Formula::KullbackLeibler => ("pairwise_kullback_leibler", 2),
            Formula::JensenShannon => ("pairwise_overlap", 3),
        };
        let constants = [
            ("FORMULA", formula),
            ("BLOCK_OTHERS", block.others as u32),
            ("PANEL", PANEL_ROWS as u32),
            ("QUADS", (self.panel.depth / QUAD) as u32),
            ("QUADS_TOGETHER", (TERMS_TOGETHER / QUAD) as u32),
            ("BOUND_SLACK_BITS", BOUND_SLACK.to_bits()),
        ];
        let kernel = |name, workgroup, own: &[&str]| {
            let shared = [wgsl!("similarity/pairs"), wgsl!("similarity/panels")];
            Kernel::new(name, workgroup, &constants, &[&shared, own].concat())
        };
        let product = [wgsl!("similarity/candidates"), wgsl!("similarity/dense")];
        Kernels {
            pairs: kernel(name, 256, &product),
            block,
            exact: (self.formula == Formula::JensenShannon)
                .then(|| kernel("jensen_shannon", 128, &[wgsl!("similarity/jensen_shannon")])),
        }
    }

    fn costs(&self) -> Costs {
        let padding = PANEL_ROWS * self.panel.depth;
        Costs {
            // Jensen-Shannon takes ten times this at worst, which is still far from a watchdog's limit.
            operations_per_pair: 2 * self.panel.depth,
            max_tile_rows: usize::MAX,
            band_overhead: self.left_planes.len() * padding,
            tile_overhead: padding,
        }
    }

    fn left_len(&self, _: &Rows, _: usize) -> usize {
        self.left_planes.len() * self.panel.depth
    }

    fn right_len(&self, _: usize) -> usize {
        self.panel.depth
    }

    fn pack_left(&self, left: &Rows, rows: Range<usize>) -> Vec<u32> {
        self.pack(&self.left_planes, left, rows.len(), |at| rows.start + at)
    }

    fn pack_right(&self, ids: &[u32]) -> Vec<u32> {
        self.pack(&[self.right_plane], self.right, ids.len(), |at| {
            ids[at] as usize
        })
    }
}
