//! Engines: where a kernel runs.
//!
//! CPU work runs on the current rayon pool. Call it inside `ThreadPool::install` to choose the
//! number of threads; no result depends on it.

mod accumulator;
pub(crate) mod affinity;
mod auto;
#[cfg(test)]
mod auto_tests;
pub(crate) mod cache;
pub(crate) mod communicator;
mod dispatch;
pub mod gpu;
mod job;
pub(crate) mod member_threads;
pub(crate) mod phased;
pub(crate) mod phases;
pub(crate) mod products;
pub(crate) mod random;
#[cfg(feature = "mpi")]
mod ranks;
pub(crate) mod simd;
pub(crate) mod slices;
pub(crate) mod special;
mod trial;
pub(crate) mod vector_math;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use accumulator::Accumulator;
pub(crate) use auto::verdicts_folder;
pub use communicator::{Communicator, Inbox, Meanwhile};
pub(crate) use dispatch::dispatch;
use gpu::{Gpu, GpuOptions};
pub(crate) use job::Job;
#[cfg(feature = "mpi")]
pub use ranks::Ranks;
pub use simd::SimdLevel;
pub(crate) use trial::Trial;

use crate::{Error, Result};

/// An engine by its name, such as `cpu` or `gpu:1`. [`Engine::open`] opens it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Device {
    /// `auto`: a GPU for a large job that it does faster, and otherwise the CPU.
    Auto,
    /// `cpu`: the CPU, with SIMD and threads.
    Cpu,
    /// `gpu:N`: the adapter at this index in [`gpu::adapters`].
    Gpu(usize),
    /// `gpu:N,M`: several adapters, which a training task divides the documents among.
    Gpus(Vec<usize>),
    /// `reference`: the plain, slow code that the others are checked against.
    Reference,
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let numbered = || {
            let places = name
                .strip_prefix("gpu:")?
                .split(',')
                .map(|place| place.parse().ok());
            match places.collect::<Option<Vec<usize>>>()? {
                places if places.len() == 1 => Some(Self::Gpu(places[0])),
                places => Some(Self::Gpus(places)),
            }
        };
        match name {
            "auto" => Some(Self::Auto),
            "cpu" => Some(Self::Cpu),
            "gpu" => Some(Self::Gpu(0)),
            "reference" => Some(Self::Reference),
            _ => numbered(),
        }
        .ok_or_else(|| Error::setting("choose auto, cpu, gpu, gpu:N, gpu:N,M or reference"))
    }
}

impl TryFrom<String> for Device {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

impl From<Device> for String {
    fn from(device: Device) -> Self {
        let numbered = |places: &[usize]| {
            format!(
                "gpu:{}",
                Vec::from_iter(places.iter().map(usize::to_string)).join(",")
            )
        };
        match device {
            Device::Auto => "auto".to_owned(),
            Device::Cpu => "cpu".to_owned(),
            Device::Gpu(place) => numbered(&[place]),
            Device::Gpus(places) => numbered(&places),
            Device::Reference => "reference".to_owned(),
        }
    }
}

/// Where kernels run. The default is [`Auto`](Self::Auto), with the widest instruction set.
#[derive(Clone)]
pub enum Engine {
    /// A GPU for a large job that it has been timed to do faster, else the CPU at this level.
    Auto(SimdLevel),
    /// Plain single-threaded code that the others are checked against.
    Reference,
    /// The CPU with this instruction set, on the current rayon pool.
    Cpu(SimdLevel),
    /// An open adapter. If it fails, the work does not move to the CPU unless a
    /// [`Run`](crate::train::Run) has that as its fallback.
    Gpu(Arc<Gpu>),
}

impl Default for Engine {
    fn default() -> Self {
        Self::Auto(SimdLevel::best())
    }
}

impl Engine {
    /// Opens a device. `simd` is for whatever `auto` or `cpu` runs on the CPU.
    ///
    /// It fails if the device is a GPU that cannot be opened, or is several GPUs.
    pub fn open(device: Device, simd: SimdLevel) -> Result<Self> {
        Ok(match device {
            Device::Auto => Self::Auto(simd),
            Device::Cpu => Self::Cpu(simd),
            Device::Gpu(index) => Self::Gpu(Arc::new(Gpu::open(index, GpuOptions::default())?)),
            Device::Reference => Self::Reference,
            Device::Gpus(_) => {
                let problem = "only `train lda`, `hdp`, `plsi`, `ctm`, `stm`, `word2vec` and `fasttext` use several adapters; name one";
                return Err(Error::setting(problem));
            }
        })
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, rayon::current_num_threads()) {
            (Self::Auto(simd) | Self::Cpu(simd), 1) => write!(f, "cpu ({simd}, 1 thread)"),
            (Self::Auto(simd) | Self::Cpu(simd), n) => write!(f, "cpu ({simd}, {n} threads)"),
            (Self::Reference, _) => f.write_str("reference"),
            (Self::Gpu(gpu), _) => write!(f, "gpu ({gpu})"),
        }
    }
}
