//! What `info` says of a model: what training found, and then the settings that it was given.

use crate::formats::{Cell, RowFormat};
use crate::models::Model;
use crate::models::classifier::Classifier;
use crate::models::lsa::Lsa;
use crate::models::tfidf::TfIdf;
use crate::models::topic::{Family, TopicModel};
use crate::models::vectors::WordVectors;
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
    match model {
        Model::Topics(model) => record.of_topics(model),
        Model::Vectors(model) => record.of_vectors(model),
        Model::TfIdf(model) => record.write(of_terms(model)),
        Model::Lsa(model) => record.of_lsa(model),
        Model::Classifier(model) => record.of_classifier(model),
    }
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

    fn of_topics(&self, model: &TopicModel) -> Result<()> {
        let training = model.training();
        let method = training
            .method
            .map(|method| format!("{method:?}").to_lowercase());
        let fit = training.curve.last().map(|point| point.1);
        let mut fields = vec![
            ("method", Cell::Text(method.as_deref().unwrap_or("em"))),
            ("topics", count(model.topic_count())),
            ("documents", Cell::Count(training.documents)),
            ("empty_documents", Cell::Count(training.empty_documents)),
            ("tokens", Cell::Count(training.tokens)),
            ("iterations", Cell::Count(training.iterations.into())),
            ("seed", Cell::Count(training.seed)),
            (training.objective(), fit.into()),
        ];
        match model.family() {
            Family::Lda(priors) => fields.extend([
                ("learned_priors", Cell::Flag(training.learned_priors)),
                ("beta", Cell::Number(priors.beta)),
                ("alpha_sum", Cell::Number(priors.alpha_sum())),
                ("alpha", Cell::Numbers(&priors.alpha)),
            ]),
            &Family::Plsi { tempering } => fields.push(("tempering", Cell::Number(tempering))),
        }
        let names =
            (0..model.topic_count()).map(|topic| model.topic_name(topic).unwrap_or_default());
        let names = Vec::from_iter(names.filter(|name| !(self.is_table && name.is_empty())));
        fields.extend(model.has_names().then_some(("names", Cell::Words(&names))));
        let seeded = training.pins.topic_count();
        fields.extend((seeded > 0).then_some(("seeded_topics", count(seeded))));
        let curve = Vec::from_iter(training.curve.iter().map(|point| point.1));
        fields.extend((!self.is_table).then_some(("curve", Cell::Numbers(&curve))));
        self.write(fields)
    }

    fn of_vectors(&self, model: &WordVectors) -> Result<()> {
        model.verify()?;
        let mut fields = vec![("dimensions", count(model.dimensions()))];
        let Some(training) = model.training() else {
            return self.write(fields);
        };
        fields.push(("tokens", tokens(model.vocabulary())));
        let losses = Vec::from_iter(training.epochs.iter().map(|epoch| epoch.loss));
        // An imported file does not record the rest.
        if let Some(last) = training.epochs.last() {
            fields.extend([
                ("documents", Cell::Count(training.documents)),
                ("trained_tokens", Cell::Count(last.tokens)),
                ("loss", Cell::Number(last.loss)),
            ]);
            fields.extend((!self.is_table).then_some(("curve", Cell::Numbers(&losses))));
        }
        self.write(fields)
    }

    fn of_lsa(&self, model: &Lsa) -> Result<()> {
        let shares = model.variance_shares();
        let mut fields = vec![
            ("dimensions", count(model.dimensions())),
            ("explained_variance", Cell::Number(shares.iter().sum())),
        ];
        fields.extend(of_terms(model.terms()));
        fields.extend([
            (
                "iterations",
                Cell::Count(model.training().iterations.into()),
            ),
            ("singular_values", Cell::Numbers(model.singular_values())),
            ("explained_variance_ratio", Cell::Numbers(shares)),
        ]);
        self.write(fields)
    }

    fn of_classifier(&self, model: &Classifier) -> Result<()> {
        let classes = model.classes().iter();
        let labels = Vec::from_iter(classes.clone().map(|class| class.label.as_str()));
        self.write(vec![
            ("classes", count(labels.len())),
            ("labels", Cell::Words(&labels)),
            ("features", Cell::Text(model.features().kind())),
            ("documents", total(classes.map(|class| class.documents))),
            ("dimensions", count(model.features().width())),
        ])
    }
}

fn of_terms(model: &TfIdf) -> Fields<'static> {
    vec![
        ("documents", Cell::Count(model.documents())),
        ("tokens", tokens(model.vocabulary())),
        ("terms", count(model.term_count())),
    ]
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

fn tokens(vocabulary: &Vocabulary) -> Cell<'static> {
    total(vocabulary.counts().iter().copied())
}

/// An imported file's counts may be anything.
fn total(counts: impl Iterator<Item = u64>) -> Cell<'static> {
    Cell::Count(counts.fold(0, u64::saturating_add))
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
