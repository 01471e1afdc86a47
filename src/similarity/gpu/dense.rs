//! Dense rows on a GPU, tiled as a matrix product is.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{Kernel, MOST_TILE_ROWS};
use crate::Result;
use crate::compute::gpu::{Dispatch, Gpu, Shader};
use crate::compute::simd::TERMS_TOGETHER;
use crate::similarity::comparison::cut;
use crate::similarity::planes::{Formula, LARGEST_DIVERGENCE, Plane};
use crate::similarity::{Comparison, Rows};

/// A workgroup takes this many rows of each matrix.
const PANEL: usize = 64;
/// The columns that it holds at once.
const STEP: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    rows: u32,
    others: u32,
    steps: u32,
    factor: f32,
    most: f32,
}

/// `formula` is a variant's place in [`Formula`].
pub(super) fn shader(formula: u32) -> Shader {
    let constants = [
        ("FORMULA", formula),
        ("STEPS_TOGETHER", (TERMS_TOGETHER / STEP) as u32),
    ];
    Shader::new(
        "pairwise_dense",
        &constants,
        &[include_str!("../../../shaders/pairwise/dense.wgsl")],
    )
}

pub struct Dense<'a> {
    comparison: &'a Comparison<'a>,
    gpu: Arc<Gpu>,
    formula: Formula,
    planes: [Plane; 2],
    depth: usize,
    /// That fit a binding.
    most_rows: usize,
}

impl<'a> Dense<'a> {
    pub fn new(comparison: &'a Comparison<'a>, gpu: &Arc<Gpu>) -> Self {
        let ((formula, planes), depth) = (
            comparison.formula(),
            comparison.left.width().next_multiple_of(STEP),
        );
        let most_rows = (gpu.tile_len() / (depth * PANEL)).max(1) * PANEL;
        Self {
            comparison,
            gpu: Arc::clone(gpu),
            formula,
            planes,
            depth,
            most_rows,
        }
    }
}

impl Kernel for Dense<'_> {
    /// The main plane, and for Kullback-Leibler the logarithms.
    type Band = [wgpu::Buffer; 2];
    type Tile = wgpu::Buffer;

    fn upload_tiles(&self) -> Result<Vec<(Range<usize>, Self::Tile)>> {
        let right = &self.comparison.right;
        // A band should fill its panel within the limit on a submission's work.
        let for_work = (super::MOST_TERMS / (PANEL * self.depth)).next_multiple_of(PANEL);
        let tiles = cut(
            0..right.len(),
            self.most_rows.min(MOST_TILE_ROWS).min(for_work.max(PANEL)),
        )
        .map(|rows| {
            let panels = self.planes[1].pack(right, rows.clone(), PANEL, self.depth);
            Ok((rows, self.gpu.storage(&panels)?))
        });
        tiles.collect()
    }

    fn upload_band(
        &self,
        left: &Rows,
        rows: Range<usize>,
        _: usize,
    ) -> Result<(usize, Self::Band)> {
        let rows = rows.start..rows.end.min(rows.start + self.most_rows);
        let upload = |plane: Plane| {
            self.gpu
                .storage(&plane.pack(left, rows.clone(), PANEL, self.depth))
        };
        let logs = match self.formula {
            Formula::KullbackLeibler => upload(Plane::Log)?,
            _ => self.gpu.zeros(4)?,
        };
        Ok((rows.len(), [upload(self.planes[0])?, logs]))
    }

    fn terms_in_pair(&self) -> usize {
        self.depth
    }

    fn dispatch(
        &self,
        [left, logs]: &Self::Band,
        right: &Self::Tile,
        (rows, others): (usize, usize),
        values: &wgpu::Buffer,
    ) -> Result<Dispatch> {
        let (formula, factor, most) = match self.formula {
            Formula::Product => (0, 1.0, 1.0),
            Formula::Distance { factor, most } => (1, factor, most),
            Formula::KullbackLeibler => (2, 1.0, LARGEST_DIVERGENCE),
            Formula::JensenShannon => (3, 1.0, std::f32::consts::LN_2.sqrt()),
        };
        let steps = (self.depth / STEP) as u32;
        let settings = self.gpu.uniform(Settings {
            rows: rows as u32,
            others: others as u32,
            steps,
            factor,
            most,
        })?;
        let workgroups = rows.div_ceil(PANEL) * others.div_ceil(PANEL);
        self.gpu.dispatch(
            &shader(formula),
            &[&settings, left, logs, right, values],
            workgroups,
        )
    }
}
