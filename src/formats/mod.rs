//! Files for other tools, and results for people.

mod escape;
mod export;
mod npy;
mod rows;

pub use escape::printable;
pub use export::{NPY_EXPORT_FILES, export_corpus_jsonl, export_topics_npy};
pub use npy::NpyWriter;
pub use rows::{Cell, RowFormat, RowWriter};
