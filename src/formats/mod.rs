//! Other tools' files, and results for people.

mod escape;
mod export;
mod matrix_market;
mod npy;
mod npy_input;
mod rows;
mod vectors;

pub use escape::printable;
pub use export::{export_corpus_jsonl, export_npy, npy_files};
pub use matrix_market::write_matrix_market;
pub use npy::NpyWriter;
pub use npy_input::{is_npy, read_npy};
pub use rows::{Cell, RowFormat, RowWriter};
pub use vectors::{ImportOptions, VectorFormat, export_vectors, import_vectors};
