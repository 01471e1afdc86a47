//! Ranking documents by their likeness to queries.

mod indexed;
mod notices;
mod rows;

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::options::{KeepColumns, Measure, Opened, Reading, Saved, exclusive, within};
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::analysis::{Hit, Queries, Query, Ranker, Searched, Snippets, Space, TermRanker};
use crate::formats::RowFormat;
use crate::message::field;
use crate::store::reserve_table;
use crate::{Corpus, Engine, Error, Result};
use rows::{HitRows, Kept};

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

/// What a search has at hand once its documents are read, or its index is open.
struct Searching<'a> {
    opened: &'a Opened<'a>,
    space: Space<'a>,
    searched: Searched<'a>,
    engine: &'a Engine,
    output: &'a Output<'a>,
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
        self.check(query)?;
        context.run(|task| {
            let output = Output::for_rows(task, &self.files(model, documents, query))?;
            if let Some(queries) = query.many() {
                documents.refuse_pipe_twice(queries)?;
            }
            let opened = self.measure.open(model)?;
            let space = opened.space(1)?;
            // Beside a classifier of the user's own embeddings, the vectors are the documents' own.
            let precomputed = opened.model.as_precomputed();
            let needs_own = precomputed.is_some_and(|model| model.given().is_none());
            let mut saved = self.saved.clone();
            let own = saved.vectors.take_if(|_| needs_own);
            let with_own = own.map(|path| documents.clone().with_vectors(&*path));
            let documents = with_own.as_ref().unwrap_or(documents);
            let terms = saved.term_model(&space, task);
            let engine = task.engine_if(terms.is_none())?;
            let corpus = self.read_documents(&opened, documents, query, task)?;
            let paged = corpus.paged()?;
            let searching = Searching {
                opened: &opened,
                space,
                searched: Searched::Read(&paged, &corpus),
                engine: &engine,
                output: &output,
            };
            self.answer(query, searching, task, |space, queries| {
                Ok(match terms {
                    Some(model) => {
                        Box::new(TermRanker::of_documents(model, queries, &corpus, task)?.0)
                    }
                    None => Box::new(saved.pair(space, queries, &corpus, &engine, task)?),
                })
            })
        })
    }

    fn check(&self, query: &QueryInput) -> Result<()> {
        within("top", self.top, 1..)?;
        if matches!(query, QueryInput::Text(text) if text.trim().is_empty()) {
            return Err(Error::setting("the query is empty"));
        }
        exclusive(&[("plain", self.plain), ("like", query.liked_id().is_some())])
    }

    /// Finds the hits and writes their rows. `ranker_for` is given the words that rank the documents.
    fn answer<'a>(
        &self,
        query: &QueryInput,
        searching: Searching<'a>,
        task: &Task,
        ranker_for: impl FnOnce(Space<'a>, &Corpus) -> Result<Box<dyn Ranker + 'a>>,
    ) -> Result<Vec<Vec<Hit>>> {
        let Searching {
            opened,
            space,
            searched,
            engine,
            output,
        } = searching;
        let documents = searched.documents();
        let kept = Kept::new(&self.keep_columns, documents, &self.reading)?;
        let (queries, liked) = self.read_queries(opened, query, searched, task)?;
        let ranking = queries.ranking();
        let names = query.names(ranking);
        let left_out = match liked {
            Some(_) => Vec::new(),
            None => space.left_out(ranking)?,
        };
        notices::describe(query, &queries, task);
        let hits_each = self.top.min(documents.document_count());
        let advice = format!("Lower {}, or give fewer queries at a time.", field("top"));
        let _memory = reserve_table::<Hit>(names.len(), hits_each, &advice)?;
        let ranker = ranker_for(space, ranking)?;
        let is_plain = !queries.each().iter().any(Query::has_operators);
        if query.many().is_none() && is_plain && ranker.query_tokens() == [0] {
            return Err(notices::no_known_word(names[0], &left_out, &opened.model));
        }
        say_left_out(&left_out, task);

        let hits = queries.search(&*ranker, self.top, liked, engine, task)?;
        task.end_progress();
        notices::warn_of_no_hits(&hits, &names, task);
        let rows = HitRows {
            // On a screen, one query's text would crowd the snippets out.
            has_query: query.many().is_some() || output.format()? != RowFormat::Table,
            queries: &names,
            documents,
            kept,
            snippets: Snippets::new(opened.model.vocabulary(), ranking, &documents.header)?,
        };
        rows.write(&hits, output, task)?;
        task.say("score", ranker.meaning_of_score());
        task.say("device", task.engine_name());
        output.say_written();
        Ok(hits)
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

    /// Reads the queries and their operators. If the query is one of the documents, it returns its place too.
    fn read_queries<'a>(
        &self,
        opened: &Opened,
        query: &QueryInput,
        searched: Searched<'a>,
        task: &Task,
    ) -> Result<(Queries<'a>, Option<usize>)> {
        let vocabulary = opened.model.vocabulary();
        let texts = match query {
            QueryInput::Text(text) => opened.read_texts(&[text], &self.reading)?,
            QueryInput::Many(queries) => {
                let reader = self.reading.reader().for_queries().keeping_text();
                opened.read("queries", queries, reader, task)?
            }
            QueryInput::Like(id) => {
                let documents = searched.documents();
                let liked = documents.find(id)?;
                return Ok((Queries::plain(documents.document(liked)?), Some(liked)));
            }
        };
        let queries = match query {
            _ if self.plain => Queries::plain(texts),
            QueryInput::Text(_) => Queries::parse_typed(texts, vocabulary, searched, task)?,
            _ => Queries::parse(texts, vocabulary, searched, task)?,
        };
        Ok((queries, None))
    }
}
