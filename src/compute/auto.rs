//! `auto`'s choice between the CPU and a GPU: whichever a short trial shows to be faster on this machine.
//!
//! Engines round differently in most jobs, so a choice that followed each run's clock would make
//! results vary. A verdict is therefore stored, and later runs of like work follow it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::gpu::{AdapterKind, Gpu, GpuOptions, adapters};
use super::{Engine, SimdLevel, Trial};
use crate::store::Budget;
use crate::{Error, Event, Observer, Result};

/// A trial leaves out the GPU's set-up, so that must be faster by this factor.
const MIN_GAIN: f64 = 1.25;
/// Parts of a full trial. A small one comes first, so that a slow adapter costs little time.
const PARTS: [f64; 3] = [1.0 / 16.0, 1.0 / 4.0, 1.0];
/// Once both engines together take this long, a larger part would not change the verdict enough.
const PATIENCE: Duration = Duration::from_secs(2);

/// Where verdicts are kept. Without their files, `auto` times the engines again.
pub fn verdicts_folder() -> Option<PathBuf> {
    dirs::cache_dir().map(|cache| cache.join("semlat").join("auto"))
}

/// The adapter that `auto` may take.
pub(super) struct Candidate {
    pub index: usize,
    pub options: GpuOptions,
    pub name: String,
    pub driver: String,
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
            index: 0,
            options: GpuOptions::default(),
            name: adapter.to_string(),
            driver: adapter.driver,
            verdicts: verdicts_folder(),
        })
    }

    /// The adapter's engine, if that is the faster for this work.
    pub fn if_faster(
        &self,
        trial: &Trial,
        simd: SimdLevel,
        observer: &dyn Observer,
    ) -> Result<Option<Engine>> {
        let conditions = self.conditions(trial, simd);
        let file_name = format!("{:08x}.json", crc32fast::hash(conditions.as_bytes()));
        let path = self.verdicts.as_ref().map(|folder| folder.join(file_name));
        let stored = || {
            path.as_deref()
                .and_then(read)
                .filter(|verdict| verdict.conditions == conditions)
        };
        let mut opened = None;
        let verdict = match stored() {
            Some(verdict) => verdict,
            None => {
                let measured = Verdict {
                    gain: measure(trial, simd, opened.insert(self.open()?))?,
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
            "{} ran a trial of this work at {:.2} times the CPU's speed",
            self.name, verdict.gain
        );
        observer.report(Event::Timed(&timing))?;
        (verdict.gain >= MIN_GAIN)
            .then(|| opened.map_or_else(|| self.open(), Ok))
            .transpose()
    }

    fn open(&self) -> Result<Engine> {
        Ok(Engine::Gpu(Arc::new(Gpu::open(self.index, self.options)?)))
    }

    fn conditions(&self, trial: &Trial, simd: SimdLevel) -> String {
        let budget = Budget::current().and_then(|budget| budget.gpu_bytes);
        format!(
            "semlat {}; {}; {}, {}, {}; {} cores, {simd}",
            env!("CARGO_PKG_VERSION"),
            trial.name,
            self.name,
            self.driver,
            budget.map_or("all memory".to_owned(), |bytes| format!("{bytes} bytes")),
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
            "{} is {gain:.1} times as fast as the CPU, but that cannot be noted in {folder}\n  \
             Using the CPU, so that every run gives the same result. --device gpu takes the GPU.",
            self.name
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
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool =
        pool.map_err(|cause| Error::Limit(format!("cannot start {threads} threads: {cause}")))?;
    let mut gain = 0.0;
    for (number, part) in PARTS.into_iter().enumerate() {
        let clock = Instant::now();
        gain = pool.install(|| {
            Ok::<_, Error>((trial.rate)(gpu, part)? / (trial.rate)(&Engine::Cpu(simd), part)?)
        })?;
        // The first part's time is mostly that of compiling and probing, unless the adapter is far slower.
        if clock.elapsed() > PATIENCE && (number > 0 || gain < part) {
            break;
        }
    }
    Ok(gain)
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
