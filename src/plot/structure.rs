//! How topics relate to one another, and how groups word them.

use super::Figure;
use super::drawing::{Chart, Graph, Node};
use super::series::{LABEL_WIDTH, MAX_COLOURS, Series};
use super::text::label;
use super::topics::{check_size, columns};
use crate::analysis::{Correlations, GroupWords};
use crate::message::field;
use crate::models::topic::TopicModel;
use crate::{Error, Result};

/// The rows of a panel of groups' words, which the groups divide among themselves.
const GROUP_ROWS: usize = 14;

impl Figure {
    /// Draws `topics` in a ring, with lines for their strongest positive correlations.
    pub fn of_correlations(
        model: &TopicModel,
        correlations: &Correlations,
        topics: &[usize],
    ) -> Result<Self> {
        check_size(topics.len(), None, "")?;
        let graph = correlations.graph(topics);
        let labels = model.topic_labels();
        let shares = model.topic_shares();
        let node = |&topic: &usize| Node {
            label: label(&labels[topic], LABEL_WIDTH),
            size: shares[topic],
        };
        let of = correlations.of.name();
        let note = match (graph.lines.last(), graph.lines.first()) {
            (Some(weakest), Some(strongest)) => format!(
                "Lines join the topics whose {of} correlate most, from {:.2} to {:.2}. Wider is stronger.",
                weakest.2, strongest.2
            ),
            _ => format!("No two of these topics have {of} with a clearly positive correlation."),
        };
        let figure = Self::of_graph(Graph {
            nodes: graph.topics.iter().map(node).collect(),
            lines: graph.lines,
        });
        Ok(figure.note(&format!(
            "{note} A circle's area follows its topic's share of the tokens."
        )))
    }

    /// A panel for each of `topics`, with the groups' distinctive words and every group's use of them.
    /// `words` has the groups of each topic of the model.
    pub(crate) fn of_group_words(
        model: &TopicModel,
        words: &[Vec<GroupWords>],
        topics: &[usize],
    ) -> Result<Self> {
        check_size(topics.len(), None, "")?;
        let groups = words[0].len();
        if groups > MAX_COLOURS {
            return Err(Error::limit(format!(
                "{} shows the words of at most {MAX_COLOURS} groups, and the model has {groups}",
                field("plot")
            )));
        }
        let panel = |&topic: &usize| {
            let each = (GROUP_ROWS / groups).max(2);
            let all = words[topic]
                .iter()
                .flat_map(|group| group.distinctive.iter().take(each));
            let mut shown = Vec::new();
            for word in all {
                if !shown.contains(&word) {
                    shown.push(word);
                }
            }
            let series = Vec::from_iter((0..groups).map(|group| {
                let heights = (1..=shown.len()).rev().map(|row| row as f64);
                Series::new(
                    group,
                    shown
                        .iter()
                        .map(|word| word.probabilities[group])
                        .zip(heights),
                )
            }));
            let labels = Vec::from_iter(shown.iter().map(|word| word.word.clone()));
            Chart::dot_rows(&labels, &series).x_axis("p(word | topic, group)")
        };
        let mut charts = Vec::from_iter(topics.iter().map(panel));
        Chart::align(&mut charts);
        let labels = model.topic_labels();
        let titled = charts
            .into_iter()
            .zip(topics)
            .map(|(chart, &topic)| chart.title(&labels[topic]));
        let names = words[0].iter().map(|group| group.group.as_str());
        let note = "These words set the groups apart most within each topic.";
        Ok(Self::new(titled.collect(), columns(topics.len())).key(names, note))
    }
}
