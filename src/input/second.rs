//! Two inputs, such as documents and queries, that are read with one set of options.

use std::path::Path;

use super::{
    Format, ReadOptions, Source, TextStream, counts, format_by_extension, header, json_lines,
};
use crate::Result;
use crate::store::{FileKind, file_kind};

/// What test collections call the id of a query or a document.
pub(crate) const OTHER_ID_NAMES: [&str; 8] = [
    "_id", "qid", "query_id", "query-id", "docno", "docid", "doc_id", "pid",
];
const QUERY_NAMES: [&str; 3] = ["text", "query", "question"];

/// The start of an input's text, which is empty for a folder or a prepared corpus.
struct Head(Vec<u8>);

impl Head {
    /// None for a pipe, which cannot be looked at twice.
    fn of(path: &Path, options: &ReadOptions) -> Result<Option<Self>> {
        if path.is_file() && file_kind(path)? == FileKind::Other {
            let stream = TextStream::open(&Source::Path(path.to_owned()), options.encoding)?;
            return Ok(Some(Self(stream.head().to_vec())));
        }
        Ok((path.is_file() || path.is_dir()).then(|| Self(Vec::new())))
    }

    fn has(&self, column: &str) -> bool {
        if !json_lines::starts_like_json(&self.0) {
            return header::mentions(&self.0, column);
        }
        String::from_utf8_lossy(&self.0)
            .to_lowercase()
            .contains(&format!("\"{}\"", column.to_lowercase()))
    }
}

impl ReadOptions {
    /// For the second input: without the columns that it lacks, and without a word list unless it
    /// is a count file.
    pub fn for_second(&self, path: &Path) -> Result<Self> {
        let Some(head) = Head::of(path, self)? else {
            return Ok(self.clone());
        };
        let format = format_by_extension(path).or_else(|| counts::recognize(&head.0, true));
        let has_counts = matches!(
            format,
            Some(Format::LdaC | Format::Uci | Format::MatrixMarket)
        );
        let present = |column: &Option<String>| column.clone().filter(|column| head.has(column));
        Ok(Self {
            format: None,
            text_column: present(&self.text_column),
            id_column: present(&self.id_column),
            label_column: present(&self.label_column),
            vocabulary: self.vocabulary.clone().filter(|_| has_counts),
            ..self.clone()
        })
    }

    /// For the first input: without the columns that only the second has.
    pub fn for_first(&self, path: &Path, second: &Path) -> Result<Self> {
        let (own, other) = (self.for_second(path)?, self.for_second(second)?);
        let kept = |column: fn(&Self) -> &Option<String>| {
            column(self)
                .clone()
                .filter(|_| column(&own).is_some() || column(&other).is_none())
        };
        Ok(Self {
            text_column: kept(|options| &options.text_column),
            id_column: kept(|options| &options.id_column),
            label_column: kept(|options| &options.label_column),
            ..self.clone()
        })
    }

    /// As [`for_second`](Self::for_second), with the usual names of a table of queries too. Every
    /// query is kept, and whole.
    pub fn for_queries(&self, path: &Path) -> Result<Self> {
        let mut options = Self {
            dedupe: false,
            cut: None,
            ..self.for_second(path)?
        };
        // In plain lines, `query` or `question` may just be the first query.
        let is_table = |head: &Head| {
            format_by_extension(path).is_some() || json_lines::starts_like_json(&head.0)
        };
        if let Some(head) = Head::of(path, self)?.filter(is_table) {
            let first = |names: &[&str]| {
                names
                    .iter()
                    .find(|name| head.has(name))
                    .map(|&name| name.to_owned())
            };
            options.text_column = options.text_column.or_else(|| first(&QUERY_NAMES));
            options.id_column = options
                .id_column
                .or_else(|| first(&["id"]))
                .or_else(|| first(&OTHER_ID_NAMES));
        }
        Ok(options)
    }
}
