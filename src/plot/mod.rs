//! Figures for papers: each constructor of [`Figure`] draws one kind of result.
//! The [`tasks`](crate::tasks) draw these and more, into the file that their `plot` names.
//!
//! A figure is described as plain data, and drawn when it is saved. Only drawing needs the feature `plot`.

#[cfg_attr(not(feature = "plot"), path = "no_canvas.rs")]
mod canvas;
mod chart;
mod documents;
mod drawing;
mod effects;
mod figure;
mod frame;
mod image_format;
mod overview;
mod scores;
mod series;
mod structure;
mod text;
mod topics;
mod tree;
mod word_history;

pub use figure::Figure;
pub(crate) use image_format::ImageFormat;
pub(crate) use topics::WordList;
