//! The kinds of panel: each constructor of [`Chart`] turns values into marks, axes and a size.

use super::canvas::{legend_width, text_width};
use super::drawing::{Axis, Chart, FAINT, Legend, Mark, Symbol, TICK_SIZE};
use super::series::{GREY, LABEL_WIDTH, Row, Series};
use super::text::label;

/// A line with more points than this has no dots on them.
const MAX_MARKED: usize = 24;
const ROW_HEIGHT: f64 = 18.0;

impl Chart {
    fn new(marks: Vec<Mark>, x: Axis, y: Axis) -> Self {
        Self {
            marks,
            x,
            y,
            size: (420.0, 320.0),
            ticks: 5,
            ..Self::default()
        }
    }

    fn of_series(series: &[Series], marks: Vec<Mark>, symbol: Symbol) -> Self {
        let bands = series
            .iter()
            .flat_map(|series| &series.band)
            .flat_map(|&(low, high)| [low, high]);
        let points = series.iter().flat_map(|series| &series.points);
        let x = Axis::exact(extent(xs(series)));
        let y = Axis::exact(extent(points.map(|point| point.1).chain(bands)));
        Self::new(marks, x, y).with_legend(series, symbol)
    }

    /// Lists the series that have names, if any do.
    fn with_legend(mut self, series: &[Series], symbol: Symbol) -> Self {
        let entry = |series: &Series| Some((series.name.clone()?, series.colour));
        let entries = Vec::from_iter(series.iter().filter_map(entry));
        if !entries.is_empty() {
            let width = legend_width(&entries, symbol);
            self.size.0 += width;
            self.legend = Some(Legend {
                entries,
                symbol,
                width,
            });
        }
        self
    }

    /// A line for each series, with its band. A short line also has a dot on each point.
    pub fn lines(series: Vec<Series>) -> Self {
        let mut marks = Vec::new();
        // The first are drawn last, so that grey ones lie behind.
        for one in series.iter().rev() {
            if one.band.len() > 1 {
                marks.push(Mark::Band {
                    xs: one.points.iter().map(|point| point.0).collect(),
                    bounds: one.band.clone(),
                    colour: one.colour,
                });
            } else if let (&[(x, _)], &[(low, high)]) = (&one.points[..], &one.band[..]) {
                marks.push(line(vec![(x, low), (x, high)], one.colour, None));
            }
            if one.points.len() > 1 {
                let width = if one.colour == GREY { 0.7 } else { 1.6 };
                marks.push(line(one.points.clone(), one.colour, Some(width)));
            }
            if one.points.len() <= MAX_MARKED && one.name.is_none() && one.colour != GREY {
                marks.push(dots(one, 2.8, 1.0));
            }
        }
        let chart = Self::of_series(&series, marks, Symbol::Line);
        match &series[..] {
            [one] if one.points.len() <= MAX_MARKED => chart.snug(),
            _ => chart,
        }
    }

    /// Lines of shares, as one small panel of many, on a scale from 0.
    pub fn shares(series: Vec<Series>) -> Self {
        let heights = series
            .iter()
            .flat_map(|one| one.band.iter().chain(&one.points));
        let top = heights.map(|pair| pair.1).fold(0.0, f64::max);
        let top = if top > 0.0 { 1.05 * top } else { 1.0 };
        Self::lines(series).sized(320.0, 220.0).y_range((0.0, top))
    }

    pub fn points(series: Vec<Series>) -> Self {
        Self::of_series(&series, clouds(&series), Symbol::Dot).snug()
    }

    /// The heights stand between the edges.
    pub fn histogram(edges: &[f64], heights: &[f64], colour: &'static str) -> Self {
        let bars = Mark::Histogram {
            edges: edges.to_vec(),
            heights: heights.to_vec(),
            colour,
        };
        let x = Axis::over(extent(edges.iter().copied()));
        let y = Axis::over(extent(heights.iter().copied().chain([0.0])));
        Self::new(vec![bars], x, y)
    }

    /// A panel with a row for each label, from the top.
    fn in_rows<'a>(
        marks: Vec<Mark>,
        labels: impl DoubleEndedIterator<Item = &'a str>,
        x: (f64, f64),
    ) -> Self {
        let labels = Vec::from_iter(labels.rev().map(|text| label(text, LABEL_WIDTH)));
        let count = labels.len() as f64;
        let margin = widest(&labels) + 16.0;
        Self {
            size: (margin + 200.0, 95.0 + ROW_HEIGHT * count),
            ticks: 3,
            left_margin: Some(margin),
            right_margin: Some(18.0),
            ..Self::new(marks, Axis::exact(x), Axis::labelled(labels))
        }
    }

    pub fn bars(rows: &[Row]) -> Self {
        let bars = Mark::Bars(
            rows.iter()
                .rev()
                .map(|row| (row.value, row.colour))
                .collect(),
        );
        let x = extent(rows.iter().map(|row| row.value).chain([0.0]));
        Self::in_rows(vec![bars], rows.iter().map(|row| &*row.label), x)
    }

    /// A point for each row, on a line that shows its interval.
    pub fn estimates(rows: &[Row]) -> Self {
        Self::estimates_showing(rows, None)
    }

    /// The same, with a dashed line at a value that is always in view.
    pub fn estimates_about(rows: &[Row], reference: f64) -> Self {
        Self::estimates_showing(rows, Some(reference)).mark(reference)
    }

    fn estimates_showing(rows: &[Row], also_shown: Option<f64>) -> Self {
        let mut marks = Vec::new();
        for (row, y) in rows.iter().rev().zip((1..).map(f64::from)) {
            if let Some((low, high)) = row.interval {
                marks.push(line(vec![(low, y), (high, y)], row.colour, Some(1.6)));
            }
            marks.push(Mark::Dots {
                points: vec![(row.value, y)],
                colour: row.colour,
                size: 3.2,
                opacity: None,
            });
        }
        let ends = |row: &Row| <[f64; 2]>::from(row.interval.unwrap_or((row.value, row.value)));
        let x = extent(rows.iter().flat_map(ends).chain(also_shown));
        Self::in_rows(marks, rows.iter().map(|row| &*row.label), x)
            .snug()
            .guided()
    }

    /// Clouds of points beside labels. Label `n` of `count` is at y = `count - n`.
    pub fn strips(labels: &[String], series: Vec<Series>, also_shown: f64) -> Self {
        let x = extent(xs(&series).chain([also_shown]));
        let mut chart = Self::in_rows(clouds(&series), labels.iter().map(String::as_str), x);
        chart.size.0 += 240.0;
        chart.size.1 = chart.size.1.max(280.0) + 8.0 * labels.len() as f64;
        chart.right_margin = None;
        chart.with_legend(&series, Symbol::Dot).snug().ticks(6)
    }

    /// A square table of shares from 0 to 1, with the same labels on both sides.
    pub fn grid(labels: &[&str], mut rows: Vec<Vec<f64>>, meaning: &str) -> Self {
        let labels = Vec::from_iter(labels.iter().map(|text| label(text, 26)));
        let margin = widest(&labels);
        let side = (16.0 * labels.len() as f64).max(200.0);
        rows.reverse();
        let cells = Mark::Cells {
            rows,
            meaning: meaning.to_owned(),
        };
        let y = Axis::labelled(labels.iter().rev().cloned().collect());
        Self {
            size: (side + margin + 170.0, side + 0.7 * margin + 100.0),
            ..Self::new(vec![cells], Axis::labelled(labels), y)
        }
    }

    /// A point for each series in each row, on a scale from 0.
    pub fn dot_rows(labels: &[String], series: &[Series]) -> Self {
        let x = extent(xs(series).chain([0.0]));
        let marks = series.iter().map(|series| dots(series, 3.5, 0.9)).collect();
        Self::in_rows(marks, labels.iter().map(String::as_str), x)
            .snug()
            .guided()
    }

    /// A point for each series in each row, on a scale of powers of ten.
    pub fn rates(labels: &[String], series: &[Series]) -> Self {
        let x = padded(extent(xs(series)));
        let marks = series.iter().map(|series| dots(series, 4.0, 0.9)).collect();
        Self::in_rows(marks, labels.iter().map(String::as_str), x)
            .guided()
            .powers_on_x()
    }

    /// Adds a faint line from each label across its row.
    fn guided(mut self) -> Self {
        let count = self.y.categories.as_ref().map_or(0, Vec::len);
        let (low, high) = self.x.range;
        let ends = [low - (high - low) - 1.0, high + (high - low) + 1.0];
        let guide = |row: usize| line(ends.map(|x| (x, row as f64)).into(), FAINT, Some(0.8));
        self.marks.splice(..0, (1..=count).map(guide));
        self
    }

    /// Ends the x axis just beyond the values, and not at round numbers.
    pub fn snug_x(mut self) -> Self {
        self.x.limits = Some(padded(self.x.range));
        self
    }

    /// The same for both axes.
    fn snug(mut self) -> Self {
        if self.y.categories.is_none() {
            self.y.limits = Some(padded(self.y.range));
        }
        self.snug_x()
    }
}

impl Axis {
    fn over(range: (f64, f64)) -> Self {
        Self {
            range,
            ..Self::default()
        }
    }

    fn exact(range: (f64, f64)) -> Self {
        Self {
            is_exact: true,
            ..Self::over(range)
        }
    }

    fn labelled(labels: Vec<String>) -> Self {
        let range = (0.5, labels.len() as f64 + 0.5);
        Self {
            categories: Some(labels),
            ..Self::over(range)
        }
    }
}

fn xs(series: &[Series]) -> impl Iterator<Item = f64> {
    let points = series.iter().flat_map(|series| &series.points);
    points.map(|point| point.0)
}

/// The lowest and the highest value, moved apart if they are equal.
fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), x| {
        (low.min(x), high.max(x))
    });
    match high - low {
        ..0.0 => (0.0, 1.0),
        0.0 => (low - 0.5, high + 0.5),
        _ => (low, high),
    }
}

fn widest(labels: &[String]) -> f64 {
    let widths = labels.iter().map(|label| text_width(label, TICK_SIZE));
    widths.fold(0.0, f64::max)
}

/// A slightly wider range, so that no point is cut by the frame.
fn padded((low, high): (f64, f64)) -> (f64, f64) {
    (low - 0.04 * (high - low), high + 0.04 * (high - low))
}

fn line(points: Vec<(f64, f64)>, colour: &'static str, width: Option<f64>) -> Mark {
    Mark::Line {
        points,
        colour,
        width,
        is_dotted: false,
    }
}

fn dots(series: &Series, size: f64, opacity: f64) -> Mark {
    Mark::Dots {
        points: series.points.clone(),
        colour: series.colour,
        size,
        opacity: Some(opacity),
    }
}

/// Each series as dots, with the first in front. Many dots are drawn smaller and fainter.
fn clouds(series: &[Series]) -> Vec<Mark> {
    let count: usize = series.iter().map(|series| series.points.len()).sum();
    let (size, opacity) = if count > 500 { (1.6, 0.55) } else { (3.0, 0.8) };
    let cloud = |series| dots(series, size, opacity);
    series.iter().rev().map(cloud).collect()
}
