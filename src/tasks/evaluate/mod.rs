//! Scoring a model. Its kind and the options decide which test it gets.

mod classifier;
mod comparison;
mod intrusion;
mod retrieval;
mod topics;
mod vectors;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use classifier::ClassifierTest;
pub use comparison::Compared;
pub use intrusion::IntrusionTest;
pub use retrieval::{QueryScores, SearchScores, SearchTest};
pub use topics::{TopicScore, TopicScores, TopicTest};
pub use vectors::{SectionScore, VectorScores, VectorTest};

use super::options::{PlotFile, Reading, exclusive};
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::evaluate::{Classification, Coherence, IntrusionScore};
use crate::message::{field, switch};
use crate::models::Model;
use crate::{Error, Result};

/// Scores a topic model or a classifier on documents, word vectors on analogies and rated pairs, or
/// any model on a search.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Evaluate {
    /// Draws classifiers' ROC curves, or each topic's coherence.
    pub plot: PlotFile,
    /// The options for a topic model.
    #[serde(flatten)]
    pub topics: TopicTest,
    /// The options for people's answers to intrusion tasks.
    #[serde(flatten)]
    pub intrusion: IntrusionTest,
    /// The options for word vectors.
    #[serde(flatten)]
    pub vectors: VectorTest,
    /// The options for a search.
    #[serde(flatten)]
    pub search: SearchTest,
    /// The options for a classifier.
    #[serde(flatten)]
    pub classifier: ClassifierTest,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

/// The scores of the test that [`Evaluate`] ran.
pub enum Evaluation {
    /// The scores of a topic model on documents.
    Topics(TopicScores),
    /// The scores of a topic model on intrusion tasks.
    Intrusion(Vec<IntrusionScore>),
    /// The scores of word vectors on analogies and rated pairs.
    Vectors(VectorScores),
    /// The scores of any model on a search.
    Search(SearchScores),
    /// The scores of a classifier on labelled documents.
    Classifier(Classification),
}

/// What every test works with, once the options are checked and the results' paths claimed.
struct Job<'a> {
    task: &'a Task<'a>,
    inputs: Vec<&'a Path>,
    output: Output<'a>,
    plot: &'a PlotFile,
    reading: &'a Reading,
}

impl Evaluate {
    /// Tests `model` on `documents`, and returns the scores of the test that its kind and the
    /// options call for. Only intrusion, analogies and rated pairs need no documents.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: Option<&Documents>,
        context: &Context,
    ) -> Result<Outcome<Evaluation>> {
        context.run(|task| {
            let job = self.begin(std::slice::from_ref(model), documents, task)?;
            if self.intrusion.is_given() {
                let opened = model.open()?;
                let model = model.as_topics(&opened)?;
                let scores = self.intrusion.run(model, self.topics.by_topic, &job);
                return scores.map(Evaluation::Intrusion);
            }
            match documents.filter(|_| self.search.is_given()) {
                Some(documents) => self
                    .search
                    .run(model, documents, &job)
                    .map(Evaluation::Search),
                None => self.run_by_kind(&*model.open()?, documents, &job),
            }
        })
    }

    /// Scores several classifiers on the same documents, and tests whether each differs from the
    /// first. There is a row for each.
    pub fn compare(
        &self,
        models: &[ModelInput],
        documents: &Documents,
        context: &Context,
    ) -> Result<Outcome<Vec<Compared>>> {
        context.run(|task| {
            let job = self.begin(models, Some(documents), task)?;
            if self.is_for_other_than_topics() || self.topics.chooses_scores() {
                return Err(Error::setting(
                    "several models are compared by their totals alone; give the other options with one",
                ));
            }
            comparison::run(models, documents, &job)
        })
    }

    /// The coherence of any tool's topics, each a list of words with the best first. There is a row for each.
    pub fn coherence_of_words(
        &self,
        topics: &[Vec<&str>],
        documents: &Documents,
        context: &Context,
    ) -> Result<Outcome<Coherence>> {
        context.run(|task| {
            let job = self.begin(&[], Some(documents), task)?;
            if self.is_for_other_than_topics() || self.plot.is_given() || self.topics.names_a_fit()
            {
                return Err(Error::setting(
                    "lists of words have only a coherence; give the other options with a model",
                ));
            }
            self.topics.run_on_words(topics, documents, &job)
        })
    }

    fn is_for_other_than_topics(&self) -> bool {
        self.search.is_given() || self.vectors.is_given() || self.classifier.is_given()
    }

    fn begin<'a>(
        &'a self,
        models: &'a [ModelInput],
        documents: Option<&'a Documents>,
        task: &'a Task<'a>,
    ) -> Result<Job<'a>> {
        self.check(documents.is_some())?;
        let mut inputs = Vec::from_iter(self.vectors.files());
        inputs.extend(
            documents
                .iter()
                .flat_map(|documents| self.reading.files(documents)),
        );
        inputs.extend(models.iter().filter_map(ModelInput::file));
        inputs.extend(self.search.files());
        inputs.extend(self.intrusion.files());
        let output = Output::for_rows(task, &inputs)?;
        self.plot.check(&inputs, None, task)?;
        if self.plot.is_given() && (self.search.is_given() || self.vectors.is_given()) {
            return Err(Error::setting(format!(
                "{} goes with a classifier or a topic model, scored on documents",
                field("plot")
            )));
        }
        Ok(Job {
            task,
            inputs,
            output,
            plot: &self.plot,
            reading: &self.reading,
        })
    }

    fn check(&self, has_documents: bool) -> Result<()> {
        let of_topics = first_given(&self.topics);
        let of_vectors = first_given(&self.vectors);
        let of_search = self.search.first_given().map(str::to_owned);
        let of_classifier = first_given(&self.classifier);
        refuse_together(&[&of_topics, &of_vectors, &of_search, &of_classifier])?;
        // The tests of word vectors read no documents, but their own files have an encoding.
        let of_documents = first_given(&Reading {
            encoding: None,
            ..self.reading.clone()
        });
        refuse_together(&[&of_vectors, &of_documents])?;
        if self.intrusion.is_given() {
            let of_scores = first_given(&TopicTest {
                by_topic: false,
                ..self.topics.clone()
            });
            let plot = self.plot.is_given().then(|| "plot".to_owned());
            let own = Some("intrusion".to_owned());
            refuse_together(&[
                &own,
                &of_scores,
                &of_vectors,
                &of_search,
                &of_classifier,
                &plot,
            ])?;
            refuse_together(&[&own, &of_documents])?;
            if has_documents {
                let problem = format!("{} needs no documents (DOCS)", field("intrusion"));
                return Err(Error::setting(problem));
            }
        }
        self.intrusion.check()?;
        self.topics.check()?;
        self.vectors.check()?;
        self.search.check(has_documents)
    }

    fn run_by_kind(
        &self,
        model: &Model,
        documents: Option<&Documents>,
        job: &Job,
    ) -> Result<Evaluation> {
        let has_word_tests = self.vectors.is_given();
        let search_options = format!("{} and {}", field("queries"), field("qrels"));
        let problem = match (model, documents) {
            (Model::Classifier(_), _) if self.topics.chooses_scores() => {
                format!(
                    "{} and {} go with a topic model",
                    switch("by_topic"),
                    field("scores")
                )
            }
            (Model::Classifier(model), Some(documents)) if !has_word_tests => {
                return self
                    .classifier
                    .run(model, documents, job)
                    .map(Evaluation::Classifier);
            }
            (Model::Classifier(_), _) => {
                "a classifier is scored on labelled documents, which follow the model".to_owned()
            }
            _ if self.classifier.is_given() => {
                format!(
                    "{} and {} go with a classifier",
                    switch("by_class"),
                    field("roc")
                )
            }
            (Model::Topics(model), Some(documents)) if !has_word_tests => {
                return self
                    .topics
                    .run(model, documents, job)
                    .map(Evaluation::Topics);
            }
            (Model::Vectors(model), None) if has_word_tests => {
                return self.vectors.run(model, job).map(Evaluation::Vectors);
            }
            (Model::Topics(_), _) => {
                "a topic model is scored on documents, which follow the model".to_owned()
            }
            (Model::Vectors(_), _) => format!(
                "word vectors are scored by {} or {}, without documents; or on documents, by {search_options}",
                field("analogies"),
                field("pairs")
            ),
            (Model::TfIdf(_) | Model::Lsa(_) | Model::Precomputed(_), _) => {
                format!("this model is scored on a search: give documents, {search_options}")
            }
        };
        Err(Error::setting(problem))
    }
}

/// The name of a field that differs from its default.
fn first_given<T: Default + Serialize>(options: &T) -> Option<String> {
    let given = serde_json::json!(options);
    let default = serde_json::json!(T::default());
    let mut fields = given.as_object().expect("options are a struct").iter();
    let (name, _) = fields.find(|&(name, value)| default[name] != *value)?;
    Some(name.clone())
}

fn refuse_together(names: &[&Option<String>]) -> Result<()> {
    let given = names.iter().filter_map(|name| name.as_deref());
    exclusive(&Vec::from_iter(given.map(|name| (name, true))))
}
