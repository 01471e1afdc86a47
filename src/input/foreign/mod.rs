//! Names for what semlat does not read, so that none of it is taken for text.

mod binary;
mod chats;
mod conll;
mod evidence;
mod kind;
mod records;
pub(super) mod structured;

pub(super) use binary::{OLD_OFFICE, ZIP, binary_kind, signed_kind, zipped_kind};
pub(super) use kind::Kind;
