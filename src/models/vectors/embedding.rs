//! Word vectors as an [`Embedding`]: a document's vector is the weighted mean of its words'.

use super::{DocumentVectors, WordVectors};
use crate::models::embedding::{EmbedRun, Embedded, Embedding, ReceiveBatch};
use crate::models::facts::{Detail, Fact, Facts};
use crate::similarity::Metric;
use crate::{Corpus, Result, Vocabulary};

impl Embedding for WordVectors {
    fn kind(&self) -> &'static str {
        WordVectors::kind(self)
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn width(&self) -> usize {
        self.dimensions()
    }

    fn metrics(&self) -> &'static [Metric] {
        &[Metric::Cosine, Metric::SoftCosine, Metric::Euclidean]
    }

    fn has_kernel(&self) -> bool {
        false
    }

    fn common_direction(&self) -> Option<&[f32]> {
        self.common_direction.as_deref()
    }

    fn embed(&self, corpus: &Corpus, run: &EmbedRun) -> Result<Embedded> {
        let terms = self.terms(corpus, run.weighting, run.weights_from)?;
        terms.means(0..corpus.document_count()).map(Embedded::from)
    }

    fn embed_in_batches(
        &self,
        corpus: &Corpus,
        run: &EmbedRun,
        receive: ReceiveBatch,
    ) -> Result<()> {
        let terms = self.terms(corpus, run.weighting, run.weights_from)?;
        terms.means_in_batches(corpus.document_count(), run.observer, |batch| {
            receive(batch.into())
        })
    }

    /// It also checks the stored vectors, which are else read only when they are needed.
    fn describe(&self, detail: Detail) -> Result<Facts> {
        self.verify()?;
        let mut facts = vec![("dimensions", Fact::count(self.dimensions()))];
        let Some(training) = self.training() else {
            return Ok(facts);
        };
        facts.push((
            "tokens",
            Fact::total(self.vocabulary.counts().iter().copied()),
        ));
        // An imported file does not record the rest.
        if let Some(last) = training.epochs.last() {
            facts.extend([
                ("documents", Fact::Count(training.documents)),
                ("trained_tokens", Fact::Count(last.tokens)),
                ("loss", Fact::Number(last.loss)),
            ]);
            let losses = training.epochs.iter().map(|epoch| epoch.loss);
            facts.extend(
                (detail == Detail::Full).then(|| ("curve", Fact::Numbers(losses.collect()))),
            );
        }
        Ok(facts)
    }
}

impl From<DocumentVectors> for Embedded {
    fn from(all: DocumentVectors) -> Self {
        Self {
            vectors: all.vectors.into(),
            tokens: all.tokens,
        }
    }
}
