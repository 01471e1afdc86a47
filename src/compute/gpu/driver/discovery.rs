//! Asking wgpu, and Vulkan where wgpu does not tell, what adapters there are.

use crate::compute::gpu::{Adapter, AdapterKind};

pub(in crate::compute::gpu) fn adapters() -> Vec<Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    // Past its budget Windows pages a card's memory out, which is far slower than working in parts.
    descriptor.memory_budget_thresholds.for_resource_creation = Some(99);
    let instance = wgpu::Instance::new(descriptor);
    let handles = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let infos = Vec::from_iter(handles.iter().map(wgpu::Adapter::get_info));
    let distinct = handles
        .into_iter()
        .filter(|handle| !is_repeated(&handle.get_info(), &infos));
    distinct.map(describe).collect()
}

/// Windows lists a card under both Vulkan and DirectX 12. Vulkan's has subgroups without DXC.
fn is_repeated(info: &wgpu::AdapterInfo, all: &[wgpu::AdapterInfo]) -> bool {
    let is_vulkan_twin = |other: &wgpu::AdapterInfo| {
        other.backend == wgpu::Backend::Vulkan
            && other.vendor == info.vendor
            && other.device == info.device
    };
    info.backend == wgpu::Backend::Dx12 && all.iter().any(is_vulkan_twin)
}

fn describe(handle: wgpu::Adapter) -> Adapter {
    let info = handle.get_info();
    let limits = handle.limits();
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
        free_memory: free_memory(&handle),
        handle,
    }
}

/// The free bytes of the largest heap on the device. wgpu does not report it, so this asks Vulkan.
#[cfg(any(windows, target_os = "linux"))]
fn free_memory(handle: &wgpu::Adapter) -> Option<u64> {
    use ash::vk;

    // SAFETY: the adapter is only queried, and `handle` keeps it alive.
    let adapter = unsafe { handle.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let instance = adapter.shared_instance();
    if instance.instance_api_version() < vk::API_VERSION_1_1 {
        return None;
    }
    let has_budget = adapter
        .physical_device_capabilities()
        .supports_extension(ash::ext::memory_budget::NAME);
    let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let mut properties = vk::PhysicalDeviceMemoryProperties2::default();
    if has_budget {
        properties = properties.push_next(&mut budget);
    }
    // SAFETY: Vulkan 1.1 has this call, the device is this instance's, and it supports what is chained.
    unsafe {
        instance
            .raw_instance()
            .get_physical_device_memory_properties2(adapter.raw_physical_device(), &mut properties);
    }
    let memory = properties.memory_properties;
    let heaps = memory.memory_heaps_as_slice().iter().enumerate();
    let on_device =
        heaps.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let (index, heap) = on_device.max_by_key(|(_, heap)| heap.size)?;
    Some(match has_budget {
        true => budget.heap_budget[index].saturating_sub(budget.heap_usage[index]),
        false => heap.size,
    })
}

#[cfg(not(any(windows, target_os = "linux")))]
fn free_memory(_: &wgpu::Adapter) -> Option<u64> {
    None
}
