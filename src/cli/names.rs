//! The option `--names`, and how a topic's name gets into rows.

use std::path::{Path, PathBuf};

use semlat::formats::{Cell, read_topic_names};
use semlat::models::Model;
use semlat::models::topic::TopicModel;
use semlat::{Error, Result};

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

    pub fn give_to(&self, model: &mut Model) -> Result<()> {
        match (self.file(), model) {
            (None, _) => Ok(()),
            (Some(path), Model::Topics(model)) => {
                model.name_topics(read_topic_names(path, model.topic_count())?)
            }
            _ => Err(Error::Setting("--names goes with a topic model".to_owned())),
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
