//! What a search says about how it has understood its queries.

use super::QueryInput;
use crate::Error;
use crate::analysis::{Hit, LeftOut, Queries, some_words};
use crate::message::switch;
use crate::models::Model;
use crate::tasks::Task;
use crate::tasks::wording::counted;

/// Says what the operators of the queries that were read from `input` mean.
pub(super) fn describe(input: &QueryInput, queries: &Queries, task: &Task) {
    match input {
        QueryInput::Text(_) => describe_one(queries, task),
        QueryInput::Many(_) => describe_many(queries, task),
        QueryInput::Like(_) => {}
    }
}

fn describe_one(queries: &Queries, task: &Task) {
    let words = Vec::from_iter(queries.ranking().words().iter());
    if !words.is_empty() {
        task.say("query", format!("ranked by: {}", some_words(&words)));
    }
    let query = &queries.each()[0];
    for prefix in query.prefixes() {
        let matched = match prefix.words.len() {
            0 => "no word of the documents".to_owned(),
            count => format!("{}: {}", counted(count, "word"), some_words(&prefix.words)),
        };
        task.say("query", format!("{}* matches {matched}", prefix.start));
    }
    if let Some(condition) = query.condition() {
        task.say("query", format!("only documents with: {condition}"));
    }
}

fn describe_many(queries: &Queries, task: &Task) {
    const MAX_SHOWN: usize = 5;
    let named = queries.ranking().ids().iter().zip(queries.each());
    let with_operators = Vec::from_iter(named.filter(|(_, query)| query.has_operators()));
    if !with_operators.is_empty() {
        let count = with_operators.len();
        let all = queries.each().len();
        let plain = switch("plain");
        let line = format!("operators in {count} of {all} ({plain} reads queries as prose)");
        task.say("query", line);
    }
    for (id, query) in with_operators.into_iter().take(MAX_SHOWN) {
        let mut parts = Vec::from_iter(query.prefixes().iter().map(|prefix| {
            let words = counted(prefix.words.len(), "word");
            format!("{}* matches {words}", prefix.start)
        }));
        if let Some(condition) = query.condition() {
            parts.push(format!("only documents with: {condition}"));
        }
        task.say("query", format!("{id:.60}: {:.200}", parts.join("; ")));
    }
}

/// The error for a lone query by which no document can be ranked.
pub(super) fn no_known_word(query: &str, left_out: &[LeftOut], model: &Model) -> Error {
    let line = |group: &LeftOut| format!("\n  {}", group.message().unspelt());
    let reasons = String::from_iter(left_out.iter().map(line));
    Error::input(
        format!("the query `{query:.60}`"),
        format!(
            "the model knows none of its words{}{reasons}",
            model.outside_dropped()
        ),
    )
}

/// Lists the words of queries or seed texts that count for nothing with the model.
pub(in crate::tasks) fn say_left_out(left_out: &[LeftOut], task: &Task) {
    for group in left_out {
        let words = group.message();
        task.say("left out", format!("of the score: {}", words.unspelt()));
    }
}

/// `names` has a name for each query.
pub(super) fn warn_of_no_hits(hits: &[Vec<Hit>], names: &[&str], task: &Task) {
    let mut without_hits = names.iter().zip(hits).filter(|(_, hits)| hits.is_empty());
    if let Some((first, _)) = without_hits.next() {
        let more = match without_hits.count() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        task.warn(format!(
            "nothing was found for the query `{first:.60}`{more}"
        ));
    }
}
