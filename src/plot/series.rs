//! The values that a chart shows, and their colours.

use super::text::label;

/// Okabe and Ito's colours, which readers with any common colour blindness tell apart, and then Tol's.
const COLOURS: [&str; 10] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255",
    "#999933", "#000000",
];
pub(super) const MAX_COLOURS: usize = COLOURS.len();
pub(super) const GREY: &str = "#999999";
/// The most columns that a name in a legend or beside a row takes.
pub(super) const LABEL_WIDTH: usize = 36;

/// The colour with this number, or grey if there are not so many.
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
