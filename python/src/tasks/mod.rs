//! A function for each task. Each has its twin in semlat/_tasks/.

// Each file holds the Python module of its own name.
#![allow(clippy::module_inception)]

pub mod comparing;
pub mod corpora;
pub mod judging;
pub mod topics;
pub mod training;
