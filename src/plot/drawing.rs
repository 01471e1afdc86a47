//! A figure as plain data: all that the canvas needs to draw it.

// Only the canvas reads these fields.
#![cfg_attr(not(feature = "plot"), expect(dead_code))]

use std::sync::Arc;

/// The colour of grid lines and guides.
pub(super) const FAINT: &str = "#e8e8e8";
/// The font sizes of a chart's title and of the labels along its axes.
pub(super) const TITLE_SIZE: u32 = 13;
pub(super) const TICK_SIZE: u32 = 11;

/// A band across a figure. Each lies under the one before it.
pub(super) enum Part {
    Grid {
        charts: Vec<Chart>,
        max_columns: usize,
    },
    Graph(Graph),
    Tree(Tree),
    Paragraph {
        /// Text, with its colour.
        stretches: Vec<(String, &'static str)>,
        max_lines: usize,
    },
}

/// Nodes in a ring, in order, and lines between some.
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// The places of two nodes, and a positive strength that sets the line's width.
    pub lines: Vec<(usize, usize, f64)>,
}

pub(super) struct Node {
    pub label: String,
    /// The circle's area follows it.
    pub size: f64,
}

/// A dendrogram.
pub(super) struct Tree {
    /// From the top row down.
    pub tips: Vec<Tip>,
    pub joints: Vec<Joint>,
    /// What the heights are.
    pub axis: &'static str,
}

pub(super) struct Tip {
    pub label: String,
    /// The circle's area follows it.
    pub size: f64,
    pub colour: &'static str,
}

/// Where two branches meet.
pub(super) struct Joint {
    pub height: f64,
    /// Each branch's row, and its height unless it is a tip.
    pub ends: [(f64, Option<f64>); 2],
    pub colour: &'static str,
}

/// One panel.
#[derive(Default)]
pub(super) struct Chart {
    /// From the back to the front.
    pub marks: Vec<Mark>,
    /// The width and the height, in points.
    pub size: (f64, f64),
    pub x: Axis,
    pub y: Axis,
    /// About how many ticks an axis has.
    pub ticks: usize,
    pub title: Option<String>,
    pub legend: Option<Legend>,
    /// In points. The canvas chooses a margin that is not set.
    pub left_margin: Option<f64>,
    pub right_margin: Option<f64>,
    /// Where dashed upright lines cross the x axis.
    pub rules: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Axis {
    /// The lowest and the highest value. The canvas rounds them outward.
    pub range: (f64, f64),
    /// Whether `range` is that of the values themselves, with no padding.
    pub is_exact: bool,
    /// Ends that the canvas must keep to.
    pub limits: Option<(f64, f64)>,
    pub name: Option<String>,
    /// Labels for the whole numbers from 1.
    pub categories: Option<Vec<String>>,
    pub tick_step: Option<f64>,
    pub tick_text: Option<Arc<dyn Fn(f64) -> String + Send + Sync>>,
}

pub(super) struct Legend {
    /// Names, with their colours.
    pub entries: Vec<(String, &'static str)>,
    pub symbol: Symbol,
    /// In points.
    pub width: f64,
}

/// What stands beside each name in a legend.
#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Line,
    Dot,
}

pub(super) enum Mark {
    Line {
        points: Vec<(f64, f64)>,
        colour: &'static str,
        width: Option<f64>,
        is_dotted: bool,
    },
    Dots {
        points: Vec<(f64, f64)>,
        colour: &'static str,
        size: f64,
        opacity: Option<f64>,
    },
    Band {
        xs: Vec<f64>,
        /// The lower and the upper y at each x.
        bounds: Vec<(f64, f64)>,
        colour: &'static str,
    },
    Histogram {
        edges: Vec<f64>,
        heights: Vec<f64>,
        colour: &'static str,
    },
    /// The lengths and colours of level bars, from the bottom.
    Bars(Vec<(f64, &'static str)>),
    /// Shaded cells, in rows from the bottom. The axes' categories label them.
    Cells {
        rows: Vec<Vec<f64>>,
        meaning: String,
    },
}
