//! Users' text as it goes into a figure.

use unicode_width::UnicodeWidthChar;

use crate::formats::printable;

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
