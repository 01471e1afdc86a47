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
use crate::store::Strings;
use names::Names;
pub use names::vocabulary_beside;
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
    let (mut ids, mut labels) = (None, None);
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
            "{source} is a count file, and without --vocabulary FILE its words are only numbers"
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
    let layout =
        layout.map(|layout| format!("the lines as {layout} (--input-format overrides it)"));
    let beside = names.as_ref().filter(|_| options.vocabulary.is_none());
    let beside = beside.map(|Names { file, words }| {
        let first = words.first().map_or("", String::as_str);
        format!("the words from {file}, starting with `{first:.40}` (--vocabulary overrides it)")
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

/// The layout that the first lines have, if any. A few bad ones are left for the parser to name.
///
/// `is_expected` lowers the bar, for a file that came with a vocabulary.
pub(super) fn recognize(head: &[u8], is_expected: bool) -> Option<Format> {
    let head = String::from_utf8_lossy(head);
    let lines = head.split(['\n', '\r']).map(str::trim);
    let has_comments = lines.clone().take(20).any(|line| line.contains('#'));
    let lines = lines
        .filter_map(|line| line.split('#').next())
        .filter(|line| !line.is_empty());
    let lines: Vec<Vec<&str>> = lines
        .take(20)
        .map(|l| l.split_whitespace().collect())
        .collect();
    let is_number = |field: &str| {
        field.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+')
            && field.parse::<f64>().is_ok()
    };
    let is_pair = |field: &&str| {
        field
            .split_once(':')
            .is_some_and(|(w, n)| is_number(w) && is_number(n))
    };
    let numbers = |line: &Vec<&str>, len| line.len() == len && line.iter().all(|f| is_number(f));
    // The last field may have been cut off with the head.
    let has_pairs = |line: &Vec<&str>| {
        let pairs = line.iter().filter(|field| is_pair(field)).count();
        is_number(line[0]) && pairs > 0 && pairs + 2 >= line.len() && 2 * pairs >= line.len() - 1
    };

    let first = lines.first()?;
    let (header, below) = lines.split_at(lines.len().min(3));
    let most_are = |lines: &[Vec<&str>], is_it: &dyn Fn(&Vec<&str>) -> bool| {
        !lines.is_empty() && 2 * lines.iter().filter(|line| is_it(line)).count() >= lines.len()
    };
    let is_ldac_line = |line: &Vec<&str>| has_pairs(line) || numbers(line, 1);
    let has_uci_header = header.len() == 3 && header.iter().all(|line| numbers(line, 1));
    if first[0].eq_ignore_ascii_case("%%MatrixMarket") {
        Some(Format::MatrixMarket)
    } else if lines.iter().any(has_pairs) && (is_expected || most_are(&lines, &is_ldac_line)) {
        // LDA-C starts a line with the number of its pairs, and SVMlight with a label.
        let counts_pairs = |line: &Vec<&str>| line[0] == (line.len() - 1).to_string();
        let has_label = |line: &Vec<&str>| {
            line[0].parse::<usize>().is_err()
                || line[0].parse().is_ok_and(|n: usize| n + 1 < line.len())
        };
        let is_svmlight =
            has_comments || (!most_are(&lines, &counts_pairs) && lines.iter().any(has_label));
        Some(if is_svmlight {
            Format::Svmlight
        } else {
            Format::LdaC
        })
    } else if has_uci_header && most_are(below, &|line| numbers(line, 3)) {
        Some(Format::Uci)
    } else if is_expected && is_number(first[0]) {
        Some(if first.len() == 1 && first[0] != "0" {
            Format::Uci
        } else {
            Format::LdaC
        })
    } else {
        None
    }
}
