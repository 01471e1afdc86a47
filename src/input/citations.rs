//! References as RIS or in PubMed's format. In both a line is a tag, a dash and a value.

use std::collections::VecDeque;

use super::format::Format;
use super::limits::{MAX_RECORD_BYTES, long_record};
use super::lines::Lines;
use super::record::Remark;
use super::row::{Fields, Row};
use super::stream::TextStream;
use crate::Result;

/// Each column, with its tags in RIS and in PubMed's format. The first tag that a record has fills it.
const COLUMNS: [(&str, &[&str], &[&str]); 9] = [
    ("id", &["ID", "AN"], &["PMID"]),
    (
        "title",
        &["TI", "T1", "CT", "BT", "TT", "ST"],
        &["TI", "BTI", "TT"],
    ),
    ("abstract", &["AB", "N2"], &["AB", "OAB"]),
    ("authors", &["AU", "A1"], &["FAU", "AU"]),
    ("year", &["PY", "Y1", "DA"], &["DP"]),
    ("date", &["DA", "Y1", "PY"], &["DP"]),
    (
        "journal",
        &["JF", "JO", "T2", "JA", "J1", "J2"],
        &["JT", "TA"],
    ),
    ("keywords", &["KW"], &["MH", "OT"]),
    ("doi", &["DO"], &["LID", "AID"]),
];

pub(super) struct Citations {
    lines: Lines,
    is_ris: bool,
    names: Vec<String>,
    /// Lines that have been read, and not yet used.
    ahead: VecDeque<String>,
    /// Whether the last record was closed by `ER`.
    follows_end: bool,
    records: u64,
    without_abstract: u64,
}

impl Citations {
    pub fn new(stream: TextStream, format: Format) -> Self {
        Self {
            // PubMed's files get renamed to .ris, for programs that take nothing else.
            is_ris: recognize(stream.head()).unwrap_or(format) == Format::Ris,
            lines: Lines::new(stream),
            names: COLUMNS.map(|column| column.0.to_owned()).into(),
            ahead: VecDeque::new(),
            follows_end: false,
            records: 0,
            without_abstract: 0,
        }
    }

    fn tags(&self) -> impl Iterator<Item = &'static [&'static str]> + use<> {
        let is_ris = self.is_ris;
        COLUMNS
            .into_iter()
            .map(move |(_, ris, pubmed)| if is_ris { ris } else { pubmed })
    }

    /// A lone CR ends a line too, as do the byte order marks of files that were joined.
    fn next_line(&mut self) -> Result<Option<String>> {
        const BREAKS: [char; 2] = ['\r', '\u{feff}'];
        if self.ahead.is_empty() {
            match self.lines.next_line()? {
                Some(line) if line.contains(BREAKS) => {
                    self.ahead.extend(line.split(BREAKS).map(str::to_owned))
                }
                line => return Ok(line),
            }
        }
        Ok(self.ahead.pop_front())
    }

    /// A record is a run of tagged lines, up to `ER` or the start of the next. What lies between records is passed over.
    fn next_reference(&mut self) -> Result<Option<Reference>> {
        let opening = if self.is_ris { "TY" } else { "PMID" };
        let mut reference = Reference::default();
        let mut follows_blank = false;
        while let Some(line) = self.next_line()? {
            let is_blank = line.trim().is_empty();
            match if self.is_ris {
                ris_line(&line)
            } else {
                tagged(&line)
            } {
                Some(("ER", rest)) => {
                    // A file may lack its last line break, and be joined to another.
                    if !rest.is_empty() {
                        self.ahead.push_front(rest.to_owned());
                    }
                    self.follows_end = true;
                    if reference.is_real {
                        return Ok(Some(reference));
                    }
                    reference = Reference::default();
                }
                Some((tag, _))
                    if (tag == opening && reference.has_opening)
                        || (follows_blank && reference.is_real && tag == reference.first_tag) =>
                {
                    self.ahead.push_front(line);
                    break;
                }
                Some((tag, value)) => {
                    let is_other_id = matches!(tag, "LID" | "AID") && !value.ends_with("[doi]");
                    let known = self
                        .tags()
                        .flatten()
                        .find(|&&known| known == tag && !is_other_id);
                    let is_text = self
                        .tags()
                        .skip(1)
                        .take(2)
                        .flatten()
                        .any(|&text| text == tag);
                    if reference.first_tag.is_empty() {
                        reference.first_tag = tag.to_owned();
                        reference.line = self.lines.number;
                    }
                    reference.has_opening |= tag == opening;
                    reference.is_real |= tag == opening || is_text;
                    reference.add(known.copied(), value);
                }
                // Ovid writes more tags of a record after its end.
                None if self.follows_end && !reference.is_real => {
                    self.follows_end = false;
                    reference = Reference::default();
                }
                None if follows_blank && is_between_records(&line) => continue,
                None => reference.append(" ", line.trim()),
            }
            follows_blank = is_blank;
            if reference.bytes > MAX_RECORD_BYTES {
                return Err(long_record(
                    &self.lines.origin.name,
                    reference.line,
                    "record",
                ));
            }
        }
        self.follows_end = false;
        Ok(reference.is_real.then_some(reference))
    }
}

/// One record, while it is read.
#[derive(Default)]
struct Reference {
    /// The values of the tags that have a column.
    entries: Vec<(&'static str, String)>,
    /// The entry that a line without a tag goes on with.
    open: Option<usize>,
    first_tag: String,
    /// Whether it has its `TY` or `PMID`.
    has_opening: bool,
    /// Whether it has that, a title or an abstract, unlike stray tags.
    is_real: bool,
    line: u64,
    bytes: usize,
}

impl Reference {
    /// `tag` is None for one that has no column.
    fn add(&mut self, tag: Option<&'static str>, value: &str) {
        self.open = tag.map(|tag| {
            let known = self.entries.iter().position(|entry| entry.0 == tag);
            known.unwrap_or_else(|| {
                self.entries.push((tag, String::new()));
                self.entries.len() - 1
            })
        });
        self.append(
            if matches!(tag, Some("AB" | "N2")) {
                "\n"
            } else {
                "; "
            },
            value,
        );
    }

    fn append(&mut self, separator: &str, value: &str) {
        self.bytes += value.len();
        if let Some(at) = self.open.filter(|_| !value.is_empty()) {
            let (tag, text) = &mut self.entries[at];
            // EndNote lists keywords one a line, under one tag.
            let separator = if *tag == "KW" { "; " } else { separator };
            text.extend([if text.is_empty() { "" } else { separator }, value]);
        }
    }
}

impl Fields for Citations {
    fn next_row(&mut self) -> Result<Option<Row>> {
        let Some(Reference { entries, .. }) = self.next_reference()? else {
            return Ok(None);
        };
        self.records += 1;
        let value = |tag: &&str| {
            entries
                .iter()
                .find(|entry| entry.0 == *tag && !entry.1.is_empty())
        };
        let cells = self.tags().zip(&self.names).map(|(tags, name)| {
            let mut values = tags.iter().filter_map(value).map(|entry| entry.1.as_str());
            let has_year = |date: &&str| year(date).is_some();
            match name.as_str() {
                "year" => values.find_map(year),
                // Web of Science gives `DA` without the year.
                "date" => values.find(has_year).map(|date| date.trim_end_matches('/')),
                "doi" => values.next().map(|doi| doi.trim_end_matches(" [doi]")),
                _ => values.next(),
            }
            .unwrap_or_default()
            .to_owned()
        });
        let mut row = Row::of_texts(None, cells);
        self.without_abstract += u64::from(row.cells[2].1.as_str().is_empty());
        row.cells.retain(|(_, value)| !value.as_str().is_empty());
        Ok(Some(row))
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn default_text(&self) -> &[&str] {
        &["title", "abstract"]
    }

    fn remarks(&self, _: bool) -> Vec<Remark> {
        let name = &self.lines.origin.name;
        let count = self.without_abstract;
        let all = self.records;
        let note = format!(
            "only the title of {count} of the {all} references in {name}, which have no abstract"
        );
        Vec::from_iter((count > 0).then_some(Remark::Note(note)))
    }
}

/// A record's number, or the name of its database, which must not join a record that lacks its `ER`.
fn is_between_records(line: &str) -> bool {
    const STARTS: [&str; 5] = [
        "Record #",
        "Provider:",
        "Database:",
        "Content:",
        "Link to the Ovid",
    ];
    let is_number = !line.contains(char::is_alphabetic);
    is_number || STARTS.iter().any(|start| line.starts_with(start))
}

/// As [`tagged`], with what else exporters of RIS write: indented tags, no space after the dash, and `ER` with less.
fn ris_line(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.trim().split_at_checked(2)?;
    let full = rest
        .strip_prefix("  -")
        .filter(|_| is_tag(tag))
        .map(|value| (tag, value.trim()));
    match full.or_else(|| tagged(line).filter(|(tag, _)| tag.len() == 2)) {
        // A wrapped abstract may go on with `ER - positive`.
        Some(("ER", rest)) if !rest.is_empty() && tagged(rest).is_none() => {
            full.map(|_| ("ER", ""))
        }
        None if matches!(line.trim_end(), "ER" | "ER-") => Some(("ER", "")),
        found => found,
    }
}

fn is_tag(text: &str) -> bool {
    text.len() >= 2
        && text.starts_with(|c: char| c.is_ascii_uppercase())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

/// A tag starts its line, and spaces fill it up to the dash, which a word processor may have lengthened.
fn tagged(line: &str) -> Option<(&str, &str)> {
    let (dash, place) = line
        .char_indices()
        .zip(0..5)
        .find(|((_, c), _)| matches!(c, '-' | '–'))?;
    let tag = line[..dash.0].trim_end();
    let value = &line[dash.0 + dash.1.len_utf8()..];
    let is_tagged = is_tag(tag)
        && place >= 3
        && (tag.len() < place || tag.len() == 4)
        && (value.is_empty() || value.starts_with(char::is_whitespace));
    is_tagged.then(|| (tag, value.trim()))
}

fn year(date: &str) -> Option<&str> {
    date.split(|c: char| !c.is_ascii_digit())
        .find(|number| number.len() == 4)
}

pub(super) fn recognize(head: &[u8]) -> Option<Format> {
    const MAX_LINES_ABOVE: usize = 10;
    let head = String::from_utf8_lossy(head);
    let lines = head
        .split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty());
    let mut first = lines
        .clone()
        .take(MAX_LINES_ABOVE)
        .filter_map(|line| tagged(line).or(ris_line(line)));
    match (first.next()?.0, first.next()?) {
        ("TY", _) => Some(Format::Ris),
        ("PMID", _) => Some(Format::Pubmed),
        // Some exporters put `TY` later, or leave it out.
        _ => lines
            .filter_map(ris_line)
            .any(|line| line == ("ER", ""))
            .then_some(Format::Ris),
    }
}
