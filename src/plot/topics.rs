//! Topics: their words, their shares in groups and periods, and in one document.

use std::ops::Range;

use super::Figure;
use super::chart::{Chart, GREY, MOST_COLOURS, Row, Series, colour};
use crate::analysis::{Explanation, Prevalence};
use crate::input::Period;
use crate::models::topic::TopicModel;
use crate::{Error, Result};

const MOST_PANELS: usize = 100;
const MOST_ROWS: usize = 60;

/// The top words of a topic, a component or a class.
pub struct WordList<'a> {
    pub title: String,
    pub words: Vec<(&'a str, f64)>,
}

impl Figure {
    /// A panel of bars for each list. `measure` says what the values are.
    pub fn of_words(lists: &[WordList], measure: &str) -> Result<Self> {
        check_size(
            lists.len(),
            lists.iter().map(|list| list.words.len()).max(),
            "words; lower --top",
        )?;
        let bars = |list: &WordList| {
            let row = |&(word, value): &(&str, f64)| {
                Row::new(word, value).coloured(usize::from(value < 0.0))
            };
            Chart::bars(&Vec::from_iter(list.words.iter().map(row))).x_axis(measure)
        };
        let mut charts = Vec::from_iter(lists.iter().map(bars));
        Chart::align(&mut charts);
        let titled = charts
            .into_iter()
            .zip(lists)
            .map(|(chart, list)| chart.title(&list.title));
        Ok(Self::new(titled.collect(), columns(lists.len())))
    }

    /// A panel for each of `topics`, with its share in each group or period.
    pub fn of_prevalence(
        model: &TopicModel,
        prevalence: &Prevalence,
        topics: &[usize],
    ) -> Result<Self> {
        let (labels, timeline) = (model.topic_labels(), prevalence.timeline());
        let rows = timeline.is_none().then_some(prevalence.groups.len());
        check_size(topics.len(), rows, "groups; choose some with --where")?;
        let (shown, remark) = prevalence.charted();
        let panel = |&topic: &usize| {
            let estimates = shown.clone().map(|group| prevalence.share(group, topic));
            let Some((period, places)) = &timeline else {
                let rows = estimates.zip(&prevalence.groups).map(|(share, group)| Row {
                    interval: share.interval,
                    ..Row::new(&group.name, share.value)
                });
                let chart = Chart::estimates(&Vec::from_iter(rows));
                return chart
                    .mark(prevalence.overall(topic), "")
                    .x_axis("Mean share")
                    .title(&labels[topic]);
            };
            let places = &places[shown.clone()];
            let band = Vec::from_iter(
                estimates
                    .clone()
                    .map(|share| share.interval.unwrap_or((share.value, share.value))),
            );
            let top = band.iter().map(|ends| ends.1).fold(0.0, f64::max);
            let points = Vec::from_iter(
                places
                    .iter()
                    .map(|&place| place as f64)
                    .zip(estimates.map(|share| share.value)),
            );
            let stretch = |span: Range<usize>| Series {
                band: band[span.clone()].to_vec(),
                ..Series::new(0, points[span].iter().copied())
            };
            let chart = Chart::lines(Period::stretches(places).into_iter().map(stretch).collect())
                .sized(320.0, 220.0);
            over_time(chart, *period, places)
                .y_range((0.0, 1.05 * top))
                .y_axis("Mean share")
                .title(&labels[topic])
        };
        let figure = Self::new(topics.iter().map(panel).collect(), columns(topics.len()));
        Ok(figure.note(&match timeline {
            Some(_) => format!("Bands are 95% bootstrap intervals. {remark}"),
            None => {
                "Lines are 95% bootstrap intervals. The dashed line is the mean of all documents."
                    .to_owned()
            }
        }))
    }

    /// The document's largest topics, over the start of its text with their words in their colours.
    pub fn of_explanation(model: &TopicModel, explanation: &Explanation, id: &str) -> Self {
        const MOST_LINES: usize = 30;
        // The last colour is black.
        let (labels, mut topics) = (model.topic_labels(), explanation.topics());
        topics.truncate(MOST_COLOURS - 2);
        let share = |topic: usize| f64::from(explanation.shares[topic]);
        let rows = topics
            .iter()
            .enumerate()
            .map(|(rank, &topic)| Row::new(&labels[topic], share(topic)).coloured(rank));
        let mut rows = Vec::from_iter(rows);
        if topics.len() < labels.len() {
            let rest = 1.0 - topics.iter().copied().map(share).sum::<f64>();
            rows.push(Row::new("all others", rest).coloured(MOST_COLOURS - 1));
        }
        let chart = Chart::bars(&rows);
        let height = chart.size.1;
        let chart = chart
            .sized(680.0, height)
            .title(&format!("Document {id}"))
            .x_axis("Share");
        let tint = |topic: usize| {
            colour(
                topics
                    .iter()
                    .position(|&shown| shown == topic)
                    .unwrap_or(MOST_COLOURS - 1),
            )
        };
        let stretches = explanation.stretches(0..explanation.text.len()).into_iter();
        Self::new(vec![chart], 1).paragraph(
            stretches.map(|(text, topic)| (text, topic.map_or(GREY, tint))),
            MOST_LINES,
        )
    }
}

fn columns(panels: usize) -> usize {
    match panels {
        ..=9 => 3,
        10..=24 => 4,
        _ => 7,
    }
}

/// `advice` starts with what the rows are.
fn check_size(panels: usize, rows: Option<usize>, advice: &str) -> Result<()> {
    match (panels, rows) {
        (..=MOST_PANELS, None | Some(..=MOST_ROWS)) => Ok(()),
        (..=MOST_PANELS, _) => Err(Error::Limit(format!(
            "a panel of a plot shows at most {MOST_ROWS} {advice}"
        ))),
        _ => Err(Error::Limit(format!(
            "a plot shows at most {MOST_PANELS} topics; choose fewer with --only"
        ))),
    }
}

fn over_time(chart: Chart, period: Period, places: &[i64]) -> Chart {
    let (first, last) = (places[0] as f64, places[places.len() - 1] as f64);
    let (steps, most_ticks): (&[f64], f64) = match period {
        Period::Year => (&[1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0], 5.0),
        Period::Quarter => (&[1.0, 2.0, 4.0, 8.0, 20.0, 40.0, 80.0], 3.5),
        Period::Month => (
            &[1.0, 2.0, 3.0, 4.0, 6.0, 12.0, 24.0, 60.0, 120.0, 240.0],
            3.5,
        ),
        Period::Day => (&[1.0], 2.5),
    };
    let least = (last - first) / most_ticks;
    let step = steps
        .iter()
        .copied()
        .find(|&step| step >= least)
        .unwrap_or(least.ceil());
    let pad = (0.03 * (last - first)).max(0.1);
    let chart = chart
        .x_range((first - pad, last + pad))
        .x_ticks(move |place| period.name_of(place.round() as i64));
    chart.tweak(|layout| layout.with_x_tick_step(step))
}
