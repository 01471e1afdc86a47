//! The flags that every command takes.

use std::io;
use std::sync::Mutex;

use serde::Serialize;

use super::request;
use crate::Result;
use crate::cli::terminal::Terminal;
use crate::compute::{Device, SimdLevel};
use crate::tasks::options::{FilePath, Size};
use crate::tasks::{Context, Outcome, RunOptions};

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "General")]
pub struct Global {
    /// Where to write; for rows of results the extension picks .csv, .tsv, .jsonl, .parquet or, for a matrix, .npy
    #[arg(short, long, global = true, value_name = "PATH")]
    pub output: Option<FilePath>,
    /// Print results as one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Show no progress and no summary
    #[arg(short, long, global = true)]
    #[serde(skip)]
    pub quiet: bool,
    /// auto, cpu, gpu, gpu:N, gpu:N,M or reference; gpu fails rather than use the CPU
    #[arg(long, global = true, default_value = "auto")]
    pub device: Device,
    /// CPU threads; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<usize>,
    /// The CPU's instruction set, from `semlat devices` [default: the widest]
    #[arg(long, global = true, value_name = "NAME")]
    pub simd: Option<SimdLevel>,
    /// The memory for tokens, and for training topics or word vectors, such as 8G; the rest goes to scratch files [default: 80% of all]
    #[arg(long, global = true, value_name = "SIZE")]
    pub memory: Option<Size>,
    /// The same for each GPU; the rest is sent a part at a time [default: what the GPU has free]
    #[arg(long, global = true, value_name = "SIZE")]
    pub gpu_memory: Option<Size>,
    /// The folder for scratch files [default: that of -o, else the system's]
    #[arg(long, global = true, value_name = "DIR")]
    pub scratch: Option<FilePath>,
    /// Decides every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = RunOptions::default().seed)]
    pub seed: u64,
}

impl Global {
    /// Runs a task with its rows on standard output, and its progress and notices on standard error.
    pub fn perform<T>(&self, task: impl FnOnce(&Context) -> Result<Outcome<T>>) -> Result<T> {
        let outcome = task(&Context {
            options: request(self)?,
            stream: Some(&Mutex::new(io::stdout())),
            observer: &Terminal::new(self.quiet),
            ..Default::default()
        });
        outcome.map(|outcome| outcome.result)
    }
}
