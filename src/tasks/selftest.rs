//! Checking each kernel against its reference on this machine.

use serde::{Deserialize, Serialize};

use super::devices::why_no_gpu;
use super::wording::counted;
use super::{Context, Outcome, Output, Task};
use crate::compute::gpu::{Gpu, GpuOptions, adapters};
use crate::compute::{Device, SimdLevel};
use crate::diagnostics::{Check, selftest};
use crate::formats::Cell;
use crate::{Engine, Error, Result};

/// Tests every instruction set of the CPU and the first GPU adapter, or the context's device.
/// Its rows have `engine`, `kernel`, `passed` and `detail`. A check that fails is no error.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Selftest {}

/// What [`Selftest`] has found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checked {
    /// The engines' names, which each check gives a place among.
    pub engines: Vec<String>,
    /// One check for each kernel on each engine.
    pub checks: Vec<Check>,
}

impl Checked {
    /// How many checks failed.
    pub fn failures(&self) -> usize {
        self.checks.iter().filter(|check| !check.passed).count()
    }
}

impl Selftest {
    /// Checks the kernels on each engine, and returns every check, whether it passed or failed.
    pub fn run(&self, context: &Context) -> Result<Outcome<Checked>> {
        context.run(|task| {
            let output = Output::for_rows(task, &[])?;
            let (names, engines): (Vec<String>, Vec<Engine>) =
                named_engines(task)?.into_iter().unzip();
            let checked = Checked {
                engines: names,
                checks: selftest(&engines)?,
            };
            write(&checked, &output)?;
            let all = checked.checks.len();
            match checked.failures() {
                0 => task.say("passed", format!("all {}", counted(all, "check"))),
                failed => task.warn(format!("{} of {all} failed", counted(failed, "check"))),
            }
            Ok(checked)
        })
    }
}

fn write(checked: &Checked, output: &Output) -> Result<()> {
    output.write_rows(&["engine", "kernel", "passed", "detail"], |rows| {
        checked.checks.iter().try_for_each(|check| {
            rows.write(&[
                Cell::Text(&checked.engines[check.engine]),
                Cell::Text(&check.kernel),
                Cell::Flag(check.passed),
                Cell::Text(&check.detail),
            ])
        })
    })
}

fn named_engines(task: &Task) -> Result<Vec<(String, Engine)>> {
    let levels = task
        .options
        .simd
        .map_or_else(SimdLevel::available, |level| vec![level]);
    let on_cpu = |level| (format!("cpu {level}"), Engine::Cpu(level));
    let cpus = Vec::from_iter(levels.into_iter().map(on_cpu));
    match task.options.device {
        Device::Auto if adapters().is_empty() => {
            let cause = why_no_gpu("GPU adapter");
            task.warn(format!("{cause}, so only the CPU is checked"));
            Ok(cpus)
        }
        Device::Auto => Ok(cpus.into_iter().chain(gpu_variants(0, task)?).collect()),
        Device::Cpu => Ok(cpus),
        Device::Gpu(index) => gpu_variants(index, task),
        Device::Reference | Device::Gpus(_) => Err(Error::setting(
            "selftest checks the other engines against the reference; choose cpu or one gpu",
        )),
    }
}

/// The adapter as it is, and held to the paths that a weaker one would take.
fn gpu_variants(index: usize, task: &Task) -> Result<Vec<(String, Engine)>> {
    let usual = GpuOptions::default();
    let no_subgroups = GpuOptions {
        without_subgroups: true,
        ..usual
    };
    let small_tiles = GpuOptions {
        binding_limit: Some(16 << 10),
        ..usual
    };
    let mut engines = Vec::new();
    for (variant, options) in [
        ("", usual),
        (" no subgroups", no_subgroups),
        (" small tiles", small_tiles),
    ] {
        let gpu = Gpu::open(index, options)?;
        if variant.is_empty() {
            task.say("adapter", format!("gpu:{index} is {}", gpu.adapter()));
        }
        engines.push((format!("gpu:{index}{variant}"), Engine::Gpu(gpu.into())));
    }
    Ok(engines)
}
