//! How the chain lies on the device, and the kernels for it. Twin: shaders/gibbs/layout.wgsl.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::compute::gpu::{Lanes, Shader};
use crate::models::lda::gibbs::MOST_DENSE_TOPICS;

/// Invocations in a workgroup whose lanes do not work together.
pub(super) const GROUP: usize = 64;
/// The most tokens that a workgroup draws for one piece in one dispatch.
pub(super) const MOST_STEPS: usize = 4096;
/// A topic's counts in documents are tallied up to here, and listed one by one from here.
pub(super) const LEAST_LARGE: usize = 256;
/// The frozen slot of a token that is not in the table yet.
pub(super) const UNCOUNTED: u32 = u32::MAX;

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
}

macro_rules! source {
    ($name:literal) => {
        include_str!(concat!("../../../../../shaders/", $name, ".wgsl"))
    };
}

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub topics: usize,
    pub lanes: Lanes,
}

impl Layout {
    pub(super) fn is_sparse(self) -> bool {
        self.topics > MOST_DENSE_TOPICS
    }

    fn depth(self) -> usize {
        self.topics.div_ceil(self.lanes.count as usize)
    }

    pub(super) fn slots(self) -> usize {
        self.depth() * self.lanes.count as usize
    }

    fn mask_len(self) -> usize {
        if self.is_sparse() {
            self.topics.div_ceil(32)
        } else {
            0
        }
    }

    pub(super) fn row_len(self) -> usize {
        self.slots() + self.mask_len()
    }

    pub(super) fn slot_of(self, topic: usize) -> usize {
        topic % self.depth() * self.lanes.count as usize + topic / self.depth()
    }

    pub(super) fn topic_in(self, slot: u32) -> usize {
        let lane = slot & (self.lanes.count - 1);
        lane as usize * self.depth() + (slot >> self.lanes.count.ilog2()) as usize
    }

    fn shader(self, name: &'static str, parts: &[&str]) -> Shader {
        let constants = [
            ("TOPICS", self.topics as u32),
            ("DEPTH", self.depth() as u32),
            ("MASK_LEN", self.mask_len() as u32),
            ("GROUP", GROUP as u32),
            ("MOST_STEPS", MOST_STEPS as u32),
            ("LEAST_LARGE", LEAST_LARGE as u32),
            ("UNCOUNTED", UNCOUNTED),
        ];
        let parts = [&[source!("gibbs/layout")], parts].concat();
        Shader::new(name, &constants, &parts).with_lanes(self.lanes)
    }

    pub fn prepare_terms(self) -> Shader {
        self.shader("prepare_terms", &[source!("gibbs/prepare_terms")])
    }

    pub fn sample(self) -> Shader {
        let (name, kernel) = match self.is_sparse() {
            true => ("sample_sparse", source!("gibbs/sample_sparse")),
            false => ("sample_dense", source!("gibbs/sample_dense")),
        };
        let (random, weights) = (source!("shared/random"), source!("gibbs/weights"));
        self.shader(name, &[random, weights, source!("gibbs/pieces"), kernel])
    }

    pub fn apply_changes(self) -> Shader {
        self.shader("apply_changes", &[source!("gibbs/apply_changes")])
    }

    /// Whether a document's counts fit workgroup memory, with room to spare.
    pub fn can_tally(self) -> bool {
        self.slots() <= 2048
    }

    pub fn tally_documents(self) -> Shader {
        self.shader("tally_documents", &[source!("gibbs/tally_documents")])
    }

    pub fn build_lists(self) -> Shader {
        self.shader("build_lists", &[source!("gibbs/build_lists")])
    }
}

pub(super) fn bounds(range: &Range<usize>) -> [u32; 2] {
    [range.start as u32, range.end as u32]
}
