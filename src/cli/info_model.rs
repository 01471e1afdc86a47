//! What `info` says of a model: what training found, and then the settings that it was given.

use crate::formats::{Cell, RowFormat};
use crate::models::{Detail, Fact, Model};
use crate::{Result, Tokenizer, Vocabulary};
use serde_json::Value;

use super::output::Output;
use super::reporter::{Reporter, counted};

type Fields<'a> = Vec<(&'a str, Cell<'a>)>;

pub fn describe(model: &Model, output: &Output) -> Result<()> {
    let record = Record {
        model,
        output,
        is_table: output.format()? == RowFormat::Table,
    };
    let facts = model.describe(if record.is_table {
        Detail::Brief
    } else {
        Detail::Full
    })?;
    let words = Vec::from_iter(facts.iter().map(|(_, fact)| match fact {
        Fact::Words(words) => Vec::from_iter(words.iter().map(String::as_str)),
        _ => Vec::new(),
    }));
    let cells = facts.iter().zip(&words).map(|((name, fact), words)| {
        let cell = match fact {
            Fact::Missing => Cell::Missing,
            &Fact::Flag(flag) => Cell::Flag(flag),
            &Fact::Count(count) => Cell::Count(count),
            &Fact::Number(number) => Cell::Number(number),
            Fact::Text(text) => Cell::Text(text),
            Fact::Numbers(numbers) => Cell::Numbers(numbers),
            Fact::Words(_) => Cell::Words(words),
        };
        (*name, cell)
    });
    record.write(cells.collect())
}

/// A row for each word that the model names as dropped, and in the summary those that it does not.
pub fn list_dropped(vocabulary: &Vocabulary, output: &Output, reporter: &Reporter) -> Result<()> {
    let removed = &vocabulary.report().removed;
    for filter in removed.iter().filter(|filter| filter.listed.is_empty()) {
        let words = counted(filter.words, "word");
        let text = format!("{}: {words}, which the model does not hold", filter.filter);
        reporter.say("unlisted", text);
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

struct Record<'a> {
    model: &'a Model,
    output: &'a Output<'a>,
    is_table: bool,
}

impl Record<'_> {
    /// Writes one kind's own fields, among those that every model has.
    fn write(&self, own: Fields) -> Result<()> {
        let vocabulary = self.model.vocabulary();
        let report = vocabulary.report();
        let languages = Vec::from_iter(report.languages().map(|language| language.to_string()));
        let language = report.language.map(|_| languages.join(", "));
        let filters = report.removed.iter().map(|removed| removed.filter.as_str());
        let filters = Vec::from_iter(filters).join(", ");
        let phrases = vocabulary.phrases().len();
        let settings = self.model.settings();
        let spelt = Vec::from_iter(settings.values().map(spell));

        let mut fields = vec![("kind", Cell::Text(self.model.kind()))];
        fields.extend(own);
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
        for ((name, value), text) in settings.iter().zip(&spelt) {
            if fields.iter().all(|field| field.0 != name) {
                fields.push((name, self.cell(value, text)));
            }
        }
        self.output.write_record(&fields)
    }

    fn cell<'a>(&self, setting: &Value, text: &'a str) -> Cell<'a> {
        // A table would round small settings to 0.
        let number = setting.as_f64().filter(|_| !self.is_table);
        let flag = setting.as_bool().map(Cell::Flag);
        flag.or(setting.as_u64().map(Cell::Count))
            .or(number.map(Cell::Number))
            .unwrap_or(Cell::Text(text))
    }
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

pub fn count(value: usize) -> Cell<'static> {
    Cell::Count(value as u64)
}

pub fn tokenizer(tokenizer: Tokenizer) -> Cell<'static> {
    Cell::Text(match tokenizer {
        Tokenizer::Unicode | Tokenizer::Unicode1 => "unicode",
        Tokenizer::Pretokenized => "pretokenized",
    })
}
