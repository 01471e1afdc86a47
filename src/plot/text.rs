//! Users' text as it goes into a figure.

use std::sync::LazyLock;

use unicode_width::UnicodeWidthChar;

use crate::formats::printable;

pub(super) const FONT: &str = "DejaVu Sans, Verdana, sans-serif";

/// On one line, at most so many columns wide, and with nothing that kuva would take for a formula.
pub(super) fn label(text: &str, columns: usize) -> String {
    let mut label = String::new();
    let mut used = 0;
    for c in printable(text).chars() {
        used += c.width().unwrap_or(1);
        match c {
            _ if used > columns => return label + "…",
            '$' => label.push_str("\\$"),
            // No XML file may hold these.
            '\u{fffe}' | '\u{ffff}' => label.push('\u{fffd}'),
            _ => label.push(c),
        }
    }
    label
}

/// Of a [`label`] at this font size. A character that the font lacks is taken to be square.
pub(super) fn width(label: &str, size: u32) -> f64 {
    static FACE: LazyLock<Option<ttf_parser::Face>> =
        LazyLock::new(|| ttf_parser::Face::parse(dejavu::sans::regular(), 0).ok());
    let advance = |c: char| {
        let face = FACE.as_ref()?;
        Some(
            f64::from(face.glyph_hor_advance(face.glyph_index(c)?)?)
                / f64::from(face.units_per_em()),
        )
    };
    f64::from(size)
        * label
            .replace("\\$", "$")
            .chars()
            .map(|c| advance(c).unwrap_or(1.0))
            .sum::<f64>()
}

/// Short, up to a million: `0.025`, `1500`, `3M`.
pub(super) fn tick(value: f64) -> String {
    let (value, unit) = match value.abs() {
        1e12.. => (value / 1e12, "T"),
        1e9.. => (value / 1e9, "G"),
        1e6.. => (value / 1e6, "M"),
        _ => (value, ""),
    };
    format!("{}{unit}", (value * 1e7).round() / 1e7 + 0.0).replace('-', "−")
}
