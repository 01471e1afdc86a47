//! Untyped buffers and kernels with their own entry points, until every job has left them.

use std::fmt::Write;

use bytemuck::Pod;

use super::{Dispatch, Gpu, Kernel, Lanes};
use crate::Result;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Shader {
    pub name: &'static str,
    pub source: String,
}

impl Shader {
    /// Sizes are constants, not overrides, so that they can size arrays held in registers.
    pub fn new(name: &'static str, constants: &[(&str, u32)], parts: &[&str]) -> Self {
        let mut source = String::new();
        for (name, value) in constants {
            let _ = writeln!(source, "const {name}: u32 = {value}u;");
        }
        source.extend(parts.iter().copied());
        Self { name, source }
    }

    /// Adds `LANES`, and the operations across them.
    pub fn with_lanes(mut self, lanes: Lanes) -> Self {
        let operations = if lanes.subgroups {
            include_str!("../../../shaders/shared/lanes_subgroup.wgsl")
        } else {
            include_str!("../../../shaders/shared/lanes_workgroup.wgsl")
        };
        let added = Self::new(self.name, &[("LANES", lanes.count)], &[operations]);
        self.source.push_str(&added.source);
        self
    }
}

impl Gpu {
    pub(crate) fn zeros(&self, len: usize) -> Result<wgpu::Buffer> {
        Ok(self.buffer::<u32>(len)?.memory.raw.clone())
    }

    pub(crate) fn storage<T: Pod>(&self, values: &[T]) -> Result<wgpu::Buffer> {
        Ok(self.upload(values)?.memory.raw.clone())
    }

    pub(crate) fn uniform<T: Pod>(&self, value: T) -> Result<wgpu::Buffer> {
        Ok(self.constant(value)?.memory.raw.clone())
    }

    pub(crate) fn write<T: Pod>(&self, buffer: &wgpu::Buffer, values: &[T]) -> Result<()> {
        self.write_bytes(buffer, 0, bytemuck::cast_slice(values))
    }

    pub(crate) fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); buffer.size() as usize / size_of::<T>()];
        self.read_bytes(buffer, 0, bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    pub(crate) fn dispatch(
        &self,
        shader: &Shader,
        buffers: &[&wgpu::Buffer],
        workgroups: usize,
    ) -> Result<Dispatch> {
        let kernel = Kernel {
            name: shader.name,
            source: shader.source.clone(),
            workgroup: 0,
        };
        self.bind_raw(&kernel, buffers.to_vec(), workgroups)
    }

    pub(crate) fn room_beside(&self, model: u64, advice: &str) -> Result<u64> {
        self.require_room(model, advice)
            .map(|()| self.room() - model)
    }

    pub(crate) fn require(&self, bytes: u64, room: u64, advice: &str) -> Result<()> {
        self.require_room(self.room() - room + bytes, advice)
    }
}
