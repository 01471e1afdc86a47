//! Count files: LDA-C, UCI's bag of words and Matrix Market. They hold no text and no word order.

mod names;
mod parser;

use super::lines::Lines;
use super::stream::TextStream;
use super::{Format, ReadOptions, Source};
use crate::Result;
use names::Names;
pub use names::vocabulary_beside;
use parser::Parser;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    LdaC,
    Uci,
    MatrixMarket,
}

/// One word of one document. Both are numbered from 0, whatever the file does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell {
    pub document: u32,
    pub word: u32,
    pub count: u32,
}

pub(crate) struct CountFile {
    pub documents: usize,
    /// In the file's order. No count is zero.
    pub cells: Vec<Cell>,
    names: Option<Names>,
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

pub(super) fn read(
    stream: TextStream,
    layout: Layout,
    source: &Source,
    options: &ReadOptions,
) -> Result<CountFile> {
    let names = Names::find(source, options)?;
    let mut parser = Parser::new(Lines::new(stream), names.as_ref());
    let (documents, words) = parser.parse(layout)?;
    let cells = parser.cells;
    let words = words.or_else(|| cells.iter().map(|cell| cell.word as usize + 1).max());
    let warnings = match &names {
        Some(names) => names.warnings(words.unwrap_or(0), source),
        None => vec![format!(
            "{source} is a count file, and without --vocabulary FILE its words are only numbers"
        )],
    };
    Ok(CountFile {
        documents,
        cells,
        names,
        warnings,
    })
}

/// The layout that the first lines have, if any. A few bad ones are left for the parser to name.
///
/// `is_expected` lowers the bar, for a file that came with a vocabulary.
pub(super) fn recognize(head: &[u8], is_expected: bool) -> Option<Format> {
    let head = String::from_utf8_lossy(head);
    let lines = head.split(['\n', '\r']).map(str::trim);
    let lines = lines.filter(|line| !line.is_empty());
    let lines: Vec<Vec<&str>> = lines
        .take(20)
        .map(|l| l.split_whitespace().collect())
        .collect();
    let is_number = |field: &str| {
        field.starts_with(|c: char| c.is_ascii_digit() || c == '-') && field.parse::<f64>().is_ok()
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
    let is_ldac_line = |line: &Vec<&str>| has_pairs(line) || line == &["0"];
    let has_uci_header = header.len() == 3 && header.iter().all(|line| numbers(line, 1));
    if first[0].eq_ignore_ascii_case("%%MatrixMarket") {
        Some(Format::MatrixMarket)
    } else if lines.iter().any(has_pairs) && (is_expected || most_are(&lines, &is_ldac_line)) {
        Some(Format::LdaC)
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
