//! How the chain lies on the device, and the kernels for it. Twin: shaders/gibbs/layout.wgsl.

use bytemuck::{Pod, Zeroable};

use crate::compute::gpu::{Gpu, Kernel, Lanes, wgsl};
use crate::models::lda::gibbs::MAX_DENSE_TOPICS;

/// Invocations in a workgroup whose lanes do not work together.
const WORKGROUP: u32 = 128;
/// The invocations that apply one piece's changes.
pub(super) const PIECE_INVOCATIONS: usize = 32;
/// In place of where a document's stored counts start.
pub(super) const NOT_STORED: u32 = u32::MAX;
/// Counts below these have a bin, in each topic's histogram of documents and in the histogram of words.
pub(super) const DOCUMENT_BINS: usize = 128;
pub(super) const WORD_BINS: usize = 2048;
/// Enough to fill a large GPU. Kernels with a cost for each workgroup take no more.
pub(super) const RESIDENT_WORKGROUPS: usize = 2048;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sweep {
    pub key: [u32; 2],
    pub beta: f32,
    pub beta_sum: f32,
    pub alpha_sum: f32,
    pub zero: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Batch {
    pub pieces: [u32; 2],
    pub words: [u32; 2],
    pub is_first: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub topics: usize,
    /// The sampler's own.
    pub lanes: Lanes,
    /// Whether documents' states are in a scratch buffer, since they outgrow workgroup memory.
    pub has_scratch: bool,
}

impl Layout {
    pub fn on(gpu: &Gpu, topics: usize) -> Self {
        Self::new(topics, gpu.lanes(), gpu.workgroup_memory())
    }

    /// For sizes that are wanted before an adapter is open.
    pub fn typical(topics: usize) -> Self {
        let lanes = Lanes {
            count: 32,
            groups: 4,
            subgroups: true,
        };
        Self::new(topics, lanes, 32 << 10)
    }

    fn new(topics: usize, widest: Lanes, workgroup_memory: usize) -> Self {
        // A lane takes four topics at least, so with few topics a subgroup draws for several pieces at once.
        let count = (topics.div_ceil(4).next_power_of_two() as u32).clamp(4, widest.count);
        let lanes = Lanes {
            count,
            groups: widest.workgroup() / count,
            ..widest
        };
        let full = Self {
            topics,
            lanes,
            has_scratch: false,
        };
        let with_groups = |groups| Self {
            lanes: Lanes { groups, ..lanes },
            ..full
        };
        let fits = |layout: &Self| {
            4 * layout.lanes.groups as usize * layout.state_len()
                + layout.lanes.workgroup_bytes()
                + 16
                <= workgroup_memory
        };
        // With only one state in its memory, a multiprocessor would have nothing to do while that waits.
        let fewer_groups = (1..=lanes.groups.ilog2())
            .rev()
            .map(|bits| with_groups(1 << bits));
        [full]
            .into_iter()
            .chain(fewer_groups)
            .find(fits)
            .unwrap_or(Self {
                has_scratch: true,
                ..full
            })
    }

    pub fn is_sparse(self) -> bool {
        self.topics > MAX_DENSE_TOPICS
    }

    /// The topics, padded to whole vectors of four.
    pub fn width(self) -> usize {
        self.topics.next_multiple_of(4)
    }

    fn mask_len(self) -> usize {
        usize::from(self.is_sparse()) * self.topics.div_ceil(32)
    }

    pub fn row_len(self) -> usize {
        self.width() + self.mask_len() + usize::from(self.is_sparse())
    }

    /// The values that a sampler keeps for a document.
    pub fn state_len(self) -> usize {
        match self.is_sparse() {
            true => 2 * self.width() + 1,
            false => self.width(),
        }
    }

    /// About the arithmetic of one draw. A word's list seldom has a quarter of many topics.
    pub fn draw_operations(self) -> usize {
        match self.is_sparse() {
            true => 2048 + 2 * self.topics,
            false => 256 + 8 * self.topics,
        }
    }

    fn constants(self) -> Vec<(&'static str, u32)> {
        let sizes = [
            ("TOPICS", self.topics),
            ("WIDTH", self.width()),
            ("MASK_LEN", self.mask_len()),
            ("ROW_LEN", self.row_len()),
            ("STATE_LEN", self.state_len()),
            ("PIECE_INVOCATIONS", PIECE_INVOCATIONS),
            ("DOCUMENT_BINS", DOCUMENT_BINS),
            ("WORD_BINS", WORD_BINS),
            ("NOT_STORED", NOT_STORED as usize),
        ];
        Vec::from(sizes.map(|(name, size)| (name, size as u32)))
    }

    fn kernel(self, name: &'static str, parts: &[&str]) -> Kernel {
        Kernel::new(
            name,
            WORKGROUP,
            &self.constants(),
            &[&[wgsl!("gibbs/layout")], parts].concat(),
        )
    }

    fn kernel_with_lanes(self, name: &'static str, parts: &[&str]) -> Kernel {
        Kernel::with_lanes(
            name,
            self.lanes,
            &self.constants(),
            &[&[wgsl!("gibbs/layout")], parts].concat(),
        )
    }

    pub fn prepare_terms(self) -> Kernel {
        self.kernel("prepare_terms", &[wgsl!("gibbs/prepare_terms")])
    }

    pub fn sample(self) -> Kernel {
        let state = match self.has_scratch {
            true => wgsl!("gibbs/state_storage"),
            false => wgsl!("gibbs/state_workgroup"),
        };
        let shared = [
            wgsl!("shared/random"),
            wgsl!("gibbs/weights"),
            wgsl!("gibbs/pieces"),
            state,
        ];
        let (name, own): (_, &[&str]) = match self.is_sparse() {
            true => (
                "sample_sparse",
                &[wgsl!("gibbs/lists"), wgsl!("gibbs/sample_sparse")],
            ),
            false => ("sample_dense", &[wgsl!("gibbs/sample_dense")]),
        };
        self.kernel_with_lanes(name, &[&shared, own].concat())
    }

    pub fn apply_changes(self) -> Kernel {
        self.kernel(
            "apply_changes",
            &[wgsl!("gibbs/table"), wgsl!("gibbs/apply_changes")],
        )
    }

    pub fn add_seed_counts(self) -> Kernel {
        self.kernel(
            "add_seed_counts",
            &[wgsl!("gibbs/table"), wgsl!("gibbs/add_seed_counts")],
        )
    }

    pub fn build_lists(self) -> Kernel {
        self.kernel_with_lanes(
            "build_lists",
            &[wgsl!("gibbs/lists"), wgsl!("gibbs/build_lists")],
        )
    }

    pub fn tally_documents(self) -> Kernel {
        self.kernel(
            "tally_documents",
            &[wgsl!("gibbs/histograms"), wgsl!("gibbs/tally_documents")],
        )
    }

    pub fn tally_words(self) -> Kernel {
        self.kernel(
            "tally_words",
            &[wgsl!("gibbs/histograms"), wgsl!("gibbs/tally_words")],
        )
    }

    pub fn list_bins(self) -> Kernel {
        self.kernel(
            "list_bins",
            &[wgsl!("gibbs/histograms"), wgsl!("gibbs/list_bins")],
        )
    }
}

/// The sampler's kernels, at ordinary and at extreme sizes.
#[cfg(test)]
pub(crate) fn kernel_variants(lanes: Lanes) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    for topics in [
        1,
        20,
        100,
        256,
        257,
        1000,
        4096,
        crate::models::topic::MAX_TOPICS,
    ] {
        let layout = Layout::new(topics, lanes, 16 << 10);
        kernels.extend([
            layout.prepare_terms(),
            layout.sample(),
            layout.apply_changes(),
            layout.add_seed_counts(),
        ]);
        kernels.extend([
            layout.tally_documents(),
            layout.tally_words(),
            layout.list_bins(),
        ]);
        kernels.extend(layout.is_sparse().then(|| layout.build_lists()));
    }
    kernels
}
