//! GPUs behind wgpu: listing the adapters, and running kernels on one.
//!
//! Nothing that comes back is taken on trust. Every workgroup counts itself as finished, and every
//! read-back checks that count and a checksum of its own bytes.

mod adapter;
mod buffer;
mod commands;
mod dispatch;
#[cfg_attr(not(feature = "gpu"), path = "no_driver.rs")]
mod driver;
mod kernel;
mod memory;
mod meter;
pub(crate) mod options;
mod pace;

use std::collections::HashSet;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use adapter::{Adapter, AdapterKind};
pub(crate) use buffer::{Binding, Buffer};
pub(crate) use commands::Commands;
pub(crate) use dispatch::Dispatch;
#[cfg(test)]
pub(crate) use driver::checksum_kernel;
pub(crate) use kernel::{Kernel, Lanes, wgsl};
pub(crate) use memory::{gpu_budget, halving, if_it_fits};
pub use meter::GpuWork;
pub(crate) use options::GpuOptions;

use crate::message::{command, field_is};
use crate::{Error, Feature, Result};
use driver::Device;
use memory::Ledger;
use meter::Meter;

/// An open adapter, which [`Engine::open`](crate::Engine::open) makes. Clones share it, with its
/// memory budget.
#[derive(Clone)]
pub struct Gpu {
    device: Arc<Device>,
    options: GpuOptions,
    lanes: Lanes,
    ledger: Arc<Ledger>,
    meter: Meter,
    /// The descriptions of the work that this adapter has been probed with.
    passed_probes: Arc<Mutex<HashSet<String>>>,
    /// Counted for the faults that begin after some number of them.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code))]
    submissions: Arc<AtomicU64>,
}

impl Gpu {
    /// Opens the adapter at `index` in [`adapters`], with wgpu's default limits but for sizes.
    pub(crate) fn open(index: usize, options: GpuOptions) -> Result<Self> {
        Feature::Gpu.require("working on a GPU")?;
        let mut all = adapters();
        if index >= all.len() {
            return Err(Error::gpu(match all.len() {
                0 => format!(
                    "no GPU adapter was found\n  Install a Vulkan, Metal or DirectX 12 driver, \
                      or use {}.",
                    field_is("device", "cpu")
                ),
                _ => format!(
                    "there is no adapter gpu:{index}\n  {} lists them.",
                    command("devices")
                ),
            }));
        }
        let adapter = all.swap_remove(index);
        let lanes = Lanes::choose(&adapter, options)?;
        Ok(Self {
            ledger: Arc::new(Ledger::new(&adapter, options)),
            device: Arc::new(Device::open(adapter, lanes.subgroups, options.timed)?),
            options,
            lanes,
            passed_probes: Arc::default(),
            meter: Meter::default(),
            submissions: Arc::default(),
        })
    }

    /// Describes the adapter that was opened.
    pub fn adapter(&self) -> &Adapter {
        self.device.adapter()
    }

    /// Waits for all work, and returns what there has been since the last call.
    pub(crate) fn take_work(&self) -> Result<GpuWork> {
        self.device.wait_until_idle()?;
        Ok(self.meter.note(std::mem::take))
    }

    pub(crate) fn lanes(&self) -> Lanes {
        self.lanes
    }

    /// How many 4-byte values one buffer may hold.
    pub(crate) fn tile_len(&self) -> usize {
        let largest = self.device.max_buffer_bytes();
        self.options.binding_limit.unwrap_or(largest).min(largest) as usize / 4
    }

    /// The bytes of workgroup memory that one kernel may declare: 16 KiB at least.
    pub(crate) fn workgroup_memory(&self) -> usize {
        self.device.workgroup_memory()
    }

    /// How many units of work suit one dispatch, if each takes about `operations` of arithmetic.
    ///
    /// That is enough to fill the adapter, and far inside the 2 s after which Windows resets it.
    pub(crate) fn dispatch_len(&self, operations: usize) -> usize {
        let default = match self.adapter().kind {
            AdapterKind::Discrete => 1 << 32,
            _ => 1 << 29,
        };
        let allowed = self.options.dispatch_operations.unwrap_or(default);
        (allowed / operations.max(1) as u64).max(1) as usize
    }

    /// Fails unless `agrees` finds that this adapter computes `work` as the CPU does. A pass is
    /// remembered. The probe's few buffers are outside the budget, and its work is not recorded.
    pub(crate) fn probe(
        &self,
        work: &str,
        agrees: impl FnOnce(&Arc<Self>) -> Result<bool>,
    ) -> Result<()> {
        if lock(&self.passed_probes).contains(work) {
            return Ok(());
        }
        let for_probe = Self {
            options: self.options.for_probe(),
            ledger: Arc::new(self.ledger.without_budget()),
            meter: Meter::default(),
            submissions: Arc::default(),
            ..self.clone()
        };
        if !agrees(&Arc::new(for_probe))? {
            return Err(self.failure(format_args!(
                "its results for {work} are not the CPU's; {} says more",
                command("selftest")
            )));
        }
        lock(&self.passed_probes).insert(work.to_owned());
        self.device.wait_until_idle()
    }

    /// Fails with `problem` unless an invariant of the adapter's results `holds`.
    pub(crate) fn ensure(&self, holds: bool, problem: &str) -> Result<()> {
        holds.then_some(()).ok_or_else(|| self.failure(problem))
    }

    pub(crate) fn failure(&self, cause: impl std::fmt::Display) -> Error {
        self.adapter().failure(cause)
    }
}

/// Every adapter, discrete cards first and software drivers last. Without
/// [`Feature::Gpu`](crate::Feature::Gpu) there are none.
///
/// Their places are the numbers that the task `devices` lists, and the N of the device `gpu:N`.
pub fn adapters() -> Vec<Adapter> {
    let mut adapters = driver::adapters();
    adapters.sort_by_key(|adapter| adapter.kind);
    adapters
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The adapter, and any tuning that is not the default.
impl std::fmt::Display for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let tuning = [
            (self.options.lanes.map(u64::from), "lanes"),
            (
                self.options.lane_groups.map(u64::from),
                "subgroups a workgroup",
            ),
            (self.options.dispatch_operations, "operations a dispatch"),
        ];
        self.adapter().fmt(f)?;
        let mut given = tuning
            .into_iter()
            .filter_map(|(value, name)| value.zip(Some(name)));
        given.try_for_each(|(value, name)| write!(f, "; {value} {name}"))
    }
}
