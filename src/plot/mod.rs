//! Figures for papers: each constructor of [`Figure`] draws one kind of result.
//!
//! A figure is described as plain data, and drawn when it is saved. Only drawing needs the feature `plot`.

#[cfg_attr(not(feature = "plot"), path = "no_canvas.rs")]
mod canvas;
mod chart;
mod documents;
mod drawing;
mod figure;
mod frame;
mod image_format;
mod overview;
mod scores;
mod series;
mod text;
mod topics;

pub use figure::Figure;
pub use image_format::ImageFormat;
pub use topics::WordList;
