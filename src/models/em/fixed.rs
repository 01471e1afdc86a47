//! The E-step against a trained model's topics.

use super::{Em, Evidence, Rule, TopicCounts, Weighting};
use crate::corpus::Counts;
use crate::models::topic::TopicModel;
use crate::{Engine, Observer, Result};

pub(crate) struct FixedTopics<'a> {
    model: &'a TopicModel,
    counts: TopicCounts<'a>,
    em: Em,
}

impl<'a> FixedTopics<'a> {
    pub fn start(model: &'a TopicModel, engine: &Engine, observer: &dyn Observer) -> Result<Self> {
        Ok(Self {
            model,
            counts: TopicCounts::fixed(model),
            em: Em::start(model.topic_count(), false, engine, observer)?,
        })
    }

    /// pLSI's folding-in. It fills documents x topics with expected counts.
    pub fn fold_in(&mut self, documents: &Counts, tempering: f64, cells: &mut [f32]) -> Result<()> {
        let mut row = vec![0.0; self.model.topic_count()];
        let weighting = Weighting::Power(tempering);
        self.em.load(documents.clone());
        self.em
            .expect(&self.rule(&row, weighting, weighting), &self.counts)?;
        let documents = self.em.documents()?;
        for (document, cells) in cells.chunks_mut(row.len()).enumerate() {
            documents.write(document, &mut row);
            cells
                .iter_mut()
                .zip(&row)
                .for_each(|(to, &n)| *to = n as f32);
        }
        Ok(())
    }

    /// A lower bound on ln p(documents | topics, alpha). The topics are taken as given, so their
    /// prior is not charged to the documents.
    pub fn bound(&mut self, documents: Counts, alpha: &[f64]) -> Result<f64> {
        self.em.load(documents);
        let rule = self.rule(alpha, Weighting::Digamma, Weighting::Power(1.0));
        let logs = self.em.expect(&rule, &self.counts)?;
        Ok(logs.of_words() + Evidence::of_documents(&mut self.em, alpha)?.log)
    }

    fn rule<'b>(&self, alpha: &'b [f64], documents: Weighting, words: Weighting) -> Rule<'b> {
        Rule {
            alpha,
            documents,
            beta: self.model.beta(),
            words,
            warm: false,
            most_passes: 200,
            tolerance: 1e-4,
        }
    }
}
