//! What this package's own tests and benchmarks need beyond the public interface: faulty and
//! limited adapters, kernels one by one, and parts that are checked against other tools.

pub use engines::*;

/// Adapters that are tuned, limited or faulty, workers in threads, and generated corpora.
mod engines {
    pub use crate::compute::communicator::in_threads;
    pub use crate::compute::gpu::options::{Faults, GpuOptions};
    pub use crate::diagnostics::planted::Planted;

    use crate::compute::gpu::{Gpu, GpuWork};
    use crate::diagnostics::Check;
    use crate::{Engine, Result};

    /// Opens the adapter at `index` with these options.
    pub fn open_gpu(index: usize, options: GpuOptions) -> Result<Gpu> {
        Gpu::open(index, options)
    }

    /// Waits for the adapter, and returns the work that it has done since the last call.
    pub fn take_gpu_work(gpu: &Gpu) -> Result<GpuWork> {
        gpu.take_work()
    }

    /// Runs the checks of the task `selftest` on engines that the caller has opened.
    pub fn selftest(engines: &[Engine]) -> Result<Vec<Check>> {
        crate::diagnostics::selftest(engines)
    }
}

pub use files::*;

/// Single steps of reading and writing.
mod files {
    pub use crate::store::atomic::write_atomically;
    pub use crate::store::memory::require_memory;
    pub use crate::text::quoted::without_quoted;

    use std::path::Path;

    use crate::input::SideTable;
    use crate::{Result, Silent};

    /// Reads a word list, as a file of stop words is read.
    pub fn read_word_list(path: &Path) -> Result<Vec<String>> {
        SideTable::read(path, None)?.words("words", &Silent)
    }
}
