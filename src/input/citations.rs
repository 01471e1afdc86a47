//! References as RIS or in PubMed's format. In both a line is a tag, a dash and a value.

use super::format::Format;
use super::limits::{MOST_RECORD_BYTES, long_record};
use super::lines::Lines;
use super::record::Remark;
use super::row::{Fields, Row};
use super::stream::TextStream;
use crate::Result;

/// Each column, with its tags in RIS and in PubMed's format. The first tag that a record has fills it.
const COLUMNS: [(&str, &[&str], &[&str]); 9] = [
    ("id", &["ID", "AN"], &["PMID"]),
    ("title", &["TI", "T1", "CT", "BT"], &["TI", "BTI", "TT"]),
    ("abstract", &["AB", "N2"], &["AB", "OAB"]),
    ("authors", &["AU", "A1"], &["FAU", "AU"]),
    ("year", &["PY", "Y1", "DA"], &["DP"]),
    ("date", &["DA", "Y1", "PY"], &["DP"]),
    ("journal", &["JF", "JO", "T2", "JA"], &["JT", "TA"]),
    ("keywords", &["KW"], &["MH", "OT"]),
    ("doi", &["DO"], &["LID", "AID"]),
];

pub(super) struct Citations {
    lines: Lines,
    is_ris: bool,
    names: Vec<String>,
    /// A line that has been read, and that starts the next record.
    ahead: Option<String>,
    records: u64,
    without_abstract: u64,
}

impl Citations {
    pub fn new(stream: TextStream, format: Format) -> Self {
        Self {
            lines: Lines::new(stream),
            is_ris: format == Format::Ris,
            names: COLUMNS.map(|column| column.0.to_owned()).into(),
            ahead: None,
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

    /// The values of the next record, by the tags that have a column.
    fn next_entries(&mut self) -> Result<Option<Vec<(&'static str, String)>>> {
        let opening = if self.is_ris { "TY" } else { "PMID" };
        let (mut entries, mut start) = (Vec::<(&str, String)>::new(), None);
        let (mut open, mut bytes) = (None, 0);
        while let Some(line) = self
            .ahead
            .take()
            .map_or_else(|| self.lines.next_line(), |line| Ok(Some(line)))?
        {
            let (tag, value) = tagged(&line)
                .filter(|(tag, _)| !self.is_ris || tag.len() == 2)
                .unwrap_or(("", line.trim()));
            if tag == opening && start.is_some() {
                self.ahead = Some(line);
                break;
            } else if tag == opening {
                start = Some(self.lines.number);
            }
            let Some(start) = start else {
                // Databases put their name above the records, and some number them.
                match tag {
                    "" | "ER" => continue,
                    _ => {
                        return Err(self.lines.fault(format_args!(
                            "a record must start with `{opening}`, not `{tag}`"
                        )));
                    }
                }
            };
            bytes += line.len();
            if bytes > MOST_RECORD_BYTES {
                return Err(long_record(&self.lines.origin.name, start, "record"));
            }
            let mut separator = " ";
            if tag == "ER" {
                break;
            } else if !tag.is_empty() {
                let is_other_id = matches!(tag, "LID" | "AID") && !value.ends_with("[doi]");
                let known = self
                    .tags()
                    .flatten()
                    .find(|&&known| known == tag && !is_other_id);
                open = known.map(|&tag| {
                    entries
                        .iter()
                        .position(|entry| entry.0 == tag)
                        .unwrap_or_else(|| {
                            entries.push((tag, String::new()));
                            entries.len() - 1
                        })
                });
                separator = if matches!(tag, "AB" | "N2") {
                    "\n"
                } else {
                    "; "
                };
            }
            if let Some((tag, text)) = open
                .filter(|_| !value.is_empty())
                .map(|at| &mut entries[at])
            {
                // EndNote lists keywords one a line, under one tag.
                let separator = if *tag == "KW" { "; " } else { separator };
                text.extend([if text.is_empty() { "" } else { separator }, value]);
            }
        }
        Ok(start.map(|_| entries))
    }
}

impl Fields for Citations {
    fn next_row(&mut self) -> Result<Option<Row>> {
        let Some(entries) = self.next_entries()? else {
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

    fn usual_text(&self) -> &[&str] {
        &["title", "abstract"]
    }

    fn remarks(&self, _: bool) -> Vec<Remark> {
        let (name, count, all) = (&self.lines.origin.name, self.without_abstract, self.records);
        let note = format!(
            "only the title of {count} of the {all} references in {name}, which have no abstract"
        );
        Vec::from_iter((count > 0).then_some(Remark::Note(note)))
    }
}

/// A tag starts its line, and spaces fill it up to the dash, which a word processor may have lengthened.
fn tagged(line: &str) -> Option<(&str, &str)> {
    let (dash, place) = line
        .char_indices()
        .zip(0..5)
        .find(|((_, c), _)| matches!(c, '-' | '–'))?;
    let (tag, value) = (
        line[..dash.0].trim_end(),
        &line[dash.0 + dash.1.len_utf8()..],
    );
    let is_tag = tag.len() >= 2
        && place >= 3
        && tag.starts_with(|c: char| c.is_ascii_uppercase())
        && tag
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        && (tag.len() < place || tag.len() == 4)
        && (value.is_empty() || value.starts_with(char::is_whitespace));
    is_tag.then(|| (tag, value.trim()))
}

fn year(date: &str) -> Option<&str> {
    date.split(|c: char| !c.is_ascii_digit())
        .find(|number| number.len() == 4)
}

pub(super) fn recognize(head: &[u8]) -> Option<Format> {
    const MOST_LINES_ABOVE: usize = 10;
    let head = String::from_utf8_lossy(&head[..head.len().min(4096)]);
    let lines = head
        .split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty());
    let mut tags = lines.take(MOST_LINES_ABOVE).filter_map(tagged);
    match (tags.next()?.0, tags.next()?) {
        ("TY", _) => Some(Format::Ris),
        ("PMID", _) => Some(Format::Pubmed),
        _ => None,
    }
}
