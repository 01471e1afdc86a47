//! Names for what semlat does not read, so that none of it is taken for text.

mod binary;
mod chats;
mod conll;
mod evidence;
mod kind;
mod records;
pub(super) mod structured;

#[cfg(feature = "tables")]
pub(super) use binary::zipped_kind;
pub(super) use binary::{OLD_OFFICE, PARQUET, ZIP, binary_kind, signed_kind};
pub(super) use kind::Kind;
