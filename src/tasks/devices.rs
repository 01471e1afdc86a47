//! Listing this machine's engines, and opening several of them to be timed.

use super::Task;
use crate::compute::Device;
use crate::compute::gpu::{AdapterKind, Gpu, GpuOptions, adapters};
use crate::{Engine, Result};

/// The engines to time: the CPU, and the adapters that are named, or else the real ones. Each adapter
/// comes with its defaults, and then once for each of `tunings`.
pub(super) fn side_by_side(tunings: &[GpuOptions], task: &Task) -> Result<Vec<Engine>> {
    let mut engines = Vec::new();
    for device in [Device::Cpu].into_iter().chain(beside_the_cpu(task)) {
        let Device::Gpu(index) = device else {
            engines.push(Engine::open(device, task.options.simd())?);
            continue;
        };
        for &tuning in [GpuOptions::default()].iter().chain(tunings) {
            let options = GpuOptions {
                timed: true,
                ..tuning
            };
            engines.push(Engine::Gpu(Gpu::open(index, options)?.into()));
        }
    }
    if engines.iter().any(
        |engine| matches!(engine, Engine::Gpu(gpu) if gpu.adapter().kind == AdapterKind::Software),
    ) {
        task.warn("this adapter is a software driver, whose times say nothing about a GPU");
    }
    Ok(engines)
}

fn beside_the_cpu(task: &Task) -> Vec<Device> {
    match &task.options.device {
        Device::Cpu => Vec::new(),
        Device::Auto => {
            let kinds = adapters().into_iter().map(|adapter| adapter.kind);
            let real = kinds.filter(|&kind| kind != AdapterKind::Software).count();
            if real == 0 {
                task.warn("no real GPU was found, so only the CPU is timed");
            }
            (0..real).map(Device::Gpu).collect()
        }
        Device::Gpus(places) => places.iter().copied().map(Device::Gpu).collect(),
        named => vec![named.clone()],
    }
}
