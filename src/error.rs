//! The library's one error type. Each message names the file, the place, the cause and the fix.

use std::fmt::Display;
use std::io;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {name}: {cause}")]
    Read { name: String, cause: io::Error },

    #[error("cannot write {name}: {cause}")]
    Write { name: String, cause: io::Error },

    /// Documents or a word list that cannot be used as they are.
    #[error("{name}{}: {problem}", .line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Input {
        name: String,
        line: Option<u64>,
        problem: String,
    },

    /// A corpus or model file that is foreign, damaged or of the wrong kind.
    #[error("{name}: {problem}")]
    Stored { name: String, problem: String },

    #[error("the model has no vector for `{word}`\n  {advice}")]
    UnknownWord { word: String, advice: String },

    /// A setting that is wrong whatever the input.
    #[error("{0}")]
    Setting(String),

    /// Work that is past a stated limit.
    #[error("{0}")]
    Limit(String),

    #[error("{0}")]
    Gpu(String),

    /// A buffer that the GPU or its budget has no room for.
    #[error("{0}")]
    GpuMemory(String),

    /// Training was asked to stop, and has saved its state.
    #[error("stopped after {after}\n  The same command with --resume goes on from {}.", checkpoint.display())]
    Stopped {
        after: String,
        checkpoint: std::path::PathBuf,
    },

    /// A finished result could not be put at its path, and was saved at another.
    #[error("{failure}\n  The result is not lost: it is in {}.", place.display())]
    Rescued {
        failure: Box<Error>,
        place: std::path::PathBuf,
    },

    /// The [`Observer`](crate::Observer) asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn read(name: impl Display, cause: io::Error) -> Self {
        let name = name.to_string();
        Self::Read { name, cause }
    }

    pub fn write(name: impl Display, cause: io::Error) -> Self {
        let name = name.to_string();
        Self::Write { name, cause }
    }

    pub fn input(name: impl Display, problem: impl Display) -> Self {
        Self::Input {
            name: name.to_string(),
            line: None,
            problem: problem.to_string(),
        }
    }

    pub(crate) fn input_line(name: impl Display, line: u64, problem: impl Display) -> Self {
        Self::Input {
            name: name.to_string(),
            line: Some(line),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn stored(name: impl Display, problem: impl Display) -> Self {
        Self::Stored {
            name: name.to_string(),
            problem: problem.to_string(),
        }
    }
}
