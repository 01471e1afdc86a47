//! A file, a folder or standard input.

use std::fmt;
use std::path::{Path, PathBuf};

/// Where raw documents come from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A file or a folder.
    Path(PathBuf),
    Stdin,
}

impl Source {
    /// The file or folder, or `-` for standard input.
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Stdin => Some(Path::new("-")),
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

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
        }
    }
}
