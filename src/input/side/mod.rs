//! The small tables that go with documents: word lists, seed words, names and judgements.
//!
//! They may be in any format that a table of documents may. Unlike those, they often have no header,
//! and rows of any length, so they are read as a grid that each kind of list then interprets.

mod delimited;
mod json;
mod row;
mod table;
mod vocabulary;
mod words;

pub(crate) use row::SideRow;
pub(crate) use table::SideTable;
pub(super) use vocabulary::listed_vocabulary;
