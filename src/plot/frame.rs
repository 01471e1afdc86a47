//! What surrounds a chart's marks: its size, its title and its axes.

use std::sync::Arc;

use super::canvas::text_width;
use super::drawing::{Axis, Chart, Mark, TITLE_SIZE};
use super::series::GREY;
use super::text::{label, tick};

impl Chart {
    /// `width` leaves out the legend.
    pub fn sized(mut self, width: f64, height: f64) -> Self {
        let legend = self.legend.as_ref().map_or(0.0, |legend| legend.width);
        self.size = (width + legend, height);
        self
    }

    /// Gives panels of rows the same frame.
    pub fn align(charts: &mut [Self]) {
        let margin = |chart: &Self| chart.left_margin.unwrap_or(0.0);
        let widest = charts.iter().map(margin).fold(0.0, f64::max);
        for chart in charts {
            chart.size.0 += widest - margin(chart);
            chart.left_margin = Some(widest);
        }
    }

    /// Call it once the size is settled, since the title is cut to fit.
    pub fn title(mut self, title: &str) -> Self {
        // It is centred over the frame, and must end before the next panel.
        let room = self.size.0 - self.left_margin.unwrap_or(40.0) + 12.0;
        let fitting = (8..=100)
            .rev()
            .map(|columns| label(title, columns))
            .find(|title| text_width(title, TITLE_SIZE) <= room);
        self.title = Some(fitting.unwrap_or_default());
        self
    }

    pub fn x_axis(mut self, name: &str) -> Self {
        self.x.name = Some(label(name, 80));
        self
    }

    pub fn y_axis(mut self, name: &str) -> Self {
        self.y.name = Some(label(name, 60));
        self
    }

    pub fn x_range(mut self, limits: (f64, f64)) -> Self {
        self.x.limits = Some(limits);
        self
    }

    pub fn y_range(mut self, limits: (f64, f64)) -> Self {
        self.y.limits = Some(limits);
        self
    }

    pub fn ticks(self, ticks: usize) -> Self {
        Self { ticks, ..self }
    }

    pub fn x_ticks(mut self, text: impl Fn(f64) -> String + Send + Sync + 'static) -> Self {
        self.x.tick_text = Some(Arc::new(text));
        self
    }

    pub fn x_tick_step(mut self, step: f64) -> Self {
        self.x.tick_step = Some(step);
        self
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

    pub fn powers_on_x(mut self) -> Self {
        self.x.show_powers();
        self
    }

    pub fn powers_on_y(mut self) -> Self {
        self.y.show_powers();
        self
    }

    /// Adds a dashed upright line.
    pub fn mark(mut self, x: f64) -> Self {
        self.rules.push(x);
        self
    }

    /// Adds the line of chance to a ROC plot.
    pub fn diagonal(mut self) -> Self {
        let line = Mark::Line {
            points: vec![(0.0, 0.0), (1.0, 1.0)],
            colour: GREY,
            width: Some(0.8),
            is_dotted: true,
        };
        self.marks.insert(0, line);
        self
    }
}

impl Axis {
    /// For an axis on which the values are logarithms to base 10.
    fn show_powers(&mut self) {
        let (low, high) = self.range;
        self.limits = Some((low.floor(), high.ceil()));
        self.tick_step = Some(1.0);
        self.tick_text = Some(Arc::new(|power| tick(10f64.powf(power))));
    }
}
