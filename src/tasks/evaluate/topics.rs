//! Scoring topics on documents, by perplexity, the variational bound and coherence.

use serde::{Deserialize, Serialize};

use super::Job;
use crate::corpus::Exposure;
use crate::evaluate::{self, Coherence, CoherenceOptions, Perplexity};
use crate::formats::Cell;
use crate::message::field;
use crate::models::topic::TopicModel;
use crate::plot::Figure;
use crate::tasks::coherence::{
    COHERENCE_NAMES, coherence_cells, missing_words, warn_of_missing_words, warn_of_no_word_order,
};
use crate::tasks::exposure::{EXPOSURE_NAMES, exposure_cells, exposure_fields, note_exposure};
use crate::tasks::options::{exclusive, topic_cells, topic_headings};
use crate::tasks::wording::corpus_size;
use crate::tasks::{Documents, Output, Task};
use crate::{Corpus, Engine, Error, Result};

/// The options of [`Evaluate`](super::Evaluate) for a topic model.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TopicTest {
    /// The scores to work out. With none, it is all of them.
    pub scores: Vec<TopicScore>,
    /// Gives each topic's coherence, a row for each.
    pub by_topic: bool,
    /// How many words and how wide a window coherence counts.
    #[serde(flatten)]
    pub coherence: CoherenceOptions,
}

/// A score of a topic model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum TopicScore {
    /// By document completion
    Perplexity,
    /// LDA's variational bound, or the Laplace approximation of a CTM or an STM
    Bound,
    /// UMass, UCI, NPMI and C_v, with diversity and exclusivity
    Coherence,
}

/// A topic model's scores. One that was not asked for is `None`.
#[derive(Debug, Clone, PartialEq)]
pub struct TopicScores {
    /// The perplexity by document completion.
    pub perplexity: Option<Perplexity>,
    /// The variational lower bound on the log-likelihood for each token, if the model has one.
    pub bound: Option<f64>,
    /// The coherence of each topic's top words.
    pub coherence: Option<Coherence>,
    /// Each topic's [`exclusivity`](TopicModel::exclusivity), which comes with coherence.
    pub exclusivity: Option<Vec<f64>>,
    /// Whether the model was trained on the documents.
    pub exposure: Exposure,
}

impl TopicTest {
    pub(super) fn chooses_scores(&self) -> bool {
        self.by_topic || !self.scores.is_empty()
    }

    /// Whether `scores` names one that takes a model's probabilities.
    pub(super) fn names_a_fit(&self) -> bool {
        self.scores
            .iter()
            .any(|&score| score != TopicScore::Coherence)
    }

    pub(super) fn check(&self) -> Result<()> {
        exclusive(&[
            ("by_topic", self.by_topic),
            ("scores", !self.scores.is_empty()),
        ])?;
        self.coherence.check()
    }

    fn wants(&self, score: TopicScore) -> bool {
        match self.by_topic {
            true => score == TopicScore::Coherence,
            false => self.scores.is_empty() || self.scores.contains(&score),
        }
    }

    fn wants_a_fit(&self) -> bool {
        self.wants(TopicScore::Perplexity) || self.wants(TopicScore::Bound)
    }

    pub(super) fn run(
        &self,
        model: &TopicModel,
        documents: &Documents,
        job: &Job,
    ) -> Result<TopicScores> {
        let task = job.task;
        if job.plot.is_given() && !self.wants(TopicScore::Coherence) {
            return Err(Error::setting(format!(
                "{} draws each topic's coherence, which {} leaves out",
                field("plot"),
                field("scores")
            )));
        }
        let engine = task.engine_if(self.wants_a_fit())?;
        let corpus = job.reading.load_for(model, documents, task)?;
        task.say("read", corpus_size(&corpus));
        let scores = self.measure(model, &corpus, &engine, task)?;
        task.end_progress();
        if !task.engine_name().is_empty() {
            task.say("device", task.engine_name());
        }
        let mut drawn = Ok(());
        if let Some(coherence) = &scores.coherence {
            drawn = job
                .plot
                .draw(task, || Ok(Figure::of_coherence(model, coherence)));
            warn_of_no_word_order(&corpus, task);
            warn_of_missing_words(coherence, task);
        }
        let by_topic = scores.coherence.as_ref().zip(scores.exclusivity.as_deref());
        match by_topic.filter(|_| self.by_topic) {
            Some((coherence, exclusivity)) => write_by_topic(
                Some((model, exclusivity)),
                coherence,
                scores.exposure,
                &job.output,
            ),
            None => job
                .output
                .write_record(&self.fields(model, &corpus, &scores)),
        }?;
        drawn.map(|()| scores)
    }

    pub(super) fn run_on_words(
        &self,
        topics: &[Vec<&str>],
        documents: &Documents,
        job: &Job,
    ) -> Result<Coherence> {
        let task = job.task;
        task.use_no_engine();
        let corpus = job.reading.load(documents, task)?;
        task.say("read", corpus_size(&corpus));
        let coherence = self.coherence.of_words(topics, &corpus)?;
        task.end_progress();
        warn_of_no_word_order(&corpus, task);
        warn_of_missing_words(&coherence, task);
        write_by_topic(None, &coherence, Exposure::Unknown, &job.output)?;
        Ok(coherence)
    }

    fn measure(
        &self,
        model: &TopicModel,
        corpus: &Corpus,
        engine: &Engine,
        task: &Task,
    ) -> Result<TopicScores> {
        let coherence = self
            .wants(TopicScore::Coherence)
            .then(|| self.coherence.of_model(model, corpus));
        let mut scores = TopicScores {
            perplexity: None,
            bound: None,
            exclusivity: coherence.is_some().then(|| model.exclusivity()),
            coherence: coherence.transpose()?,
            exposure: model.exposure(corpus)?,
        };
        // Coherence is commonly measured on the training text, so that draws no warning.
        if self.wants_a_fit() {
            note_exposure(scores.exposure, task);
            if model.has_dropped_topics() {
                let note = "the fit is that of all words, so dropped topics count toward it";
                task.say("edited", note);
            }
        }
        if self.wants(TopicScore::Perplexity) {
            let seed = task.options.seed;
            scores.perplexity = Some(evaluate::perplexity(model, corpus, seed, engine, task)?);
        }
        if self.wants(TopicScore::Bound) {
            scores.bound = evaluate::bound(model, corpus, engine, task)?;
            if scores.bound.is_none() {
                task.say("bound", "pLSI has no priors, and so no variational bound");
            } else if model.logistic_normal().is_some() {
                task.say(
                    "bound",
                    "Laplace's approximation, as in R's stm; it is not strictly a bound",
                );
            }
        }
        Ok(scores)
    }

    fn fields(
        &self,
        model: &TopicModel,
        corpus: &Corpus,
        scores: &TopicScores,
    ) -> Vec<(&'static str, Cell<'static>)> {
        let mut fields = vec![
            ("topics", Cell::Count(model.topic_count() as u64)),
            ("documents", Cell::Count(corpus.document_count() as u64)),
        ];
        if let Some(perplexity) = scores.perplexity {
            fields.extend([
                ("perplexity", Cell::Number(perplexity.value)),
                ("estimator", Cell::Text("document completion")),
                ("scored_tokens", Cell::Count(perplexity.scored_tokens)),
                ("unknown_tokens", Cell::Count(perplexity.unknown_tokens)),
            ]);
        }
        if self.wants(TopicScore::Bound) {
            let perplexity = scores.bound.map(|bound| (-bound).exp());
            fields.push(("log_likelihood_lower_bound", scores.bound.into()));
            fields.push(("perplexity_upper_bound", perplexity.into()));
        }
        if let Some(coherence) = &scores.coherence {
            let missing = missing_words(coherence).len();
            fields.extend(
                COHERENCE_NAMES
                    .into_iter()
                    .zip(coherence_cells(coherence.mean)),
            );
            fields.push(("diversity", Cell::Number(coherence.diversity)));
            fields.extend(scores.exclusivity.as_ref().map(|topics| {
                (
                    "exclusivity",
                    Cell::Number(topics.iter().sum::<f64>() / topics.len() as f64),
                )
            }));
            fields.push(("missing_words", Cell::Count(missing as u64)));
        }
        fields.extend(exposure_fields(scores.exposure));
        fields
    }
}

/// `model` comes with its topics' exclusivity. Without it, the topics have numbers and no names.
fn write_by_topic(
    model: Option<(&TopicModel, &[f64])>,
    coherence: &Coherence,
    exposure: Exposure,
    output: &Output,
) -> Result<()> {
    let (model, exclusivity) = model.unzip();
    let mut names = model.map_or(&["topic"][..], topic_headings).to_vec();
    names.extend(COHERENCE_NAMES);
    names.extend(exclusivity.map(|_| "exclusivity"));
    names.extend(["words", "missing"]);
    names.extend(EXPOSURE_NAMES);
    output.write_rows(&names, |rows| {
        for (number, topic) in coherence.topics.iter().enumerate() {
            let words = Vec::from_iter(topic.words.iter().map(String::as_str));
            let missing = Vec::from_iter(topic.missing.iter().map(String::as_str));
            let mut cells = match model {
                Some(model) => topic_cells(model, number),
                None => vec![Cell::Count(number as u64)],
            };
            cells.extend(coherence_cells(topic.scores));
            cells.extend(exclusivity.map(|topics| Cell::Number(topics[number])));
            cells.extend([Cell::Words(&words), Cell::Words(&missing)]);
            cells.extend(exposure_cells(exposure));
            rows.write(&cells)?;
        }
        Ok(())
    })
}
