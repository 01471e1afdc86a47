//! Listing this machine's engines, and opening several of them to be timed.

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use super::{Context, Outcome, Output, Task};
use crate::compute::gpu::{Adapter, AdapterKind, Gpu, GpuOptions, adapters};
use crate::compute::{Device, SimdLevel, verdicts_folder};
use crate::formats::Cell;
use crate::{Engine, Feature, Result};

/// Lists the engines and GPU adapters. Its rows have `device`, `kind`, `name` and `details`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Devices {}

impl Devices {
    /// Looks for GPU adapters and returns them. An adapter's place in the result is its number in
    /// [`Device::Gpu`].
    pub fn run(&self, context: &Context) -> Result<Outcome<Vec<Adapter>>> {
        context.run(|task| {
            let output = Output::for_rows(task, &[])?;
            let adapters = adapters();
            write(task.options.simd(), &adapters, &output)?;
            if adapters
                .iter()
                .all(|adapter| adapter.kind == AdapterKind::Software)
            {
                let cause = why_no_gpu("real GPU");
                task.say("note", format!("{cause}, so `auto` uses the CPU"));
            } else if let Some(folder) = verdicts_folder() {
                let note = format!(
                    "`auto` times gpu:0 against the CPU once for each kind of large job, \
                     and keeps its verdicts in {}",
                    folder.display()
                );
                task.say("note", note);
            }
            Ok(adapters)
        })
    }
}

fn write(simd: SimdLevel, adapters: &[Adapter], output: &Output) -> Result<()> {
    let levels = Vec::from_iter(SimdLevel::available().iter().map(SimdLevel::to_string));
    output.write_rows(&["device", "kind", "name", "details"], |rows| {
        let mut write = |cells: [&str; 4]| rows.write(&cells.map(Cell::Text));
        let cpu = Engine::Cpu(simd).to_string();
        write(["cpu", "cpu", &cpu, &format!("simd {}", levels.join(", "))])?;
        for (index, adapter) in adapters.iter().enumerate() {
            let device = format!("gpu:{index}");
            let kind = format!("{:?}", adapter.kind).to_lowercase();
            write([&device, &kind, &adapter.name, &details(adapter)])?;
        }
        let purpose = "plain, slow code that the others are checked against";
        write(["reference", "cpu", "reference", purpose])
    })
}

fn details(adapter: &Adapter) -> String {
    let size = |bytes| format!("{:.2}", ByteSize(bytes).display().iec());
    let subgroups = match adapter.subgroups {
        None => "no subgroups".to_owned(),
        Some((least, most)) if least == most => format!("subgroups of {least}"),
        Some((least, most)) => format!("subgroups of {least} to {most}"),
    };
    let mut parts = vec![adapter.backend.clone(), adapter.driver.clone(), subgroups];
    parts.extend(
        adapter
            .usable_memory()
            .map(|bytes| format!("{} to spare", size(bytes))),
    );
    parts.push(format!("bindings to {}", size(adapter.binding_limit)));
    parts.join(", ")
}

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

/// The reason that there is no adapter of the kind that was `sought`.
pub(super) fn why_no_gpu(sought: &str) -> String {
    match Feature::Gpu.is_on() {
        true => format!("no {sought} was found"),
        false => "this semlat was built without the Cargo feature `gpu`".to_owned(),
    }
}

fn beside_the_cpu(task: &Task) -> Vec<Device> {
    match &task.options.device {
        Device::Cpu => Vec::new(),
        Device::Auto => {
            let kinds = adapters().into_iter().map(|adapter| adapter.kind);
            let real = kinds.filter(|&kind| kind != AdapterKind::Software).count();
            if real == 0 {
                let cause = why_no_gpu("real GPU");
                task.warn(format!("{cause}, so only the CPU is timed"));
            }
            (0..real).map(Device::Gpu).collect()
        }
        Device::Gpus(places) => places.iter().copied().map(Device::Gpu).collect(),
        named => vec![named.clone()],
    }
}
