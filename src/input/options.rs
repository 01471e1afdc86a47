//! What the user can say about how an input is read.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use encoding_rs::Encoding;

use super::condition::Condition;
use super::dates::Dates;
use super::format::Format;
use super::settings::{Cut, ReadSettings};
use crate::text::ProtectedTerms;

/// How an input is read. By default its format and its columns are detected, and every document is kept.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// The input's format. When unset, it is taken from the file's extension, else from its first
    /// lines. Workbooks and Parquet files are always known by their bytes.
    pub format: Option<Format>,
    /// The text's encoding. When unset, it is UTF-8 or what a byte order mark says.
    pub encoding: Option<&'static Encoding>,
    /// The columns that are joined into a document's text. With none, it is the column `text`, else
    /// the one that clearly holds the prose.
    pub text_columns: Vec<String>,
    /// The column of ids. When unset, it is `id` if there is one.
    pub id_column: Option<String>,
    /// The column of labels. When unset, it is `label` if there is one.
    pub label_column: Option<String>,
    /// A table's first row is data, and its columns are `column_1`, `column_2` and so on.
    pub no_header: bool,
    /// How many rows a table's header has, of which the first has the names. When unset, it is detected.
    pub header_rows: Option<NonZeroUsize>,
    /// Quotation marks in a table are text, and never enclose a cell.
    pub no_quotes: bool,
    /// `NA`, `NULL` and the like are values, and only an empty cell is missing.
    pub keep_na: bool,
    /// Terms such as `.NET` or `New York`, each of which is one token that no filter drops.
    pub protected_terms: Vec<String>,
    /// The sheet of a workbook to read, by name or by number from 1.
    pub sheet: Option<String>,
    /// Drops the headers, quoted replies and signatures of mail and posts.
    pub strip_quoted: bool,
    /// Adds the column `period`, from a column of dates.
    pub dates: Option<Dates>,
    /// A document is kept if it meets all of these.
    pub conditions: Vec<Condition>,
    /// The file that lists a count file's words, one a line. When unset, it is `FILE.vocab` if there is one.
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

    /// Whether the user or the model asks for quotations to be dropped.
    pub(crate) fn strips_quoted(&self) -> bool {
        let model = self.model.as_ref();
        self.strip_quoted || model.is_some_and(ReadSettings::strips_quoted)
    }

    /// Whether the user or the model asks for `NA` to be a value.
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
