//! How an adapter is opened: its tuning, and the limits and faults that let one adapter test every path.

/// How an adapter is opened. `bench` and `selftest` tune it, and tests make it small or faulty.
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(
    not(feature = "gpu"),
    allow(dead_code, reason = "only the driver goes wrong")
)]
pub struct GpuOptions {
    /// Measures [`GpuWork::kernel_time`](super::GpuWork::kernel_time).
    pub timed: bool,
    /// Uses the kernels for adapters that have no subgroups, even if this one has them.
    pub without_subgroups: bool,
    /// Lanes that share a document: a power of two from 4 to 128.
    pub lanes: Option<u32>,
    /// Groups of that many lanes in a workgroup: a power of two, for at most 256 lanes in all.
    pub lane_groups: Option<u32>,
    /// About how much arithmetic one dispatch may hold.
    pub dispatch_operations: Option<u64>,
    /// Cuts tables into tiles of at most this many bytes.
    pub binding_limit: Option<u64>,
    /// The bytes that a job's buffers may take, in place of the [`Budget`](crate::store::Budget)'s.
    pub memory: Option<u64>,
    /// A job's larger buffers fail, as on a card that is nearly full.
    pub largest_allocation: Option<u64>,
    /// The device is destroyed after this many of a job's submissions.
    pub lose_after: Option<u64>,
    /// The ways in which it goes wrong silently.
    pub faults: Faults,
}

/// Makes a sound adapter go wrong with no error, as a bad card or driver does.
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(
    not(feature = "gpu"),
    allow(dead_code, reason = "only the driver goes wrong")
)]
pub struct Faults {
    /// Dispatches of more workgroups than this do not run.
    pub drop_over: Option<u32>,
    /// Read-backs of more bytes than this arrive as zeros.
    pub zero_over: Option<usize>,
    /// Those two faults spare the probes, and this many of a job's submissions.
    pub after: Option<u64>,
    /// In every kernel's source, the first text is replaced by the second.
    pub miscompile: Option<[&'static str; 2]>,
}

impl GpuOptions {
    pub(super) fn for_probe(self) -> Self {
        Self {
            largest_allocation: None,
            lose_after: None,
            faults: Faults {
                after: self.faults.after.map(|_| u64::MAX),
                ..self.faults
            },
            ..self
        }
    }
}
