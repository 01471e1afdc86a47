//! `topics` with `by` and no documents: each group's words for each topic.

use super::View;
use crate::analysis::GroupWords;
use crate::formats::{Cell, RowFormat};
use crate::input::find_column;
use crate::message::field;
use crate::models::topic::{Ranking, TopicModel};
use crate::plot::Figure;
use crate::tasks::choice::Choice;
use crate::tasks::options::{topic_cells, topic_headings};
use crate::{Error, Result};

impl View<'_> {
    pub(super) fn show_group_words(
        &self,
        model: &TopicModel,
        column: &str,
        choice: &Choice,
        ranking: Ranking,
    ) -> Result<Vec<GroupWords>> {
        let own = model.variants().map(|variants| variants.column.as_str());
        if find_column(own.as_slice(), column).is_none() {
            let advice = own
                .map(|own| format!(", unless it is `{own:.60}`, which the model's words vary by"));
            return Err(Error::setting(format!(
                "{} needs documents (DOCS) after the model{}",
                field("by"),
                advice.unwrap_or_default()
            )));
        }
        let topics =
            GroupWords::of(model, ranking, self.request.top(), |_| true).expect("the topics vary");
        let drawn = self.request.plot.draw(self.task, || {
            Figure::of_group_words(model, &topics, choice.plotted(self.task))
        });
        let listed = Vec::from_iter(
            choice
                .listed
                .iter()
                .flat_map(|&topic| topics[topic].clone()),
        );

        let mut names = [topic_headings(model), &["group", "words", "distinctive"]].concat();
        // A line of weights would crowd the words off the screen.
        if self.output.format()? != RowFormat::Table {
            names.push("weights");
        }
        self.output.write_rows(&names, |rows| {
            for one in &listed {
                let words = Vec::from_iter(one.words.iter().map(|(word, _)| word.as_str()));
                let weights = Vec::from_iter(one.words.iter().map(|&(_, weight)| weight));
                let distinctive =
                    Vec::from_iter(one.distinctive.iter().map(|word| word.word.as_str()));
                let mut cells = topic_cells(model, one.topic);
                cells.extend([
                    Cell::Text(&one.group),
                    Cell::Words(&words),
                    Cell::Words(&distinctive),
                    Cell::Numbers(&weights),
                ]);
                rows.write(&cells[..names.len()])?;
            }
            Ok(())
        })?;
        drawn.map(|()| listed)
    }
}
