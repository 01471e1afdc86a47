//! A file, a folder, standard input, or documents in memory.

use std::fmt;
use std::path::{Path, PathBuf};

use super::in_memory::InMemory;

/// Where raw documents come from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A file or a folder.
    Path(PathBuf),
    /// Standard input.
    Stdin,
    /// Documents that the program holds.
    Memory(InMemory),
}

impl Source {
    /// The file or folder, or `-` for standard input.
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Stdin => Some(Path::new("-")),
            Self::Memory(_) => None,
        }
    }
}

impl<P: AsRef<Path>> From<P> for Source {
    /// `-` stands for standard input.
    fn from(path: P) -> Self {
        match path.as_ref() {
            path if path == Path::new("-") => Self::Stdin,
            path => Self::Path(path.to_owned()),
        }
    }
}

impl From<InMemory> for Source {
    fn from(documents: InMemory) -> Self {
        Self::Memory(documents)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
            Self::Memory(documents) => f.write_str(documents.name()),
        }
    }
}
