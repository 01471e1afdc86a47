//! The flags that name documents, and the reference set that they are scored against.

use std::path::PathBuf;

use serde::Serialize;

use super::{MeasureFlags, ModelFlags, ReadingFlags};
use crate::Result;
use crate::input::Condition;
use crate::tasks::options::{Against, IndexKind};
use crate::tasks::{Documents, ModelInput};

#[derive(clap::Args, Serialize)]
pub struct AgainstFlags {
    #[command(flatten)]
    #[serde(skip)]
    model: ModelFlags,
    /// The documents to be like [default: those of DOCS that meet --reference-where]
    #[arg(long, value_name = "DOCS")]
    #[serde(skip)]
    reference: Option<PathBuf>,
    /// With --vectors: the embeddings of the reference, with a row for each of its documents
    #[arg(long, value_name = "FILE.npy", requires = "reference")]
    #[serde(skip)]
    reference_vectors: Option<PathBuf>,
    /// Take only the reference documents with one of these values; may be repeated
    #[arg(long, value_name = "COLUMN=A,B")]
    reference_where: Vec<Condition>,
    /// How a document's scores against the reference become one [default: median; nearest for sparse vectors]
    #[arg(long)]
    index: Option<IndexKind>,
    /// Take the mean over this many of the nearest, which spares the reference's minor themes [default: 10]
    #[arg(long, value_name = "N")]
    nearest: Option<usize>,
    /// Give no score to a document with fewer known tokens, and leave such out of the reference
    #[arg(long, value_name = "N", default_value_t = Against::default().min_tokens)]
    min_tokens: usize,
    #[command(flatten)]
    #[serde(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingFlags,
}

impl AgainstFlags {
    pub fn inputs(&self) -> Result<(ModelInput, Documents)> {
        self.model.inputs(&self.reading)
    }

    pub fn reference(&self) -> Option<Documents> {
        let reference = Documents::from(self.reference.as_ref()?);
        Some(reference.with_optional_vectors(self.reference_vectors.as_ref()))
    }
}
