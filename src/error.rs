//! The library's one error type. Each message names the file, the place, the cause and the fix.

use std::fmt::{self, Display};
use std::io;
use std::path::PathBuf;

use crate::Feature;
use crate::message::{Message, switch};

/// The result of anything in the library that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why work failed. [`message`](Self::message) has the text, and the fields that would mend it.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A file that the system would not read.
    Read {
        /// The file.
        name: String,
        /// What the system said.
        cause: io::Error,
    },
    /// A file that the system would not write.
    Write {
        /// The file, or a description of one that has no name.
        name: Message,
        /// What the system said.
        cause: io::Error,
    },
    /// Documents or a word list that cannot be used as they are.
    Input {
        /// The input, or the field that gave it.
        name: Message,
        /// Where the fault is, counted from 1.
        line: Option<u64>,
        /// The fault and its fix.
        problem: Message,
    },
    /// A corpus or model file that is foreign, damaged or of the wrong kind.
    Stored {
        /// The file.
        name: String,
        /// The fault and its fix.
        problem: Message,
    },
    /// A word that a model has no vector for.
    UnknownWord {
        /// The word, as it was given.
        word: String,
        /// Near spellings, or why the word may be missing.
        advice: Message,
    },
    /// A setting that is wrong whatever the input.
    Setting(Message),
    /// Work that is past a stated limit.
    Limit(Message),
    /// A GPU that is missing or has failed.
    Gpu(Message),
    /// A buffer that the GPU or its budget has no room for.
    GpuMemory(Message),
    /// Work that needs a Cargo feature which this build lacks.
    MissingFeature {
        /// The feature.
        feature: Feature,
        /// What needs it.
        work: Message,
    },
    /// Training was asked to stop, and has saved its state.
    Stopped {
        /// The last step, such as `sweep 120`.
        after: String,
        /// The file with the state.
        checkpoint: PathBuf,
    },
    /// A finished result could not be put at its path, and was saved at another.
    Rescued {
        /// Why the path failed.
        failure: Box<Error>,
        /// Where the result is.
        place: PathBuf,
    },
    /// The [`Observer`](crate::Observer) asked to stop.
    Cancelled,
}

impl Error {
    /// The whole text, for a front end to spell.
    pub fn message(&self) -> Message {
        Message::from(match self {
            Self::Read { name, cause } => format!("cannot read {name}: {cause}"),
            Self::Write { name, cause } => format!("cannot write {}: {cause}", name.unspelt()),
            Self::Input {
                name,
                line: Some(line),
                problem,
            } => {
                format!("{}, line {line}: {}", name.unspelt(), problem.unspelt())
            }
            Self::Input { name, problem, .. } => {
                format!("{}: {}", name.unspelt(), problem.unspelt())
            }
            Self::Stored { name, problem } => {
                format!("{name}: {}", problem.unspelt())
            }
            Self::UnknownWord { word, advice } => {
                format!(
                    "the model has no vector for `{word}`\n  {}",
                    advice.unspelt()
                )
            }
            Self::Setting(message)
            | Self::Limit(message)
            | Self::Gpu(message)
            | Self::GpuMemory(message) => {
                return message.clone();
            }
            Self::MissingFeature { feature, work } => format!(
                "{} needs the Cargo feature `{feature}`, and this semlat was built without it",
                work.unspelt()
            ),
            Self::Stopped { after, checkpoint } => format!(
                "stopped after {after}\n  The same command with {} goes on from {}.",
                switch("resume"),
                checkpoint.display()
            ),
            Self::Rescued { failure, place } => format!(
                "{}\n  The result is not lost: it is in {}.",
                failure.message().unspelt(),
                place.display()
            ),
            Self::Cancelled => "cancelled".to_owned(),
        })
    }

    pub(crate) fn read(name: impl Display, cause: io::Error) -> Self {
        let name = name.to_string();
        Self::Read { name, cause }
    }

    pub(crate) fn write(name: impl Display, cause: io::Error) -> Self {
        let name = name.to_string().into();
        Self::Write { name, cause }
    }

    /// An [`Input`](Self::Input) fault with no line.
    pub fn input(name: impl Display, problem: impl Display) -> Self {
        Self::Input {
            name: name.to_string().into(),
            line: None,
            problem: problem.to_string().into(),
        }
    }

    pub(crate) fn input_line(name: impl Display, line: u64, problem: impl Display) -> Self {
        Self::Input {
            name: name.to_string().into(),
            line: Some(line),
            problem: problem.to_string().into(),
        }
    }

    pub(crate) fn stored(name: impl Display, problem: impl Display) -> Self {
        Self::Stored {
            name: name.to_string(),
            problem: problem.to_string().into(),
        }
    }

    /// A [`Setting`](Self::Setting) fault.
    pub fn setting(problem: impl Into<Message>) -> Self {
        Self::Setting(problem.into())
    }

    pub(crate) fn limit(problem: impl Into<Message>) -> Self {
        Self::Limit(problem.into())
    }

    pub(crate) fn gpu(problem: impl Into<Message>) -> Self {
        Self::Gpu(problem.into())
    }

    pub(crate) fn gpu_memory(problem: impl Into<Message>) -> Self {
        Self::GpuMemory(problem.into())
    }
}

impl Feature {
    /// Fails unless this build has it. `work` is what needs it, such as `drawing a.svg`.
    pub(crate) fn require(self, work: impl Display) -> Result<()> {
        match self.is_on() {
            true => Ok(()),
            false => Err(self.missing_for(work)),
        }
    }

    pub(crate) fn missing_for(self, work: impl Display) -> Error {
        Error::MissingFeature {
            feature: self,
            work: work.to_string().into(),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

impl std::error::Error for Error {}
