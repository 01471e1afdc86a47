//! Reading a second input, such as queries or a reference, with the options of the first.

use std::path::Path;

use super::{
    Format, ReadOptions, Source, TextStream, counts, format_by_extension, header, json_lines,
};
use crate::Result;
use crate::store::{FileKind, file_kind};

impl ReadOptions {
    /// Without the columns that `path` lacks, and without a word list unless it is a count file.
    /// A pipe cannot be looked at twice, so it keeps them all.
    pub fn fitted_to(&self, path: &Path) -> Result<Self> {
        if !path.is_file() && !path.is_dir() {
            return Ok(self.clone());
        }
        let is_raw_file = path.is_file() && file_kind(path)? == FileKind::Other;
        let stream = is_raw_file
            .then(|| TextStream::open(&Source::Path(path.to_owned()), self.encoding))
            .transpose()?;
        let head = stream.as_ref().map_or(&[][..], TextStream::head);
        let has = |name: &String| match json_lines::starts_like_json(head) {
            true => String::from_utf8_lossy(head)
                .to_lowercase()
                .contains(&format!("\"{}\"", name.to_lowercase())),
            false => header::mentions(head, name),
        };
        let format = format_by_extension(path).or_else(|| counts::recognize(head, true));
        let has_counts = matches!(
            format,
            Some(Format::LdaC | Format::Uci | Format::MatrixMarket)
        );
        Ok(Self {
            format: None,
            text_column: self.text_column.clone().filter(has),
            id_column: self.id_column.clone().filter(has),
            label_column: self.label_column.clone().filter(has),
            vocabulary: self.vocabulary.clone().filter(|_| has_counts),
            ..self.clone()
        })
    }
}
