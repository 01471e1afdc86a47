//! The two lists that users write about topics: seed words, and names.

use std::path::Path;

use indexmap::IndexMap;

use crate::input::read_lines;
use crate::models::topic::SeedTopic;
use crate::{Error, Result};

/// Lines with their numbers, without comments and the empty rows that a spreadsheet leaves.
fn filled_lines(path: &Path, example: &str) -> Result<Vec<(u64, String)>> {
    let is_filled = |line: &str| !line.trim_matches([' ', '\t', ',', ';']).is_empty();
    let mut lines = Vec::from_iter((1..).zip(read_lines(path)?));
    lines.retain(|(_, line)| is_filled(line) && !line.starts_with("# "));
    match lines.first().map(|(_, line)| line.trim_start()) {
        Some(line) if !line.starts_with(['{', '[']) => Ok(lines),
        first => {
            let cause = first.map_or("it is empty", |_| "it looks like JSON");
            let problem = format!("{cause}\n  Write a topic on each line, such as `{example}`.");
            Err(Error::input(path.display(), problem))
        }
    }
}

/// Of one line of a table.
fn cells(line: &str, delimiter: char) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(delimiter as u8)
        .from_reader(line.as_bytes());
    let record = reader.records().flatten().next().unwrap_or_default();
    record.iter().map(|cell| cell.trim().to_owned()).collect()
}

/// A name and some words on each line, as in `space: nasa orbit launch`. Lines with one name add up.
pub fn read_seed_words(path: &Path) -> Result<Vec<SeedTopic>> {
    const EXAMPLE: &str = "outer space: nasa orbit launch";
    let (mut topics, mut lines) = (
        IndexMap::<String, SeedTopic>::new(),
        filled_lines(path, EXAMPLE)?,
    );
    let columns = SeedColumns::of(&lines[0].1);
    lines.drain(..usize::from(columns.is_some()));
    for (number, line) in lines {
        let fault = |cause: &str| {
            let problem = format!("{cause}\n  Write it as `{EXAMPLE}`.");
            Error::input_line(path.display(), number, problem)
        };
        // As a Chinese or Japanese keyboard types them.
        let line = line
            .replace('：', ":")
            .replace(['，', '、'], ",")
            .replace('\u{3000}', " ");
        let (name, words) = match &columns {
            Some(columns) => columns.take(&line),
            None => name_and_words(line.trim_matches(' '))
                .ok_or_else(|| fault("it is not clear where the name ends"))?,
        };
        let words = words
            .split([',', ';', '\t'])
            .map(|word| word.trim_matches([' ', '"']));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()).map(str::to_owned));
        if name.is_empty() || words.is_empty() {
            return Err(fault("a topic needs a name and at least one word"));
        }
        // `Sky` and `sky.` are the same name as `sky`.
        let bare = name.trim_end_matches('.');
        let topic = topics.entry(crate::text::fold(bare).unwrap_or_else(|| bare.to_lowercase()));
        topic
            .or_insert(SeedTopic {
                name,
                words: Vec::new(),
            })
            .words
            .extend(words);
    }
    if topics.is_empty() {
        return Err(Error::input(
            path.display(),
            "it has a heading, and no topics",
        ));
    }
    Ok(topics.into_values().collect())
}

fn name_and_words(line: &str) -> Option<(String, String)> {
    let after_quotes = line
        .strip_prefix('"')
        .and_then(|rest| rest.find('"'))
        .map_or(0, |at| at + 2);
    let find = |marks: &[char]| line[after_quotes..].find(marks).map(|at| after_quotes + at);
    let end = match (
        find(&['\t']).or_else(|| find(&[':', '='])),
        find(&[',', ';']),
    ) {
        (Some(end), _) => end,
        // `outer space, nasa` and `space nasa, orbit` look alike. A spreadsheet writes no space there.
        (None, Some(end))
            if after_quotes == 0
                && line[..end].contains(' ')
                && line[end + 1..].starts_with(' ') =>
        {
            return None;
        }
        (None, end) => end.or_else(|| find(&[' '])).unwrap_or(line.len()),
    };
    let words = line.get(end + 1..).unwrap_or_default();
    Some((
        line[..end].trim_matches([' ', '"']).to_owned(),
        words.to_owned(),
    ))
}

/// A table of seed words with a heading.
struct SeedColumns {
    delimiter: char,
    name: usize,
    /// Those with another heading, such as notes.
    unused: Vec<usize>,
}

impl SeedColumns {
    fn of(heading: &str) -> Option<Self> {
        ['\t', ',', ';', ':', '=']
            .into_iter()
            .find_map(|delimiter| {
                let names = cells(&heading.to_lowercase(), delimiter);
                let has = |at: usize, wanted: &[&str]| {
                    let mut parts = names[at].split(|c: char| !c.is_alphabetic());
                    parts.any(|part| wanted.contains(&part.strip_suffix('s').unwrap_or(part)))
                };
                let holds_words = |at| has(at, &["word", "seed", "seedword", "keyword", "term"]);
                let others = Vec::from_iter((0..names.len()).filter(|&at| !holds_words(at)));
                let kinds = ["name", "label", "theme", "category", "topic"];
                // `topic 1` or `category theory` is a topic's own name, and its words may include `seed`.
                let is_bare = |at: usize| {
                    let mut parts = names[at].split([' ', '_', '-']);
                    parts.all(|part| kinds.contains(&part.strip_suffix('s').unwrap_or(part)))
                };
                let name = kinds.iter().find_map(|kind| {
                    others
                        .iter()
                        .copied()
                        .find(|&at| is_bare(at) && has(at, &[kind]))
                })?;
                let unused = Vec::from_iter(
                    others
                        .iter()
                        .copied()
                        .filter(|&at| at == name || !names[at].is_empty()),
                );
                (others.len() < names.len()).then_some(Self {
                    delimiter,
                    name,
                    unused,
                })
            })
    }

    fn take(&self, line: &str) -> (String, String) {
        let cells = cells(line, self.delimiter);
        let words = (0..cells.len()).filter(|at| !self.unused.contains(at));
        (
            cells.get(self.name).cloned().unwrap_or_default(),
            Vec::from_iter(words.map(|at| &*cells[at])).join(","),
        )
    }
}

/// Pairs of a topic and its name: from lines such as `3 sport`, from a table with the columns `topic`
/// and `name`, or from a name a line for all of the `topics`.
pub fn read_topic_names(path: &Path, topics: usize) -> Result<Vec<(usize, String)>> {
    const EXAMPLE: &str = "0 outer space";
    let mut lines = filled_lines(path, EXAMPLE)?;
    let named = if let Some(columns) = Columns::of(&lines[0].1) {
        Vec::from_iter(lines[1..].iter().map(|(_, line)| columns.take(line)))
    } else {
        let is_heading = ["name", "names", "label", "topic", "topic name"]
            .contains(&&*lines[0].1.trim().to_lowercase());
        lines.drain(..usize::from(is_heading && lines.len() != topics));
        let numbered = Vec::from_iter(lines.iter().map(|(_, line)| numbered(line)));
        let count = numbered.iter().flatten().count();
        if lines.len() == topics && 2 * count <= topics {
            return Ok(Vec::from_iter(
                lines.iter().map(|(_, line)| unquoted(line)).enumerate(),
            ));
        } else if count == 0 {
            let problem = format!(
                "the model has {topics} topics, and the names here come to {}\n  To name only some, number them, as in `{EXAMPLE}`.",
                lines.len()
            );
            return Err(Error::input(path.display(), problem));
        }
        numbered
    };
    let mut names = IndexMap::new();
    for ((line, _), pair) in lines[lines.len() - named.len()..].iter().zip(named) {
        let problem = match pair {
            None => format!("it does not start with a topic's number, as `{EXAMPLE}` does"),
            Some((topic, _)) if topic >= topics => {
                format!(
                    "there is no topic {topic}; they are numbered from 0 to {}",
                    topics - 1
                )
            }
            Some((topic, name)) => match names.insert(topic, name) {
                None => continue,
                Some(_) => format!("topic {topic} is named twice"),
            },
        };
        return Err(Error::input_line(path.display(), *line, problem));
    }
    Ok(names.into_iter().collect())
}

struct Columns {
    delimiter: char,
    topic: usize,
    name: usize,
}

impl Columns {
    fn of(heading: &str) -> Option<Self> {
        [',', '\t', ';'].into_iter().find_map(|delimiter| {
            let names = cells(&heading.to_lowercase(), delimiter);
            let place = |wanted: &str| names.iter().position(|name| name == wanted);
            Some(Self {
                delimiter,
                topic: place("topic")?,
                name: place("name").or_else(|| place("label"))?,
            })
        })
    }

    fn take(&self, line: &str) -> Option<(usize, String)> {
        let cells = cells(line, self.delimiter);
        let name = cells.get(self.name).cloned().unwrap_or_default();
        // As pandas writes a column that had gaps.
        let topic = cells.get(self.topic)?;
        Some((
            topic.strip_suffix(".0").unwrap_or(topic).parse().ok()?,
            name,
        ))
    }
}

fn numbered(line: &str) -> Option<(usize, String)> {
    const SEPARATORS: [char; 8] = [' ', '\t', ',', ';', ':', '=', '.', ')'];
    let (number, name) = line
        .trim()
        .split_once(SEPARATORS)
        .unwrap_or((line.trim(), ""));
    let name = name.trim_start_matches([' ', '\t', ':', '=']);
    Some((number.trim_matches('"').parse().ok()?, unquoted(name)))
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
