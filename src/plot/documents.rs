//! Documents by their scores and their clusters.

use std::collections::BTreeMap;

use super::Figure;
use super::drawing::Chart;
use super::series::{LABEL_WIDTH, MAX_COLOURS, Row, Series, colour};
use crate::analysis::{ClusterWords, Clustering, Group, Groups, Threshold};
use crate::compute::random::{Shuffle, Stream};
use crate::corpus::Column;
use crate::message::field;
use crate::models::vectors::DocumentVectors;
use crate::{Error, Result};

/// More would only darken the cloud, and swell the file.
const MAX_POINTS: usize = 10_000;
const MAX_ROWS: usize = 40;

impl Figure {
    /// Draws each group's density, cumulative share and histogram. `score` says what the scores
    /// are.
    pub fn of_groups(groups: &Groups, score: &str) -> Result<Self> {
        const BINS: usize = 30;
        if groups.groups().len() > MAX_ROWS {
            return Err(Error::limit(format!(
                "a plot shows at most {MAX_ROWS} groups; choose some with {}",
                field("where")
            )));
        }
        let curves = Vec::from_iter(groups.groups().iter().map(|group| groups.curve(group, 200)));
        // With more groups than colours, those with the highest and the lowest means get them.
        let has_colours = curves.len() <= MAX_COLOURS;
        let mut coloured = Vec::from_iter(0..curves.len());
        if !has_colours {
            coloured.sort_by(|&a, &b| groups.groups()[b].mean.total_cmp(&groups.groups()[a].mean));
            coloured.drain(2..curves.len() - 2);
        }
        let tint = |number: usize| {
            coloured
                .iter()
                .position(|&other| other == number)
                .unwrap_or(MAX_COLOURS)
        };
        let mut order = Vec::from_iter(0..curves.len());
        order.sort_by_key(|&number| tint(number));
        let mut densities = Vec::new();
        let mut shares = Vec::new();
        for number in order {
            let curve = curves[number].iter();
            densities.push(Series::new(
                tint(number),
                curve.clone().filter_map(|at| Some((at.score, at.density?))),
            ));
            let series = Series::new(tint(number), curve.map(|at| (at.score, at.cumulative)));
            shares.push(match coloured.contains(&number) {
                true => series.named(&groups.groups()[number].name),
                false => series,
            });
        }
        let (low, high) = groups.range();
        let step = (high - low).max(1e-9) / BINS as f64;
        let range = (low - step / 2.0, high + step / 2.0);
        let curves = vec![
            Chart::lines(densities)
                .x_range(range)
                .title("Density")
                .x_axis("Score")
                .y_axis("Density"),
            Chart::lines(shares)
                .x_range(range)
                .title("Cumulative share")
                .x_axis("Score")
                .y_axis("Share of the group"),
        ];
        let edges = Vec::from_iter((0..=BINS).map(|bin| low + step * bin as f64));
        let width = (curves[0].size.0 + curves[1].size.0) / groups.groups().len().min(4) as f64;
        let histogram = |(number, group): (usize, &Group)| {
            let mut counts = [0.0; BINS];
            group
                .scores
                .iter()
                .for_each(|score| counts[(((score - low) / step) as usize).min(BINS - 1)] += 1.0);
            let chart = Chart::histogram(&edges, &counts, colour(tint(number)))
                .x_range(range)
                .sized(width, 190.0);
            chart
                .ticks(3)
                .title(&group.name)
                .x_axis("Score")
                .y_axis("Documents")
        };
        let histograms = Self::new(
            groups.groups().iter().enumerate().map(histogram).collect(),
            4,
        );
        let remark = if has_colours {
            ""
        } else {
            " The two groups with the highest means and the two with the lowest have colours."
        };
        Ok(Self::new(curves, 2)
            .above(histograms)
            .note(&format!("The score is {score}.{remark}")))
    }

    /// Each document's score, in a row for its label.
    pub(crate) fn of_relevance(
        scores: &[Option<f64>],
        labels: Option<&Column>,
        threshold: &Threshold,
        score: &str,
    ) -> Self {
        let labels = labels.map(Column::as_labels);
        let label = |document: usize| {
            labels
                .as_ref()
                .map_or("all", |column| &column.values[document])
        };
        let mut rows = BTreeMap::<&str, Vec<f64>>::new();
        for (document, score) in scores.iter().enumerate() {
            rows.entry(label(document))
                .or_default()
                .extend(score.filter(|score| score.is_finite()));
        }
        let mut rows = Vec::from_iter(rows.into_iter().filter(|(_, scores)| !scores.is_empty()));
        if rows.len() > MAX_ROWS {
            rows.sort_by_key(|(_, scores)| std::cmp::Reverse(scores.len()));
            let rest = rows
                .drain(MAX_ROWS - 1..)
                .flat_map(|(_, scores)| scores)
                .collect();
            rows.push(("all others", rest));
        }
        let mean = |scores: &[f64]| scores.iter().sum::<f64>() / scores.len() as f64;
        rows.sort_by(|a, b| mean(&b.1).total_cmp(&mean(&a.1)));
        let jitter = Stream::new(1, 0);
        let stride = scores.len().div_ceil(MAX_POINTS).max(1);
        let mut sides = [
            Series::new(0, []).named("kept"),
            Series::new(1, []).named("discarded"),
        ];
        for (place, (_, scores)) in rows.iter().enumerate() {
            for (at, &score) in scores.iter().enumerate().step_by(stride) {
                let shift = 0.7 * (f64::from(jitter.at(at as u32)) / f64::from(u32::MAX) - 0.5);
                sides[usize::from(!threshold.keeps(Some(score)))]
                    .points
                    .push((score, (rows.len() - place) as f64 + shift));
            }
        }
        let names = Vec::from_iter(
            rows.iter()
                .map(|(name, _)| if name.is_empty() { "no label" } else { name }.to_owned()),
        );
        let chart = Chart::strips(&names, sides.into(), threshold.score);
        let chart = chart
            .mark(threshold.score)
            .title("Likeness to the reference")
            .x_axis("Score");
        let thinned = if stride > 1 {
            format!(" One document in {stride} is shown.")
        } else {
            String::new()
        };
        let note = format!(
            "The score is {score}. The dashed line is the threshold, {:.4}.{thinned}",
            threshold.score
        );
        Self::new(vec![chart], 1).note(&note)
    }

    /// The documents on a `map`, and each cluster's size, cohesion and typical words.
    pub(crate) fn of_clusters(
        clustering: &Clustering,
        words: &[ClusterWords],
        map: &DocumentVectors,
    ) -> Self {
        let mut series = Vec::from_iter((0..=MAX_COLOURS).map(|number| Series::new(number, [])));
        let count = map.tokens.len();
        let order = Shuffle::new(map.tokens.len(), 1, 0);
        for document in (0..count)
            .map(|at| order.at(at))
            .filter(|&document| map.tokens[document] > 0)
            .take(MAX_POINTS)
        {
            let point = [0, 1].map(|axis| f64::from(map.vectors[[document, axis]]));
            series[clustering.clusters[document]
                .unwrap_or(MAX_COLOURS)
                .min(MAX_COLOURS)]
            .points
            .push(point.into());
        }
        // Small clusters in front of large ones, and grey ones behind.
        series[..MAX_COLOURS].reverse();
        let members = clustering.members();
        let rows = members.iter().zip(words).enumerate().take(MAX_ROWS).map(
            |(number, (members, words))| {
                let cohesion = clustering.cohesion[number]
                    .map_or(String::new(), |cohesion| format!(" ({cohesion:.2})"));
                // A label that is cut short would lose its last word's coverage.
                let label = |top| format!("{number}{cohesion} {}", words.caption(top));
                let fitting = (1..=3)
                    .rev()
                    .map(label)
                    .find(|label| label.chars().count() <= LABEL_WIDTH);
                Row::new(fitting.unwrap_or_else(|| label(1)), members.len() as f64).coloured(number)
            },
        );
        let sizes = Chart::bars(&Vec::from_iter(rows))
            .title("Sizes")
            .x_axis("Documents");
        let side = sizes.size.1.max(440.0);
        let points = Chart::points(series)
            .sized(side + 40.0, side)
            .title("Documents");
        let figure = Self::new(
            vec![
                points
                    .x_axis("First principal component")
                    .y_axis("Second principal component"),
                sizes,
            ],
            2,
        );
        let mut notes = vec![
            "In brackets is the cohesion, which is 0 for unrelated documents and 1 for equal ones. \
             Each word has the part of its cluster that holds it."
                .to_owned(),
        ];
        notes.extend(
            (members.len() > MAX_COLOURS)
                .then(|| format!("Clusters from {MAX_COLOURS} on are grey.")),
        );
        notes.extend(
            (members.len() > MAX_ROWS)
                .then(|| format!("The first {MAX_ROWS} of {} are listed.", members.len())),
        );
        notes.extend(
            clustering
                .inertia
                .is_none()
                .then(|| "Documents that no seed took are grey.".to_owned()),
        );
        notes.extend(
            (count > MAX_POINTS)
                .then(|| format!("The map has a sample of {MAX_POINTS} documents.")),
        );
        figure.note(&notes.join(" "))
    }
}
