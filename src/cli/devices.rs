use indicatif::HumanBytes;
use semlat::compute::SimdLevel;
use semlat::compute::gpu::{Adapter, AdapterKind, adapters};
use semlat::formats::Cell;
use semlat::{Engine, Result};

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
    }
    Ok(())
}

fn details(adapter: &Adapter) -> String {
    let subgroups = match adapter.subgroups {
        None => "no subgroups".to_owned(),
        Some((least, most)) if least == most => format!("subgroups of {least}"),
        Some((least, most)) => format!("subgroups of {least} to {most}"),
    };
    let (backend, driver) = (&adapter.backend, &adapter.driver);
    format!(
        "{backend}, {driver}, {subgroups}, bindings to {}",
        HumanBytes(adapter.binding_limit)
    )
}
