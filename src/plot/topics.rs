//! Topics: their words, their shares in groups and periods, and in one document.

use std::cmp::Reverse;

use super::Figure;
use super::drawing::Chart;
use super::series::{GREY, MAX_COLOURS, Row, Series, colour};
use crate::analysis::{Explanation, Prevalence, Trend, Trends};
use crate::input::Period;
use crate::message::field;
use crate::models::topic::TopicModel;
use crate::{Error, Result};

const MAX_PANELS: usize = 100;
const MAX_ROWS: usize = 60;
/// With more lines, their bands would hide each other.
pub(super) const MAX_BANDS: usize = 4;
const SHARE_AXIS: &str = "Mean share of documents";

/// The top words of a topic, a component or a class.
pub(crate) struct WordList<'a> {
    pub title: String,
    pub words: Vec<(&'a str, f64)>,
}

impl Figure {
    /// A panel of bars for each list. `measure` says what the values are.
    pub(crate) fn of_words(lists: &[WordList], measure: &str) -> Result<Self> {
        check_size(
            lists.len(),
            lists.iter().map(|list| list.words.len()).max(),
            &format!("words; lower {}", field("top")),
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

    /// Draws a panel for each of `topics`, with its share in each group or period, or a line over
    /// time for each group.
    pub fn of_prevalence(
        model: &TopicModel,
        prevalence: &Prevalence,
        topics: &[usize],
    ) -> Result<Self> {
        let labels = model.topic_labels();
        let trends = prevalence.trends();
        let rows = trends.is_none().then_some(prevalence.groups.len());
        check_size(
            topics.len(),
            rows,
            &format!("groups; choose some with {}", field("where")),
        )?;
        if let Some(trends) = trends {
            return Ok(Self::of_trends(prevalence, trends, topics, &labels));
        }
        let panel = |&topic: &usize| {
            let rows = prevalence.groups.iter().enumerate().map(|(number, group)| {
                let share = prevalence.share(number, topic);
                Row {
                    interval: share.interval,
                    ..Row::new(&group.name, share.value)
                }
            });
            Chart::estimates(&Vec::from_iter(rows))
                .mark(prevalence.overall(topic))
                .x_axis(SHARE_AXIS)
                .title(&labels[topic])
        };
        let figure = Self::new(topics.iter().map(panel).collect(), columns(topics.len()));
        Ok(figure.note(
            "Lines are 95% bootstrap intervals. The dashed line is the mean of all documents.",
        ))
    }

    fn of_trends(
        prevalence: &Prevalence,
        mut trends: Trends,
        topics: &[usize],
        labels: &[String],
    ) -> Self {
        let groups = trends.lines.len();
        let size = |line: &Trend| -> usize {
            line.groups
                .iter()
                .map(|&group| prevalence.groups[group].documents)
                .sum()
        };
        trends.lines.sort_by_cached_key(|line| Reverse(size(line)));
        trends.lines.truncate(MAX_COLOURS);
        let has_bands = groups <= MAX_BANDS;
        let panel = |(place, &topic): (usize, &usize)| {
            let mut series = Vec::new();
            for (number, line) in trends.lines.iter().enumerate() {
                let shares = Vec::from_iter(
                    line.groups
                        .iter()
                        .map(|&group| prevalence.share(group, topic)),
                );
                for span in Period::stretches(&line.places) {
                    let shares = shares[span.clone()].iter();
                    let dates = line.places[span].iter().map(|&place| place as f64);
                    let band = shares
                        .clone()
                        .map(|share| share.interval.unwrap_or((share.value, share.value)));
                    series.push(Series {
                        band: band.filter(|_| has_bands).collect(),
                        ..Series::new(number, dates.zip(shares.map(|share| share.value)))
                    });
                }
                // One legend serves all panels.
                let name = line.name.filter(|_| place + 1 == topics.len());
                series.extend(name.map(|name| Series::new(number, []).named(name)));
            }
            over_time(Chart::shares(series), trends.period, &trends.places)
                .y_axis(SHARE_AXIS)
                .title(&labels[topic])
        };
        let mut note = match has_bands {
            true => "Bands are 95% bootstrap intervals. ".to_owned(),
            false => format!("Intervals are drawn for up to {MAX_BANDS} groups. "),
        };
        if groups > MAX_COLOURS {
            note += &format!("These are the {MAX_COLOURS} largest of {groups} groups. ");
        }
        let panels = topics.iter().enumerate().map(panel).collect();
        Self::new(panels, columns(topics.len())).note(&(note + &trends.remark))
    }

    /// The document's largest topics, over the start of its text with their words in their colours.
    pub(crate) fn of_explanation(model: &TopicModel, explanation: &Explanation, id: &str) -> Self {
        const MAX_LINES: usize = 30;
        // The last colour is black.
        let labels = model.topic_labels();
        let mut topics = explanation.topics();
        topics.truncate(MAX_COLOURS - 2);
        let share = |topic: usize| f64::from(explanation.shares[topic]);
        let rows = topics
            .iter()
            .enumerate()
            .map(|(rank, &topic)| Row::new(&labels[topic], share(topic)).coloured(rank));
        let mut rows = Vec::from_iter(rows);
        if topics.len() < labels.len() {
            let rest = 1.0 - topics.iter().copied().map(share).sum::<f64>();
            rows.push(Row::new("all others", rest).coloured(MAX_COLOURS - 1));
        }
        let chart = Chart::bars(&rows);
        let height = chart.size.1;
        let chart = chart
            .sized(680.0, height)
            .title(&format!("Document {id}"))
            .x_axis("Share of the document's tokens");
        let tint = |topic: usize| {
            colour(
                topics
                    .iter()
                    .position(|&shown| shown == topic)
                    .unwrap_or(MAX_COLOURS - 1),
            )
        };
        let stretches = explanation.stretches(0..explanation.text.len()).into_iter();
        Self::new(vec![chart], 1).paragraph(
            stretches.map(|(text, topic)| (text, topic.map_or(GREY, tint))),
            MAX_LINES,
        )
    }
}

pub(super) fn columns(panels: usize) -> usize {
    match panels {
        ..=9 => 3,
        10..=24 => 4,
        _ => 7,
    }
}

/// `advice` starts with what the rows are.
pub(super) fn check_size(panels: usize, rows: Option<usize>, advice: &str) -> Result<()> {
    match (panels, rows) {
        (..=MAX_PANELS, None | Some(..=MAX_ROWS)) => Ok(()),
        (..=MAX_PANELS, _) => Err(Error::limit(format!(
            "a panel of a plot shows at most {MAX_ROWS} {advice}"
        ))),
        _ => Err(Error::limit(format!(
            "a plot shows at most {MAX_PANELS} topics; choose fewer with {}",
            field("only")
        ))),
    }
}

pub(super) fn over_time(chart: Chart, period: Period, places: &[i64]) -> Chart {
    let first = places[0] as f64;
    let last = places[places.len() - 1] as f64;
    let (steps, max_ticks): (&[f64], f64) = match period {
        Period::Year => (&[1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0], 5.0),
        Period::Quarter => (&[1.0, 2.0, 4.0, 8.0, 20.0, 40.0, 80.0], 3.5),
        Period::Month => (
            &[1.0, 2.0, 3.0, 4.0, 6.0, 12.0, 24.0, 60.0, 120.0, 240.0],
            3.5,
        ),
        Period::Day => (&[1.0], 2.5),
    };
    let least = (last - first) / max_ticks;
    let step = steps
        .iter()
        .copied()
        .find(|&step| step >= least)
        .unwrap_or(least.ceil());
    let pad = (0.03 * (last - first)).max(0.1);
    let chart = chart
        .x_range((first - pad, last + pad))
        .x_ticks(move |place| period.name_of(place.round() as i64));
    chart.x_tick_step(step)
}
