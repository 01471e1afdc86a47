//! Merging and dropping a model's topics, and cutting their tree.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::options::within;
use super::{Context, ModelInput, Outcome, Task};
use crate::analysis::TopicTree;
use crate::message::field;
use crate::models::Model;
use crate::models::topic::TopicModel;
use crate::{Error, Result};

/// Edits a topic model. The steps are taken in the order of the fields. [`Topics`](super::Topics) takes
/// them too, and can show and save the result.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct EditTopics {
    /// Starts from the topics as they were trained. The other fields then go by their numbers.
    pub undo_edits: bool,
    /// Each of these groups of topics becomes one topic.
    pub merge: Vec<Vec<TopicKey>>,
    /// These topics are dropped. They are numbered as before the merges.
    pub drop: Vec<TopicKey>,
    /// Merges the nearest topics, by their [tree](TopicTree), until this many are left.
    pub cut: Option<usize>,
}

/// A topic, as a user refers to it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a topic's number or its name")]
pub enum TopicKey {
    /// Its number, from 0.
    Number(usize),
    /// Its name, or its number as text.
    Name(String),
}

/// A model at each step of its edits.
pub(super) struct Edited<'a> {
    /// After the merges and drops that were named.
    pub uncut: Cow<'a, TopicModel>,
    /// That model's tree, if it was cut.
    pub tree: Option<TopicTree>,
    cut: Option<TopicModel>,
}

impl Edited<'_> {
    /// After all of the edits.
    pub fn model(&self) -> &TopicModel {
        self.cut.as_ref().unwrap_or(&*self.uncut)
    }
}

impl EditTopics {
    /// Returns the edited model, and leaves `model` as it is.
    pub fn run(&self, model: &ModelInput, context: &Context) -> Result<Outcome<TopicModel>> {
        context.run(|task| {
            task.note_inputs(model.file().as_slice());
            task.use_no_engine();
            let opened = self.starting_point(model.open()?, task);
            let edited = self.apply(model.as_topics(&opened)?, task)?;
            Ok(edited.cut.unwrap_or_else(|| edited.uncut.into_owned()))
        })
    }

    /// The name of a field that is set.
    pub(super) fn first_given(&self) -> Option<&'static str> {
        let fields = [
            ("merge", !self.merge.is_empty()),
            ("drop", !self.drop.is_empty()),
            ("cut", self.cut.is_some()),
            ("undo_edits", self.undo_edits),
        ];
        let mut given = fields.into_iter().filter(|&(_, is_given)| is_given);
        given.next().map(|(name, _)| name)
    }

    /// The model that names and further edits refer to: `model`, less its edits if those are undone.
    pub(super) fn starting_point(&self, model: Arc<Model>, task: &Task) -> Arc<Model> {
        let edited = match &*model {
            Model::Topics(edited) if self.undo_edits && edited.is_edited() => edited,
            _ => return model,
        };
        let count = edited.unedited().topic_count();
        task.say(
            "undone",
            format!("all edits, so numbers are those of the {count} trained topics"),
        );
        let names = edited
            .merged_topics()
            .filter_map(|topic| edited.topic_name(topic));
        let names = Vec::from_iter(names.map(|name| format!("`{name:.60}`")));
        if !names.is_empty() {
            let names = names.join(", ");
            task.say(
                "note",
                format!("the names of merged topics are not kept: {names}"),
            );
        }
        Arc::new(Model::Topics(edited.without_edits().into()))
    }

    /// Merges, drops and cuts the topics of the [starting point](Self::starting_point).
    pub(super) fn apply<'a>(&self, model: &'a TopicModel, task: &Task) -> Result<Edited<'a>> {
        let mut edited = Edited {
            uncut: self.merge_and_drop(model)?,
            tree: None,
            cut: None,
        };
        if let Some(size) = self.cut {
            within("cut", size, 1..=edited.uncut.topic_count())?;
            let tree = TopicTree::of(&edited.uncut, task)?;
            task.end_progress();
            edited.cut = Some(edited.uncut.edit(&tree.cut(size), &[])?);
            edited.tree = Some(tree);
        }
        if let Some(edits) = edited.model().edits_in_brief() {
            task.say("edited", edits);
        }
        Ok(edited)
    }

    fn merge_and_drop<'a>(&self, model: &'a TopicModel) -> Result<Cow<'a, TopicModel>> {
        if self.merge.is_empty() && self.drop.is_empty() {
            return Ok(Cow::Borrowed(model));
        }
        let numbers = |keys: &[TopicKey]| -> Result<Vec<usize>> {
            let number = |key: &TopicKey| match key {
                &TopicKey::Number(number) => Ok(number),
                TopicKey::Name(name) => model.find_topic(name),
            };
            keys.iter().map(number).collect()
        };
        let mut merged = Vec::new();
        for group in &self.merge {
            if group.len() < 2 {
                let problem = format!("{} takes two topics or more at a time", field("merge"));
                return Err(Error::setting(problem));
            }
            merged.push(numbers(group)?);
        }
        model.edit(&merged, &numbers(&self.drop)?).map(Cow::Owned)
    }
}
