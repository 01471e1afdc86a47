//! Side files that are one list: of words and phrases, or of texts.

use super::row::SideRow;
use super::table::SideTable;
use crate::{Observer, Result};

pub(super) const WORD_HEADINGS: [&str; 10] = [
    "stopword", "stoplist", "word", "term", "token", "phrase", "keyword", "feature", "text",
    // R gives this name to a bare vector.
    "x",
];
const TEXT_HEADINGS: [&str; 7] = [
    "text", "seed", "seedword", "query", "keyword", "word", "term",
];
/// A typed line with more words is a run of single ones.
const MAX_PHRASE_WORDS: usize = 4;

/// The cells below a list's heading.
struct Listed<'a> {
    heading: &'a str,
    cells: Vec<&'a str>,
}

impl SideTable {
    /// The entries of a word list, each a word or a phrase. `what` they are, such as `stop words`, goes
    /// into the summary.
    ///
    /// A table's header says which column holds them. Else each line or cell is one, and ` # ` or Snowball's
    /// `|` starts a comment.
    pub(crate) fn words(&self, what: &str, observer: &dyn Observer) -> Result<Vec<String>> {
        let (entries, reading) = match self.listed(&WORD_HEADINGS) {
            Some(listed) => (listed.cells, with_column(what, listed.heading)),
            None => (self.entries(), what.to_owned()),
        };
        let shown = entries.iter().map(|entry| format!("`{entry:.40}`"));
        self.echo(reading, shown, observer)?;
        Ok(entries.into_iter().map(str::to_owned).collect())
    }

    /// A text for each line or row, or for each cell of the column that a header names. Fails if there is none.
    pub(crate) fn texts(&self, what: &str, observer: &dyn Observer) -> Result<Vec<String>> {
        let whole = |row: &&SideRow| match self.is_table() {
            true => row.cells.join(" "),
            false => row.text.clone(),
        };
        let (texts, reading): (Vec<String>, _) = match self.listed(&TEXT_HEADINGS) {
            Some(listed) => (
                listed.cells.into_iter().map(str::to_owned).collect(),
                with_column(what, listed.heading),
            ),
            None if self.has_header() => return Err(self.fault("no column is called `text`")),
            None => (
                self.filled_rows().iter().map(whole).collect(),
                what.to_owned(),
            ),
        };
        if texts.is_empty() {
            return Err(self.fault(format!("there are no {what}; give one text a line")));
        }
        let shown = texts.iter().map(|text| format!("`{text:.40}`"));
        self.echo(reading, shown, observer).map(|()| texts)
    }

    /// The column that a header marks as the list.
    fn listed(&self, headings: &[&str]) -> Option<Listed<'_>> {
        let is_only_column =
            |row: &SideRow| row.width() == 1 && (self.has_header() || row.heads_an_index());
        let recognize = |row: &SideRow| {
            let only = is_only_column(row).then(|| row.cells.len() - 1);
            Some((row.find(headings).or(only)?, row.line))
        };
        let ((column, line), below) = self.below_header(recognize)?;
        let header = self.rows.iter().find(|row| row.line == line)?;
        // `word` may be the first of a typed list, or of a line of words.
        let has_columns = header.cells.len() > 1
            && (below.iter()).all(|row| row.cells.len() == header.cells.len());
        let is_header =
            self.has_header() || (!below.is_empty() && (self.is_table() || has_columns));
        let cells = below.into_iter().map(|row| row.cell(column));
        is_header.then(|| Listed {
            heading: header.cell(column),
            cells: cells.filter(|cell| !cell.is_empty()).collect(),
        })
    }

    fn entries(&self) -> Vec<&str> {
        let rows = &self.rows[usize::from(self.has_header())..];
        let mut rows = Vec::from_iter(rows.iter().map(|row| parts(&row.text)));
        rows.retain(|parts| !parts.is_empty());
        // A number beside each word is its count or its place.
        let is_number = |part: &&str| part.parse::<f64>().is_ok_and(f64::is_finite);
        let is_counted = |parts: &Vec<&str>| parts.len() > 1 && parts.iter().any(is_number);
        let has_counts = rows.len() > 1 && rows[1..].iter().all(is_counted);
        let mut entries = rows.concat();
        entries.retain(|entry| !has_counts || !is_number(entry));

        let words = |entry: &&str| entry.split_whitespace().count();
        let long = entries
            .iter()
            .filter(|entry| words(entry) > MAX_PHRASE_WORDS);
        let is_running =
            2 * long.count() >= entries.len() || matches!(&entries[..], [only] if words(only) > 2);
        let mut found = Vec::new();
        for entry in entries {
            match !self.is_table() && (is_running || words(&entry) > MAX_PHRASE_WORDS) {
                true => found.extend(entry.split_whitespace()),
                false => found.push(entry),
            }
        }
        found
    }
}

fn with_column(what: &str, heading: &str) -> String {
    format!("{what}, from its column `{heading:.40}`")
}

/// The entries of a line, without its comment.
fn parts(line: &str) -> Vec<&str> {
    let line = line.trim();
    // Tokens that were given as they are may be punctuation.
    if line.chars().count() == 1 {
        return vec![line];
    }
    let parts = without_comment(line).split([',', ';', '\t', '|', '，', '、']);
    let mut parts = Vec::from_iter(parts.map(unquoted));
    parts.retain(|part| !part.is_empty());
    parts
}

fn unquoted(part: &str) -> &str {
    let part = part.trim();
    let inside = |quote| part.strip_prefix(quote)?.strip_suffix(quote);
    let inside = ['"', '\''].into_iter().find_map(inside);
    inside.filter(|text| !text.is_empty()).unwrap_or(part)
}

/// `#metoo` is a hashtag, `c#` a word, and `a|b` two entries.
fn without_comment(line: &str) -> &str {
    let opens_comment = |&(at, mark): &(usize, &str)| {
        let rest = &line[at + 1..];
        let follows_space = at == 0 || line[..at].ends_with(char::is_whitespace);
        let precedes_space = rest.chars().next().is_none_or(char::is_whitespace);
        let has_plain_words = || {
            let entry = rest.split([',', ';', '\t']).next().unwrap_or_default();
            (entry.split_whitespace().skip(1)).any(|word| !word.starts_with('#'))
        };
        match mark {
            "|" => follows_space || precedes_space,
            _ => follows_space && (precedes_space || has_plain_words()),
        }
    };
    let comment = line.match_indices(['|', '#']).find(opens_comment);
    comment.map_or(line, |(at, _)| &line[..at])
}
