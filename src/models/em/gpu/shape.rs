//! How the kernels lay a number of topics out over lanes, and their sources for it.

use super::statistics::{Statistic, columns};
use crate::compute::gpu::{Kernel, Lanes, wgsl};
use crate::models::em::PriorKind;
use crate::models::em::random_walk::NEWTON_STEPS;

/// The most topics whose E-step runs in registers. More would pass 16 KiB of workgroup memory.
const MAX_NARROW_TOPICS: usize = 1024;
/// The vectors of a word's row that one lane holds. Each takes twelve registers.
const MAX_VECTORS: usize = 4;
/// With fewer lanes in a lane group, a workgroup would be a single subgroup.
const MIN_LANES: usize = 4;
/// With more lane groups or invocations than these, a short document would leave many idle.
const MAX_LANE_GROUPS: u32 = 16;
const MAX_WORKGROUP: u32 = 128;
/// A turn of the E-step takes at most about this many entries x topics.
const CHUNK_CELLS: usize = 1 << 17;
/// Its `f32` sums must not grow so long that they drift.
const MAX_CHUNK: usize = 2048;
/// For the kernels whose invocations work alone.
const PLAIN_WORKGROUP: u32 = 128;

#[derive(Debug, Clone, Copy)]
pub(super) struct Shape {
    pub topics: usize,
}

impl Shape {
    /// The vectors of four in a row of weights.
    pub fn depth(self) -> usize {
        self.topics.div_ceil(4)
    }

    /// The values in a row of weights, with its padding.
    pub fn width(self) -> usize {
        4 * self.depth()
    }

    fn is_narrow(self) -> bool {
        self.topics <= MAX_NARROW_TOPICS
    }

    /// The values that the E-step works in for each document. The row of weights comes first.
    pub fn working_width(self) -> usize {
        self.width() * if self.is_narrow() { 1 } else { 2 }
    }

    /// The most entries in a turn of the E-step. It sets the order of sums, so it follows nothing else.
    pub fn chunk_len(self) -> usize {
        (CHUNK_CELLS / self.topics.next_power_of_two()).clamp(4, MAX_CHUNK)
    }

    /// A lane group shares one word's row, so it is as small as the row allows.
    fn lanes(self, of_adapter: Lanes) -> Lanes {
        if !self.is_narrow() {
            return of_adapter;
        }
        let count = self
            .depth()
            .div_ceil(MAX_VECTORS)
            .next_power_of_two()
            .max(MIN_LANES) as u32;
        let groups = of_adapter.workgroup().min(MAX_WORKGROUP) / count;
        Lanes {
            count,
            groups: groups.clamp(1, MAX_LANE_GROUPS),
            ..of_adapter
        }
    }

    fn constants(self) -> Vec<(&'static str, u32)> {
        let sizes = [
            ("TOPICS", self.topics),
            ("DEPTH", self.depth()),
            ("WORKING_DEPTH", self.working_width() / 4),
            ("CHUNK", self.chunk_len()),
            ("COLUMNS", columns(self.topics)),
        ];
        let sizes = sizes.into_iter().map(|(name, size)| (name, size as u32));
        sizes.chain(Statistic::constants()).collect()
    }
}

/// A kernel is compiled when it is first used.
pub(super) struct Kernels {
    shape: Shape,
    lanes: Lanes,
    pub weigh_words: Kernel,
    pub find_unsettled: Kernel,
    pub sum_documents: Kernel,
    pub sum_entries: Kernel,
    pub sum_by_word: Kernel,
    pub blend: Kernel,
    pub sum_evidence: Kernel,
    pub sum_points: Kernel,
    pub word_products: Kernel,
    pub sum_groups: Kernel,
    pub scale_groups: Kernel,
    pub walk_periods: Kernel,
}

impl Kernels {
    pub fn new(shape: Shape, of_adapter: Lanes) -> Self {
        let lanes = shape.lanes(of_adapter);
        let constants = shape.constants();
        let layout = wgsl!("em/layout");
        let plain = |name, parts: &[&str]| Kernel::new(name, PLAIN_WORKGROUP, &constants, parts);
        let sums = [layout, wgsl!("em/fixed_point"), wgsl!("em/statistics")];
        let summing = |name, source| plain(name, &[&sums[..], &[source]].concat());
        let of_groups = wgsl!("em/groups/settings");
        let summing_groups = [&sums[..], &[of_groups, wgsl!("em/groups/sum")]].concat();
        let of_walk = [&constants[..], &[("NEWTON_STEPS", NEWTON_STEPS)]].concat();
        let weighing = [layout, wgsl!("em/exp_digamma"), wgsl!("em/weigh_words")];
        let finding = [layout, wgsl!("em/find_unsettled")];
        Self {
            shape,
            lanes,
            weigh_words: Kernel::with_lanes("weigh_words", lanes, &constants, &weighing),
            find_unsettled: Kernel::new("find_unsettled", PLAIN_WORKGROUP, &[], &finding),
            sum_documents: summing("sum_documents", wgsl!("em/sum_documents")),
            sum_entries: summing("sum_entries", wgsl!("em/sum_entries")),
            sum_by_word: summing("sum_by_word", wgsl!("em/sum_by_word")),
            blend: summing("blend", wgsl!("em/blend")),
            sum_evidence: summing("sum_evidence", wgsl!("em/sum_evidence")),
            sum_points: summing("sum_points", wgsl!("em/sum_points")),
            word_products: plain("word_products", &[layout, wgsl!("em/word_products")]),
            sum_groups: plain("sum_groups", &summing_groups),
            scale_groups: plain("scale_groups", &[of_groups, wgsl!("em/groups/scale")]),
            walk_periods: Kernel::new(
                "walk_periods",
                PLAIN_WORKGROUP,
                &of_walk,
                &[of_groups, wgsl!("em/groups/walk")],
            ),
        }
    }

    pub fn expect(&self, prior: PriorKind) -> Kernel {
        let slots = match self.shape.is_narrow() {
            true => wgsl!("em/expect_narrow"),
            false => wgsl!("em/expect_wide"),
        };
        let parts = [
            wgsl!("em/layout"),
            wgsl!("em/exp_digamma"),
            wgsl!("em/expect"),
            slots,
        ];
        let parts = [&parts[..], prior_parts(prior)].concat();
        Kernel::with_lanes("expect", self.lanes, &self.shape.constants(), &parts)
    }

    pub fn shrink_groups(&self) -> Kernel {
        let parts = [
            wgsl!("em/layout"),
            wgsl!("em/groups/settings"),
            wgsl!("em/groups/shrink"),
        ];
        Kernel::with_lanes("shrink_groups", self.lanes, &self.shape.constants(), &parts)
    }

    /// The words that one workgroup weighs at a time.
    pub fn words_together(&self) -> usize {
        self.lanes.groups as usize
    }
}

/// This module's GPU kernels, at ordinary and at extreme sizes.
#[cfg(test)]
pub(crate) fn kernel_variants(lanes: Lanes) -> Vec<Kernel> {
    let of_size = |topics| {
        let kernels = Kernels::new(Shape { topics }, lanes);
        [
            kernels.expect(PriorKind::Dirichlet),
            kernels.expect(PriorKind::Tempered),
            kernels.weigh_words,
            kernels.find_unsettled,
            kernels.sum_documents,
            kernels.sum_entries,
            kernels.sum_by_word,
            kernels.blend,
            kernels.sum_evidence,
            kernels.walk_periods,
        ]
    };
    let sizes = [1, 100, MAX_NARROW_TOPICS, u16::MAX.into()];
    let of_laplace = |topics| {
        let kernels = Kernels::new(Shape { topics }, lanes);
        [
            kernels.expect(PriorKind::LogisticNormal),
            kernels.shrink_groups(),
            kernels.sum_points,
            kernels.word_products,
            kernels.sum_groups,
            kernels.scale_groups,
        ]
    };
    let laplace_sizes = [2, 100, crate::models::em::MAX_NORMAL_TOPICS];
    let all = sizes.into_iter().flat_map(of_size);
    all.chain(laplace_sizes.into_iter().flat_map(of_laplace))
        .collect()
}

/// They define `weigh_document` and `move_document`, for shaders/em/expect.wgsl.
fn prior_parts(prior: PriorKind) -> &'static [&'static str] {
    const BY_COUNTS: &str = wgsl!("em/prior/by_counts");
    match prior {
        PriorKind::Dirichlet => &[wgsl!("em/prior/dirichlet"), BY_COUNTS],
        PriorKind::Tempered => &[wgsl!("em/prior/tempered"), BY_COUNTS],
        PriorKind::LogisticNormal => &[wgsl!("em/prior/logistic_normal")],
    }
}
