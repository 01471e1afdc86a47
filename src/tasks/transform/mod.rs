//! Turning documents into a model's vectors, or into points on a map.

mod rows;
mod sparse;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::rows::DocumentRows;
use super::options::{KeepColumns, Measure, Names, Reading};
use super::wording::counted;
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::analysis::Map;
use crate::message::{field, field_is};
use crate::models::tfidf::TfIdf;
use crate::models::vectors::Weighting;
use crate::models::{EmbedRun, Embedded, Model};
use crate::similarity::Rows;
use crate::{Error, Result};

const MAP_DIMENSIONS: usize = 2;

/// Gives each document a vector, in input order. Its rows have `id`, `tokens` and `vector`, and
/// `dropped_tokens` if topics were dropped from the model.
///
/// Rows that go to a file or the stream are written a batch at a time. Where they are kept, the outcome's
/// table has no `vector`, and the result has all of them as one matrix.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Transform {
    /// Gives two coordinates for each document instead.
    pub map: Option<Map>,
    /// The user's names for topics, which go into the names of the columns.
    pub names: Names,
    /// The weighting of word vectors, which is by default the model's own, and the distance on a map.
    #[serde(flatten)]
    pub measure: Measure,
    /// The input's columns that the rows carry.
    pub keep_columns: KeepColumns,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

/// What [`Transform`] makes.
pub struct Transformed {
    /// How many of each document's tokens the model knows.
    pub tokens: Vec<usize>,
    /// A row for each document, sparse for TF-IDF. None if the rows went to a file or the stream.
    pub vectors: Option<Rows>,
    layout: Layout,
}

impl Transformed {
    /// What each place of a vector stands for: a topic, a dimension or a term.
    pub fn column_names(&self) -> Vec<String> {
        self.layout.column_names()
    }
}

/// What the vectors are of.
struct Layout {
    model: Arc<Model>,
    is_map: bool,
}

impl Layout {
    /// The model, if the vectors are sparse and have a place for each of its terms.
    fn terms(&self) -> Option<&TfIdf> {
        match self.model.features() {
            Model::TfIdf(model) if !self.is_map => Some(model),
            _ => None,
        }
    }

    fn column_names(&self) -> Vec<String> {
        let numbered = |width| (0..width).map(|at| format!("dimension_{at}")).collect();
        let width = self.model.width();
        if self.is_map {
            return numbered(MAP_DIMENSIONS);
        }
        if let Some(model) = self.terms() {
            return (0..width).map(|at| model.term(at).into_owned()).collect();
        }
        match self.model.embedding().column_names() {
            names if names.is_empty() => numbered(width),
            names => names,
        }
    }

    fn has_kernel(&self) -> bool {
        self.model.has_kernel() || self.is_map
    }

    fn vector_of_nothing(&self) -> &'static str {
        match self.is_map {
            true => "the vector is zero",
            false => self.model.embedding().vector_of_nothing(),
        }
    }
}

impl Transform {
    /// Turns `documents` into vectors under `model`, and returns their counts of known tokens, with
    /// the vectors unless those went to a file or the stream.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        context: &Context,
    ) -> Result<Outcome<Transformed>> {
        context.run(|task| {
            let mut inputs = self.reading.files(documents);
            inputs.extend(self.measure.files());
            inputs.extend(self.names.file());
            inputs.extend(model.file());
            let output = Output::new(task, &inputs)?;
            self.check(&output)?;
            let transformed = self.transform(model, documents, &output, task)?;
            output.say_written();
            Ok(transformed)
        })
    }

    fn check(&self, output: &Output) -> Result<()> {
        if !is_matrix(output) {
            output.format()?;
        } else if self.keep_columns.is_given() {
            return Err(Error::setting(format!(
                "a .npy or .mtx file holds only numbers; use .csv or .jsonl with {}",
                field("keep_columns")
            )));
        }
        let has_metric = self.measure.metric.is_some() || self.measure.is_about_words();
        if has_metric && self.map != Some(Map::Mds) {
            let problem = format!("a metric goes with {}", field_is("map", "mds"));
            return Err(Error::setting(problem));
        }
        Ok(())
    }

    fn transform(
        &self,
        model: &ModelInput,
        documents: &Documents,
        output: &Output,
        task: &Task,
    ) -> Result<Transformed> {
        let mut opened = self.measure.open(model)?;
        self.names.give_to(&mut opened.model, &self.reading, task)?;
        let space = opened.space(1)?;
        let layout = Layout {
            model: Arc::clone(&opened.model),
            is_map: self.map.is_some(),
        };
        if output.is_matrix_market() && layout.terms().is_none() {
            return Err(Error::setting(
                ".mtx is for TF-IDF's sparse vectors; write these as .npy",
            ));
        }
        let engine = task.engine_if(layout.has_kernel())?;
        let corpus = opened.read("read", documents, self.reading.reader(), task)?;
        let rows = DocumentRows {
            output,
            corpus: &corpus,
            kept: self.keep_columns.of(&corpus, &self.reading)?,
            with_dropped: (opened.model.has_dropped_topics())
                .then(|| space.known_tokens(&corpus))
                .transpose()?,
        };
        let weighting = match opened.model.features() {
            Model::Vectors(model) if !layout.is_map => {
                self.measure.weighting.unwrap_or(model.weighting())
            }
            _ => space.weighting(),
        };
        let run = EmbedRun {
            engine: &engine,
            observer: task,
            weighting,
            weights_from: &corpus,
        };

        let embedding = opened.model.embedding();
        let embed_all = || match self.map {
            Some(map) => Ok(space
                .map(map, &corpus, task.options.seed, &engine, task)?
                .into()),
            None => embedding.embed(&corpus, &run),
        };
        let mut bytes = corpus.footprint(size_of::<usize>());
        let is_whole = output.is_kept() || (layout.terms().is_some() && is_matrix(output));
        if is_whole && !layout.is_map {
            let size = opened.model.vectors_size(&corpus)?;
            bytes += size.bytes() + size.bytes_to_make();
        }
        let _memory = corpus.reserve("transforming", bytes)?;
        let mut vectors = None;
        let tokens = if output.is_kept() {
            let all: Embedded = embed_all()?;
            vectors = Some(all.vectors);
            rows.write_without_vectors(all.tokens)
        } else if let Some(model) = layout.terms() {
            match is_whole {
                true => rows.write_sparse_matrix(embed_all()?),
                false => rows.write_terms(model, task),
            }
        } else {
            rows.write_dense(layout.column_names(), |receive| match layout.is_map {
                true => receive(embed_all()?),
                false => embedding.embed_in_batches(&corpus, &run, receive),
            })
        }?;
        task.end_progress();

        let transformed = Transformed {
            tokens,
            vectors,
            layout,
        };
        summarise(&transformed, weighting, &rows, task);
        Ok(transformed)
    }
}

/// Whether the file holds only the vectors, with no `id` and no `tokens`.
fn is_matrix(output: &Output) -> bool {
    output.is_npy() || output.is_matrix_market()
}

fn summarise(transformed: &Transformed, weighting: Weighting, rows: &DocumentRows, task: &Task) {
    let output = rows.output;
    let Transformed { tokens, layout, .. } = transformed;
    let known = counted(tokens.iter().sum::<usize>(), "token");
    if layout.model.as_precomputed().is_none() {
        task.say("known", format!("{known} by the model"));
    }
    let lack = format!("no known word{}", layout.model.outside_dropped());
    if let Some(with_dropped) = &rows.with_dropped {
        let all: usize = with_dropped.iter().sum();
        let dropped = counted(all.saturating_sub(tokens.iter().sum()), "more token");
        task.say(
            "dropped",
            format!("{dropped}, which went to dropped topics"),
        );
    }
    let empty = tokens.iter().filter(|&&tokens| tokens == 0).count();
    let documents = counted(empty, "document");
    if empty > 0 && is_matrix(output) {
        task.warn(format!(
            "the matrix has rows of zeros for {documents} with {lack}; leave those out of any mean"
        ));
    } else if empty > 0 {
        let vector = layout.vector_of_nothing();
        task.say(
            "empty",
            format!("{documents} with {lack}: tokens is 0, and {vector}"),
        );
    }
    if let (Model::Vectors(model), Weighting::Tfidf) = (layout.model.features(), weighting) {
        let source = match model.has_document_counts() {
            true => "the training text",
            false => "these documents",
        };
        task.say("weights", format!("TF-IDF, by {source}"));
    }
    if layout.has_kernel() {
        task.say("device", task.engine_name());
    }
}
