//! Showing what a model has found: the words of its topics, their correlations, or their shares by group and period.

mod correlations;
mod group_words;
mod shares;
mod words;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::words::TopWords;
use super::choice::Choice;
use super::options::{FilePath, Names, PlotFile, Reading, exclusive, within};
use super::paths::refuse_same;
use super::{Context, Documents, ModelInput, Outcome, Output, Task, topic_rows};
use crate::analysis::{Correlations, GroupWords, Prevalence};
use crate::message::{field, field_is, switch};
use crate::models::Model;
use crate::models::topic::Ranking;
use crate::{Error, Result};

/// Lists the top words of each topic, component or class. With documents, it gives each topic's share of
/// each group or period instead.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Topics {
    /// How many words each topic shows. [`DEFAULT_TOP`](Self::DEFAULT_TOP) when unset.
    pub top: Option<usize>,
    /// How a topic's words are ranked. By probability when unset, or by relevance if `lambda` is set.
    pub rank: Option<WordRank>,
    /// The weight of probability in relevance or FREX, from 0 to 1. When unset,
    /// [`DEFAULT_LAMBDA`](Self::DEFAULT_LAMBDA) or [`DEFAULT_FREX_LAMBDA`](Self::DEFAULT_FREX_LAMBDA).
    pub lambda: Option<f64>,
    /// Gives the correlation of each pair of topics: in the documents, or without any as the model has learnt it.
    pub correlations: bool,
    /// The numbers of the topics to show. All of them when empty.
    pub only: Vec<usize>,
    /// The user's names for topics.
    pub names: Names,
    /// Where the model is saved with those names.
    pub save_model: Option<FilePath>,
    /// Draws the words, the correlations or the shares.
    pub plot: PlotFile,
    /// The column whose values are the groups. When unset, `label`, or with dates `period`.
    /// Without documents it is a content covariate, and each group's words are listed.
    pub by: Option<String>,
    /// Intervals resample the documents with one value in this column together, such as an author's.
    pub cluster_by: Option<String>,
    /// The group or period that the others are set against. When unset, all other documents, or the period before.
    pub baseline: Option<String>,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

/// The score that a topic's words are ranked by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum WordRank {
    /// p(word | topic)
    Probability,
    /// Discounts words that all topics share
    TermScore,
    /// As in LDAvis, with the weight lambda
    Relevance,
    /// Frequent and exclusive, as in R's stm
    Frex,
}

/// What [`Topics`] finds.
#[derive(Debug, Clone, PartialEq)]
pub enum TopicListing {
    /// Without documents: the words of each topic, component or class that was asked for.
    Words(Vec<TopWords>),
    /// With documents: every topic's share of each group.
    Shares(Box<Prevalence>),
    /// With `by` and no documents: each group's words for each topic that was asked for.
    GroupWords(Vec<GroupWords>),
    /// With `correlations`: those of all topics.
    Correlations(Correlations),
}

impl Topics {
    /// The words that each topic shows, unless `top` is set.
    pub const DEFAULT_TOP: usize = topic_rows::DEFAULT_TOP;
    /// The weight in relevance, unless `lambda` is set.
    pub const DEFAULT_LAMBDA: f64 = 0.6;
    /// The same in FREX.
    pub const DEFAULT_FREX_LAMBDA: f64 = 0.5;

    /// Returns the top words of `model`, or with `documents` each topic's share of their groups or
    /// periods.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: Option<&Documents>,
        context: &Context,
    ) -> Result<Outcome<TopicListing>> {
        context.run(|task| {
            self.reading.check()?;
            self.check(documents.is_some())?;
            let ranking = self.ranking()?;
            let output = self.claim_results(model, documents, task)?;
            let mut opened = model.open()?;
            self.names.give_to(&mut opened, &self.reading, task)?;
            let engine = task.engine_if(documents.is_some())?;
            let view = View {
                request: self,
                output: &output,
                task,
            };
            let words = match (&*opened, documents) {
                (Model::Topics(topics), _) => {
                    let choice = Choice::of_topics(&self.only, topics)?;
                    if let Some(path) = self.save_model.as_deref() {
                        topics.save(path)?;
                        task.say("wrote", path.display().to_string());
                    }
                    if self.correlations {
                        let correlations =
                            view.show_correlations(topics, &choice, documents, &engine);
                        return correlations.map(TopicListing::Correlations);
                    }
                    if let Some(documents) = documents {
                        let shares = view.show_shares(topics, &choice, documents, &engine)?;
                        return Ok(TopicListing::Shares(shares.into()));
                    }
                    if let Some(column) = &self.by {
                        let words = view.show_group_words(topics, column, &choice, ranking);
                        return words.map(TopicListing::GroupWords);
                    }
                    view.show_topics(topics, &choice, ranking)
                }
                _ if self.correlations => Err(Error::setting(format!(
                    "{} goes with a topic model",
                    switch("correlations")
                ))),
                (_, None) if self.by.is_some() => Err(Error::setting(format!(
                    "{} needs documents (DOCS) after the model",
                    field("by")
                ))),
                (_, Some(_)) => Err(Error::setting(
                    "shares by group or period need a topic model",
                )),
                (Model::Lsa(_) | Model::Classifier(_), None) if self.asks_for_ranking() => {
                    Err(Error::setting(format!(
                        "{} and {} go with topic models",
                        field("rank"),
                        field("lambda")
                    )))
                }
                (Model::Lsa(lsa), None) => view.show_components(lsa),
                (Model::Classifier(classifier), None) => view.show_classes(classifier),
                (Model::Vectors(_) | Model::TfIdf(_) | Model::Precomputed(_), None) => {
                    Err(model.wrong_kind(&opened, "a topic model, LSA, PCA or a classifier"))
                }
            };
            words.map(TopicListing::Words)
        })
    }

    fn check(&self, has_documents: bool) -> Result<()> {
        within("top", self.top, 1..)?;
        if self.save_model.is_some() && !self.names.is_given() {
            let problem = format!("{} needs {}", field("save_model"), field("names"));
            return Err(Error::setting(problem));
        }
        let of_words = [
            ("top", self.top.is_some()),
            ("rank", self.rank.is_some()),
            ("lambda", self.lambda.is_some()),
        ];
        let of_shares = [
            ("baseline", self.baseline.is_some()),
            ("cluster_by", self.cluster_by.is_some()),
        ];
        for other in of_words
            .into_iter()
            .chain(of_shares)
            .chain([("by", self.by.is_some())])
        {
            exclusive(&[other, ("correlations", self.correlations)])?;
        }
        let (unfit, problem) = match has_documents {
            true => (&of_words[..], "cannot be used with documents (DOCS)"),
            false => (&of_shares[..], "needs documents (DOCS) after the model"),
        };
        if let Some((name, _)) = unfit.iter().find(|(_, is_given)| *is_given) {
            return Err(Error::setting(format!("{} {problem}", field(name))));
        }
        if !has_documents && self.reading.dates().is_some() {
            return Err(Error::setting(
                "shares over time need documents (DOCS) after the model",
            ));
        }
        Ok(())
    }

    fn top(&self) -> usize {
        self.top.unwrap_or(Self::DEFAULT_TOP)
    }

    fn asks_for_ranking(&self) -> bool {
        self.rank.is_some() || self.lambda.is_some()
    }

    fn ranking(&self) -> Result<Ranking> {
        match (self.rank, self.lambda) {
            (None | Some(WordRank::Probability), None) => Ok(Ranking::Probability),
            (Some(WordRank::TermScore), None) => Ok(Ranking::TermScore),
            (Some(WordRank::Relevance), None) => Ok(Ranking::Relevance {
                lambda: Self::DEFAULT_LAMBDA,
            }),
            (None | Some(WordRank::Relevance), Some(lambda @ 0.0..=1.0)) => {
                Ok(Ranking::Relevance { lambda })
            }
            (Some(WordRank::Frex), lambda @ (None | Some(0.0..=1.0))) => Ok(Ranking::Frex {
                lambda: lambda.unwrap_or(Self::DEFAULT_FREX_LAMBDA),
            }),
            _ => Err(Error::setting(format!(
                "{} goes with {} or {}, and must be from 0 to 1",
                field("lambda"),
                field_is("rank", "relevance"),
                field_is("rank", "frex")
            ))),
        }
    }

    /// Checks and claims the paths of the named model, the rows and the plot.
    fn claim_results<'a>(
        &self,
        model: &ModelInput,
        documents: Option<&Documents>,
        task: &'a Task,
    ) -> Result<Output<'a>> {
        let mut inputs: Vec<&Path> =
            documents.map_or_else(Vec::new, |documents| self.reading.files(documents));
        inputs.extend(self.names.file());
        if let Some(path) = self.save_model.as_deref() {
            // It may replace the model, of which it keeps everything.
            task.add_inputs(model.file().as_slice());
            task.check_stored(path, "slm", &inputs)?;
            refuse_same(path, task.options.output_path())?;
        }
        inputs.extend(model.file());
        let output = Output::for_rows(task, &inputs)?;
        self.plot.check(&inputs, self.save_model.as_deref(), task)?;
        Ok(output)
    }
}

/// A request, and where its rows and notices go.
struct View<'a> {
    request: &'a Topics,
    output: &'a Output<'a>,
    task: &'a Task<'a>,
}
