//! The groups of options that several requests share, and the kinds of value that options take.

mod against;
mod columns;
mod filtering;
mod holdout;
mod measure;
mod names;
mod overlay;
mod plot;
mod reading;

pub(crate) use super::checks::{exclusive, within};
pub use super::values::{FilePath, SideInput, Size, WordItem, Words};
pub use against::{Against, IndexKind};
pub use columns::KeepColumns;
pub use filtering::Filtering;
pub use holdout::Holdout;
pub use measure::{Measure, Saved, WordSimilaritySource};
pub(crate) use measure::{Opened, open_word_vectors};
pub use names::Names;
pub(crate) use names::{topic_cells, topic_headings};
pub use overlay::overlay;
pub use plot::PlotFile;
pub(crate) use reading::Reader;
pub use reading::Reading;
