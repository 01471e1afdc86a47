//! One HTML page that explains a model, and needs nothing but a browser.
//!
//! Each kind of model gathers its figures as JSON, and a script in the page draws them. Users' text gets
//! into the page only through that JSON, and into the document only as text nodes.

mod absences;
mod classes;
mod components;
mod disclosure;
mod precomputed;
mod topic_history;
mod topic_shares;
mod topic_structure;
mod topic_tree;
mod topic_words;
mod topics;
mod words;

use std::borrow::Cow;
use std::path::Path;

use serde_json::{Value, json};

use self::disclosure::Disclosure;
use crate::corpus::{Column, Exposure, Formula, Lengths};
use crate::message::{command, field, grouped};
use crate::models::Model;
use crate::store::write_atomically;
use crate::{Corpus, Engine, Error, Observer, Result};

/// What a [`Report`] shows.
#[derive(Debug, Clone, PartialEq)]
pub struct ReportOptions {
    /// The page's heading.
    pub title: String,
    /// The column whose values are groups. When unset, `label`, if that has 2 to 50 values.
    pub by: Option<String>,
    /// The columns whose effects on topics are shown. When unset, a structural model's own.
    pub formula: Option<Formula>,
    /// Topics' intervals do not take documents with one value in this column as independent.
    pub cluster_by: Option<String>,
    /// Whether the page has passages of documents. Without them it also has no word, phrase, id or
    /// cell that only one text has.
    pub quotes: bool,
    /// Decides the page's random choices, such as the layout of its maps and its bootstrap
    /// intervals.
    pub seed: u64,
}

impl Default for ReportOptions {
    fn default() -> Self {
        Self {
            title: "Report".to_owned(),
            by: None,
            formula: None,
            cluster_by: None,
            quotes: true,
            seed: 1,
        }
    }
}

/// One HTML page that explains a model. It works offline, and needs no other file.
pub struct Report {
    /// The whole page, with its styles, scripts and data.
    pub html: String,
    /// How many documents it has a passage of.
    pub quoted: usize,
}

/// What every kind of page is made from.
struct Work<'a> {
    options: &'a ReportOptions,
    engine: &'a Engine,
    observer: &'a dyn Observer,
    disclosure: Disclosure,
}

/// One kind's part of the page.
struct Body {
    script: &'static str,
    /// The line under the title.
    facts: Vec<String>,
    data: Value,
    quoted: usize,
}

impl Report {
    /// Fails for a kind of model that has no report. Else it says whether one needs documents.
    pub(crate) fn needs_documents(model: &Model) -> Result<bool> {
        match model {
            Model::TfIdf(model) => Err(Error::setting(format!(
                "{} has no topics, components or classes to report on\n  {} makes a model that has.",
                model.bm25().map_or("TF-IDF", |_| "BM25"),
                command("train lsa")
            ))),
            Model::Vectors(_) => Ok(false),
            _ => Ok(true),
        }
    }

    /// Makes the page for any model but TF-IDF. Only word vectors need no `corpus`. Passages are of
    /// the text where the corpus kept it, and else of its tokens. Topics are also shown over time
    /// if the corpus has the column `period`.
    pub fn new(
        model: &Model,
        corpus: Option<&Corpus>,
        options: &ReportOptions,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Self> {
        if Self::needs_documents(model)? && corpus.is_none() {
            return Err(no_documents(model));
        }
        let with_words = corpus
            .map(|corpus| model.with_words_of(corpus))
            .transpose()?;
        let model = with_words.as_deref().unwrap_or(model);
        let work = Work {
            options,
            engine,
            observer,
            disclosure: match options.quotes {
                true => Disclosure::default(),
                false => Disclosure::without_text(model, corpus)?,
            },
        };
        if options.by.is_some() && matches!(model, Model::Vectors(_) | Model::Classifier(_)) {
            return Err(Error::setting(format!(
                "{} goes with a topic model, LSA or PCA",
                field("by")
            )));
        }
        let of_topics = [
            ("formula", options.formula.is_some()),
            ("cluster_by", options.cluster_by.is_some()),
        ];
        if let Some((name, _)) = of_topics.iter().find(|(_, is_given)| *is_given)
            && !matches!(model, Model::Topics(_))
        {
            return Err(Error::setting(format!(
                "{} goes with a topic model",
                field(name)
            )));
        }
        let body = match (model, corpus) {
            (Model::Vectors(model), _) => words::body(model, &work),
            (Model::Topics(model), Some(corpus)) => topics::body(model, corpus, &work),
            (Model::Lsa(model), Some(corpus)) => components::body(model, corpus, &work),
            (Model::Precomputed(own), Some(corpus)) => precomputed::body(own, model, corpus, &work),
            (Model::Classifier(model), Some(corpus)) => classes::body(model, corpus, &work),
            _ => Err(no_documents(model)),
        }?;
        let lengths = corpus.map(Lengths::of);
        let data = json!({
            "title": options.title,
            "facts": body.facts,
            "version": env!("CARGO_PKG_VERSION"),
            "quoted": body.quoted,
            "withholds": !options.quotes,
            "curve": model.curve(),
            "sizeCurve": model.size_curve(),
            "lengthsRemark": lengths.as_ref().and_then(Lengths::remark),
            "lengths": lengths,
            "own": body.data,
        });
        let html = format!(
            include_str!("page/page.html"),
            style = include_str!("page/style.css"),
            // With no `<`, nothing in it can end the element.
            data = data.to_string().replace('<', "\\u003c"),
            script = [
                include_str!("page/dom.js"),
                include_str!("page/charts.js"),
                include_str!("page/frame.js"),
                body.script
            ]
            .concat(),
        );
        Ok(Self {
            html,
            quoted: body.quoted,
        })
    }

    /// Writes the page to a file. If that fails, any file that was there stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        write_atomically(path, |out| {
            out.write_all(self.html.as_bytes())
                .map_err(|cause| Error::write(path.display(), cause))
        })
    }
}

impl Work<'_> {
    fn groups<'c>(&self, corpus: &'c Corpus) -> Result<Option<Cow<'c, Column>>> {
        if let Some(name) = &self.options.by {
            let column = corpus.column(name, &field("by"))?;
            let is_period = Some(column) == corpus.periods();
            return Ok(Some(if is_period {
                Cow::Borrowed(column)
            } else {
                Cow::Owned(self.disclosure.column(column.as_single_labels()?))
            }));
        }
        // Labels that seldom repeat are titles, and no groups.
        let are_groups = |column: &Column| {
            let values = column.values.iter().filter(|value| !value.is_empty());
            let values = foldhash::HashSet::from_iter(values);
            (2..=50.min(corpus.document_count() / 2)).contains(&values.len())
        };
        let labels = corpus
            .column("label", "")
            .and_then(Column::as_single_labels);
        let labels = labels.ok().filter(are_groups);
        Ok(labels.map(|column| Cow::Owned(self.disclosure.column(column))))
    }

    fn quotes(&self, corpus: &Corpus) -> bool {
        self.options.quotes && corpus.has_word_order()
    }
}

/// Rounds to four digits, which is all that the page shows.
fn rounded(value: impl Into<f64>) -> f64 {
    let value: f64 = value.into();
    format!("{value:.3e}").parse().unwrap_or(value)
}

fn counted(count: usize, one: &str, several: &str) -> String {
    format!(
        "{} {}",
        grouped(count as u64),
        if count == 1 { one } else { several }
    )
}

/// One cell of the user's may be a whole essay.
fn short(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// What a page says of the documents behind its scores.
fn exposure(exposure: Exposure) -> Value {
    let mut sentence = format!("{exposure}.");
    sentence[..1].make_ascii_uppercase();
    json!({
        "name": exposure.name(),
        "sentence": sentence,
        "trained": exposure.trained_share().is_some(),
    })
}

fn no_documents(model: &Model) -> Error {
    Error::setting(format!(
        "a report on this model ({}) needs documents",
        model.kind()
    ))
}

fn nothing_known(corpus: &Corpus, outside_dropped: &str) -> Error {
    Error::input(
        corpus.name(),
        format!(
            "no document has a word that the model knows{outside_dropped}; check {}",
            field("text_column")
        ),
    )
}
