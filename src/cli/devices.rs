use crate::compute::gpu::{Adapter, AdapterKind, Gpu, GpuOptions, adapters};
use crate::compute::{Device, SimdLevel, verdicts_folder};
use crate::formats::Cell;
use crate::{Engine, Result};
use indicatif::HumanBytes;

use super::options::Global;
use super::output::Output;
use super::reporter::Reporter;

pub fn run(global: &Global) -> Result<()> {
    let output = Output::for_rows(global, &[])?;
    let levels: Vec<String> = SimdLevel::available()
        .iter()
        .map(SimdLevel::to_string)
        .collect();
    let adapters = adapters();
    output.write_rows(&["device", "kind", "name", "details"], |rows| {
        let mut write = |cells: [&str; 4]| rows.write(&cells.map(Cell::Text));
        let cpu = Engine::Cpu(global.simd()).to_string();
        write(["cpu", "cpu", &cpu, &format!("--simd {}", levels.join(", "))])?;
        for (index, adapter) in adapters.iter().enumerate() {
            let kind = format!("{:?}", adapter.kind).to_lowercase();
            write([
                &format!("gpu:{index}"),
                &kind,
                &adapter.name,
                &details(adapter),
            ])?;
        }
        write([
            "reference",
            "cpu",
            "reference",
            "plain, slow code that the others are checked against",
        ])
    })?;
    if adapters
        .iter()
        .all(|adapter| adapter.kind == AdapterKind::Software)
    {
        Reporter::new(global).say("note", "no real GPU was found, so `auto` uses the CPU");
    } else if let Some(folder) = verdicts_folder() {
        let note = format!(
            "`auto` times gpu:0 against the CPU once for each kind of large job, and keeps its verdicts in {}",
            folder.display()
        );
        Reporter::new(global).say("note", note);
    }
    Ok(())
}

fn details(adapter: &Adapter) -> String {
    let subgroups = match adapter.subgroups {
        None => "no subgroups".to_owned(),
        Some((least, most)) if least == most => format!("subgroups of {least}"),
        Some((least, most)) => format!("subgroups of {least} to {most}"),
    };
    let backend = &adapter.backend;
    let driver = &adapter.driver;
    let memory = adapter.usable_memory().map_or(String::new(), |bytes| {
        format!(", {} to spare", HumanBytes(bytes))
    });
    format!(
        "{backend}, {driver}, {subgroups}{memory}, bindings to {}",
        HumanBytes(adapter.binding_limit)
    )
}

/// The engines to time: the CPU, and the adapters that are named, or else the real ones. Each adapter
/// comes with its defaults, and then once for each of `tunings`.
pub fn side_by_side(
    global: &Global,
    tunings: &[GpuOptions],
    reporter: &Reporter,
) -> Result<Vec<Engine>> {
    let others = match &global.device {
        Device::Cpu => Vec::new(),
        Device::Auto => Vec::from_iter(
            (0..adapters()
                .iter()
                .filter(|a| a.kind != AdapterKind::Software)
                .count())
                .map(Device::Gpu),
        ),
        Device::Gpus(places) => places.iter().copied().map(Device::Gpu).collect(),
        named => vec![named.clone()],
    };
    if others.is_empty() && global.device == Device::Auto {
        reporter.warn("no real GPU was found, so only the CPU is timed");
    }
    let mut engines = Vec::new();
    for device in [Device::Cpu].into_iter().chain(others) {
        let Device::Gpu(index) = device else {
            engines.push(Engine::open(device, global.simd())?);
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
        reporter.warn("this adapter is a software driver, whose times say nothing about a GPU");
    }
    Ok(engines)
}
