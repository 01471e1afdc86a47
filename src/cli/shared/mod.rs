//! The flags that several commands share, and how any flags become a request.

mod against;
mod filtering;
mod global;
mod holdout;
mod measure;
mod model;
mod names;
mod plot;
mod reading;
mod request;
mod word_lists;

pub use against::AgainstFlags;
pub use filtering::FilteringFlags;
pub use global::Global;
pub use holdout::HoldoutFlags;
pub use measure::{MeasureFlags, SavedFlags};
pub use model::{ModelFlags, VECTORS_HELP, usage_with_vectors};
pub use names::NamesFlag;
pub use plot::{PlotFlag, plot_help};
pub use reading::{ColumnFlags, DOCUMENTS_HELP, ReadingFlags, more_as_option};
pub use request::{request, with_finite_numbers};
