//! Assembling a kernel's source, since WGSL has no includes. See shaders/shared/status.wgsl.

use std::fmt::Write;

use super::{Adapter, GpuOptions};
use crate::{Error, Result};

/// After every binding that a kernel has of its own. It takes one of the 8 storage buffers.
pub(super) const STATUS_BINDING: u32 = 15;
/// wgpu's default limit on the invocations in a workgroup.
const MAX_WORKGROUP: u32 = 256;
/// A multiprocessor holds few workgroups, so one of a single subgroup would leave most of it idle.
const DEFAULT_WORKGROUP: u32 = 128;

/// The text of a file in shaders/, named without its extension.
macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/shaders/",
            $name,
            ".wgsl"
        ))
    };
}
pub(crate) use wgsl;

/// The workgroup of a kernel whose lanes work together. See shaders/shared/lanes.wgsl.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Lanes {
    /// In a lane group: a power of two from 4 to 128.
    pub count: u32,
    /// Lane groups in a workgroup.
    pub groups: u32,
    /// Whether the lanes talk through subgroup operations, or through workgroup memory alone.
    pub subgroups: bool,
}

impl Lanes {
    /// A lane group is as wide as the narrowest subgroup that the adapter may use, from 8 to 32.
    pub(super) fn choose(adapter: &Adapter, options: GpuOptions) -> Result<Self> {
        // Metal reports a wide range, though Apple's GPUs always use 32.
        let is_metal = adapter.backend == "metal";
        let count = options.lanes.unwrap_or(match adapter.subgroups {
            Some((narrowest, _)) if !is_metal => narrowest.clamp(8, 32),
            _ => 32,
        });
        if !count.is_power_of_two() || !(4..=128).contains(&count) {
            return Err(Error::setting("lanes must be a power of two from 4 to 128"));
        }
        let groups = options.lane_groups.unwrap_or(DEFAULT_WORKGROUP / count);
        if !groups.is_power_of_two() || groups > MAX_WORKGROUP / count {
            return Err(Error::setting(format!(
                "with {count} lanes, lane groups must be a power of two up to {}",
                MAX_WORKGROUP / count
            )));
        }
        Ok(Self {
            count,
            groups,
            subgroups: adapter.subgroups.is_some() && !options.without_subgroups,
        })
    }

    /// The invocations in a workgroup.
    pub fn workgroup(self) -> u32 {
        self.count * self.groups
    }

    /// The bytes of workgroup memory that the lanes' own operations take.
    pub fn workgroup_bytes(self) -> usize {
        4 * (self.workgroup() + self.groups.next_multiple_of(4)) as usize
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub name: &'static str,
    pub source: String,
    /// The invocations in a workgroup.
    pub workgroup: u32,
}

impl Kernel {
    /// `parts` define `fn run(grid: Grid)`. Sizes are constants, not overrides, so that they can size
    /// arrays held in registers.
    pub fn new(
        name: &'static str,
        workgroup: u32,
        constants: &[(&str, u32)],
        parts: &[&str],
    ) -> Self {
        Self::assemble(
            name,
            workgroup,
            constants,
            &[parts, &[wgsl!("shared/entry")]].concat(),
        )
    }

    /// As [`new`](Self::new), with `LANES`, `LANE_GROUPS` and the operations across them.
    pub fn with_lanes(
        name: &'static str,
        lanes: Lanes,
        constants: &[(&str, u32)],
        parts: &[&str],
    ) -> Self {
        let entry = match lanes.subgroups {
            true => wgsl!("shared/entry_subgroups"),
            false => wgsl!("shared/entry"),
        };
        let sizes = [("LANES", lanes.count), ("LANE_GROUPS", lanes.groups)];
        let parts = [parts, &[wgsl!("shared/lanes"), entry]].concat();
        Self::assemble(
            name,
            lanes.workgroup(),
            &[constants, &sizes].concat(),
            &parts,
        )
    }

    fn assemble(
        name: &'static str,
        workgroup: u32,
        constants: &[(&str, u32)],
        parts: &[&str],
    ) -> Self {
        let common = [("WORKGROUP", workgroup), ("STATUS_BINDING", STATUS_BINDING)];
        let mut source = String::new();
        for (name, value) in constants.iter().chain(&common) {
            let _ = writeln!(source, "const {name}: u32 = {value}u;");
        }
        source.extend(parts.iter().copied());
        source.push_str(wgsl!("shared/status"));
        Self {
            name,
            source,
            workgroup,
        }
    }

    /// The workgroups that give each of `items` an invocation.
    pub fn workgroups_for(&self, items: usize) -> usize {
        items.div_ceil(self.workgroup as usize)
    }
}
