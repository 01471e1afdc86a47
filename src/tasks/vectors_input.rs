//! The user's own embeddings as a task's input, and what the summary says of them.

use std::fmt;
use std::path::{Path, PathBuf};

use super::Task;
use super::wording::counted;
use crate::corpus::PrecomputedVectors;
use crate::formats::{read_npy_singles, reserve_matrix};
use crate::{Corpus, Result};

/// A matrix with a row for each document, in input order. Any path converts into it.
#[derive(Debug, Clone, PartialEq)]
pub enum VectorsInput {
    /// A `.npy` file.
    File(PathBuf),
    /// Vectors that are in memory.
    Loaded(PrecomputedVectors),
}

impl VectorsInput {
    pub(super) fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Loaded(_) => None,
        }
    }

    pub(super) fn open(&self) -> Result<PrecomputedVectors> {
        match self {
            Self::File(path) => {
                let (values, memory) = read_npy_singles(path)?;
                Ok(PrecomputedVectors::new(path.display(), values)?.charged(memory))
            }
            // Vectors that stand in for a model are opened again as those of the documents.
            Self::Loaded(vectors) if vectors.is_charged() => Ok(vectors.clone()),
            Self::Loaded(vectors) => Ok(vectors
                .clone()
                .charged(reserve_matrix::<f32>(vectors.shape())?)),
        }
    }
}

/// Shows which rows the documents got, if they have vectors, and warns if the order seems wrong.
pub(super) fn describe_vectors(corpus: &Corpus, task: &Task) -> Result<()> {
    let Some(vectors) = corpus.vectors() else {
        return Ok(());
    };
    let (documents, width) = vectors.shape();
    let mut line = format!("{}, {}", vectors.name(), counted(width, "dimension"));
    if let Some(last) = documents.checked_sub(1) {
        let example = |document: usize| {
            let row = vectors.row_of(document) + 1;
            format!("row {row} for `{:.60}`", &corpus.ids()[document])
        };
        line += &format!(", from {} to {}", example(0), example(last));
    }
    task.say("vectors", line);
    let zeros = (0..documents).filter(|&document| !vectors.has_vector(document));
    if let zeros @ 1.. = zeros.count() {
        let documents = counted(zeros, "document");
        let line = format!("{documents} with a row of zeros, which counts as having no known word");
        task.say("vectors", line);
    }
    if corpus.vectors_seem_shuffled()? {
        task.warn(format!(
            "documents that share rare words are no nearer in {} than any others\n  \
             If the vectors were made from these texts, their rows are in another order than the documents.",
            vectors.name()
        ));
    }
    Ok(())
}

impl<P: AsRef<Path>> From<P> for VectorsInput {
    fn from(path: P) -> Self {
        Self::File(path.as_ref().to_owned())
    }
}

impl From<PrecomputedVectors> for VectorsInput {
    fn from(vectors: PrecomputedVectors) -> Self {
        Self::Loaded(vectors)
    }
}

impl fmt::Display for VectorsInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Loaded(vectors) => f.write_str(vectors.name()),
        }
    }
}
