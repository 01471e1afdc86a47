//! A topic model as an [`Embedding`]: a document's vector is its topic shares.

use super::{Shares, TopicModel};
use crate::models::embedding::{EmbedRun, Embedded, Embedding, ReceiveBatch};
use crate::models::facts::{Detail, Fact, Facts};
use crate::similarity::Metric;
use crate::{Corpus, Result, Vocabulary};

impl Embedding for TopicModel {
    fn kind(&self) -> &'static str {
        self.family.kind()
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn width(&self) -> usize {
        self.topic_count()
    }

    fn metrics(&self) -> &'static [Metric] {
        use Metric::*;
        &[JensenShannon, Hellinger, KullbackLeibler, Cosine, Euclidean]
    }

    fn has_kernel(&self) -> bool {
        true
    }

    fn column_names(&self) -> Vec<String> {
        TopicModel::column_names(self)
    }

    fn vector_of_nothing(&self) -> &'static str {
        match self.prevalence_formula() {
            Some(_) => "the shares are the prior's, given any columns of the formula",
            None => "the shares are the model's average",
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
        self.transform_in_batches(corpus, run.engine, run.observer, |batch| {
            receive(batch.into())
        })
    }

    fn describe(&self, detail: Detail) -> Result<Facts> {
        let training = &self.training;
        let method = training.method.map_or("em".to_owned(), |method| {
            format!("{method:?}").to_lowercase()
        });
        let curve = Vec::from_iter(training.curve.iter().map(|&(_, value)| value));
        let mut facts = vec![
            ("method", Fact::Text(method)),
            ("topics", Fact::count(self.topic_count())),
            ("documents", Fact::Count(training.documents)),
            ("empty_documents", Fact::Count(training.empty_documents)),
            ("tokens", Fact::Count(training.tokens)),
            ("iterations", Fact::Count(training.iterations.into())),
            ("seed", Fact::Count(training.seed)),
            (
                self.objective(),
                curve.last().copied().map_or(Fact::Missing, Fact::Number),
            ),
        ];
        let samples = training.averaged_samples;
        facts.extend(samples.map(|samples| ("averaged_samples", Fact::Count(samples.into()))));
        facts.extend(self.family.describe(training));
        facts.extend(self.describe_edits());
        if self.has_names() {
            let names =
                (0..self.topic_count()).map(|topic| self.topic_name(topic).unwrap_or_default());
            let shown = names.filter(|name| detail == Detail::Full || !name.is_empty());
            facts.push(("names", Fact::Words(shown.map(str::to_owned).collect())));
        }
        let seeded = training.seed_counts.topic_count();
        facts.extend((seeded > 0).then_some(("seeded_topics", Fact::count(seeded))));
        if let Some(search) = self.search().filter(|_| detail == Detail::Full) {
            let sizes = search.sizes.iter().map(|&(_, topics)| topics as f64);
            facts.push(("topics_by_round", Fact::Numbers(sizes.collect())));
        }
        facts.extend((detail == Detail::Full).then_some(("curve", Fact::Numbers(curve))));
        Ok(facts)
    }
}

impl From<Shares> for Embedded {
    fn from(all: Shares) -> Self {
        Self {
            vectors: all.shares.into(),
            tokens: all.tokens,
        }
    }
}
