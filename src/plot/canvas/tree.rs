//! A dendrogram with its root at the left, and a labelled row for each tip.

use kuva::render::render::{Scene, TextAnchor};

use super::marks::{dot, line, text};
use super::{FONT, text_width};
use crate::plot::drawing::{FAINT, TICK_SIZE, Tree};
use crate::plot::text::tick;

const MARGIN: f64 = 24.0;
const TREE_WIDTH: f64 = 320.0;
const ROW_HEIGHT: f64 = 16.0;
const MAX_RADIUS: f64 = 7.0;
const LABEL_GAP: f64 = MAX_RADIUS + 5.0;
const LINE_WIDTH: f64 = 1.3;
/// For the ticks' labels, and the axis's name under them.
const AXIS_HEIGHT: f64 = 44.0;
const MAX_TICKS: f64 = 7.0;

pub(super) fn dendrogram(tree: &Tree) -> Scene {
    let heights = || tree.joints.iter().map(|joint| joint.height);
    let highest = heights().fold(0.0, f64::max).max(0.01);
    let lowest = heights().fold(highest, f64::min);
    // Topics are all far apart, so an axis from 0 would leave little room for the merges.
    let start = (lowest - 0.05 * highest).max(0.0);
    let tips_x = MARGIN + TREE_WIDTH;
    let x = |height: f64| tips_x - TREE_WIDTH * (height - start) / (highest - start);
    let y = |row: f64| MARGIN + ROW_HEIGHT * (row + 0.5);
    let bottom = y(tree.tips.len() as f64 - 0.5);

    let labels = tree
        .tips
        .iter()
        .map(|tip| text_width(&tip.label, TICK_SIZE));
    let width = tips_x + LABEL_GAP + labels.fold(0.0, f64::max) + MARGIN;
    let mut scene = Scene::new(width, bottom + AXIS_HEIGHT);
    scene.font_family = Some(FONT.to_owned());
    let marks = &mut scene.elements;
    for height in ticks(start, highest) {
        let at = x(height);
        marks.push(line(format!("M {at:.1} {MARGIN} V {bottom}"), FAINT, 1.0));
        marks.push(text((at, bottom + 10.0), tick(height), TextAnchor::Middle));
    }
    let under_ticks = (MARGIN + TREE_WIDTH / 2.0, bottom + 28.0);
    marks.push(text(under_ticks, tree.axis.to_owned(), TextAnchor::Middle));
    for joint in &tree.joints {
        let [first, second] = joint
            .ends
            .map(|(row, height)| (height.map_or(tips_x, x), y(row)));
        let path = format!(
            "M {:.1} {:.1} H {:.1} V {:.1} H {:.1}",
            first.0,
            first.1,
            x(joint.height),
            second.1,
            second.0
        );
        marks.push(line(path, joint.colour, LINE_WIDTH));
    }
    let sizes = tree.tips.iter().map(|tip| tip.size);
    let largest = sizes.fold(f64::MIN_POSITIVE, f64::max);
    for (row, tip) in tree.tips.iter().enumerate() {
        let y = y(row as f64);
        let radius = MAX_RADIUS * (tip.size / largest).sqrt();
        let beside = (tips_x + LABEL_GAP, y);
        marks.push(dot((tips_x, y), radius, tip.colour));
        marks.push(text(beside, tip.label.clone(), TextAnchor::Start));
    }
    scene
}

/// Round values from `low` to `high`.
fn ticks(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let rough = (high - low) / MAX_TICKS;
    let power = 10_f64.powf(rough.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|digit| digit * power);
    let step = steps.into_iter().find(|&step| step >= rough);
    let step = step.unwrap_or(10.0 * power);
    ((low / step).ceil() as u32..=(high / step) as u32).map(move |at| f64::from(at) * step)
}
