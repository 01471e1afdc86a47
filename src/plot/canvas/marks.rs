//! The marks of the figures that have no panel.

use kuva::render::render::{PathData, Primitive, TextAnchor};

use crate::plot::drawing::TICK_SIZE;

const MIN_RADIUS: f64 = 2.0;

/// `path` is in SVG's notation.
pub(super) fn line(path: String, colour: &'static str, width: f64) -> Primitive {
    Primitive::Path(Box::new(PathData {
        d: path,
        fill: None,
        stroke: colour.into(),
        stroke_width: width,
        opacity: None,
        stroke_dasharray: None,
    }))
}

pub(super) fn dot((x, y): (f64, f64), radius: f64, colour: &'static str) -> Primitive {
    Primitive::Circle {
        cx: x,
        cy: y,
        r: radius.max(MIN_RADIUS),
        fill: colour.into(),
        fill_opacity: None,
        stroke: None,
        stroke_width: None,
    }
}

/// A label whose middle is at the height `y`.
pub(super) fn text((x, y): (f64, f64), content: String, anchor: TextAnchor) -> Primitive {
    Primitive::Text {
        x,
        y: y + f64::from(TICK_SIZE) / 3.0,
        content,
        size: TICK_SIZE,
        anchor,
        rotate: None,
        bold: false,
        color: None,
    }
}
