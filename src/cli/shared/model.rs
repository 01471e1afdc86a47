//! The arguments that name a model and its documents, or documents and their own vectors.

use std::path::PathBuf;

use super::{DOCUMENTS_HELP, ReadingFlags};
use crate::Result;
use crate::input::Source;
use crate::store::{FileKind, file_kind};
use crate::tasks::{Documents, ModelInput};

pub const VECTORS_HELP: &str = "Your own embeddings, with a row for each document of DOCS";

#[derive(clap::Args)]
pub struct ModelFlags {
    /// A model from `semlat train` or `semlat import`; leave it out with --vectors
    #[arg(required_unless_present = "vectors")]
    model: Option<PathBuf>,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: Option<PathBuf>,
    #[arg(long, value_name = "FILE.npy", help = format!("{VECTORS_HELP}, in place of MODEL"))]
    vectors: Option<PathBuf>,
}

/// The usage lines of a command that has [`ModelFlags`].
pub fn usage_with_vectors(command: &str) -> String {
    let line = |model| format!("semlat {command} [OPTIONS] {model} <DOCS> [MORE_DOCS]...");
    format!(
        "{}\n       {}",
        line("<MODEL>"),
        line("--vectors <FILE.npy>")
    )
}

impl ModelFlags {
    pub fn inputs(&self, reading: &ReadingFlags) -> Result<(ModelInput, Documents)> {
        let (model, documents) = self.optional_inputs(reading)?;
        let documents = documents.ok_or_else(|| model.without_documents())?;
        Ok((model, documents))
    }

    /// For a command that can do without documents.
    pub fn optional_inputs(
        &self,
        reading: &ReadingFlags,
    ) -> Result<(ModelInput, Option<Documents>)> {
        let paths = self.model.iter().chain(&self.documents);
        let mut paths = paths.chain(reading.further_paths()).peekable();
        let has_model = match paths.peek() {
            Some(first) => self.vectors.is_none() || file_kind(first)? == FileKind::Model,
            None => false,
        };
        // Beside a model they go to the documents, for a classifier that was trained on such.
        let mut vectors = self.vectors.as_ref();
        let model = match has_model {
            true => paths.next().map(ModelInput::from),
            false => vectors.take().map(|path| ModelInput::Vectors(path.into())),
        };
        let model = model.expect("clap requires a model or vectors");
        let documents = paths.next().map(|first| {
            Documents::new(first, paths.map(Source::from)).with_optional_vectors(vectors)
        });
        Ok((model, documents))
    }
}
