//! LSA and PCA as an [`Embedding`]: a document's vector is its coordinates on the components.

use super::Lsa;
use crate::models::embedding::{EmbedRun, Embedded, Embedding, ReceiveBatch};
use crate::models::facts::{Detail, Fact, Facts};
use crate::similarity::Metric;
use crate::{Corpus, Result, Vocabulary};

impl Embedding for Lsa {
    fn kind(&self) -> &'static str {
        Lsa::kind(self)
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.terms().vocabulary()
    }

    fn width(&self) -> usize {
        self.dimensions()
    }

    fn metrics(&self) -> &'static [Metric] {
        &[Metric::Cosine, Metric::Euclidean]
    }

    fn has_kernel(&self) -> bool {
        true
    }

    fn vector_of_nothing(&self) -> &'static str {
        match self.offsets[..] {
            [] => "the vector is zero",
            _ => "the vector is that of no words less the mean",
        }
    }

    fn embed(&self, corpus: &Corpus, run: &EmbedRun) -> Result<Embedded> {
        self.transform(corpus, run.engine, run.observer)
            .map(Embedded::from)
    }

    fn embed_in_batches(
        &self,
        corpus: &Corpus,
        run: &EmbedRun,
        receive: ReceiveBatch,
    ) -> Result<()> {
        self.transform_in_batches(corpus, run.engine, run.observer, &mut |batch| {
            receive(batch.into())
        })
    }

    fn describe(&self, detail: Detail) -> Result<Facts> {
        let shares = self.variance_shares();
        let mut facts = vec![
            ("dimensions", Fact::count(self.dimensions())),
            ("explained_variance", Fact::Number(shares.iter().sum())),
        ];
        facts.extend(self.terms().describe(detail)?);
        facts.extend([
            ("iterations", Fact::Count(self.training().iterations.into())),
            (
                "singular_values",
                Fact::Numbers(self.singular_values().to_vec()),
            ),
            ("explained_variance_ratio", Fact::Numbers(shares.to_vec())),
        ]);
        Ok(facts)
    }
}
