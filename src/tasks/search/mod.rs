//! Ranking documents by their likeness to queries.

mod notices;

use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::options::{KeepColumns, Measure, Opened, Reading, Saved, exclusive, within};
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::analysis::{Hit, Queries, Query, Snippets};
use crate::corpus::Column;
use crate::formats::{Cell, RowFormat};
use crate::{Corpus, Result};

pub(super) use notices::say_left_out;

/// Finds the documents nearest to each query. Its rows have `query`, `rank`, `id`, `score` and,
/// if the documents have their text, `snippet`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Search {
    /// Reads queries as prose, with no operators.
    pub plain: bool,
    /// The most hits for each query.
    pub top: usize,
    /// The input's columns that the rows carry.
    pub keep_columns: KeepColumns,
    /// The documents' vectors, if they were saved.
    #[serde(flatten)]
    pub saved: Saved,
    /// How a query and a document are compared.
    #[serde(flatten)]
    pub measure: Measure,
    /// How the documents and the queries are read.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            plain: false,
            top: 10,
            keep_columns: KeepColumns::default(),
            saved: Saved::default(),
            measure: Measure::default(),
            reading: Reading::default(),
        }
    }
}

/// What a [`Search`] looks for. A string converts into it.
#[derive(Debug, Clone, PartialEq)]
pub enum QueryInput {
    /// One query: words, `prefix*`, `"a phrase"`, `-excluded`, `AND`, `OR`, `NOT` and brackets.
    Text(String),
    /// A query for each of these documents, which the rows name by its id.
    Many(Documents),
    /// The searched document with this id, which is itself no hit.
    Like(String),
}

impl From<&str> for QueryInput {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl QueryInput {
    fn many(&self) -> Option<&Documents> {
        match self {
            Self::Many(queries) => Some(queries),
            Self::Text(_) | Self::Like(_) => None,
        }
    }

    fn liked_id(&self) -> Option<&str> {
        match self {
            Self::Like(id) => Some(id),
            Self::Text(_) | Self::Many(_) => None,
        }
    }

    /// What rows and notices call each of the queries that were read from it.
    fn names<'a>(&'a self, queries: &'a Corpus) -> Vec<&'a str> {
        match self {
            Self::Text(text) => vec![text],
            Self::Many(_) | Self::Like(_) => queries.ids().iter().collect(),
        }
    }
}

impl Search {
    /// Ranks `documents` for `query` by their vectors under `model`, and returns each query's hits,
    /// the best first.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        query: &QueryInput,
        context: &Context,
    ) -> Result<Outcome<Vec<Vec<Hit>>>> {
        within("top", self.top, 1..)?;
        exclusive(&[("plain", self.plain), ("like", query.liked_id().is_some())])?;
        context.run(|task| {
            let output = Output::for_rows(task, &self.files(model, documents, query))?;
            if let Some(queries) = query.many() {
                documents.refuse_pipe_twice(queries)?;
            }
            let opened = self.measure.open(model)?;
            let space = opened.space(1)?;
            let engine = task.engine()?;
            let corpus = self.read_documents(&opened, documents, query, task)?;
            let kept = self.keep_columns.of(&corpus, &self.reading)?;

            let liked = query.liked_id().map(|id| corpus.find(id)).transpose()?;
            let queries = self.read_queries(&opened, query, &corpus, task)?;
            let ranking = queries.ranking();
            let names = query.names(ranking);
            let left_out = match liked {
                Some(_) => Vec::new(),
                None => space.left_out(ranking)?,
            };
            notices::describe(query, &queries, task);
            let pairing = self.saved.pair(space, ranking, &corpus, &engine, task)?;
            let is_plain = !queries.each().iter().any(Query::has_operators);
            if query.many().is_none() && is_plain && pairing.tokens() == [0] {
                return Err(notices::no_known_word(names[0], &left_out));
            }
            say_left_out(&left_out, task);

            let hits = queries.search(&pairing, self.top, liked, &engine, task)?;
            task.end_progress();
            notices::warn_of_no_hits(&hits, &names, task);
            let rows = HitRows {
                // On a screen, one query's text would crowd the snippets out.
                has_query: query.many().is_some() || output.format()? != RowFormat::Table,
                queries: &names,
                corpus: &corpus,
                kept: &kept,
                snippets: Snippets::new(opened.model.vocabulary(), ranking, &corpus)?,
            };
            rows.write(&hits, &output)?;
            task.say("score", pairing.metric().meaning_of_score());
            task.say("device", task.engine_name());
            output.say_written();
            Ok(hits)
        })
    }

    fn files<'a>(
        &'a self,
        model: &'a ModelInput,
        documents: &'a Documents,
        query: &'a QueryInput,
    ) -> Vec<&'a Path> {
        let mut files = self.reading.files(documents);
        files.extend(model.file());
        files.extend(query.many().into_iter().flat_map(Documents::files));
        files.extend(self.saved.vectors.as_deref());
        files.extend(self.measure.files());
        files
    }

    fn read_documents(
        &self,
        opened: &Opened,
        documents: &Documents,
        query: &QueryInput,
        task: &Task,
    ) -> Result<Corpus> {
        let reader = self.reading.reader().keeping_text();
        let reader = query.many().map_or(reader, |second| reader.beside(second));
        let mut corpus = opened.read("read", documents, reader, task)?;
        corpus.settle_ids(query.liked_id().as_slice(), task)?;
        Ok(corpus)
    }

    /// Reads the queries and their operators, for a search of `corpus`.
    fn read_queries<'a>(
        &self,
        opened: &Opened,
        query: &QueryInput,
        corpus: &'a Corpus,
        task: &Task,
    ) -> Result<Queries<'a>> {
        let vocabulary = opened.model.vocabulary();
        let texts = match query {
            QueryInput::Text(text) => opened.read_texts(&[text], &self.reading)?,
            QueryInput::Many(queries) => {
                let reader = self.reading.reader().for_queries().keeping_text();
                opened.read("queries", queries, reader, task)?
            }
            QueryInput::Like(id) => corpus.subset(&[corpus.find(id)?])?,
        };
        match query {
            QueryInput::Text(_) if !self.plain => {
                Queries::parse_typed(texts, vocabulary, corpus, task)
            }
            QueryInput::Many(_) if !self.plain => Queries::parse(texts, vocabulary, corpus, task),
            _ => Queries::plain(texts, vocabulary, corpus),
        }
    }
}

/// What the row of a hit shows beside its rank and its score.
struct HitRows<'a> {
    /// Whether rows start with the query's name.
    has_query: bool,
    queries: &'a [&'a str],
    corpus: &'a Corpus,
    kept: &'a [&'a Column],
    snippets: Option<Snippets<'a>>,
}

impl HitRows<'_> {
    fn write(&self, hits: &[Vec<Hit>], output: &Output) -> Result<()> {
        let skipped = usize::from(!self.has_query);
        let mut names = vec!["query", "rank", "id", "score"];
        names.extend(self.kept.iter().map(|column| column.name.as_str()));
        names.extend(self.snippets.is_some().then_some("snippet"));
        output.write_rows(&names[skipped..], |rows| {
            for (query, hits) in hits.iter().enumerate() {
                let snippet = |hit: &Hit| Some(self.snippets.as_ref()?.of(query, hit.document));
                let passages: Vec<Option<String>> = hits.par_iter().map(snippet).collect();
                for ((hit, passage), rank) in hits.iter().zip(&passages).zip(1..) {
                    let mut cells = vec![
                        Cell::Text(self.queries[query]),
                        Cell::Count(rank),
                        Cell::Text(&self.corpus.ids()[hit.document]),
                        match hit.score.is_nan() {
                            true => Cell::Missing,
                            false => Cell::Single(hit.score as f32),
                        },
                    ];
                    let texts = self.kept.iter().map(|column| &column.values[hit.document]);
                    cells.extend(texts.chain(passage.as_deref()).map(Cell::Text));
                    rows.write(&cells[skipped..])?;
                }
            }
            Ok(())
        })
    }
}
