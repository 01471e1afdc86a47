//! Another tool's model as one of semlat's.

use super::mallet;
use super::vectors::{self, ImportOptions, VectorFormat};
use crate::input::{ByteStream, Source, TextStream};
use crate::models::topic::TopicModel;
use crate::models::vectors::WordVectors;
use crate::{Observer, Result};

/// A model that was read from another tool's file.
pub enum Imported {
    /// Word vectors, with the format that they were in.
    Vectors(Box<WordVectors>, VectorFormat),
    /// A topic model, from MALLET's state file.
    Topics(Box<TopicModel>),
}

/// Reads a file, plain or packed. Memory grows with what has been read, never on the word of a header.
pub fn import_model(
    source: impl Into<Source>,
    options: ImportOptions,
    observer: &dyn Observer,
) -> Result<Imported> {
    let bytes = ByteStream::open_unlimited(&source.into())?;
    let stream = TextStream::decode(bytes, None)?;
    if options.format.is_none() && stream.head().starts_with(mallet::STATE_HEADER.as_bytes()) {
        return mallet::read_state(stream).map(|model| Imported::Topics(Box::new(model)));
    }
    let (model, format) = vectors::read(stream, options, observer)?;
    Ok(Imported::Vectors(Box::new(model), format))
}
