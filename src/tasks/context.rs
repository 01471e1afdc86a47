//! What every task is given beside its request, and what every task returns.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::JoinJob;
use super::values::{FilePath, Size};
use crate::compute::{Device, SimdLevel};
use crate::formats::Table;
use crate::message::field;
use crate::store::{Access, Budget, is_stream};
use crate::train::Checkpoints;
use crate::{Error, Notice, Observer, Result, Silent};

/// The options that all tasks share.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunOptions {
    /// Where the result goes. For rows, the extension picks the format.
    pub output: Option<FilePath>,
    /// Rows that go to the stream or a `.txt` file are JSON Lines, and not an aligned table.
    pub json: bool,
    /// Where kernels run.
    pub device: Device,
    /// The number of threads, which is one for each core when unset. No result depends on it.
    pub threads: Option<usize>,
    /// The CPU's instruction set, which is the widest that it has when unset.
    pub simd: Option<SimdLevel>,
    /// The memory for tokens and training; the rest goes to scratch files. 80% of the machine's
    /// when unset.
    pub memory: Option<Size>,
    /// The memory to use on each adapter. All that it has free when unset.
    pub gpu_memory: Option<Size>,
    /// The folder for scratch files. When unset, that of `output`, else the system's.
    pub scratch: Option<FilePath>,
    /// Decides every random choice.
    pub seed: u64,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            output: None,
            json: false,
            device: Device::Auto,
            threads: None,
            simd: None,
            memory: None,
            gpu_memory: None,
            scratch: None,
            seed: 1,
        }
    }
}

impl RunOptions {
    /// `output`, unless that is `-`, which stands for the stream.
    pub(crate) fn output_path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    pub(crate) fn simd(&self) -> SimdLevel {
        self.simd.unwrap_or_else(SimdLevel::best)
    }

    pub(super) fn budget(&self) -> Result<Budget> {
        let scratch = self.scratch.as_deref();
        if let Some(folder) = scratch.filter(|folder| !folder.is_dir()) {
            let problem = format!("{}: {} is no folder", field("scratch"), folder.display());
            return Err(Error::setting(problem));
        }
        // The system's folder may itself be in memory.
        let output = self.output_path().filter(|path| !is_stream(path));
        let output = output.and_then(|path| std::path::absolute(path).ok());
        let mut folders = output.iter().flat_map(|path| path.ancestors().skip(1));
        let scratch = scratch.or_else(|| folders.find(|folder| folder.is_dir()));
        Ok(Budget {
            bytes: self.memory.map_or_else(Budget::default_bytes, Size::bytes),
            gpu_bytes: self.gpu_memory.map(Size::bytes),
            scratch: scratch.map_or_else(std::env::temp_dir, Path::to_owned),
        })
    }
}

/// Where a task runs, and where its results and notices go.
#[derive(Clone)]
pub struct Context<'a> {
    /// The device, the budgets, the seed and the result's path.
    pub options: RunOptions,
    /// Takes the rows that no file is named for. Without it they are kept in the [`Outcome`].
    pub stream: Option<&'a Mutex<dyn Write + Send>>,
    /// Who may read the inputs that are in memory. Nothing that the task writes is more readable.
    pub access: Access,
    /// Hears of progress and of each notice at once, and may cancel the task.
    pub observer: &'a dyn Observer,
    /// Training puts its checkpoints here, so that the caller can [ask it to stop](Checkpoints::ask_to_stop).
    /// With no output, the caller must then [remove](Checkpoints::remove) them once it holds the model.
    pub checkpoints: Option<&'a OnceLock<Arc<Checkpoints>>>,
    /// Joins the processes that share the training, if this is one of several.
    pub job: Option<JoinJob<'a>>,
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self {
            options: RunOptions::default(),
            stream: None,
            access: Access::default(),
            observer: &Silent,
            checkpoints: None,
            job: None,
        }
    }
}

/// What a task has found or made.
#[derive(Debug)]
pub struct Outcome<T> {
    /// The task's result, in the library's own types.
    pub result: T,
    /// The summary, the guesses and the warnings, in order.
    pub notices: Vec<Notice>,
    /// The rows that the command line prints, unless they went to the stream or a file.
    pub table: Option<Table>,
    /// Further rows that no file was named for, by the field that would have named it.
    pub side_tables: IndexMap<&'static str, Table>,
    /// Who may read all of the inputs, for a result that is saved later.
    pub access: Access,
}

impl<T> Outcome<T> {
    /// The same outcome with its result converted.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Outcome<U> {
        Outcome {
            result: convert(self.result),
            notices: self.notices,
            table: self.table,
            side_tables: self.side_tables,
            access: self.access,
        }
    }
}
