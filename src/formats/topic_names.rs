//! The files in which users name topics.

use indexmap::IndexMap;

use crate::input::{SideRow, SideTable, is_missing_mark, label_key};
use crate::{Observer, Result};

const EXAMPLE: &str = "0 outer space";
const NUMBER_HEADINGS: [&str; 10] = [
    "topic",
    "topicid",
    "topicnumber",
    "topicno",
    "id",
    "number",
    "no",
    "nr",
    "index",
    "#",
];
const NAME_HEADINGS: [&str; 6] = ["name", "topicname", "label", "topiclabel", "title", "theme"];

/// One row, with its topic if it gives one.
struct Entry<'a> {
    row: &'a SideRow,
    topic: Option<usize>,
    name: String,
}

impl SideTable {
    /// Pairs of a topic and its name: from lines such as `3 sport`, from a table with the columns `topic`
    /// and `name`, or from a name a line for all of the `topics`, if no line has a topic's number.
    pub(crate) fn topic_names(
        &self,
        topics: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<(usize, String)>> {
        let header = self.below_header(Header::of);
        let (entries, has_number_column) = match header {
            Some((header, rows)) => header.entries(&rows),
            None => (without_header(self, topics)?, false),
        };
        let is_numbered = has_number_column || entries.iter().any(|entry| entry.topic.is_some());
        let (names, reading) = match is_numbered {
            true => (by_number(self, entries, topics)?, "names by number"),
            false => (by_position(self, entries, topics)?, "names in order"),
        };
        let shown = names
            .iter()
            .map(|(topic, name)| format!("{topic} `{name:.40}`"));
        self.echo(reading, shown, observer).map(|()| names)
    }
}

fn by_number(
    table: &SideTable,
    entries: Vec<Entry>,
    topics: usize,
) -> Result<Vec<(usize, String)>> {
    let mut names = IndexMap::new();
    for Entry { row, topic, name } in entries {
        let problem = match topic {
            None => format!("it does not start with a topic's number, as `{EXAMPLE}` does"),
            Some(topic) if topic >= topics => format!(
                "there is no topic {topic}; they are numbered from 0 to {}",
                topics - 1
            ),
            Some(topic) => match names.insert(topic, name) {
                None => continue,
                Some(_) => format!("topic {topic} is named twice"),
            },
        };
        return Err(table.fault_in(row, problem));
    }
    Ok(names.into_iter().collect())
}

fn by_position(
    table: &SideTable,
    entries: Vec<Entry>,
    topics: usize,
) -> Result<Vec<(usize, String)>> {
    if entries.len() != topics {
        return Err(table.fault(format!(
            "the model has {topics} topics, and the names here come to {}\n  To name only some, number them, as in `{EXAMPLE}`.",
            entries.len()
        )));
    }
    let is_marked = |entry: &Entry| has_other_numbering(&entry.name, topics);
    if entries.iter().all(is_marked) {
        let problem = format!(
            "the names seem to be numbered, but not in a way that tells their topics\n  Start each with its topic's number from 0, as in `{EXAMPLE}`."
        );
        return Err(table.fault_in(entries[0].row, problem));
    }
    Ok(entries
        .into_iter()
        .map(|entry| entry.name)
        .enumerate()
        .collect())
}

/// As in `b) sport`, `IV. sport` or `sport (3)`.
fn has_other_numbering(name: &str, topics: usize) -> bool {
    let is_mark = |mark: &str| mark.len() == 1 || mark.chars().all(|c| "ivxIVX".contains(c));
    let mark = name.trim_start_matches('(').split_once(['.', ')', ':']);
    let mut numbers = name
        .split(|c: char| !c.is_ascii_digit())
        .flat_map(str::parse::<usize>);
    mark.is_some_and(|(mark, _)| is_mark(mark)) || numbers.any(|number| number <= topics)
}

/// The columns that a header names.
struct Header {
    topic: Option<usize>,
    /// None if it is the other of two.
    name: Option<usize>,
    len: usize,
}

impl Header {
    fn of(row: &SideRow) -> Option<Self> {
        let index = row.heads_an_index().then_some(0);
        let topic = row.find(&NUMBER_HEADINGS).or(index);
        let name = row.find(&NAME_HEADINGS);
        let len = row.cells.len();
        // `0,name` is no header, and a lone `name` may be a name.
        let has_number = row.cells.iter().any(|cell| topic_number(cell).is_some());
        let is_header = (name.is_some() && len > 1) || (topic.is_some() && len == 2);
        (is_header && (index.is_some() || !has_number)).then_some(Self { topic, name, len })
    }

    /// With whether a column is meant to hold the topics' numbers. One that does counts under any heading.
    fn entries<'a>(&self, rows: &[&'a SideRow]) -> (Vec<Entry<'a>>, bool) {
        let holds_numbers = |&at: &usize| {
            Some(at) != self.name && rows.iter().all(|row| topic_number(row.cell(at)).is_some())
        };
        let has_number = |&at: &usize| rows.iter().any(|row| topic_number(row.cell(at)).is_some());
        let topic = (self.topic.filter(has_number))
            .or_else(|| (0..self.len).find(holds_numbers))
            .or(self.topic);
        let name = self.name.unwrap_or(usize::from(topic == Some(0)));
        let entry = |&row: &&'a SideRow| Entry {
            row,
            topic: topic.and_then(|at| topic_number(row.cell(at))),
            name: match row.cell(name) {
                name if is_missing_mark(name) => String::new(),
                name => name.to_owned(),
            },
        };
        (rows.iter().map(entry).collect(), topic.is_some())
    }
}

fn without_header(table: &SideTable, topics: usize) -> Result<Vec<Entry<'_>>> {
    let rows = table.filled_rows();
    // As JSON's `{"0": "sport"}` is read.
    if let [numbers, names] = rows[..]
        && numbers
            .cells
            .iter()
            .all(|cell| topic_number(cell).is_some())
        && (table.has_header() || numbers.width() > 1)
    {
        let entry = |at: usize| Entry {
            row: names,
            topic: topic_number(numbers.cell(at)),
            name: names.cell(at).to_owned(),
        };
        return Ok((0..numbers.cells.len()).map(entry).collect());
    }
    let mut entries = Vec::from_iter(rows.iter().map(|row| Entry::of_row(row)));
    let has_heading = rows.first().is_some_and(|first| {
        let is_named = first
            .find(&NAME_HEADINGS)
            .or(first.find(&["topic", "x"]))
            .is_some();
        let heads_numbers = entries[0].topic.is_none()
            && entries.len() > 1
            && entries[1..].iter().all(|entry| entry.topic.is_some());
        table.has_header()
            || (is_named && (table.is_table() || rows.len() != topics || heads_numbers))
            || (heads_numbers && first.width() > 1)
    });
    if has_heading && rows[0].width() > 2 {
        return Err(table.fault_in(rows[0], "the header needs the columns `topic` and `name`"));
    }
    entries.drain(..usize::from(has_heading));
    // A few names may start with a year.
    let numbers = Vec::from_iter(entries.iter().filter_map(|entry| entry.topic));
    if 2 * numbers.len() <= entries.len() && numbers.iter().all(|&number| number > topics) {
        for entry in &mut entries {
            entry.topic = None;
            entry.name = whole_name(entry.row);
        }
    }
    Ok(entries)
}

impl<'a> Entry<'a> {
    fn of_row(row: &'a SideRow) -> Self {
        let in_cells = match &row.cells[..] {
            [first, second] => (topic_number(first).map(|topic| (topic, second)))
                .or_else(|| topic_number(second).map(|topic| (topic, first)))
                .map(|(topic, name)| (topic, name.clone())),
            _ => None,
        };
        let in_line = || {
            let line = whole_name(row);
            let (topic, rest) = leading_number(&line)?;
            let name = rest
                .trim_start_matches(SEPARATORS)
                .trim_start_matches(['-', '–', '—', ' ']);
            Some((topic, unquoted(name)))
        };
        match in_cells.or_else(in_line) {
            Some((topic, name)) => Self {
                row,
                topic: Some(topic),
                name,
            },
            None => Self {
                row,
                topic: None,
                name: whole_name(row),
            },
        }
    }
}

fn whole_name(row: &SideRow) -> String {
    match &row.cells[..] {
        [only] => only.clone(),
        _ => row.text.trim().to_owned(),
    }
}

const SEPARATORS: [char; 11] = [' ', '\t', ',', ';', ':', '=', '.', ')', ']', '|', '_'];

/// The number in `3 ...`, `Topic 3: ...`, `topic_3_...`, `T3 ...`, `#3 ...` or `(3) ...`, and the rest.
fn leading_number(line: &str) -> Option<(usize, &str)> {
    let (prefix, rest) = line.split_at(line.find(|c: char| c.is_ascii_digit())?);
    let prefix = prefix
        .to_lowercase()
        .replace([' ', '_', '-', '#', '(', '[', '"'], "");
    let digits = rest
        .find(|c: char| !c.is_ascii_digit())
        .unwrap_or(rest.len());
    let (number, rest) = rest.split_at(digits);
    let rest = rest.strip_prefix('"').unwrap_or(rest);
    let is_numbering =
        matches!(&*prefix, "" | "t" | "topic") && (rest.is_empty() || rest.starts_with(SEPARATORS));
    Some((number.parse().ok().filter(|_| is_numbering)?, rest))
}

/// A cell that is a topic's number and no more.
fn topic_number(cell: &str) -> Option<usize> {
    let cell = label_key(cell);
    let (number, rest) = leading_number(&cell)?;
    rest.trim_matches(SEPARATORS).is_empty().then_some(number)
}

fn unquoted(name: &str) -> String {
    let name = name.trim();
    match name
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inner) => inner.replace("\"\"", "\""),
        None => name.to_owned(),
    }
}
