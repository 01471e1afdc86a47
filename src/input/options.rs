//! What the user can say about how an input is read.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use encoding_rs::Encoding;

use super::condition::Condition;
use super::dates::Dates;
use super::format::Format;
use super::settings::{Cut, ReadSettings};
use crate::text::ProtectedTerms;

#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// Taken from the file's extension, else from its first lines, when unset. Workbooks and
    /// Parquet files are always known by their bytes.
    pub format: Option<Format>,
    /// UTF-8, or what a byte order mark says, when unset.
    pub encoding: Option<&'static Encoding>,
    /// These are joined. With none: `text`, else the one that clearly holds the prose.
    pub text_columns: Vec<String>,
    /// `id`, if there is one, when unset.
    pub id_column: Option<String>,
    /// `label`, if there is one, when unset.
    pub label_column: Option<String>,
    /// A table's first row is data, and its columns are `column_1`, `column_2` and so on.
    pub no_header: bool,
    /// The rows of a table's header, of which the first has the names. When unset, as the rows show.
    pub header_rows: Option<NonZeroUsize>,
    /// Quotation marks in a table are text, and never enclose a cell.
    pub no_quotes: bool,
    /// `NA`, `NULL` and the like are values, and only an empty cell is missing.
    pub keep_na: bool,
    /// Each is one token however it is spelt, such as `.NET` or `New York`, and no filter drops it.
    pub protected_terms: Vec<String>,
    /// Of a workbook, by name or by number from 1.
    pub sheet: Option<String>,
    /// Drops the headers, quoted replies and signatures of mail and posts.
    pub strip_quoted: bool,
    /// Adds the column `period`.
    pub dates: Option<Dates>,
    /// A document is kept if it meets all of these.
    pub conditions: Vec<Condition>,
    /// The words of a count file, one a line. When unset, `FILE.vocab` if there is one.
    pub vocabulary: Option<PathBuf>,
    /// Whether an SVMlight file numbers its words from 0 or from 1, where it does not show that.
    pub first_word: Option<u8>,
    /// Keeps only the first of documents that have the same tokens.
    pub dedupe: bool,
    /// Keeps raw documents' text in memory beside their tokens, for snippets.
    pub keep_text: bool,
    /// The texts are queries, which may start with their ids. It needs `keep_text`.
    pub are_queries: bool,
    /// Short texts are Turkish, whatever the first documents show. A model's own way comes first.
    pub turkish: bool,
    /// Cuts each document that is kept into pieces.
    pub cut: Option<Cut>,
    /// For text that goes to a model: [how its training text was read](crate::Vocabulary::reading).
    pub model: Option<ReadSettings>,
}

impl ReadOptions {
    pub(super) fn named_columns(&self) -> impl Iterator<Item = &String> {
        self.text_columns
            .iter()
            .chain(&self.id_column)
            .chain(&self.label_column)
    }

    /// Those, the model's, and the ones that choose or date documents.
    pub(super) fn columns_to_read(&self) -> impl Iterator<Item = &String> {
        self.named_columns()
            .chain(self.model_text_columns().into_iter().flatten())
            .chain(self.conditions.iter().map(|condition| &condition.column))
            .chain(self.dates.iter().map(|dates| &dates.column))
    }

    /// Whether the user or the model asks for it.
    pub fn strips_quoted(&self) -> bool {
        let model = self.model.as_ref();
        self.strip_quoted || model.is_some_and(ReadSettings::strips_quoted)
    }

    /// Whether the user or the model asks for it.
    pub(crate) fn keeps_na(&self) -> bool {
        self.keep_na || self.model.as_ref().is_some_and(|model| model.keep_na)
    }

    /// Whether short texts are [Turkish](ReadSettings::turkish). None leaves that to the first documents.
    pub(crate) fn settled_turkish(&self) -> Option<bool> {
        let of_model = self.model.as_ref().map(|model| model.turkish);
        of_model.or(self.turkish.then_some(true))
    }

    /// The model's text columns, unless the user has named some.
    pub(super) fn model_text_columns(&self) -> Option<&[String]> {
        let columns = &self.model.as_ref()?.text_columns;
        (self.text_columns.is_empty() && !columns.is_empty()).then_some(columns)
    }

    /// What raw text that is read with these options remembers, before it is deduplicated or cut.
    pub(crate) fn settings(&self) -> ReadSettings {
        let strips = self.strips_quoted();
        ReadSettings {
            strip_quoted: (strips || self.model.is_none()).then_some(strips),
            text_columns: self.text_columns.clone(),
            keep_na: self.keeps_na(),
            protected_terms: match &self.model {
                Some(model) if self.protected_terms.is_empty() => model.protected_terms.clone(),
                _ => ProtectedTerms::tokens_of(&self.protected_terms),
            },
            ..Default::default()
        }
    }
}
