//! Queries with operators: `manipulat*`, `"price caps"`, `-california`, `AND`, `OR` and `NOT`.
//!
//! A query's words rank the documents, through the model. Its conditions choose among them, by the
//! documents' own tokens, so they hold with every kind of model and for words that the model lacks.

mod concordance;
mod condition;
mod forms;
mod matching;
mod queries;
mod syntax;

pub(super) use concordance::Concordance;
pub(crate) use matching::Searched;
pub(crate) use queries::{Queries, Query};
#[cfg(feature = "cli")]
pub(crate) use syntax::has_operators;
