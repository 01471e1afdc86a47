//! The rows that training ends with.

use crate::Result;
use crate::evaluate::Classification;
use crate::message::command;
use crate::models::Model;
use crate::models::lsa::Lsa;
use crate::models::topic::{Ranking, TopicModel};
use crate::tasks::topic_rows::{self, DEFAULT_TOP};
use crate::tasks::{Output, Task, classification};

const MAX_TOPICS: usize = 100;
const MAX_COMPONENTS: usize = 10;
const WORDS_OF_COMPONENT: usize = 6;

/// `scores` are a classifier's, on the documents that were held out.
pub(super) fn show(model: &Model, scores: Option<&Classification>, task: &Task) -> Result<()> {
    let output = &Output::standard(task);
    if let Some(scores) = scores {
        return classification::write(scores, &[], output, task);
    }
    match model {
        Model::Topics(model) => show_topics(model, output, task),
        Model::Lsa(model) => show_components(model, output, task),
        Model::Classifier(model) => {
            let classes = Vec::from_iter(0..model.classes().len());
            topic_rows::write_classes(model, &classes, DEFAULT_TOP, output)
        }
        Model::Vectors(_) | Model::TfIdf(_) | Model::Precomputed(_) => Ok(()),
    }
}

fn show_topics(model: &TopicModel, output: &Output, task: &Task) -> Result<()> {
    let mut topics = model.topics(Ranking::Probability, DEFAULT_TOP);
    let is_for_people = !task.options.json && !output.is_kept();
    if is_for_people && topics.len() > MAX_TOPICS {
        topics.sort_by(|a, b| b.share.total_cmp(&a.share));
        topics.truncate(MAX_TOPICS);
        topics.sort_by_key(|topic| topic.number);
        say_showing(&format!("the {MAX_TOPICS} largest topics"), task);
    }
    topic_rows::write(model, &topics, output)
}

fn show_components(model: &Lsa, output: &Output, task: &Task) -> Result<()> {
    if model.dimensions() > MAX_COMPONENTS {
        say_showing(&format!("the first {MAX_COMPONENTS} components"), task);
    }
    let shown = Vec::from_iter(0..model.dimensions().min(MAX_COMPONENTS));
    topic_rows::write_components(model, &shown, WORDS_OF_COMPONENT, output)
}

fn say_showing(part: &str, task: &Task) {
    task.say(
        "showing",
        format!("{part}; {} lists all", command("topics")),
    );
}
