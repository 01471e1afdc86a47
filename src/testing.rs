//! What this package's own tests and benchmarks need beyond the public interface: faulty and
//! limited adapters, kernels one by one, and parts that are checked against other tools.

pub use engines::*;

/// Adapters that are tuned, limited or faulty, workers in threads, and generated corpora.
mod engines {
    pub use crate::compute::gpu::options::{Faults, GpuOptions};
    pub use crate::compute::member_threads::in_threads;
    pub use crate::diagnostics::planted::Planted;
    pub use crate::progress::cancel_run;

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

pub use results::*;

/// The parts of analyses and file formats that are checked one by one.
mod results {
    use std::path::Path;

    pub use crate::analysis::kmeans::KMeans;
    pub use crate::analysis::statistics::{
        anderson_darling, kolmogorov_smirnov, mean_interval, welch,
    };
    pub use crate::formats::cell::Cell;
    pub use crate::formats::count_files::{CountFormat, export_counts};
    pub use crate::formats::export::export_corpus_jsonl;
    pub use crate::formats::import::{Imported, import_model};
    pub use crate::formats::npy::{NpyFloat, NpyWriter};
    pub use crate::formats::npy_input::read_npy;
    pub use crate::formats::rows::{RowFormat, RowWriter};
    pub use crate::formats::vectors::ImportOptions;

    use crate::analysis::{Groups, Threshold};
    use crate::corpus::Column;
    use crate::input::SideTable;
    use crate::models::topic::SeedTopic;
    use crate::{Result, Silent};

    /// Groups `scores` by the values of `column`.
    pub fn group_scores(column: &Column, scores: &[Option<f64>]) -> Result<Groups> {
        Groups::new(column, scores, &Silent)
    }

    /// The threshold that keeps `recall` of the documents that score as the reference's did.
    pub fn threshold_for_recall(reference_scores: Vec<f64>, recall: f64) -> Result<Threshold> {
        Threshold::new(reference_scores, recall)
    }

    /// Reads a file of seed words.
    pub fn read_seed_words(path: &Path) -> Result<Vec<SeedTopic>> {
        SideTable::read(path, None)?.seed_topics(&Silent)
    }

    /// Reads a file of names for a model that has this many `topics`.
    pub fn read_topic_names(path: &Path, topics: usize) -> Result<Vec<(usize, String)>> {
        SideTable::read(path, None)?.topic_names(topics, &Silent)
    }
}
