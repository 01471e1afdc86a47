//! The parts of semlat that a build may leave out.

use std::fmt::{self, Display};

/// A Cargo feature. Work that needs one that is off fails with [`Error::MissingFeature`](crate::Error::MissingFeature).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// Engines on a GPU.
    Gpu,
    /// Saving a [`Figure`](crate::plot::Figure).
    Plot,
    /// Reading workbooks, and reading and writing Parquet.
    Tables,
    /// Reading mailboxes and messages.
    Mail,
    /// The dictionaries that find words in Chinese, Japanese, Thai, Lao, Khmer and Burmese.
    Cjk,
    /// English lemmas.
    Lemmas,
}

impl Feature {
    /// Whether this build has it.
    pub const fn is_on(self) -> bool {
        match self {
            Self::Gpu => cfg!(feature = "gpu"),
            Self::Plot => cfg!(feature = "plot"),
            Self::Tables => cfg!(feature = "tables"),
            Self::Mail => cfg!(feature = "mail"),
            Self::Cjk => cfg!(feature = "cjk"),
            Self::Lemmas => cfg!(feature = "lemmas"),
        }
    }
}

/// Its name in Cargo.toml.
impl Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gpu => "gpu",
            Self::Plot => "plot",
            Self::Tables => "tables",
            Self::Mail => "mail",
            Self::Cjk => "cjk",
            Self::Lemmas => "lemmas",
        })
    }
}
