//! Figures for papers: each constructor of [`Figure`] draws one kind of result.

mod chart;
mod documents;
mod figure;
mod overview;
mod scores;
mod text;
mod topics;

pub use figure::{Figure, ImageFormat};
pub use topics::WordList;
