//! A graph whose nodes stand in a ring. They are evenly spaced in height, so their labels never meet.

use kuva::render::render::{Scene, TextAnchor};

use super::marks::{dot, line, text};
use super::{FONT, text_width};
use crate::plot::drawing::{Graph, TICK_SIZE};
use crate::plot::series::{GREY, colour};

const MARGIN: f64 = 24.0;
const MAX_RADIUS: f64 = 10.0;
const ROW_HEIGHT: f64 = 30.0;
const MIN_HEIGHT: f64 = 220.0;
const MAX_LINE_WIDTH: f64 = 5.0;
const LABEL_GAP: f64 = MAX_RADIUS + 5.0;

pub(super) fn ring(graph: &Graph) -> Scene {
    let rows = graph.nodes.len().div_ceil(2);
    let height = (ROW_HEIGHT * rows as f64).max(MIN_HEIGHT);
    let labels = graph
        .nodes
        .iter()
        .map(|node| text_width(&node.label, TICK_SIZE));
    let half_width = height / 2.0 + LABEL_GAP + labels.fold(0.0, f64::max) + MARGIN;
    let centre = (half_width, height / 2.0 + MARGIN);
    // Down the right side, and up the left.
    let place = |node: usize| {
        let side = if node < rows { 1.0 } else { -1.0 };
        let down = side * ((2 * (node % rows) + 1) as f64 / rows as f64 - 1.0);
        let across = side * (1.0 - down * down).sqrt();
        (
            centre.0 + across * height / 2.0,
            centre.1 + down * height / 2.0,
        )
    };

    let mut scene = Scene::new(2.0 * half_width, height + 2.0 * MARGIN);
    scene.font_family = Some(FONT.to_owned());
    let strongest = graph.lines.iter().map(|line| line.2).fold(0.0, f64::max);
    for &(from, to, strength) in &graph.lines {
        let [from, to] = [from, to].map(place);
        // A bend toward the centre keeps the line clear of the nodes between its ends.
        let bend = (
            (from.0 + to.0 + centre.0) / 3.0,
            (from.1 + to.1 + centre.1) / 3.0,
        );
        let path = format!(
            "M {:.1} {:.1} Q {:.1} {:.1} {:.1} {:.1}",
            from.0, from.1, bend.0, bend.1, to.0, to.1
        );
        let width = MAX_LINE_WIDTH * strength / strongest;
        scene.elements.push(line(path, GREY, width));
    }
    let largest = graph
        .nodes
        .iter()
        .map(|node| node.size)
        .fold(f64::MIN_POSITIVE, f64::max);
    for (at, node) in graph.nodes.iter().enumerate() {
        let (x, y) = place(at);
        let (gap, anchor) = match at < rows {
            true => (LABEL_GAP, TextAnchor::Start),
            false => (-LABEL_GAP, TextAnchor::End),
        };
        let radius = MAX_RADIUS * (node.size / largest).sqrt();
        scene.elements.push(dot((x, y), radius, colour(0)));
        let label = node.label.clone();
        scene.elements.push(text((x + gap, y), label, anchor));
    }
    scene
}
