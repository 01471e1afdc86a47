//! Models: each has its settings, its training on every engine, and the trained result.

pub(crate) mod em;
pub mod lda;
pub mod plsi;
pub mod topic;
