//! One panel of a figure. kuva draws it; this sets its style and its size.

use std::sync::Arc;

use kuva::prelude::*;

use super::text::{FONT, label, tick, width};

/// Okabe and Ito's colours, which readers with any common colour blindness tell apart, and then Tol's.
const COLOURS: [&str; 10] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255",
    "#999933", "#000000",
];
pub(super) const MAX_COLOURS: usize = COLOURS.len();
pub(super) const GREY: &str = "#999999";
const GRID: &str = "#e8e8e8";
const TICK_SIZE: u32 = 11;
pub(super) const LABEL_WIDTH: usize = 36;
const MAX_MARKED: usize = 24;
const ROW_HEIGHT: f64 = 18.0;

/// Grey past the last.
pub(super) fn colour(number: usize) -> &'static str {
    COLOURS.get(number).unwrap_or(&GREY)
}

/// A line, or a cloud of points.
#[derive(Default, Clone)]
pub(super) struct Series {
    /// For the legend.
    pub name: Option<String>,
    pub colour: &'static str,
    pub points: Vec<(f64, f64)>,
    /// The lower and upper y of each point, or nothing.
    pub band: Vec<(f64, f64)>,
}

impl Series {
    pub fn new(number: usize, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points
            .into_iter()
            .filter(|(x, y)| x.is_finite() && y.is_finite());
        Self {
            colour: colour(number),
            points: points.collect(),
            ..Self::default()
        }
    }

    pub fn named(self, name: &str) -> Self {
        Self {
            name: Some(label(name, LABEL_WIDTH)),
            ..self
        }
    }
}

/// A bar or a point beside a label.
pub(super) struct Row {
    pub label: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    pub colour: &'static str,
}

impl Row {
    pub fn new(label: impl ToString, value: f64) -> Self {
        Self {
            label: label.to_string(),
            value,
            interval: None,
            colour: colour(0),
        }
    }

    pub fn coloured(self, number: usize) -> Self {
        Self {
            colour: colour(number),
            ..self
        }
    }
}

pub(super) struct Chart {
    pub plots: Vec<Plot>,
    pub layout: Layout,
    /// In points.
    pub size: (f64, f64),
}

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

impl Chart {
    fn new(plots: Vec<Plot>, layout: Layout, size: (f64, f64)) -> Self {
        let theme = Theme {
            grid_color: GRID.to_owned(),
            legend_border: "none".to_owned(),
            ..Theme::light()
        };
        let layout = layout
            .with_theme(theme)
            .with_font_family(FONT)
            .with_title_size(13)
            .with_label_size(12)
            .with_tick_size(TICK_SIZE)
            .with_body_size(11)
            .with_ticks(5)
            .with_legend_box(false)
            .with_tick_format(TickFormat::Custom(Arc::new(tick)));
        Self {
            plots,
            layout,
            size,
        }
    }

    fn of_series(series: &[Series], plots: Vec<Plot>, shape: LegendShape) -> Self {
        let points = || series.iter().flat_map(|series| &series.points);
        let bands = series
            .iter()
            .flat_map(|series| &series.band)
            .flat_map(|&(low, high)| [low, high]);
        let x = extent(points().map(|point| point.0));
        let y = extent(points().map(|point| point.1).chain(bands));
        let mut layout = Layout::new(x, y);
        (layout.data_x_range, layout.data_y_range) = (Some(x), Some(y));
        let legend = series
            .iter()
            .filter_map(|series| Some((series.name.clone()?, series.colour)));
        Self::new(plots, layout, (420.0, 320.0)).legend(legend, shape)
    }

    fn legend(
        mut self,
        names: impl Iterator<Item = (String, &'static str)>,
        shape: LegendShape,
    ) -> Self {
        let entry = |(label, colour): (String, &str)| LegendEntry {
            label,
            color: colour.to_owned(),
            shape,
            dasharray: None,
        };
        let entries = Vec::from_iter(names.map(entry));
        if !entries.is_empty() {
            self.layout = self.layout.with_legend_entries(entries);
            self.size.0 += self.layout.legend_width;
        }
        self
    }

    /// Few points are also marked.
    pub fn lines(series: Vec<Series>) -> Self {
        let mut plots = Vec::new();
        // The first are drawn last, so that grey ones lie behind.
        for one in series.iter().rev() {
            if one.band.len() > 1 {
                let (lows, highs): (Vec<f64>, Vec<f64>) = one.band.iter().copied().unzip();
                let band = BandPlot::new(one.points.iter().map(|point| point.0), lows, highs);
                plots.push(band.with_color(one.colour).with_opacity(0.2).into());
            } else if let ([(x, _)], [(low, high)]) = (&one.points[..], &one.band[..]) {
                plots.push(
                    LinePlot::new()
                        .with_data([(*x, *low), (*x, *high)])
                        .with_color(one.colour)
                        .into(),
                );
            }
            let line = LinePlot::new()
                .with_data(one.points.iter().copied())
                .with_color(one.colour);
            plots.extend((one.points.len() > 1).then(|| {
                line.with_stroke_width(if one.colour == GREY { 0.7 } else { 1.6 })
                    .into()
            }));
            plots.extend(
                (one.points.len() <= MAX_MARKED && one.name.is_none() && one.colour != GREY)
                    .then(|| dots(one, 2.8, 1.0)),
            );
        }
        let chart = Self::of_series(&series, plots, LegendShape::Line);
        match &series[..] {
            [one] if one.points.len() <= MAX_MARKED => chart.snug(),
            _ => chart,
        }
    }

    pub fn points(series: Vec<Series>) -> Self {
        let count: usize = series.iter().map(|series| series.points.len()).sum();
        let (size, opacity) = if count > 500 { (1.6, 0.55) } else { (3.0, 0.8) };
        let plots = series
            .iter()
            .rev()
            .map(|series| dots(series, size, opacity))
            .collect();
        Self::of_series(&series, plots, LegendShape::Circle).snug()
    }

    /// The heights stand between the edges.
    pub fn histogram(edges: &[f64], heights: &[f64], colour: &'static str) -> Self {
        let bars = Histogram::from_bins(edges.to_vec(), heights.to_vec()).with_color(colour);
        let layout = Layout::new(
            extent(edges.iter().copied()),
            extent(heights.iter().copied().chain([0.0])),
        );
        Self::new(vec![bars.into()], layout, (420.0, 320.0))
    }

    /// With a line for each label, from the top.
    fn in_rows<'a>(
        plots: Vec<Plot>,
        labels: impl DoubleEndedIterator<Item = &'a str>,
        x: (f64, f64),
    ) -> Self {
        let labels = Vec::from_iter(labels.rev().map(|text| label(text, LABEL_WIDTH)));
        let count = labels.len() as f64;
        let margin = widest(&labels) + 16.0;
        let mut layout = Layout::new(x, (0.5, count + 0.5)).with_y_categories(labels);
        layout.data_x_range = Some(x);
        Self::new(
            plots,
            layout.with_force_margins(margin, 18.0),
            (margin + 200.0, 95.0 + ROW_HEIGHT * count),
        )
        .tweak(|layout| layout.with_ticks(3))
    }

    pub fn bars(rows: &[Row]) -> Self {
        let bars = rows.iter().rev().map(|row| ("", row.value, row.colour));
        let bars = BarPlot::new().with_colored_bars(bars).with_horizontal(true);
        let x = extent(rows.iter().map(|row| row.value).chain([0.0]));
        Self::in_rows(vec![bars.into()], rows.iter().map(|row| &*row.label), x)
    }

    /// A point for each row, on a line that shows its interval.
    pub fn estimates(rows: &[Row]) -> Self {
        let mut plots = Vec::new();
        for (row, y) in rows.iter().rev().zip((1..).map(f64::from)) {
            let line = row
                .interval
                .map(|(low, high)| LinePlot::new().with_data([(low, y), (high, y)]));
            plots
                .extend(line.map(|line| line.with_color(row.colour).with_stroke_width(1.6).into()));
            plots.push(
                ScatterPlot::new()
                    .with_data([(row.value, y)])
                    .with_color(row.colour)
                    .with_size(3.2)
                    .into(),
            );
        }
        let ends = |row: &Row| <[f64; 2]>::from(row.interval.unwrap_or((row.value, row.value)));
        Self::in_rows(
            plots,
            rows.iter().map(|row| &*row.label),
            extent(rows.iter().flat_map(ends)),
        )
        .snug()
        .guided()
    }

    /// Clouds of points beside labels. Label `n` of `count` is at y = `count - n`.
    pub fn strips(labels: &[String], series: Vec<Series>, also_shown: f64) -> Self {
        let x = extent(
            series
                .iter()
                .flat_map(|series| &series.points)
                .map(|point| point.0)
                .chain([also_shown]),
        );
        let legend = Vec::from_iter(
            series
                .iter()
                .filter_map(|series| Some((series.name.clone()?, series.colour))),
        );
        let mut chart = Self::in_rows(
            Self::points(series).plots,
            labels.iter().map(String::as_str),
            x,
        );
        chart.size = (
            chart.size.0 + 240.0,
            chart.size.1.max(280.0) + 8.0 * labels.len() as f64,
        );
        chart.layout.force_margin_right = None;
        chart
            .legend(legend.into_iter(), LegendShape::Circle)
            .snug()
            .tweak(|layout| layout.with_ticks(6))
    }

    /// A square table of shares from 0 to 1, with the same labels on both sides.
    pub fn grid(labels: &[&str], rows: Vec<Vec<f64>>, meaning: &str) -> Self {
        let labels = Vec::from_iter(labels.iter().map(|text| label(text, 26)));
        let count = labels.len() as f64;
        let margin = widest(&labels);
        let mut cells = Heatmap::new()
            .with_data(rows.into_iter().rev())
            .with_color_map(ColorMap::Blues)
            .with_legend(meaning);
        cells = cells.with_labels(labels.iter().rev().cloned().collect(), labels.clone());
        let plots = vec![cells.into()];
        let layout = Layout::auto_from_plots(&plots)
            .with_y_categories(labels.iter().rev().cloned().collect())
            .with_x_categories(labels)
            .with_x_tick_rotate(-45.0);
        let side = (16.0 * count).max(200.0);
        Self::new(
            plots,
            layout,
            (side + margin + 170.0, side + 0.7 * margin + 100.0),
        )
        .tweak(|layout| layout.with_show_grid(false))
    }

    pub fn tweak(self, change: impl FnOnce(Layout) -> Layout) -> Self {
        Self {
            layout: change(self.layout),
            ..self
        }
    }

    /// A faint line from each label across its row.
    fn guided(mut self) -> Self {
        let (count, (low, high)) = (
            self.layout.y_categories.as_ref().map_or(0, Vec::len),
            self.layout.x_range,
        );
        let ends = [low - (high - low) - 1.0, high + (high - low) + 1.0];
        let guide = |row: usize| {
            LinePlot::new()
                .with_data(ends.map(|x| (x, row as f64)))
                .with_color(GRID)
                .with_stroke_width(0.8)
                .into()
        };
        self.plots.splice(..0, (1..=count).map(guide));
        self
    }

    /// A point for each series in each row, on a scale of powers of ten.
    pub fn rates(labels: &[String], series: &[Series]) -> Self {
        let x = extent(
            series
                .iter()
                .flat_map(|series| &series.points)
                .map(|point| point.0),
        );
        let plots = series.iter().map(|series| dots(series, 4.0, 0.9)).collect();
        Self::in_rows(plots, labels.iter().map(String::as_str), padded(x))
            .guided()
            .powers_on_x()
    }

    /// Ends the axes just beyond the values, and not at round numbers.
    fn snug(self) -> Self {
        let x = padded(self.layout.x_range);
        let y = padded(self.layout.y_range);
        let has_rows = self.layout.y_categories.is_some();
        let chart = self.x_range(x);
        if has_rows { chart } else { chart.y_range(y) }
    }

    pub fn x_range(self, (low, high): (f64, f64)) -> Self {
        self.tweak(|layout| layout.with_x_axis_min(low).with_x_axis_max(high))
    }

    pub fn y_range(self, (low, high): (f64, f64)) -> Self {
        self.tweak(|layout| layout.with_y_axis_min(low).with_y_axis_max(high))
    }

    pub fn x_ticks(self, name: impl Fn(f64) -> String + Send + Sync + 'static) -> Self {
        self.tweak(|layout| layout.with_x_tick_format(TickFormat::Custom(Arc::new(name))))
    }

    /// Gives panels of rows the same frame.
    pub fn align(charts: &mut [Self]) {
        let margin = |chart: &Self| chart.layout.force_margin_left.unwrap_or(0.0);
        let widest = charts.iter().map(margin).fold(0.0, f64::max);
        for chart in charts {
            chart.size.0 += widest - margin(chart);
            chart.layout.force_margin_left = Some(widest);
        }
    }

    pub fn title(self, title: &str) -> Self {
        // It is centred over the frame, and must end before the next panel.
        let room = self.size.0 - self.layout.force_margin_left.unwrap_or(40.0) + 12.0;
        let fitting = (8..=100)
            .rev()
            .map(|columns| label(title, columns))
            .find(|title| width(title, 13) <= room);
        self.tweak(|layout| layout.with_title(fitting.unwrap_or_default()))
    }

    pub fn x_axis(self, name: &str) -> Self {
        self.tweak(|layout| layout.with_x_label(label(name, 80)))
    }

    pub fn y_axis(self, name: &str) -> Self {
        self.tweak(|layout| layout.with_y_label(label(name, 60)))
    }

    /// For an x axis on which the values are logarithms to base 10.
    pub fn powers_on_x(self) -> Self {
        let (low, high) = self.layout.x_range;
        let chart = self
            .x_range((low.floor(), high.ceil()))
            .x_ticks(|power| tick(10f64.powf(power)));
        chart.tweak(|layout| layout.with_x_tick_step(1.0))
    }

    pub fn powers_on_y(self) -> Self {
        let (low, high) = self.layout.y_range;
        let format = TickFormat::Custom(Arc::new(|power| tick(10f64.powf(power))));
        self.y_range((low.floor(), high.ceil()))
            .tweak(|layout| layout.with_y_tick_step(1.0).with_y_tick_format(format))
    }

    /// For an x axis of counts.
    pub fn whole_x(self) -> Self {
        self.x_ticks(|x| {
            if x.fract() == 0.0 {
                format!("{}", x + 0.0)
            } else {
                String::new()
            }
        })
    }

    /// A dashed upright line.
    pub fn mark(self, x: f64, name: &str) -> Self {
        let mut line = ReferenceLine::vertical(x).with_color("#444444");
        if !name.is_empty() {
            line = line.with_label(name);
        }
        self.tweak(|layout| layout.with_reference_line(line))
    }

    /// The line of chance in a ROC plot.
    pub fn diagonal(mut self) -> Self {
        let line = LinePlot::new()
            .with_data([(0.0, 0.0), (1.0, 1.0)])
            .with_color(GREY);
        self.plots
            .insert(0, line.with_stroke_width(0.8).with_dotted().into());
        self
    }

    pub fn sized(self, width: f64, height: f64) -> Self {
        let legend = if self.layout.show_legend {
            self.layout.legend_width
        } else {
            0.0
        };
        Self {
            size: (width + legend, height),
            ..self
        }
    }
}

fn widest(labels: &[String]) -> f64 {
    labels
        .iter()
        .map(|label| width(label, TICK_SIZE))
        .fold(0.0, f64::max)
}

/// So that no point is cut by the frame.
fn padded((low, high): (f64, f64)) -> (f64, f64) {
    (low - 0.04 * (high - low), high + 0.04 * (high - low))
}

fn dots(series: &Series, size: f64, opacity: f64) -> Plot {
    let dots = ScatterPlot::new().with_data(series.points.iter().copied());
    dots.with_color(series.colour)
        .with_size(size)
        .with_marker_opacity(opacity)
        .into()
}
