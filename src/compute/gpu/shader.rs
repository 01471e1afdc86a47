//! Assembling a kernel's source, since WGSL has no includes.

use std::fmt::Write;

/// The workgroup of a kernel whose lanes work together on one document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Lanes {
    /// A power of two from 4 to 128.
    pub count: u32,
    /// Whether the lanes talk through subgroup operations, or through workgroup memory alone.
    pub subgroups: bool,
}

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
