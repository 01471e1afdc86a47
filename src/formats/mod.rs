//! Other tools' files, and results for people.

mod cell;
mod count_files;
mod escape;
mod export;
mod import;
mod mallet;
mod matrix_market;
mod npy;
mod npy_header;
mod npy_input;
#[cfg(feature = "tables")]
mod parquet;
mod pyldavis;
mod rows;
mod seed_words;
mod table;
mod topic_names;
mod vectors;

pub use cell::Cell;
pub use count_files::{CountFormat, export_counts};
pub use escape::printable;
pub use export::{export_corpus_jsonl, export_npy, npy_files};
pub use import::{Imported, import_model};
pub use mallet::{export_doc_topics, export_topic_keys};
pub use matrix_market::write_matrix_market;
pub use npy::{NpyFloat, NpyWriter};
pub use npy_input::{is_npy, read_npy};
pub use pyldavis::export_pyldavis;
pub use rows::{RowFormat, RowWriter};
pub use seed_words::read_seed_words;
pub use table::{Table, TableColumn, Value, Values};
pub use topic_names::read_topic_names;
pub use vectors::{ImportOptions, VectorFormat, export_vectors, import_vectors};
