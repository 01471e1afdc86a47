//! Scoring a search against relevance judgements, with any kind of model.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Job;
use crate::analysis::{Ranker, TermRanker};
use crate::corpus::Exposure;
use crate::evaluate::{Judgements, RankingScores};
use crate::formats::Cell;
use crate::message::field;
use crate::tasks::exposure::{EXPOSURE_NAMES, exposure_cells, exposure_fields};
use crate::tasks::options::{FilePath, Measure, Saved, SideInput};
use crate::tasks::{Documents, ModelInput, Output};
use crate::{Error, Result};

/// The options of [`Evaluate`](super::Evaluate) for a search.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SearchTest {
    /// The queries, which are read as documents are. Serialised, they are a file's path.
    #[serde(with = "as_path")]
    pub queries: Option<Documents>,
    /// The relevance judgements: a query, a document and a grade in each row.
    pub qrels: Option<SideInput>,
    /// Gives each query's scores, a row for each.
    pub by_query: bool,
    /// The documents' vectors, if they were saved.
    #[serde(flatten)]
    pub saved: Saved,
    /// How a query and a document are compared.
    #[serde(flatten)]
    pub measure: Measure,
}

/// The scores of a search.
#[derive(Debug, Clone, PartialEq)]
pub struct SearchScores {
    /// The mean over the judged queries.
    pub mean: RankingScores,
    /// The scores of each judged query.
    pub queries: Vec<QueryScores>,
    /// Whether the model was trained on the documents.
    pub exposure: Exposure,
}

/// The scores of one query's ranking.
#[derive(Debug, Clone, PartialEq)]
pub struct QueryScores {
    /// The query's id.
    pub query: String,
    /// How well its relevant documents were ranked.
    pub scores: RankingScores,
}

impl SearchTest {
    pub(super) fn is_given(&self) -> bool {
        self.first_given().is_some()
    }

    pub(super) fn first_given(&self) -> Option<&'static str> {
        let fields = [
            ("queries", self.queries.is_some()),
            ("qrels", self.qrels.is_some()),
            ("by_query", self.by_query),
            ("vectors", self.saved.vectors.is_some()),
            ("metric", self.measure.metric.is_some()),
            ("weighting", self.measure.weighting.is_some()),
            ("word_similarity", self.measure.word_similarity.is_some()),
            ("word_neighbors", self.measure.word_neighbors.is_some()),
        ];
        fields
            .into_iter()
            .find_map(|(name, is_given)| is_given.then_some(name))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        let queries = self.queries.iter().flat_map(Documents::files);
        queries
            .chain(self.qrels.as_ref().and_then(SideInput::file))
            .chain(self.saved.vectors.as_deref())
            .chain(self.measure.files())
    }

    pub(super) fn check(&self, has_documents: bool) -> Result<()> {
        let is_whole = has_documents && self.queries.is_some() && self.qrels.is_some();
        match self.first_given() {
            Some(name) if !is_whole => Err(Error::setting(format!(
                "{} is for scoring a search, which needs documents, {} and {}",
                field(name),
                field("queries"),
                field("qrels")
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        job: &Job,
    ) -> Result<SearchScores> {
        let task = job.task;
        let queries = self.queries.as_ref().expect("a search has queries");
        let qrels = self.qrels.as_ref().expect("a search has judgements");
        documents.refuse_pipe_twice(queries)?;
        let opened = self.measure.open(model)?;
        let space = opened.space(1)?;
        let terms = self.saved.term_model(&space, task);
        let engine = task.engine_if(terms.is_none())?;
        let judgements = Judgements::from_table(&job.reading.side_table("qrels", qrels)?, task)?;
        let reader = job.reading.reader();
        let documents = opened.read("read", documents, reader.beside(queries), task)?;
        let queries = opened.read("queries", queries, reader.for_queries(), task)?;
        let queries = judgements.identify(queries, task)?;
        let judged = judgements.locate(&queries, &documents, task)?;
        let scored;
        let ranker: Box<dyn Ranker> = match terms {
            Some(model) => {
                let (ranker, places) = TermRanker::of_documents(model, &queries, &documents, task)?;
                scored = judged.score_terms(&ranker, &places, &engine, task)?;
                Box::new(ranker)
            }
            None => {
                let pairing = self
                    .saved
                    .pair(space, &queries, &documents, &engine, task)?;
                scored = judged.score(&pairing, &engine, task)?;
                Box::new(pairing)
            }
        };
        task.end_progress();
        let blank = scored
            .iter()
            .filter(|(query, _)| ranker.query_tokens()[*query] == 0)
            .count();
        if blank > 0 {
            task.warn(format!(
                "the model knows no word of {blank} of the judged queries{}, which score 0",
                opened.model.outside_dropped()
            ));
        }
        task.say("score", ranker.meaning_of_score());
        task.say("device", task.engine_name());

        let scores = SearchScores {
            mean: RankingScores::mean(scored.iter().map(|&(_, scores)| scores)),
            queries: Vec::from_iter(scored.iter().map(|&(query, scores)| QueryScores {
                query: judged.query_ids()[query].to_owned(),
                scores,
            })),
            // A model is commonly trained on the collection that it searches, so that draws no warning.
            exposure: opened.model.features().exposure(&documents)?,
        };
        match self.by_query {
            true => write_by_query(&scores, &job.output),
            false => write(&scores, &job.output),
        }?;
        Ok(scores)
    }
}

/// The fields after the average precision, whose mean has a name of its own.
const RANKING_NAMES: [&str; 3] = ["ndcg", "ndcg_at_10", "precision_at_10"];

fn ranking_cells(scores: RankingScores) -> [Cell<'static>; 3] {
    [scores.ndcg, scores.ndcg_at_10, scores.precision_at_10].map(Cell::Number)
}

fn write(scores: &SearchScores, output: &Output) -> Result<()> {
    let mut fields = vec![("map", Cell::Number(scores.mean.average_precision))];
    fields.extend(RANKING_NAMES.into_iter().zip(ranking_cells(scores.mean)));
    fields.push(("queries", Cell::Count(scores.queries.len() as u64)));
    fields.extend(exposure_fields(scores.exposure));
    output.write_record(&fields)
}

fn write_by_query(all: &SearchScores, output: &Output) -> Result<()> {
    let names = [
        &["query", "average_precision"][..],
        &RANKING_NAMES,
        &EXPOSURE_NAMES,
    ]
    .concat();
    output.write_rows(&names, |rows| {
        all.queries
            .iter()
            .try_for_each(|QueryScores { query, scores }| {
                let mut cells = vec![Cell::Text(query), Cell::Number(scores.average_precision)];
                cells.extend(ranking_cells(*scores));
                cells.extend(exposure_cells(all.exposure));
                rows.write(&cells)
            })
    })
}

/// Serialises documents that are one file as its path.
mod as_path {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

    use super::{Documents, FilePath};

    pub fn serialize<S: Serializer>(
        documents: &Option<Documents>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let Some(documents) = documents else {
            return serializer.serialize_none();
        };
        match Vec::from_iter(documents.files())[..] {
            [path] if documents.sources().len() == 1 => FilePath::new(path).serialize(serializer),
            _ => Err(ser::Error::custom(
                "only queries that are one file have a path",
            )),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Documents>, D::Error> {
        let path = Option::<FilePath>::deserialize(deserializer)?;
        Ok(path.as_deref().map(Documents::from))
    }
}
