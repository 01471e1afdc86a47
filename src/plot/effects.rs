//! Effects on topics' shares, and the shares that they predict.

use super::Figure;
use super::drawing::Chart;
use super::series::{GREY, MAX_COLOURS, Row, Series};
use super::topics::{MAX_BANDS, check_size, columns, over_time};
use crate::analysis::{Effect, PredictedLine, Predictions, TopicEffects};
use crate::corpus::GridAxis;
use crate::input::Period;
use crate::message::field;
use crate::models::topic::TopicModel;
use crate::{Error, Result};

const MAX_TERMS: usize = 30;
const SHARE_AXIS: &str = "Predicted share";

impl Figure {
    /// A panel for each term, with its effect on each of `topics`. Under those are any predictions,
    /// since a spline's coefficients say little one by one.
    pub fn of_effects(
        model: &TopicModel,
        effects: &TopicEffects,
        topics: &[usize],
    ) -> Result<Self> {
        let mut terms = effects.design.plain_terms();
        if terms.is_empty() && effects.predictions.is_empty() {
            terms = (0..effects.design.terms().len()).collect();
        }
        check_size(topics.len(), None, "")?;
        let labels = model.topic_labels();
        let panel = |&term: &usize| {
            let effect = |topic: usize| effects.coefficients[[term, topic]];
            let mut topics = topics.to_vec();
            topics.sort_by(|&a, &b| effect(b).estimate.total_cmp(&effect(a).estimate));
            let row = |topic: usize| {
                let mut row = row_of(&labels[topic], effect(topic));
                if row
                    .interval
                    .is_none_or(|(low, high)| low <= 0.0 && 0.0 <= high)
                {
                    row.colour = GREY;
                }
                row
            };
            let chart = Chart::estimates_about(&Vec::from_iter(topics.into_iter().map(row)), 0.0);
            let (width, height) = chart.size;
            chart
                .sized(width + 100.0, height)
                .x_axis("Change in the topic's share")
                .title(&effects.design.terms()[term])
        };
        let mut note =
            "Lines are 95% intervals, each by itself, and are grey where they include 0."
                .to_owned();
        if terms.len() > MAX_TERMS {
            note += &format!(" These are the first {MAX_TERMS} of {} terms.", terms.len());
        }
        let panels = Vec::from_iter(terms.iter().take(MAX_TERMS).map(panel));
        let mut figures =
            Vec::from_iter((!panels.is_empty()).then(|| Self::new(panels, 3).note(&note)));
        for predictions in &effects.predictions {
            figures.push(Self::of_predictions(model, predictions, topics)?);
        }
        Ok(figures
            .into_iter()
            .reduce(Self::above)
            .expect("there are terms or predictions"))
    }

    /// A panel for each of `topics`, with curves over numbers or dates, or else a row for each
    /// combination of values.
    pub fn of_predictions(
        model: &TopicModel,
        predictions: &Predictions,
        topics: &[usize],
    ) -> Result<Self> {
        let labels = model.topic_labels();
        let curves = predictions.curves();
        let rows = curves.is_none().then_some(predictions.shares.nrows());
        check_size(
            topics.len(),
            rows,
            &format!("values; list fewer in {}", field("at")),
        )?;
        let Some((axis, lines)) = curves else {
            let panel = |&topic: &usize| {
                let shares = predictions.shares.column(topic);
                let rows = shares.iter().enumerate();
                let rows =
                    rows.map(|(point, &share)| row_of(&predictions.name_of(point, None), share));
                let chart = Chart::estimates(&Vec::from_iter(rows));
                chart.x_axis(SHARE_AXIS).title(&labels[topic])
            };
            let figure = Self::new(topics.iter().map(panel).collect(), columns(topics.len()));
            return Ok(figure.note("Lines are 95% intervals."));
        };
        if lines.len() > MAX_COLOURS {
            return Err(Error::limit(format!(
                "a plot shows at most {MAX_COLOURS} curves; list fewer values in {}",
                field("at")
            )));
        }
        let panel =
            |&topic: &usize| curves_of(predictions, axis, &lines, topic).title(&labels[topic]);
        let note = match lines.len() <= MAX_BANDS {
            true => "Bands are 95% intervals.".to_owned(),
            false => format!("Intervals are drawn for up to {MAX_BANDS} curves."),
        };
        let names = lines
            .iter()
            .map(|line| line.name.as_str())
            .filter(|name| !name.is_empty());
        Ok(Self::new(topics.iter().map(panel).collect(), columns(topics.len())).key(names, &note))
    }
}

fn row_of(label: &str, effect: Effect) -> Row {
    Row {
        interval: effect.interval(),
        ..Row::new(label, effect.estimate)
    }
}

fn curves_of(
    predictions: &Predictions,
    axis: &GridAxis,
    lines: &[PredictedLine],
    topic: usize,
) -> Chart {
    let place = |point: usize| match predictions.place_on(axis, point) {
        place if axis.is_date => GridAxis::calendar_day(place) as f64,
        place => place,
    };
    let series = Vec::from_iter(lines.iter().enumerate().map(|(number, line)| {
        let shares = line
            .points
            .iter()
            .map(|&point| predictions.shares[[point, topic]]);
        let band = shares
            .clone()
            .map(|share| share.interval().unwrap_or((share.estimate, share.estimate)));
        let points = line
            .points
            .iter()
            .zip(shares)
            .map(|(&point, share)| (place(point), share.estimate));
        Series {
            band: band.filter(|_| lines.len() <= MAX_BANDS).collect(),
            ..Series::new(number, points)
        }
    }));
    let days = Vec::from_iter(series[0].points.iter().map(|point| point.0 as i64));
    let chart = Chart::shares(series)
        .x_axis(&axis.column)
        .y_axis(SHARE_AXIS);
    match axis.is_date {
        true => over_time(chart, Period::Day, &days),
        false => chart.snug_x(),
    }
}
