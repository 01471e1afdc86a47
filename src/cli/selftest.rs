use std::sync::Arc;

use crate::compute::gpu::{Gpu, GpuOptions, adapters};
use crate::compute::{Device, SimdLevel};
use crate::diagnostics::selftest;
use crate::formats::Cell;
use crate::{Engine, Error, Result};

use super::options::Global;
use super::output::Output;
use super::reporter::{Reporter, counted};

pub fn run(global: &Global) -> Result<u8> {
    let output = Output::for_rows(global, &[])?;
    let reporter = Reporter::new(global);
    let (names, engines): (Vec<String>, Vec<Engine>) =
        engines(global, &reporter)?.into_iter().unzip();
    let checks = selftest(&engines)?;
    output.write_rows(&["engine", "kernel", "passed", "detail"], |rows| {
        checks.iter().try_for_each(|check| {
            rows.write(&[
                Cell::Text(&names[check.engine]),
                Cell::Text(&check.kernel),
                Cell::Flag(check.passed),
                Cell::Text(&check.detail),
            ])
        })
    })?;
    let failed = checks.iter().filter(|check| !check.passed).count();
    if failed > 0 {
        reporter.warn(&format!(
            "{} of {} failed",
            counted(failed, "check"),
            checks.len()
        ));
        return Ok(1);
    }
    reporter.say("passed", format!("all {}", counted(checks.len(), "check")));
    Ok(0)
}

fn engines(global: &Global, reporter: &Reporter) -> Result<Vec<(String, Engine)>> {
    let levels = global
        .simd
        .map_or_else(SimdLevel::available, |level| vec![level]);
    let (levels, adapter) = match global.device {
        Device::Auto if adapters().is_empty() => {
            reporter.warn("no GPU adapter was found, so only the CPU is checked");
            (levels, None)
        }
        Device::Auto => (levels, Some(0)),
        Device::Cpu => (levels, None),
        Device::Gpu(index) => (Vec::new(), Some(index)),
        Device::Reference | Device::Gpus(_) => {
            let problem =
                "selftest checks the other engines against the reference; choose cpu or one gpu";
            return Err(Error::setting(problem));
        }
    };
    let on_cpu = |level| (format!("cpu {level}"), Engine::Cpu(level));
    let mut engines: Vec<_> = levels.into_iter().map(on_cpu).collect();
    if let Some(index) = adapter {
        let usual = GpuOptions::default();
        for (variant, options) in [
            ("", usual),
            (
                " no subgroups",
                GpuOptions {
                    without_subgroups: true,
                    ..usual
                },
            ),
            (
                " small tiles",
                GpuOptions {
                    binding_limit: Some(16 << 10),
                    ..usual
                },
            ),
        ] {
            let gpu = Gpu::open(index, options)?;
            if variant.is_empty() {
                reporter.say(&format!("gpu:{index}"), gpu.adapter().to_string());
            }
            engines.push((format!("gpu:{index}{variant}"), Engine::Gpu(Arc::new(gpu))));
        }
    }
    Ok(engines)
}
