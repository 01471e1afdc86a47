//! Other tools' files, and results for people.

mod escape;
mod export;
mod npy;
mod rows;
mod vectors;

pub use escape::printable;
pub use export::{export_corpus_jsonl, export_npy, npy_files};
pub use npy::NpyWriter;
pub use rows::{Cell, RowFormat, RowWriter};
pub use vectors::{ImportOptions, VectorFormat, export_vectors, import_vectors};
