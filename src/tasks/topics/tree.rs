//! `topics` with `tree`: the hierarchy that merging the nearest topics makes.

use super::View;
use crate::Result;
use crate::analysis::{Branch, TopicTree};
use crate::formats::{Cell, RowFormat};
use crate::message::field;
use crate::models::topic::{Ranking, TopicModel};
use crate::plot::Figure;
use crate::tasks::edit::Edited;
use crate::tasks::share_of::ShareOf;
use crate::tasks::topic_rows;

impl View<'_> {
    /// With a cut, the rows are the topics that it leaves, and the plot shows where it lies.
    pub(super) fn show_tree(&self, edited: &Edited) -> Result<TopicTree> {
        let task = self.task;
        let model = &*edited.uncut;
        let tree = match &edited.tree {
            Some(tree) => tree.clone(),
            None => TopicTree::of(model, task)?,
        };
        task.end_progress();
        let cut = self.request.edit.cut;
        let figure = || Ok(Figure::of_tree(model, &tree, cut));
        let drawn = self.request.plot.draw(task, figure);
        let top = self.request.top();
        if cut.is_some() {
            let topics = edited.model().topics(Ranking::Probability, top);
            topic_rows::write(edited.model(), &topics, self.output)?;
            return drawn.map(|()| tree);
        }
        let branches = tree.branches(model, top, |_| true);
        match self.output.format()? {
            RowFormat::Table => self.write_outline(model, &tree, &branches),
            _ => self.write_merges(model, &tree, &branches),
        }?;
        let cut = field("cut");
        task.say("note", format!("{cut} gives the topics at any size"));
        drawn.map(|()| tree)
    }

    /// For programs: a row for each merge, from the lowest up.
    fn write_merges(
        &self,
        model: &TopicModel,
        tree: &TopicTree,
        branches: &[Branch],
    ) -> Result<()> {
        let names = [
            "node", "left", "right", "height", "topics", "size", "share", "words",
        ];
        let count = |count: usize| Cell::Count(count as u64);
        ShareOf::Tokens.write_rows(self.output, &names, |write| {
            for (node, merge) in (tree.topic_count()..).zip(&tree.merges) {
                write(&[
                    count(node),
                    count(merge.nodes[0]),
                    count(merge.nodes[1]),
                    Cell::Number(merge.height),
                    count(branches[node].topics),
                    count(tree.root() + 1 - node),
                    Cell::Number(branches[node].share),
                    Cell::Words(&branches[node].spelt(model)),
                ])?;
            }
            Ok(())
        })
    }

    /// For people: a line for each node, under its parent. `splits_at` is the smallest cut that splits it.
    fn write_outline(
        &self,
        model: &TopicModel,
        tree: &TopicTree,
        branches: &[Branch],
    ) -> Result<()> {
        let names = ["splits_at", "height", "share", "tree"];
        ShareOf::Tokens.write_rows(self.output, &names, |write| {
            // Each node comes with what is drawn before it, and before the nodes under it.
            let mut waiting = vec![(tree.root(), String::new(), String::new())];
            while let Some((node, own, under)) = waiting.pop() {
                let merge = tree.merge_of(node);
                let title = match (merge, model.topic_name(node)) {
                    (Some(_), _) => format!("{} topics", branches[node].topics),
                    (None, Some(name)) => format!("topic {node} {name}"),
                    (None, None) => format!("topic {node}"),
                };
                let words = branches[node].spelt(model).join(", ");
                let splits_at = (tree.root() + 2 - node) as u64;
                write(&[
                    merge.map_or(Cell::Missing, |_| Cell::Count(splits_at)),
                    merge.map(|merge| merge.height).into(),
                    Cell::Number(branches[node].share),
                    Cell::Text(&format!("{own}{title}: {words}")),
                ])?;
                if let Some([first, last]) = merge.map(|merge| merge.nodes) {
                    waiting.push((last, format!("{under}└ "), format!("{under}  ")));
                    waiting.push((first, format!("{under}├ "), format!("{under}│ ")));
                }
            }
            Ok(())
        })
    }
}
