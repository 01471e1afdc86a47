//! Explaining one document: its topic shares, and the topic of each of its words.

mod marked_text;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::options::{Names, PlotFile, Reading, topic_cells, topic_headings};
use super::share_of::{ShareOf, WriteRow};
use super::wording::counted;
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::analysis::{Explanation, some_words};
use crate::formats::{Cell, RowFormat};
use crate::message::field;
use crate::models::topic::TopicModel;
use crate::plot::Figure;
use crate::{Corpus, Error, Result};

/// Gives one document's share of each topic, with the words that most likely came from that topic.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Explain {
    /// The document's id, which is needed where there are several.
    pub id: Option<String>,
    /// Gives a row for each known token, in order, instead of one for each topic.
    pub by_word: bool,
    /// The user's names for topics.
    pub names: Names,
    /// Draws the shares over the coloured text.
    pub plot: PlotFile,
    /// The table for people marks topics with a terminal's colours, and not with their numbers.
    #[serde(skip)]
    pub coloured: bool,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

/// What [`Explain`] finds.
#[derive(Debug, Clone, PartialEq)]
pub struct Explained {
    /// The document's id.
    pub id: String,
    /// The document as it was read, or the tokens of a prepared one.
    pub text: String,
    /// Its share of each topic.
    pub shares: Vec<f32>,
    /// The tokens that the model knows, in order.
    pub tokens: Vec<TokenTopic>,
}

/// The topic that one token most likely came from.
#[derive(Debug, Clone, PartialEq)]
pub struct TokenTopic {
    /// The token's bytes in the text.
    pub span: Range<usize>,
    /// The topic's number.
    pub topic: usize,
    /// How likely it is that the token came from that topic.
    pub probability: f64,
}

impl Explain {
    /// Explains one of `documents` by a topic model, and returns its shares with the likeliest
    /// topic of each known token.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        context: &Context,
    ) -> Result<Outcome<Explained>> {
        context.run(|task| {
            let (opened, output) =
                model.open_for_rows(documents, &self.reading, &self.names, &self.plot, task)?;
            let model = model.as_topics(&opened)?;
            let engine = task.engine()?;
            let reader = self.reading.reader().keeping_text();
            let mut corpus = reader.load_for_topics(model, documents, task)?;
            let document = self.choose(&mut corpus, task)?;
            let explanation = model.explain(&corpus, document, &engine, task)?;
            let id = &corpus.ids()[document];
            task.end_progress();

            let figure = || Ok(Figure::of_explanation(model, &explanation, id));
            let drawn = self.plot.draw(task, figure);
            self.write(model, &explanation, &output)?;
            if !explanation.dropped.is_empty() {
                let words = indexmap::IndexSet::<&str>::from_iter(explanation.dropped.clone());
                let words = some_words(&Vec::from_iter(words));
                let tokens = counted(explanation.dropped.len(), "token");
                task.say("dropped", format!("{tokens} of dropped topics: {words}"));
            }
            drawn.map(|()| Explained::new(id, explanation))
        })
    }

    /// The place of the document to explain.
    fn choose(&self, corpus: &mut Corpus, task: &Task) -> Result<usize> {
        match (&self.id, corpus.document_count()) {
            (Some(id), _) => {
                corpus.settle_ids(&[id], task)?;
                corpus.find(id)
            }
            (None, 1) => Ok(0),
            (None, all) => Err(Error::setting(format!(
                "there are {all} documents; choose one with {}",
                field("id")
            ))),
        }
    }

    fn write(&self, model: &TopicModel, explanation: &Explanation, output: &Output) -> Result<()> {
        if self.by_word {
            return write_words(model, explanation, output);
        }
        if output.format()? == RowFormat::Table {
            return marked_text::write(model, explanation, self.coloured, output);
        }
        let shares = &explanation.shares;
        let mut topics = Vec::from_iter(0..model.topic_count());
        topics.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
        ShareOf::Tokens.write_rows(output, &topic_fields(model), |write| {
            write_topics(model, explanation, &topics, usize::MAX, write)
        })
    }
}

impl Explained {
    fn new(id: &str, explanation: Explanation) -> Self {
        let tokens = explanation.words.into_iter().map(|word| TokenTopic {
            span: word.span,
            topic: word.topic,
            probability: word.probability,
        });
        Self {
            id: id.to_owned(),
            text: explanation.text,
            shares: explanation.shares,
            tokens: tokens.collect(),
        }
    }
}

fn topic_fields(model: &TopicModel) -> Vec<&'static str> {
    [topic_headings(model), &["share", "tokens", "words"]].concat()
}

/// A row for each of `topics`, with the `top` commonest of its words in the document.
fn write_topics(
    model: &TopicModel,
    explanation: &Explanation,
    topics: &[usize],
    top: usize,
    write: WriteRow,
) -> Result<()> {
    topics.iter().try_for_each(|&topic| {
        let (mut words, tokens): (Vec<&str>, Vec<usize>) =
            explanation.words_of(topic).into_iter().unzip();
        words.truncate(top);
        let mut cells = topic_cells(model, topic);
        cells.extend([
            Cell::Single(explanation.shares[topic]),
            Cell::Count(tokens.iter().sum::<usize>() as u64),
            Cell::Words(&words),
        ]);
        write(&cells)
    })
}

fn write_words(model: &TopicModel, explanation: &Explanation, output: &Output) -> Result<()> {
    let names = [&["text", "word"], topic_headings(model), &["probability"]].concat();
    output.write_rows(&names, |rows| {
        explanation.words.iter().try_for_each(|word| {
            let as_written = &explanation.text[word.span.clone()];
            let mut cells = vec![Cell::Text(as_written), Cell::Text(word.word)];
            cells.extend(topic_cells(model, word.topic));
            cells.push(Cell::Number(word.probability));
            rows.write(&cells)
        })
    })
}
