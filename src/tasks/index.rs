//! Storing documents with a model and their vectors, so that a search need not read them again.

use serde::{Deserialize, Serialize};

use super::options::{Measure, Reading};
use super::paths::unnamed;
use super::wording::counted;
use super::{Context, Documents, ModelInput, Outcome};
use crate::Result;
use crate::analysis::SearchIndex;
use crate::models::vectors::Weighting;
use crate::similarity::Metric;

/// Writes the `.sli` file that [`Search::run_on_index`](super::Search::run_on_index) takes. It holds
/// the model, the documents' vectors, and their ids, columns and text.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Index {
    /// The metric that it ranks by. When unset, it is the model's own.
    pub metric: Option<Metric>,
    /// How word vectors are weighted in a document. TF-IDF when unset.
    pub weighting: Option<Weighting>,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Index {
    /// Indexes `documents` under `model`, into the context's output.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        context: &Context,
    ) -> Result<Outcome<()>> {
        context.run(|task| {
            let mut files = self.reading.files(documents);
            files.extend(model.file());
            let path = task
                .stored_path("sli", &files)?
                .ok_or_else(|| unnamed("sli"))?;
            let measure = Measure {
                metric: self.metric,
                weighting: self.weighting,
                ..Default::default()
            };
            let opened = measure.open(model)?;
            let space = opened.space(1)?;
            SearchIndex::check_storable(&space)?;
            let engine = task.engine_if(opened.model.features().embedding().has_kernel())?;
            let reader = self.reading.reader().keeping_text();
            let mut corpus = opened.read("read", documents, reader, task)?;
            corpus.settle_ids(&[], task)?;
            let pretokenized = self.reading.pretokenized;
            let ranked = SearchIndex::write(path, &space, &corpus, pretokenized, &engine, task)?;
            task.end_progress();
            if ranked < corpus.document_count() {
                let empty = counted(corpus.document_count() - ranked, "document");
                task.say(
                    "empty",
                    format!(
                        "{empty} with no known word{}, which only operators find",
                        opened.model.outside_dropped()
                    ),
                );
            }
            let seconds = task.began.elapsed().as_secs_f64();
            task.say("wrote", format!("{} in {seconds:.2} s", path.display()));
            Ok(())
        })
    }
}
