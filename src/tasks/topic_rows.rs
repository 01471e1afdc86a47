//! The rows that list the top words of topics, components and classes.

use super::Output;
use super::options::{topic_cells, topic_headings};
use super::share_of::ShareOf;
use crate::Result;
use crate::formats::{Cell, RowFormat};
use crate::models::classifier::Classifier;
use crate::models::lsa::Lsa;
use crate::models::topic::{Topic, TopicModel};

/// The words that are shown for each topic, unless the user asks for another number.
pub(super) const DEFAULT_TOP: usize = 10;

/// A row for each of `topics`. Those of an edited model say which trained topics are their `parts`.
pub(super) fn write(model: &TopicModel, topics: &[Topic], output: &Output) -> Result<()> {
    let mut names = [topic_headings(model), &["share", "words"]].concat();
    names.extend(model.is_edited().then_some("parts"));
    names.push("weights");
    let shown = shown_fields(&names, "weights", output)?;
    ShareOf::Tokens.write_rows(output, &names[..shown], |write| {
        topics.iter().try_for_each(|topic| {
            let parts = model.spelt_parts(topic.number);
            let mut cells = topic_cells(model, topic.number);
            cells.extend([Cell::Number(topic.share), Cell::Words(&topic.words)]);
            cells.extend(model.is_edited().then_some(Cell::Text(&parts)));
            cells.push(Cell::Numbers(&topic.weights));
            write(&cells[..shown])
        })
    })
}

/// A row for each of these `dimensions` of LSA or PCA, with `top` words of each sign.
pub(super) fn write_components(
    model: &Lsa,
    dimensions: &[usize],
    top: usize,
    output: &Output,
) -> Result<()> {
    let names = ["topic", "share", "positive", "negative", "words", "weights"];
    let shown = shown_fields(&names, "words", output)?;
    ShareOf::Variance.write_rows(output, &names[..shown], |write| {
        dimensions.iter().try_for_each(|&dimension| {
            let [positive, negative] = model.extremes(dimension, top);
            let (words, weights): (Vec<String>, Vec<f64>) =
                strongest(model, dimension, top).into_iter().unzip();
            let cells = [
                Cell::Count(dimension as u64),
                Cell::Number(model.variance_shares()[dimension]),
                Cell::Words(&borrowed(&positive.words)),
                Cell::Words(&borrowed(&negative.words)),
                Cell::Words(&borrowed(&words)),
                Cell::Numbers(&weights),
            ];
            write(&cells[..shown])
        })
    })
}

/// A row for each of these `classes`, with the `top` words that tell it from the others.
pub(super) fn write_classes(
    model: &Classifier,
    classes: &[usize],
    top: usize,
    output: &Output,
) -> Result<()> {
    let names = ["topic", "label", "share", "words", "weights"];
    let shown = shown_fields(&names, "weights", output)?;
    let documents: u64 = model.classes().iter().map(|class| class.documents).sum();
    ShareOf::Documents.write_rows(output, &names[..shown], |write| {
        classes.iter().try_for_each(|&number| {
            let class = &model.classes()[number];
            let telling = &class.telling;
            let len = top.min(telling.words.len()).min(telling.weights.len());
            let cells = [
                Cell::Count(number as u64),
                Cell::Text(&class.label),
                Cell::Number(class.documents as f64 / documents as f64),
                Cell::Words(&borrowed(&telling.words[..len])),
                Cell::Numbers(&telling.weights[..len]),
            ];
            write(&cells[..shown])
        })
    })
}

/// A component's `top` words with the largest weights of either sign, the largest first.
pub(super) fn strongest(model: &Lsa, dimension: usize, top: usize) -> Vec<(String, f64)> {
    let sides = model.extremes(dimension, top).into_iter();
    let mut both = Vec::from_iter(sides.flat_map(|side| side.words.into_iter().zip(side.weights)));
    both.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    both.truncate(top);
    both
}

/// How many of `names` are written. A table for people ends before `first_hidden`, since a line of
/// weights would crowd the words off the screen.
fn shown_fields(names: &[&str], first_hidden: &str, output: &Output) -> Result<usize> {
    let is_table = output.format()? == RowFormat::Table;
    let hidden = names.iter().position(|&name| name == first_hidden);
    Ok(hidden.filter(|_| is_table).unwrap_or(names.len()))
}

fn borrowed(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}
