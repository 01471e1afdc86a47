//! The sizes of a step's buffers, and its kernels. Twin: shaders/word2vec/layout.wgsl.

use crate::compute::gpu::{Kernel, Lanes, wgsl};
use crate::models::vectors::Settings;
use crate::models::word2vec::RUN;

/// Enough to fill a large card. With more, damping starts to cost quality.
const DEFAULT_RUNS: usize = 512;
/// The values in the smallest binding that an adapter may have. A step's size must not follow the adapter's.
const MAX_STEP_VALUES: usize = 1 << 25;
/// The workgroup of the kernels that have no lane groups.
const WORKGROUP: u32 = 256;
/// The vec4s that CBOW's `gather` holds in workgroup memory. With the longest plan they fit 16 KiB.
const MAX_GATHERED: usize = 736;
/// The most outputs that an invocation takes at once.
const MAX_BLOCK: usize = 8;
/// The vec4s that a lane can hold in registers on any card: its shares of two sources and of its outputs.
const MAX_HELD: usize = 24;

#[derive(Debug, Clone, Copy)]
pub(in crate::models::word2vec) struct Layout {
    pub window: usize,
    /// A window's centre and its negatives.
    pub outputs: usize,
    /// The vec4s in a row.
    pub depth: usize,
    pub is_cbow: bool,
}

/// The kernel that scores, which cuts a run's work into batches.
pub(super) struct Scorer {
    pub kernel: Kernel,
    pub batches: usize,
}

impl Layout {
    pub fn new(settings: &Settings, dimensions: usize) -> Self {
        Self {
            window: settings.window,
            outputs: 1 + settings.negatives,
            depth: dimensions.div_ceil(4),
            is_cbow: settings.is_cbow(),
        }
    }

    /// The values in a row, with its padding.
    pub fn width(self) -> usize {
        4 * self.depth
    }

    /// The positions that a run's windows can reach.
    pub fn span(self) -> usize {
        RUN + 2 * self.window
    }

    /// The most dot products that a run has.
    fn products(self) -> usize {
        RUN * self.outputs * if self.is_cbow { 1 } else { 2 * self.window }
    }

    /// The values in a run's sources, and so in their gradients.
    pub fn source_values(self) -> usize {
        self.width() * if self.is_cbow { RUN } else { self.span() }
    }

    /// The values in a run's `Plan`.
    pub fn plan_values(self) -> usize {
        3 + 2 * RUN + 3 * self.span() + RUN * self.outputs + self.products()
    }

    /// All the values that a step keeps for a run.
    pub fn run_values(self) -> usize {
        self.plan_values() + 2 * self.source_values()
    }

    /// The runs in a step, if the corpus is large and the user gives no size.
    pub fn default_runs(self) -> usize {
        DEFAULT_RUNS.min(MAX_STEP_VALUES / self.run_values())
    }

    /// About the arithmetic of one pass over a run's inputs, if a word has `word_rows` rows.
    pub fn input_operations(self, word_rows: usize) -> usize {
        self.span() * (word_rows + RUN) * self.width()
    }

    /// About the arithmetic of one pass over a run's dot products.
    pub fn product_operations(self) -> usize {
        // However short its rows, a product has a sum across lanes and a logistic function.
        2 * self.products() * (self.width() + 32)
    }

    fn constants(self, own: &[(&'static str, usize)]) -> Vec<(&'static str, u32)> {
        let shared = [
            ("RUN", RUN),
            ("WINDOW", self.window),
            ("OUTPUTS", self.outputs),
            ("DEPTH", self.depth),
            ("CBOW", self.is_cbow.into()),
        ];
        let all = shared.iter().chain(own);
        all.map(|&(name, value)| (name, value as u32)).collect()
    }

    /// The size of the fewest equal blocks that hold a window's outputs, with at most `max` in each.
    fn block(self, max: usize) -> usize {
        self.outputs.div_ceil(self.outputs.div_ceil(max))
    }

    pub(super) fn gather(self) -> Kernel {
        let band = match self.is_cbow {
            true => self.depth.min(MAX_GATHERED / self.span()),
            false => self.depth,
        };
        let parts = [
            wgsl!("shared/random"),
            wgsl!("word2vec/layout"),
            wgsl!("word2vec/gather"),
        ];
        let constants = self.constants(&[("BAND", band)]);
        Kernel::new("word2vec_gather", WORKGROUP, &constants, &parts)
    }

    /// The lanes that share a window. Fewer make a dot product's sum cheaper, and take more registers each.
    fn window_lanes(self, adapter: Lanes) -> Lanes {
        let holding = |columns: usize| self.depth.div_ceil(columns).next_power_of_two() as u32;
        let count = holding(2).max(8).min(adapter.count);
        let count = count.max(holding(4).min(128));
        Lanes {
            count,
            groups: (adapter.workgroup() / count).clamp(1, RUN as u32),
            ..adapter
        }
    }

    pub(super) fn score(self, adapter: Lanes, workgroup_memory: usize) -> Scorer {
        let mut lanes = self.window_lanes(adapter);
        let in_workgroup = 4 * self.source_values() + lanes.workgroup_bytes() <= workgroup_memory;
        if !in_workgroup {
            lanes.count = self.depth.next_power_of_two().clamp(8, 128) as u32;
            lanes.groups = 1;
        }
        let count = lanes.count as usize;
        let held_outputs = MAX_HELD / self.depth.div_ceil(count) - 2;
        let block = self.block(MAX_BLOCK.min(count).min(held_outputs));
        let constants = self.constants(&[("BLOCK", block), ("IN_WORKGROUP", in_workgroup.into())]);
        let parts = [wgsl!("word2vec/layout"), wgsl!("word2vec/score")];
        Scorer {
            kernel: Kernel::with_lanes("word2vec_score", lanes, &constants, &parts),
            batches: self.outputs.div_ceil(block) * RUN / lanes.groups as usize,
        }
    }

    pub(super) fn update(self) -> Kernel {
        let constants = self.constants(&[("BLOCK", self.block(MAX_BLOCK))]);
        let parts = [wgsl!("word2vec/layout"), wgsl!("word2vec/update")];
        Kernel::new("word2vec_update", WORKGROUP, &constants, &parts)
    }

    /// The invocations that [`update`](Self::update) has for a run.
    pub fn update_invocations(self) -> usize {
        (RUN * self.outputs.div_ceil(MAX_BLOCK) + self.span()) * self.depth
    }
}

/// The kernels at ordinary and at extreme sizes.
#[cfg(test)]
pub(crate) fn kernel_variants(lanes: Lanes) -> Vec<Kernel> {
    let sizes = [(5, 6, 25), (1, 2, 1), (250, 101, 1024)];
    let layouts = sizes.into_iter().flat_map(|(window, outputs, depth)| {
        [true, false].map(|is_cbow| Layout {
            window,
            outputs,
            depth,
            is_cbow,
        })
    });
    let kernels = |layout: Layout| {
        let score = layout.score(lanes, 16 << 10).kernel;
        [layout.gather(), score, layout.update()]
    };
    layouts.flat_map(kernels).collect()
}
