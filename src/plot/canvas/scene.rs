//! A figure's parts, laid out one under another.

use kuva::render::render::{Primitive, Scene, TextAnchor};

use super::graph::ring;
use super::panel::plots_and_layout;
use super::tree::dendrogram;
use super::{FONT, text_width};
use crate::plot::drawing::{Chart, Part};
use crate::plot::text::label;

const TEXT_SIZE: u32 = 12;
const LINE_HEIGHT: f64 = 19.0;
const MARGIN: f64 = 24.0;

/// The parts start with a grid, a graph or a tree.
pub(super) fn lay_out(parts: &[Part]) -> Scene {
    let mut scene = arrange(parts);
    renumber_clips(&mut scene);
    scene
}

/// kuva numbers clip paths through the whole process, so a file would depend on what was drawn before it.
fn renumber_clips(scene: &mut Scene) {
    let ids = scene
        .elements
        .iter_mut()
        .filter_map(|element| match element {
            Primitive::ClipStart { id, .. } => Some(id),
            _ => None,
        });
    // The old numbers come in any order, so a definition keeps a mark until all have been renamed.
    const RENAMED: &str = "renamed-id=";
    for (number, id) in ids.enumerate() {
        let old = format!(" id=\"{id}\"");
        *id = format!("kuva-clip-{number}");
        for definition in &mut scene.defs {
            *definition = definition.replace(&old, &format!(" {RENAMED}\"{id}\""));
        }
    }
    for definition in &mut scene.defs {
        *definition = definition.replace(RENAMED, "id=");
    }
}

fn arrange(parts: &[Part]) -> Scene {
    let (last, above) = parts.split_last().expect("a figure has a grid");
    let under_the_rest = |lower: Scene| match above {
        [] => lower,
        _ => stacked(arrange(above), lower),
    };
    match last {
        Part::Grid {
            charts,
            max_columns,
        } => under_the_rest(grid(charts, *max_columns)),
        Part::Graph(graph) => under_the_rest(ring(graph)),
        Part::Tree(tree) => under_the_rest(dendrogram(tree)),
        Part::Paragraph {
            stretches,
            max_lines,
        } => {
            let mut scene = arrange(above);
            add_paragraph(&mut scene, stretches, *max_lines);
            scene
        }
    }
}

fn grid(charts: &[Chart], max_columns: usize) -> Scene {
    let rows = charts.len().div_ceil(max_columns).max(1);
    let columns = charts.len().div_ceil(rows).max(1);
    let mut grid = kuva::prelude::Figure::new(rows, columns)
        .with_structure((0..charts.len()).map(|cell| vec![cell]).collect())
        .with_spacing(10.0);
    for column in 0..columns {
        let widths = charts
            .iter()
            .skip(column)
            .step_by(columns)
            .map(|chart| chart.size.0);
        grid = grid.with_col_width(column, widths.fold(1.0, f64::max));
    }
    for (row, charts) in charts.chunks(columns).enumerate() {
        grid = grid.with_row_height(
            row,
            charts.iter().map(|chart| chart.size.1).fold(1.0, f64::max),
        );
    }
    let (plots, layouts) = charts.iter().map(plots_and_layout).unzip();
    let mut scene = grid.with_plots(plots).with_layouts(layouts).render();
    scene.font_family = Some(FONT.to_owned());
    scene
}

fn stacked(mut scene: Scene, lower: Scene) -> Scene {
    let transform = Some(format!("translate(0,{})", scene.height));
    scene.elements.push(Primitive::GroupStart {
        transform,
        title: None,
        extra_attrs: None,
    });
    scene.elements.extend(lower.elements);
    scene.elements.push(Primitive::GroupEnd);
    scene.defs.extend(lower.defs);
    scene.width = scene.width.max(lower.width);
    scene.height += lower.height;
    scene
}

/// Wraps the words to the scene's width.
fn add_paragraph(scene: &mut Scene, stretches: &[(String, &str)], max_lines: usize) {
    let width = |label: &str| text_width(label, TEXT_SIZE);
    let mut x = MARGIN;
    let mut line = 1;
    let words = stretches.iter().flat_map(|(text, colour)| {
        text.split_inclusive(char::is_whitespace)
            .map(move |word| (word, *colour))
    });
    let mut may_break = true;
    let mut is_cut = false;
    for (spaced, colour) in words {
        let mut word = label(spaced.trim_end(), 40);
        let overhang = x + width(&word) - (scene.width - MARGIN);
        // Punctuation stays with its word, if the margin has room for it.
        if overhang > if may_break { 0.0 } else { MARGIN / 2.0 } {
            is_cut = line == max_lines;
            if is_cut {
                word = "…".to_owned();
            } else {
                x = MARGIN;
                line += 1;
            }
        }
        let is_spaced = spaced.ends_with(char::is_whitespace);
        let gap = if is_spaced && !(may_break && word.is_empty()) {
            width(" ")
        } else {
            0.0
        };
        let step = width(&word) + gap;
        if !word.is_empty() {
            scene.elements.push(Primitive::Text {
                x,
                y: scene.height + LINE_HEIGHT * (line as f64 - 0.5),
                content: word,
                size: TEXT_SIZE,
                anchor: TextAnchor::Start,
                rotate: None,
                bold: false,
                color: Some(colour.into()),
            });
        }
        if is_cut {
            break;
        }
        x += step;
        may_break = is_spaced;
    }
    scene.height += LINE_HEIGHT * line as f64 + 6.0;
}
