//! Describing a model, an index, a prepared corpus or raw documents.

mod model;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::options::{PlotFile, Reading};
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::analysis::SearchIndex;
use crate::formats::Cell;
use crate::message::{command, field};
use crate::models::Model;
use crate::plot::Figure;
use crate::store::{FileKind, file_kind};
use crate::{Corpus, Error, Result, Tokenizer};

/// Gives one row: a model's training and settings, or the size of a corpus and the lengths of its documents.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Info {
    /// Lists the stop words and the widespread words that a model dropped instead.
    pub dropped: bool,
    /// Draws lengths, labels and word frequencies, or how training went.
    pub plot: PlotFile,
    /// How documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

/// What [`Info`] is asked about.
#[derive(Clone)]
pub enum Subject {
    /// A trained model, in a file or in memory.
    Model(ModelInput),
    /// Documents, unless it is a file that turns out to hold a model or an index.
    Documents(Documents),
}

/// What [`Info`] has opened and described.
pub enum Described {
    /// A model, whose [`describe`](Model::describe) and [`settings`](Model::settings) have the facts.
    Model(Arc<Model>),
    /// An index, all of whose file has been checked.
    Index(Box<SearchIndex>),
    /// The documents, as they were read.
    Corpus(Box<Corpus>),
}

impl Info {
    /// Describes `subject` in the outcome's row, and returns the model or the corpus that it
    /// opened.
    pub fn run(&self, subject: &Subject, context: &Context) -> Result<Outcome<Described>> {
        context.run(|task| {
            self.reading.check()?;
            let inputs = match subject {
                Subject::Model(model) => Vec::from_iter(model.file()),
                Subject::Documents(documents) => self.reading.files(documents),
            };
            let output = Output::for_rows(task, &inputs)?;
            self.plot.check(&inputs, None, task)?;
            task.use_no_engine();
            match subject {
                Subject::Model(model) => self.of_model(model, &output, task),
                Subject::Documents(documents) => match stored_among(documents)? {
                    Some((FileKind::Index, path)) => self.of_index(path, &output),
                    Some((_, path)) => self.of_model(&path.into(), &output, task),
                    None => self.of_documents(documents, &output, task),
                },
            }
        })
    }

    fn of_model(&self, input: &ModelInput, output: &Output, task: &Task) -> Result<Described> {
        let model = input.open()?;
        let drawn = self.plot.draw(task, || {
            let problem =
                "it has no word counts and no record of training, so there is nothing to plot";
            Figure::of_model(&model).ok_or_else(|| Error::input(input, problem))
        });
        match self.dropped {
            true => model::list_dropped(model.vocabulary(), output, task),
            false => model::describe(&model, output),
        }?;
        drawn.map(|()| Described::Model(model))
    }

    fn of_index(&self, path: &Path, output: &Output) -> Result<Described> {
        if self.dropped || self.plot.is_given() {
            let option = field(if self.dropped { "dropped" } else { "plot" });
            return Err(Error::setting(format!(
                "{option} does not go with an index"
            )));
        }
        let index = SearchIndex::open(path)?;
        let facts = index.describe()?;
        let word_lists = model::word_lists(&facts);
        output.write_record(&model::fields("index", &facts, &word_lists))?;
        Ok(Described::Index(index.into()))
    }

    fn of_documents(
        &self,
        documents: &Documents,
        output: &Output,
        task: &Task,
    ) -> Result<Described> {
        if self.dropped {
            return Err(Error::setting(format!(
                "{} goes with a model; a corpus keeps all of its words",
                field("dropped")
            )));
        }
        let corpus = self.reading.load(documents, task)?;
        task.end_progress();
        let drawn = self.plot.draw(task, || Figure::of_corpus(&corpus));
        describe_corpus(&corpus, output)?;
        drawn.map(|()| Described::Corpus(corpus.into()))
    }
}

/// The first source, if it is the file of a model or an index.
fn stored_among(documents: &Documents) -> Result<Option<(FileKind, &Path)>> {
    let Some(path) = documents.first().path() else {
        return Ok(None);
    };
    let kind = file_kind(path)?;
    let noun = match kind {
        FileKind::Model => "model",
        FileKind::Index => "index",
        FileKind::Corpus | FileKind::Other => return Ok(None),
    };
    if documents.sources().len() > 1 {
        let problem = format!("{} describes one {noun} at a time", command("info"));
        return Err(Error::setting(problem));
    }
    Ok(Some((kind, path)))
}

fn describe_corpus(corpus: &Corpus, output: &Output) -> Result<()> {
    // Reading the tokens checks them, so that `info` never vouches for a damaged file.
    let tokens = corpus.tokens()?.len();
    let mut lengths = Vec::from_iter(corpus.spans().map(|span| span.len()));
    lengths.sort_unstable();
    let length_at = |rank: usize| count(lengths.get(rank).copied().unwrap_or(0));
    let empty = lengths.partition_point(|&len| len == 0);
    let strip_quoted = corpus.reading().strip_quoted;
    let columns = Vec::from_iter(corpus.columns().iter().map(|column| column.name.as_str()));
    output.write_record(&[
        ("kind", Cell::Text("corpus")),
        ("documents", count(corpus.document_count())),
        ("empty_documents", count(empty)),
        ("tokens", count(tokens)),
        ("words", count(corpus.words().len())),
        ("median_tokens", length_at(lengths.len() / 2)),
        ("most_tokens", length_at(lengths.len().saturating_sub(1))),
        ("tokenizer", tokenizer(corpus.tokenizer())),
        ("word_order", Cell::Flag(corpus.has_word_order())),
        (
            "strip_quoted",
            strip_quoted.map_or(Cell::Missing, Cell::Flag),
        ),
        ("columns", Cell::Words(&columns)),
    ])
}

fn count(value: usize) -> Cell<'static> {
    Cell::Count(value as u64)
}

fn tokenizer(tokenizer: Tokenizer) -> Cell<'static> {
    Cell::Text(match tokenizer {
        Tokenizer::Unicode | Tokenizer::Unicode1 => "unicode",
        Tokenizer::Pretokenized => "pretokenized",
    })
}
