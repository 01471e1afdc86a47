//! Count files: LDA-C, UCI's bag of words, Matrix Market and SVMlight. They hold no text and no word order.

mod names;
mod parser;
mod svmlight;

use super::format::Format;
use super::lines::Lines;
use super::options::ReadOptions;
use super::source::Source;
use super::stream::TextStream;
use crate::Result;
use crate::message::{field, field_is};
use crate::store::Strings;
use names::Names;
pub(crate) use names::vocabulary_beside;
use parser::{Cell, Parser};
pub(crate) use svmlight::ONE_BASED as SVMLIGHT_ONE_BASED;

pub(crate) struct CountFile {
    pub documents: usize,
    /// In the file's order. No count is zero.
    pub cells: Vec<Cell>,
    names: Option<Names>,
    /// Only SVMlight has these.
    pub ids: Option<Strings>,
    pub labels: Option<Strings>,
    /// The choices that were made, as they would follow "took".
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl CountFile {
    /// Without a vocabulary, a word is `w` and its number from 0, so that all layouts agree.
    pub fn word(&self, word: u32) -> String {
        match &self.names {
            Some(names) => names.words[word as usize].clone(),
            None => format!("w{word}"),
        }
    }
}

/// `listed` are the words of a vocabulary that is a table.
pub(super) fn read(
    stream: TextStream,
    format: Format,
    source: &Source,
    options: &ReadOptions,
    listed: Option<Vec<String>>,
) -> Result<CountFile> {
    let names = Names::find(source, options, listed)?;
    let mut parser = Parser::new(Lines::new(stream), names.as_ref());
    let mut ids = None;
    let mut labels = None;
    let (documents, words) = match format {
        Format::LdaC => (parser.lda_c()?, None),
        Format::Svmlight => {
            let documents = parser.svmlight(options.first_word)?;
            let count = documents.labels.len();
            (ids, labels) = (documents.ids, Some(documents.labels));
            (count, None)
        }
        _ => parser.matrix(format == Format::Uci)?,
    };
    let cells = parser.cells;
    let words = words.or_else(|| cells.iter().map(|cell| cell.word as usize + 1).max());
    let warnings = match &names {
        Some(names) => names.warnings(words.unwrap_or(0), source),
        None => vec![format!(
            "{source} is a count file, and without {} its words are only numbers",
            field_is("vocabulary", "FILE")
        )],
    };
    let is_named = options.format.is_some()
        || matches!(source, Source::Path(path) if Format::by_extension(path).is_some());
    // The other layouts have a header that tells them.
    let layout = match format {
        Format::LdaC if !is_named => Some("LDA-C's counts, each after its number of words"),
        Format::Svmlight if !is_named => Some("SVMlight's counts, each after its label"),
        _ => None,
    };
    let layout = layout.map(|layout| {
        format!(
            "the lines as {layout} ({} overrides it)",
            field("input_format")
        )
    });
    let beside = names.as_ref().filter(|_| options.vocabulary.is_none());
    let beside = beside.map(|Names { file, words }| {
        let first = words.first().map_or("", String::as_str);
        format!(
            "the words from {file}, starting with `{first:.40}` ({} overrides it)",
            field("vocabulary")
        )
    });
    Ok(CountFile {
        notes: layout.into_iter().chain(beside).collect(),
        documents,
        cells,
        names,
        ids,
        labels,
        warnings,
    })
}
