//! How a topic's name gets into rows.

use crate::formats::Cell;
use crate::models::topic::TopicModel;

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
