//! What is known of an adapter before it is opened.

use std::fmt;

use serde::Serialize;

use crate::Error;
use crate::message::field_is;

/// Uploads wait once this much is staged, since wgpu loses a device that has no room to stage more.
pub(super) const MAX_STAGED_BYTES: u64 = 16 << 20;

/// What sort of hardware an adapter is. Kinds sort in the order that they are preferred.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AdapterKind {
    /// A card with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A virtual GPU, or one whose driver does not tell its kind.
    Other,
    /// A driver that runs shaders on the CPU. Its times say nothing about a GPU.
    Software,
}

/// A GPU as one graphics API offers it. [`adapters`](super::adapters) lists them.
#[derive(Debug, Clone)]
pub struct Adapter {
    /// The name that its driver gives it.
    pub name: String,
    /// What sort of hardware it is.
    pub kind: AdapterKind,
    /// The graphics API that reaches it, such as Vulkan or Metal.
    pub backend: String,
    /// Its driver, as that describes itself.
    pub driver: String,
    /// The least and the most lanes in a subgroup, if it has them.
    pub subgroups: Option<(u32, u32)>,
    /// The most bytes that a kernel can see of one buffer.
    pub binding_limit: u64,
    /// The bytes of its own memory that are free now, if the backend tells.
    pub free_memory: Option<u64>,
    #[cfg(feature = "gpu")]
    pub(super) handle: wgpu::Adapter,
}

impl Adapter {
    pub(super) fn failure(&self, cause: impl fmt::Display) -> Error {
        Error::gpu(format!(
            "the GPU ({self}) failed: {cause}\n  {} does the same work without it.",
            field_is("device", "cpu")
        ))
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.name, self.backend)?;
        match self.kind {
            AdapterKind::Software => f.write_str(", software"),
            _ => Ok(()),
        }
    }
}
