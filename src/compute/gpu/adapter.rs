//! Finding adapters. Their numbers are those of `semlat devices` and `--device gpu:N`.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AdapterKind {
    Discrete,
    Integrated,
    Other,
    /// A driver that runs shaders on the CPU. Its times say nothing about a GPU.
    Software,
}

#[derive(Debug, Clone)]
pub struct Adapter {
    pub name: String,
    pub kind: AdapterKind,
    pub backend: String,
    pub driver: String,
    /// The least and the most lanes in a subgroup, if it has them.
    pub subgroups: Option<(u32, u32)>,
    /// The most bytes that a kernel can see of one buffer.
    pub binding_limit: u64,
    pub(super) handle: wgpu::Adapter,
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

/// Every adapter, discrete cards first and software drivers last.
pub fn adapters() -> Vec<Adapter> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let handles = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let mut adapters: Vec<Adapter> = handles.into_iter().map(describe).collect();
    adapters.sort_by_key(|adapter| adapter.kind);
    adapters
}

/// The first adapter that is likely to outrun the CPU beside it. Other integrated GPUs are not.
pub(crate) fn first_fast_adapter() -> Option<usize> {
    adapters().iter().position(|adapter| {
        let is_apple = adapter.handle.get_info().backend == wgpu::Backend::Metal;
        adapter.kind == AdapterKind::Discrete
            || (adapter.kind == AdapterKind::Integrated && is_apple)
    })
}

fn describe(handle: wgpu::Adapter) -> Adapter {
    let (info, limits) = (handle.get_info(), handle.limits());
    let has_subgroups = handle.features().contains(wgpu::Features::SUBGROUP);
    Adapter {
        name: info.name,
        kind: match info.device_type {
            wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
            wgpu::DeviceType::IntegratedGpu => AdapterKind::Integrated,
            wgpu::DeviceType::Cpu => AdapterKind::Software,
            _ => AdapterKind::Other,
        },
        backend: info.backend.to_string(),
        driver: format!("{} {}", info.driver, info.driver_info)
            .trim()
            .to_owned(),
        subgroups: has_subgroups.then_some((info.subgroup_min_size, info.subgroup_max_size)),
        binding_limit: limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size),
        handle,
    }
}
