//! The registry of topic models: which kinds a file may hold, and who reads each.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::lda::{Lda, StoredLda};
use super::plsi::{Plsi, StoredPlsi};
use super::topic::TopicModel;
use super::topic::file::Description;
use crate::Result;
use crate::store::Container;

/// A classifier's file does not name the kind of its features, so each kind needs a field that
/// those before it lack, and must come before any whose fields it has too.
#[derive(Deserialize)]
#[serde(untagged)]
enum StoredFamily {
    Lda(StoredLda),
    Plsi(StoredPlsi),
}

impl TopicModel {
    pub(crate) const KINDS: &[&str] = &[Lda::KIND, Plsi::KIND];

    /// Reads a `.slm` file that holds a topic model of any kind.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = Arc::new(Container::open(path.as_ref())?);
        Self::read(&file, file.content(Self::KINDS, "a topic model")?)
    }

    pub(crate) fn read(file: &Arc<Container>, description: Description) -> Result<Self> {
        let stored = StoredFamily::deserialize(&description.family);
        let family = match stored.map_err(|cause| file.damaged(cause))? {
            StoredFamily::Lda(stored) => stored.read(file)?,
            StoredFamily::Plsi(stored) => stored.read(),
        };
        Self::read_with(family, file, description)
    }
}
