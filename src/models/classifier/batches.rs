//! Scoring documents a batch at a time, so that neither features nor scores are ever held whole.

use super::{Classifier, Predictions};
use crate::compute::slices::tiles;
use crate::models::Model;
use crate::store::Budget;
use crate::{Corpus, Engine, Event, Observer, Result};

/// The tokens and dense features of the documents that are embedded together. Each such part maps
/// the vocabulary and starts an engine anew, so it is larger than a batch.
const PART_CELLS: usize = 1 << 22;
/// The scores in one batch.
const BATCH_CELLS: usize = 1 << 19;

/// Takes the place of a batch's first document, and the batch's scores.
type ReceiveScores<'a> = &'a mut dyn FnMut(usize, Predictions) -> Result<()>;

impl Classifier {
    /// Hands on the [`raw_scores`](Self::raw_scores) of consecutive documents, in input order.
    pub(crate) fn raw_scores_in_batches(
        &self,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
        receive: ReceiveScores,
    ) -> Result<()> {
        let total = corpus.document_count();
        let dense_width = match &self.features {
            Model::TfIdf(_) => 0,
            dense => dense.width(),
        };
        // An empty document still has an id and a row.
        let sizes = corpus.spans().map(|span| span.len() + dense_width + 4);
        let batch_len = (BATCH_CELLS / self.classes.len()).max(1);
        for part in tiles(sizes, Budget::batch_len(PART_CELLS)) {
            let subset = (part.len() < total).then(|| corpus.subset(&Vec::from_iter(part.clone())));
            let subset = subset.transpose()?;
            // The part's own count of documents would start again each time.
            let progress = |event: Event<'_>| {
                observer.observe(match event {
                    Event::Inferred { .. } => Event::Inferred {
                        done: part.start,
                        total,
                    },
                    other => other,
                })
            };
            let documents = subset.as_ref().unwrap_or(corpus);
            let (rows, tokens) =
                (self.learner).features_of(&self.features, documents, engine, &progress)?;
            let rows = rows.to_sparse();
            for start in (0..part.len()).step_by(batch_len) {
                let end = part.len().min(start + batch_len);
                let batch = Predictions {
                    tokens: tokens[start..end].to_vec(),
                    scores: self.scores_of(&rows, start..end)?,
                };
                receive(part.start + start, batch)?;
                let done = part.start + end;
                observer.report(Event::Inferred { done, total })?;
            }
        }
        Ok(())
    }
}
