//! Queries with operators: `manipulat*`, `"price caps"`, `-california`, `AND`, `OR` and `NOT`.
//!
//! A query's words rank the documents, through the model. Its conditions choose among them, by the
//! documents' own tokens, so they hold with every kind of model and for words that the model lacks.

mod condition;
mod matching;
mod queries;
mod syntax;

pub(crate) use queries::{Queries, Query};
#[cfg(feature = "cli")]
pub(crate) use syntax::has_operators;
