//! Showing what a model has found: the words of its topics, their tree, their correlations, their typical
//! documents, or their shares by group and period. The topics may first be named and edited.

mod correlations;
mod group_words;
mod over_time;
mod shares;
mod tree;
mod typical;
mod words;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::words::TopWords;
use super::choice::Choice;
use super::options::{FilePath, KeepColumns, Names, PlotFile, Reading, exclusive, within};
use super::paths::{extension_of, refuse_same};
use super::{Context, Documents, EditTopics, ModelInput, Outcome, Output, Task, topic_rows};
use crate::analysis::{
    Correlations, GroupWords, PeriodWords, Prevalence, TopicTree, TypicalDocument, WordChanges,
    WordCourse,
};
use crate::message::{field, field_is};
use crate::models::Model;
use crate::models::topic::{Ranking, TopicModel};
use crate::{Engine, Error, Result};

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
    /// Gives the hierarchy that merging the nearest topics makes.
    pub tree: bool,
    /// Gives this many of the documents for each topic: those that show it best.
    pub typical: Option<usize>,
    /// The input's columns that the rows of typical documents carry.
    pub keep_columns: KeepColumns,
    /// Lists the words that rise and fall most in each topic of a dynamic model.
    pub changes: bool,
    /// Gives these words' probabilities in each topic and period of a dynamic model.
    pub follow: Vec<String>,
    /// The numbers of the topics to show. All of them when empty.
    pub only: Vec<usize>,
    /// The user's names for topics.
    pub names: Names,
    /// Edits the topics after they are named, and before they are shown. Undoing comes before the names.
    #[serde(flatten)]
    pub edit: EditTopics,
    /// Where the model is saved with those names and edits. An output that ends in `.slm` does the same.
    pub save_model: Option<FilePath>,
    /// Draws the words, the tree, the correlations or the shares.
    pub plot: PlotFile,
    /// The column whose values are the groups. When unset, `label`, or with dates `period`.
    /// Without documents it is a content covariate or a dynamic model's `period`, and the words of each are listed.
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
    /// With `by` and no documents, for a dynamic model: each period's words for each topic that was asked for.
    PeriodWords(Vec<PeriodWords>),
    /// With `changes`: the rising and falling words of each topic that was asked for.
    Changes(Vec<WordChanges>),
    /// With `follow`: each of those words in each topic that was asked for.
    Courses(Vec<WordCourse>),
    /// With `correlations`: those of all topics.
    Correlations(Correlations),
    /// With `tree`: that of the topics before any cut.
    Tree(TopicTree),
    /// With `typical`: the documents of each topic that was asked for, the best first.
    Typical(Vec<TypicalDocument>),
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
            self.check(documents.is_some(), self.model_path(task).is_some())?;
            let ranking = self.ranking()?;
            let output = self.claim_results(model, documents, task)?;
            let mut opened = self.edit.starting_point(model.open()?, task);
            self.check_over_time(&opened, documents.is_some())?;
            self.names.give_to(&mut opened, &self.reading, task)?;
            let engine = task.engine_if(documents.is_some())?;
            let view = View {
                request: self,
                output: &output,
                task,
            };
            let words = match (&*opened, documents) {
                (Model::Topics(topics), _) => {
                    return view.show_topic_model(topics, documents, ranking, &engine);
                }
                _ if self.first_for_topics().is_some() => Err(Error::setting(format!(
                    "{} goes with a topic model",
                    self.first_for_topics().unwrap_or_default()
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

    /// An option that only a topic model takes, as a message names it.
    fn first_for_topics(&self) -> Option<String> {
        let views = self.views().into_iter().find(|&(_, is_given)| is_given);
        let name = views.map(|(name, _)| name).or(self.edit.first_given());
        name.map(field)
    }

    /// The options that each choose other rows.
    fn views(&self) -> [(&'static str, bool); 3] {
        [
            ("correlations", self.correlations),
            ("tree", self.tree),
            ("typical", self.typical.is_some()),
        ]
    }

    /// Where the model is saved, if it is.
    fn model_path<'a>(&'a self, task: &'a Task) -> Option<&'a Path> {
        let output = task.options.output_path();
        let output = output.filter(|path| extension_of(path) == "slm");
        self.save_model.as_deref().or(output)
    }

    fn check(&self, has_documents: bool, is_saved: bool) -> Result<()> {
        within("top", self.top, 1..)?;
        within("typical", self.typical, 1..)?;
        if is_saved && !self.names.is_given() && self.edit.first_given().is_none() {
            return Err(Error::setting(format!(
                "saving the model needs {}, {}, {} or {}",
                field("names"),
                field("merge"),
                field("drop"),
                field("cut")
            )));
        }
        if self.keep_columns.is_given() && self.typical.is_none() {
            let problem = format!("{} goes with {}", field("keep_columns"), field("typical"));
            return Err(Error::setting(problem));
        }
        let [correlations, tree, typical] = self.views();
        exclusive(&[correlations, tree, typical])?;
        exclusive(&[("only", !self.only.is_empty()), tree])?;
        exclusive(&[("plot", self.plot.is_given()), typical])?;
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
            let tree = (tree.0, tree.1 && other.0 != "top");
            exclusive(&[other, correlations, tree, typical])?;
        }
        let (unfit, problem) = match has_documents {
            true => (
                [&of_words[..], &[tree]].concat(),
                "cannot be used with documents (DOCS)",
            ),
            false => (
                [&of_shares[..], &[typical]].concat(),
                "needs documents (DOCS) after the model",
            ),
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
            // It may replace the model, of which it keeps everything: edits can be undone.
            task.add_inputs(model.file().as_slice());
            task.check_stored(path, "slm", &inputs)?;
            refuse_same(path, task.options.output_path())?;
        }
        inputs.extend(model.file());
        let output = match self.model_path(task).filter(|_| self.save_model.is_none()) {
            Some(path) => {
                task.check_stored(path, "slm", &inputs)?;
                Output::standard(task)
            }
            None => Output::for_rows(task, &inputs)?,
        };
        self.plot.check(&inputs, self.model_path(task), task)?;
        Ok(output)
    }
}

/// A request, and where its rows and notices go.
struct View<'a> {
    request: &'a Topics,
    output: &'a Output<'a>,
    task: &'a Task<'a>,
}

impl View<'_> {
    /// Edits and saves the model as asked, and shows the result.
    fn show_topic_model(
        &self,
        model: &TopicModel,
        documents: Option<&Documents>,
        ranking: Ranking,
        engine: &Engine,
    ) -> Result<TopicListing> {
        let request = self.request;
        let edited = request.edit.apply(model, self.task)?;
        let model = edited.model();
        let choice = Choice::of_topics(&request.only, model)?;
        if let Some(path) = request.model_path(self.task) {
            model.save(path)?;
            self.task.say("wrote", path.display().to_string());
        } else if request.edit.first_given().is_some() {
            let note = format!("the edits are not saved without {}", field("save_model"));
            self.task.say("note", note);
        }
        if documents.is_none()
            && let Some(listing) = self.show_over_time(model, &choice, ranking)?
        {
            return Ok(listing);
        }
        Ok(match (documents, request.typical, &request.by) {
            _ if request.tree => TopicListing::Tree(self.show_tree(&edited)?),
            _ if request.correlations => TopicListing::Correlations(
                self.show_correlations(model, &choice, documents, engine)?,
            ),
            (Some(documents), Some(count), _) => TopicListing::Typical(self.show_typical(
                model,
                &choice.listed,
                count,
                documents,
                engine,
            )?),
            (Some(documents), None, _) => {
                TopicListing::Shares(self.show_shares(model, &choice, documents, engine)?.into())
            }
            (None, _, Some(column)) => {
                TopicListing::GroupWords(self.show_group_words(model, column, &choice, ranking)?)
            }
            (None, _, None) => TopicListing::Words(self.show_topics(model, &choice, ranking)?),
        })
    }
}
