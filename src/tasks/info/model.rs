//! What `info` says of a model: what training found, and then the settings that it was given.

use serde_json::Value;

use super::{count, tokenizer};
use crate::formats::{Cell, RowFormat};
use crate::models::{Detail, Fact, Facts, Model};
use crate::tasks::wording::counted;
use crate::tasks::{Output, Task};
use crate::{Result, Vocabulary};

/// Writes the kind's own facts, those of its vocabulary, and the settings that neither has shown.
pub(super) fn describe(model: &Model, output: &Output) -> Result<()> {
    let detail = match output.format()? {
        RowFormat::Table => Detail::Brief,
        _ => Detail::Full,
    };
    let facts = model.describe(detail)?;
    let word_lists = word_lists(&facts);
    let mut fields = fields(model.kind(), &facts, &word_lists);

    let vocabulary = model.vocabulary();
    let report = vocabulary.report();
    let languages = Vec::from_iter(report.languages().map(|language| language.to_string()));
    let language = report.language.map(|_| languages.join(", "));
    let filters = report.removed.iter().map(|removed| removed.filter.as_str());
    let filters = Vec::from_iter(filters).join(", ");
    let phrases = vocabulary.phrases().len();
    fields.extend([
        ("words", count(vocabulary.len())),
        ("tokenizer", tokenizer(vocabulary.tokenizer())),
        (
            "language",
            Cell::Text(language.as_deref().unwrap_or("none")),
        ),
        ("filters", Cell::Text(&filters)),
    ]);
    fields.extend((phrases > 0).then_some(("phrases", count(phrases))));

    let settings = model.settings();
    let spelt = Vec::from_iter(settings.values().map(spell));
    for ((name, value), text) in settings.iter().zip(&spelt) {
        if fields.iter().all(|(shown, _)| shown != name) {
            fields.push((name, setting_cell(value, text, detail)));
        }
    }
    output.write_record(&fields)
}

/// A row for each word that the model names as dropped. The summary counts those that it does not name.
pub(super) fn list_dropped(vocabulary: &Vocabulary, output: &Output, task: &Task) -> Result<()> {
    let removed = &vocabulary.report().removed;
    for filter in removed.iter().filter(|filter| filter.listed.is_empty()) {
        let words = counted(filter.words, "word");
        let text = format!(
            "{}: {words}, which the model does not hold",
            filter.name().unspelt()
        );
        task.say("unlisted", text);
    }
    output.write_rows(&["filter", "word"], |rows| {
        for filter in removed {
            for word in &filter.listed {
                rows.write(&[Cell::Text(&filter.filter), Cell::Text(word)])?;
            }
        }
        Ok(())
    })
}

/// Each fact's words, in the form that a cell borrows.
pub(super) fn word_lists(facts: &Facts) -> Vec<Vec<&str>> {
    Vec::from_iter(facts.iter().map(|(_, fact)| match fact {
        Fact::Words(words) => Vec::from_iter(words.iter().map(String::as_str)),
        _ => Vec::new(),
    }))
}

/// The `kind`, and then the facts, which have these [`word_lists`].
pub(super) fn fields<'a>(
    kind: &'a str,
    facts: &'a Facts,
    word_lists: &'a [Vec<&'a str>],
) -> Vec<(&'a str, Cell<'a>)> {
    let mut fields = vec![("kind", Cell::Text(kind))];
    for ((name, fact), words) in facts.iter().zip(word_lists) {
        fields.push((name, fact_cell(fact, words)));
    }
    fields
}

/// `words` are the fact's own, if it has any.
fn fact_cell<'a>(fact: &'a Fact, words: &'a [&'a str]) -> Cell<'a> {
    match fact {
        Fact::Missing => Cell::Missing,
        &Fact::Flag(flag) => Cell::Flag(flag),
        &Fact::Count(count) => Cell::Count(count),
        &Fact::Number(number) => Cell::Number(number),
        Fact::Text(text) => Cell::Text(text),
        Fact::Numbers(numbers) => Cell::Numbers(numbers),
        Fact::Words(_) => Cell::Words(words),
    }
}

/// `text` is the setting as [`spell`] writes it.
fn setting_cell<'a>(setting: &Value, text: &'a str, detail: Detail) -> Cell<'a> {
    // A table for people would round small settings to 0.
    let number = setting.as_f64().filter(|_| detail == Detail::Full);
    let flag = setting.as_bool().map(Cell::Flag);
    flag.or(setting.as_u64().map(Cell::Count))
        .or(number.map(Cell::Number))
        .unwrap_or(Cell::Text(text))
}

/// A setting as one cell, such as `sky: telescope, planet; sea: wave` for seed words.
fn spell(setting: &Value) -> String {
    match setting {
        Value::String(text) => text.clone(),
        Value::Array(values) => Vec::from_iter(values.iter().map(spell)).join(", "),
        Value::Object(entries) => {
            let entry = |(name, value)| format!("{name}: {}", spell(value));
            Vec::from_iter(entries.iter().map(entry)).join("; ")
        }
        other => other.to_string(),
    }
}
