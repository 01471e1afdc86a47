//! A table that gives the words of a count file.

use super::row::SideRow;
use super::table::SideTable;
use super::words::WORD_HEADINGS;
use crate::Result;
use crate::input::cell::label_key;
use crate::input::format::extension;
use crate::input::options::ReadOptions;

const NUMBER_HEADINGS: [&str; 7] = [
    "id", "wordid", "termid", "tokenid", "index", "column", "number",
];

/// The words of the file `vocabulary`, if it is a table. In any other file each line is a word, whatever it holds.
pub(in crate::input) fn listed_vocabulary(options: &ReadOptions) -> Result<Option<Vec<String>>> {
    let Some(path) = &options.vocabulary else {
        return Ok(None);
    };
    let needs_header = match extension(path).as_deref() {
        Some("csv" | "tsv") => true,
        Some("xlsx" | "xls" | "xlsb" | "ods" | "json" | "jsonl" | "parquet") => false,
        _ => return Ok(None),
    };
    SideTable::read(path, options.encoding)?.vocabulary(needs_header)
}

impl SideTable {
    /// The words in the order of their numbers, or of the rows if they have none. None for a table with
    /// no header, unless it needs none and has one column.
    fn vocabulary(&self, needs_header: bool) -> Result<Option<Vec<String>>> {
        let number = |cell: &str| label_key(cell).parse::<usize>().ok();
        // scikit-learn's and gensim's mappings have words for keys.
        if let [words, numbers] = &self.rows[..]
            && self.has_header()
            && words.cells.len() > 2
            && let Some(numbers) = numbers.cells.iter().map(|cell| number(cell)).collect()
        {
            return self.in_order(numbers, words.cells.clone()).map(Some);
        }
        let Some((first, below)) = self.rows.split_first() else {
            return Ok(None);
        };
        let index = first.heads_an_index().then_some(0);
        let only = (first.width() == 1 && (self.has_header() || index.is_some()))
            .then(|| first.cells.len() - 1);
        let (column, rows) = match first.find(&WORD_HEADINGS).or(only) {
            Some(column) => (column, below),
            None if !needs_header && self.rows.iter().all(|row| row.cells.len() < 2) => {
                (0, &self.rows[..])
            }
            None => return Ok(None),
        };
        let words = Vec::from_iter(rows.iter().map(|row| row.cell(column).to_owned()));
        if let Some(at) = first
            .find(&NUMBER_HEADINGS)
            .or(index)
            .filter(|&at| at != column)
        {
            let of_row = |row: &SideRow| {
                number(row.cell(at)).ok_or_else(|| self.fault_in(row, "the word has no number"))
            };
            let numbers = rows.iter().map(of_row).collect::<Result<_>>()?;
            return self.in_order(numbers, words).map(Some);
        }
        let is_after_gap =
            |pair: &&[SideRow]| pair[1].line > pair[0].line + 1 || pair[1].cell(column).is_empty();
        match self.rows.windows(2).find(is_after_gap) {
            Some(pair) => Err(self.fault_in(
                &pair[1],
                "a word is missing here, so the words after it may have the wrong numbers",
            )),
            None => Ok(Some(words)),
        }
    }

    fn in_order(&self, numbers: Vec<usize>, words: Vec<String>) -> Result<Vec<String>> {
        let mut pairs = Vec::from_iter(numbers.into_iter().zip(words));
        pairs.sort_unstable();
        let start = pairs.first().map_or(0, |&(number, _)| number.min(1));
        let is_sound = |((number, word), place): (&(usize, String), usize)| {
            *number == place && !word.is_empty()
        };
        match pairs.iter().zip(start..).all(is_sound) {
            true => Ok(pairs.into_iter().map(|(_, word)| word).collect()),
            false => Err(self.fault("each number from 0, or from 1, needs one word, without gaps")),
        }
    }
}
