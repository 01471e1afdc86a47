//! TF-IDF as an [`Embedding`]: a document's vector is the sparse weights of its terms.

use super::TfIdf;
use crate::models::embedding::{EmbedRun, Embedded, Embedding};
use crate::models::facts::{Detail, Fact, Facts};
use crate::similarity::Metric;
use crate::{Corpus, Result, Vocabulary};

impl Embedding for TfIdf {
    fn kind(&self) -> &'static str {
        TfIdf::kind(self)
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn width(&self) -> usize {
        self.term_count()
    }

    fn metrics(&self) -> &'static [Metric] {
        &[Metric::Cosine, Metric::SoftCosine, Metric::Euclidean]
    }

    fn has_kernel(&self) -> bool {
        false
    }

    fn embed(&self, corpus: &Corpus, _: &EmbedRun) -> Result<Embedded> {
        let all = self.transform(corpus)?;
        Ok(Embedded {
            vectors: all.vectors.into(),
            tokens: all.tokens,
        })
    }

    fn describe(&self, _: Detail) -> Result<Facts> {
        let mut facts = vec![
            ("documents", Fact::Count(self.documents())),
            (
                "tokens",
                Fact::total(self.vocabulary.counts().iter().copied()),
            ),
            ("terms", Fact::count(self.term_count())),
        ];
        facts.extend(
            self.bm25
                .map(|bm25| ("mean_length", Fact::Number(bm25.mean_length))),
        );
        Ok(facts)
    }
}
