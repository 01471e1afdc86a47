//! The user's names for topics, and how a topic's name gets into rows.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Reading, SideInput};
use crate::formats::Cell;
use crate::message::field;
use crate::models::Model;
use crate::models::topic::TopicModel;
use crate::{Error, Observer, Result};

/// Names for a model's topics: a name for each in order, or some topics' numbers with their names.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Names(pub Option<SideInput>);

impl Names {
    pub(crate) fn is_given(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        self.0.as_ref().and_then(SideInput::file)
    }

    /// Names the topics of `model`. One that the caller also holds is copied first, and keeps its own names.
    pub(crate) fn give_to(
        &self,
        model: &mut Arc<Model>,
        reading: &Reading,
        observer: &dyn Observer,
    ) -> Result<()> {
        let Some(input) = &self.0 else {
            return Ok(());
        };
        let Model::Topics(topics) = &**model else {
            let problem = format!("{} goes with a topic model", field("names"));
            return Err(Error::setting(problem));
        };
        let table = reading.side_table("names", input)?;
        let names = table.topic_names(topics.topic_count(), observer)?;
        if Arc::strong_count(model) > 1 {
            *model = Arc::new(Model::Topics(topics.clone()));
        }
        match Arc::get_mut(model) {
            Some(Model::Topics(topics)) => topics.name_topics(names),
            _ => unreachable!("it is a topic model that nothing else holds"),
        }
    }
}

/// The fields that identify a topic: its number, and its name if any topic has one.
pub(crate) fn topic_headings(model: &TopicModel) -> &'static [&'static str] {
    match model.has_names() {
        true => &["topic", "name"],
        false => &["topic"],
    }
}

/// The cells under [`topic_headings`].
pub(crate) fn topic_cells(model: &TopicModel, topic: usize) -> Vec<Cell<'_>> {
    let mut cells = vec![Cell::Count(topic as u64)];
    if model.has_names() {
        cells.push(Cell::Text(model.topic_name(topic).unwrap_or_default()));
    }
    cells
}
