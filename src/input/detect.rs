//! Telling a format from a file's first lines.

use super::format::Format;
use super::options::ReadOptions;
use super::{citations, count_layouts, fasttext, header, json, mail, mallet};

/// Those that no prose starts like.
pub(super) fn by_signature(head: &[u8]) -> Option<Format> {
    if json::starts_like_json(head) {
        Some(Format::Json)
    } else if mail::starts_like_mailbox(head) {
        Some(Format::Mbox)
    } else if fasttext::is_likely(head) {
        Some(Format::Fasttext)
    } else {
        citations::recognize(head)
    }
}

/// Keeps a table or a count file that is piped in, or saved as `.txt`, from being taken for prose.
pub(super) fn by_content(head: &[u8], options: &ReadOptions) -> Format {
    if let Some(format) =
        count_layouts::recognize(head, options.vocabulary.is_some()).or_else(|| by_signature(head))
    {
        format
    } else if mail::starts_like_message(head) {
        Format::Eml
    } else if !options.text_columns.is_empty()
        || options.no_header
        || header::is_present(head, options)
    {
        Format::Csv
    } else if mallet::is_likely(head, &['\t']) {
        Format::Mallet
    } else {
        Format::Text
    }
}
