//! What a corpus or a model holds.

use std::collections::BTreeMap;

use super::Figure;
use super::drawing::Chart;
use super::series::{Row, Series, colour};
use crate::corpus::{Column, Lengths};
use crate::models::Model;
use crate::store::Strings;
use crate::{Corpus, Result};

const MAX_ROWS: usize = 20;

impl Figure {
    /// Draws the documents' lengths and labels, and the words' frequencies before any filter.
    pub fn of_corpus(corpus: &Corpus) -> Result<Self> {
        let lengths = Lengths::of(corpus);
        let edges =
            Vec::from_iter((0..=lengths.counts.len()).map(|bin| (bin * lengths.width) as f64));
        let heights = Vec::from_iter(lengths.counts.iter().map(|&count| count as f64));
        let histogram = Chart::histogram(&edges, &heights, colour(0)).title("Document lengths");
        let mut charts = vec![histogram.x_axis("Tokens").y_axis("Documents")];
        let frequencies = corpus.frequencies(corpus.words().len(), |word| Some(word as usize))?;
        let [ranks, commonest] = words(
            corpus.words(),
            &Vec::from_iter(frequencies.iter().map(|word| word.tokens)),
        );
        charts.extend([ranks, commonest]);
        let mut labels = BTreeMap::<&str, u64>::new();
        let column = corpus.column("label", "").map(Column::as_labels);
        let cells = column.iter().flat_map(|column| column.values.iter());
        cells
            .filter(|label| !label.is_empty())
            .for_each(|label| *labels.entry(label).or_default() += 1);
        charts.extend(
            (!labels.is_empty())
                .then(|| largest(labels.into_iter().collect(), "labels").x_axis("Documents")),
        );
        let figure = Self::new(charts, 3);
        Ok(match lengths.remark() {
            Some(remark) => figure.note(&remark),
            None => figure,
        })
    }

    /// Draws how training went, any explained variance or class sizes, and the frequencies of the
    /// words that the model kept. None if the model has none of these.
    pub fn of_model(model: &Model) -> Option<Self> {
        let mut charts = Vec::new();
        let mut remark = "";
        if let Some(curve) = model.curve() {
            remark = curve.remark;
            let line = Chart::lines(vec![Series::new(0, curve.points)]).whole_x();
            charts.push(
                line.title("Training")
                    .x_axis(curve.step)
                    .y_axis(curve.measure),
            );
        }
        if let Some(curve) = model.size_curve() {
            remark = curve.remark;
            let line = Chart::lines(vec![Series::new(0, curve.points)]).whole_x();
            let line = line.title("Number of topics").x_axis(curve.step);
            charts.push(line.y_axis(curve.measure));
        }
        match model {
            Model::Lsa(model) => {
                let sums = model.variance_shares().iter().scan(0.0, |sum, share| {
                    *sum += share;
                    Some(*sum)
                });
                let line =
                    Chart::lines(vec![Series::new(0, (1..).map(f64::from).zip(sums))]).whole_x();
                charts.push(
                    line.title("Explained variance")
                        .x_axis("Dimensions")
                        .y_axis("Share of the variance"),
                );
            }
            Model::Classifier(model) => {
                let classes = model
                    .classes()
                    .iter()
                    .map(|class| (&*class.label, class.documents));
                charts.push(largest(classes.collect(), "classes").x_axis("Training documents"));
            }
            _ => {}
        }
        let vocabulary = model.vocabulary();
        if vocabulary.counts().iter().any(|&count| count > 0) {
            charts.extend(words(vocabulary.words(), vocabulary.counts()));
        }
        (!charts.is_empty()).then(|| Self::new(charts, 3).note(remark))
    }
}

fn largest(mut counts: Vec<(&str, u64)>, what: &str) -> Chart {
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let rows = Vec::from_iter(
        counts
            .iter()
            .take(MAX_ROWS)
            .map(|&(name, count)| Row::new(name, count as f64)),
    );
    let chart = Chart::bars(&rows);
    let (width, height) = chart.size;
    chart
        .sized(width + 80.0, height)
        .title(&match counts.len() {
            ..=MAX_ROWS => format!("All {what}"),
            all => format!("The top {MAX_ROWS} of {all} {what}"),
        })
}

/// Frequency by rank, and the commonest.
fn words(words: &Strings, counts: &[u64]) -> [Chart; 2] {
    let mut sorted = counts.to_vec();
    sorted.sort_unstable_by(|a, b| b.cmp(a));
    // Most ranks would fall on one pixel.
    let ranks = std::iter::successors(Some(1), |&rank: &usize| Some(rank + 1 + rank / 50));
    let ranks = ranks
        .take_while(|&rank| rank < sorted.len())
        .chain((!sorted.is_empty()).then_some(sorted.len()));
    let points = ranks.map(|rank| ((rank as f64).log10(), (sorted[rank - 1] as f64).log10()));
    let line = Chart::lines(vec![Series::new(0, points)])
        .powers_on_x()
        .powers_on_y();
    [
        line.title("Word frequencies")
            .x_axis("Rank")
            .y_axis("Tokens"),
        largest(words.iter().zip(counts.iter().copied()).collect(), "words").x_axis("Tokens"),
    ]
}
