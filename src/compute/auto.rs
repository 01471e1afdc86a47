//! `auto`'s choice between the CPU and a GPU: whichever a short trial shows to be faster on this machine.
//!
//! Engines round differently in most jobs, so a choice that followed each run's clock would make
//! results vary. A verdict is therefore stored, and later runs of like work follow it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use super::gpu::{AdapterKind, adapters, gpu_budget};
use super::{Device, Engine, SimdLevel, Trial};
use crate::message::field_is;
use crate::{NoticeKind, Observer, Result};

/// A trial leaves out the GPU's set-up, so that must be faster by this factor.
const MIN_GAIN: f64 = 1.25;
/// The parts of a full trial that come first, so that a slow adapter costs little time. After each, the
/// trial ends if it took longer than the patience and the GPU's gain is below the second number.
const FIRST_PARTS: [(f64, f64); 2] = [(1.0 / 16.0, 0.1), (1.0 / 4.0, 0.5)];
const PATIENCE: Duration = Duration::from_secs(2);
/// Another program may slow one timing, so each engine's best of this many counts.
const FULL_TRIALS: usize = 2;

/// Where verdicts are kept. Without their files, `auto` times the engines again.
pub(crate) fn verdicts_folder() -> Option<PathBuf> {
    dirs::cache_dir().map(|cache| cache.join("semlat").join("auto"))
}

/// The adapter that `auto` may take, which is the first.
pub(super) struct Candidate {
    pub name: String,
    pub driver: String,
    /// The bytes that a job may take on it, if that is known.
    pub room: Option<u64>,
    pub verdicts: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Verdict {
    /// All that it depends on.
    conditions: String,
    /// The GPU's rate over the CPU's.
    gain: f64,
}

impl Candidate {
    /// The first real adapter.
    pub fn find() -> Option<Self> {
        let adapter = adapters()
            .into_iter()
            .next()
            .filter(|adapter| adapter.kind != AdapterKind::Software)?;
        Some(Self {
            name: adapter.to_string(),
            room: adapter
                .usable_memory()
                .into_iter()
                .chain(gpu_budget())
                .min(),
            driver: adapter.driver,
            verdicts: verdicts_folder(),
        })
    }

    /// The adapter's engine, if that is the faster for this work.
    pub fn if_faster(
        &self,
        trial: &Trial,
        resident_bytes: u64,
        simd: SimdLevel,
        observer: &dyn Observer,
    ) -> Result<Option<Engine>> {
        if self.room.is_some_and(|room| resident_bytes > room) {
            let size = ByteSize(resident_bytes).display().si();
            let reason = format!(
                "the GPU ({}) has no room for all {size} of this work, so the CPU takes it",
                self.name
            );
            return observer.notify(NoticeKind::Auto, &reason).map(|()| None);
        }
        let conditions = self.conditions(trial, simd);
        let file_name = format!("{:08x}.json", crc32fast::hash(conditions.as_bytes()));
        let path = self.verdicts.as_ref().map(|folder| folder.join(file_name));
        let stored = || {
            path.as_deref()
                .and_then(read)
                .filter(|verdict| verdict.conditions == conditions)
        };
        let open = || Engine::open(Device::Gpu(0), simd);
        let mut opened = None;
        let verdict = match stored() {
            Some(verdict) => verdict,
            None => {
                let measured = Verdict {
                    gain: measure(trial, simd, opened.insert(open()?))?,
                    conditions: conditions.clone(),
                };
                // If another process has stored its verdict meanwhile, both follow that one.
                let _ = path.as_deref().map(|path| write(path, &measured));
                match stored() {
                    Some(verdict) => verdict,
                    None if trial.same_bytes || measured.gain < MIN_GAIN => measured,
                    None => {
                        return observer
                            .warn(&self.not_stored(measured.gain))
                            .map(|()| None);
                    }
                }
            }
        };
        let timing = format!(
            "the GPU ({}) ran a trial of this work at {:.2} times the CPU's speed",
            self.name, verdict.gain
        );
        observer.notify(NoticeKind::Auto, &timing)?;
        (verdict.gain >= MIN_GAIN)
            .then(|| opened.map_or_else(open, Ok))
            .transpose()
    }

    fn conditions(&self, trial: &Trial, simd: SimdLevel) -> String {
        format!(
            "semlat {}; {}; {}, {}, {}; {} cores, {simd}",
            env!("CARGO_PKG_VERSION"),
            trial.name,
            self.name,
            self.driver,
            gpu_budget().map_or("all memory".to_owned(), |bytes| format!("{bytes} bytes")),
            all_cores(),
        )
    }

    fn not_stored(&self, gain: f64) -> String {
        let folder = self
            .verdicts
            .as_ref()
            .map_or("a cache folder".to_owned(), |folder| {
                folder.display().to_string()
            });
        format!(
            "the GPU ({}) is {gain:.1} times as fast as the CPU, but that cannot be noted in {folder}\n  \
             Using the CPU, so that every run gives the same result. {} takes the GPU.",
            self.name,
            field_is("device", "gpu")
        )
    }
}

fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The GPU's rate over the CPU's. Where the engine shows in the result, the CPU gets all its cores,
/// so that the number of threads cannot change the result.
fn measure(trial: &Trial, simd: SimdLevel, gpu: &Engine) -> Result<f64> {
    let threads = if trial.same_bytes {
        rayon::current_num_threads()
    } else {
        all_cores()
    };
    let pool = crate::store::thread_pool(threads)?;
    let rate = |engine: &Engine, part| pool.install(|| (trial.rate)(engine, part));
    let cpu = &Engine::Cpu(simd);
    for (part, hopeless) in FIRST_PARTS {
        let clock = Instant::now();
        let gain = rate(gpu, part)? / rate(cpu, part)?;
        if gain < hopeless && clock.elapsed() > PATIENCE {
            return Ok(gain);
        }
    }
    let mut best_on_gpu = 0.0f64;
    let mut best_on_cpu = 0.0f64;
    for _ in 0..FULL_TRIALS {
        best_on_gpu = best_on_gpu.max(rate(gpu, 1.0)?);
        best_on_cpu = best_on_cpu.max(rate(cpu, 1.0)?);
    }
    Ok(best_on_gpu / best_on_cpu)
}

fn read(path: &Path) -> Option<Verdict> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

/// It replaces only a file that is damaged, or of other conditions.
fn write(path: &Path, verdict: &Verdict) -> io::Result<()> {
    let folder = path.parent().expect("a verdict lies in a folder");
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec(verdict)?)?;
    let is_useless =
        path.exists() && read(path).is_none_or(|there| there.conditions != verdict.conditions);
    let persisted = if is_useless {
        file.persist(path)
    } else {
        file.persist_noclobber(path)
    };
    persisted.map(drop).map_err(io::Error::from)
}
