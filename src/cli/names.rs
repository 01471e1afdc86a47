//! The option `--names`, and how a topic's name gets into rows.

use std::path::{Path, PathBuf};

use crate::formats::Cell;
use crate::models::Model;
use crate::models::topic::TopicModel;
use crate::{Error, Result};

use super::options::Global;
use super::reading::Reading;
use super::reporter::Reporter;

#[derive(clap::Args)]
pub struct Names {
    /// Your names for topics: lines such as `3 sport`, or a table with the columns `topic` and `name`
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
}

impl Names {
    pub fn file(&self) -> Option<&Path> {
        self.names.as_deref()
    }

    pub fn give_to(&self, model: &mut Model, reading: &Reading, global: &Global) -> Result<()> {
        match (self.file(), model) {
            (None, _) => Ok(()),
            (Some(path), Model::Topics(model)) => {
                let table = reading.side_table(path)?;
                model.name_topics(table.topic_names(model.topic_count(), &Reporter::new(global))?)
            }
            _ => Err(Error::setting("--names goes with a topic model")),
        }
    }
}

pub fn topic_headings(model: &TopicModel) -> &'static [&'static str] {
    &["topic", "name"][..1 + usize::from(model.has_names())]
}

pub fn topic_cells(model: &TopicModel, topic: usize) -> Vec<Cell<'_>> {
    let cells = [
        Cell::Count(topic as u64),
        Cell::Text(model.topic_name(topic).unwrap_or_default()),
    ];
    cells[..topic_headings(model).len()].to_vec()
}
