//! Files to documents: text, folders, tables, JSON, references, mail and count files.
//!
//! A [`Source`] says where the documents are, and [`ReadOptions`] how they are read. They come in
//! the order of their input, empty ones included. docs/input.md gives the rules.

// The files here import from one another by name, and in no circle.

mod bytes;
mod cell;
mod citations;
mod columns;
mod condition;
mod count_layouts;
mod counts;
mod dates;
mod detect;
mod encoding;
mod escapes;
mod examine;
mod fasttext;
mod fields;
mod filter;
mod folder;
mod foreign;
mod format;
mod guard;
mod header;
mod in_memory;
mod json;
mod layout;
mod limits;
mod lines;
mod lists;
mod literals;
mod mail;
mod mallet;
mod memory_readers;
mod missing;
mod mojibake;
mod nested;
mod open;
mod options;
#[cfg(feature = "tables")]
mod parquet;
mod paths;
mod placeholders;
mod prose;
mod quotes;
mod record;
mod review;
mod row;
mod sample;
mod second;
mod settings;
mod side;
mod source;
mod stream;
mod subheaders;
mod table;
mod table_column;
mod timeline;
mod words;
#[cfg(feature = "tables")]
mod workbook;

pub(crate) use bytes::{ByteStream, read_error};
pub use cell::label_key;
pub(crate) use cell::{has_several_labels, is_missing_mark, label_in};
pub(crate) use columns::{find_column, listed_up_to, missing_column};
pub use condition::Condition;
pub(crate) use counts::{CountFile, SVMLIGHT_ONE_BASED, vocabulary_beside};
pub(crate) use dates::Date;
pub use dates::{DateOrder, Dates, Period};
pub(crate) use encoding::encoding_named;
pub use encoding_rs::Encoding;
pub(crate) use filter::Selection;
pub(crate) use folder::is_document_in_folder;
pub use format::Format;
pub use guard::silence_caught_panics;
pub(crate) use in_memory::Content;
pub use in_memory::{CountMatrix, InMemory, TokenLists};
pub(crate) use limits::MAX_TOKEN_BYTES;
pub(crate) use lines::Lines;
pub(crate) use memory_readers::{table_reader, text_reader};
pub(crate) use open::{Opened, open};
pub use options::ReadOptions;
pub(crate) use paths::{ColumnPath, cell_text};
pub(crate) use record::{Reader, Record};
pub(crate) use review::TextReview;
pub(crate) use second::{OTHER_ID_NAMES, is_id_name, is_own_id_name};
pub use settings::{Cut, ReadSettings};
pub(crate) use side::{SideRow, SideTable};
pub use source::Source;
pub(crate) use stream::TextStream;
pub use table_column::TableColumn;
pub(crate) use words::NotWords;
