//! The rows of a task's result, and other tools' file formats.
//!
//! The [`Import`](crate::tasks::Import) and [`Export`](crate::tasks::Export) tasks read and write
//! those formats.

pub(crate) mod cell;
pub(crate) mod count_files;
mod escape;
pub(crate) mod export;
pub(crate) mod import;
mod intrusion_key;
mod intrusion_sheet;
mod mallet;
mod matrix_market;
pub(crate) mod npy;
mod npy_header;
pub(crate) mod npy_input;
#[cfg(feature = "tables")]
mod parquet;
mod pyldavis;
pub(crate) mod rows;
mod seed_words;
mod table;
mod topic_names;
pub(crate) mod vectors;

pub use table::{Table, TableColumn, Value, Values};
pub use vectors::VectorFormat;

pub(crate) use cell::Cell;
pub(crate) use count_files::{CountFormat, export_counts};
pub(crate) use escape::printable;
pub(crate) use export::{export_corpus_jsonl, export_npy, npy_files};
pub(crate) use import::{Imported, import_model};
pub(crate) use intrusion_key::{KEY_FIELDS, Key};
pub(crate) use intrusion_sheet::{SheetRow, sheet_fields, write_sheet};
pub(crate) use mallet::{export_doc_topics, export_topic_keys};
pub(crate) use matrix_market::write_matrix_market;
pub(crate) use npy::NpyWriter;
pub(crate) use npy_input::{is_npy, read_npy, read_npy_charged, read_npy_singles, reserve_matrix};
pub(crate) use pyldavis::export_pyldavis;
pub(crate) use rows::{RowFormat, RowWriter, name_before};
pub(crate) use vectors::{ImportOptions, export_vectors};
