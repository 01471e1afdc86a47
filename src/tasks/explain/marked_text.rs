//! `explain` for people: a table of the document's topics, and then its text with each word's topic marked.

use super::{topic_fields, write_topics};
use crate::analysis::Explanation;
use crate::formats::{RowFormat, RowWriter, printable};
use crate::models::topic::TopicModel;
use crate::tasks::Output;
use crate::tasks::share_of::ShareOf;
use crate::tasks::topic_rows::DEFAULT_TOP;
use crate::{Error, Result};

/// The ANSI codes of cyan, red, green, magenta, yellow and blue, for the largest topics in turn.
const COLOURS: [u8; 6] = [36, 31, 32, 35, 33, 34];

/// The table has only the topics with a word here. A word whose topic has no colour is followed by that
/// topic's number.
pub(super) fn write(
    model: &TopicModel,
    explanation: &Explanation,
    is_coloured: bool,
    output: &Output,
) -> Result<()> {
    let colours: &[u8] = if is_coloured { &COLOURS } else { &[] };
    let topics = explanation.topics();
    let paint = |text: &str, topic: usize| {
        let rank = topics.iter().position(|&other| other == topic)?;
        Some(format!("\x1b[{}m{text}\x1b[0m", colours.get(rank)?))
    };

    let mut page = String::new();
    let table = aligned_table(model, explanation, &topics, &output.name())?;
    for (at, line) in table.lines().enumerate() {
        let topic = at.checked_sub(1).and_then(|row| topics.get(row));
        let painted = topic.and_then(|&topic| paint(line, topic));
        page += painted.as_deref().unwrap_or(line);
        page.push('\n');
    }
    page.push('\n');
    for (stretch, topic) in explanation.stretches(0..explanation.text.len()) {
        let stretch = stretch.replace("\r\n", "\n").replace('\t', " ");
        let safe = Vec::from_iter(stretch.split('\n').map(printable)).join("\n");
        page += &match topic {
            Some(topic) => paint(&safe, topic).unwrap_or_else(|| format!("{safe}[{topic}]")),
            None => safe,
        };
    }
    output.write(|out| {
        writeln!(out, "{}", page.trim_end()).map_err(|cause| Error::write(output.name(), cause))
    })
}

/// A line of headings, and a line for each of `topics`.
fn aligned_table(
    model: &TopicModel,
    explanation: &Explanation,
    topics: &[usize],
    destination: &str,
) -> Result<String> {
    let mut table = Vec::new();
    let headings = ShareOf::Tokens.headings(&topic_fields(model), RowFormat::Table);
    let mut rows = RowWriter::new(&mut table, destination, RowFormat::Table, &headings);
    write_topics(model, explanation, topics, DEFAULT_TOP, &mut |cells| {
        rows.write(cells)
    })?;
    rows.finish()?;
    Ok(String::from_utf8(table).expect("a table is text"))
}
