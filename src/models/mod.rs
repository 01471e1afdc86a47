//! Models: each has its settings, its training on every engine, and the trained result.

pub mod lda;
