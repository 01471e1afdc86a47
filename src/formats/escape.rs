//! Keeps users' text from acting as a command in a terminal or a spreadsheet.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

/// Control characters, line separators, and the overrides that reorder the text around them.
fn is_disruptive(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with anything that a terminal would act on spelt out, as in `\u{1b}`.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    spelt_out(text, is_disruptive)
}

/// As [`printable`], but for the tabs and line breaks that a cell of a table may hold.
pub(super) fn printable_cell(text: &str) -> Cow<'_, str> {
    spelt_out(text, |c| c.is_control() && !matches!(c, '\t' | '\n' | '\r'))
}

fn spelt_out(text: &str, is_unsafe: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let spell = |c: char| match is_unsafe(c) {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    Cow::Owned(text.chars().map(spell).collect())
}

/// Puts an apostrophe before a cell that a spreadsheet would run as a formula.
pub(super) fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula = cell
        .trim_start_matches(|c: char| c.is_whitespace() || c == '"')
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula && !cell.trim().parse().is_ok_and(f64::is_finite) {
        Cow::Owned(format!("'{cell}"))
    } else {
        Cow::Borrowed(cell)
    }
}

/// JSON that is safe to show: serde_json by itself escapes only the controls below the space.
pub(super) fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    struct EscapeAll;

    impl serde_json::ser::Formatter for EscapeAll {
        fn write_string_fragment<W: ?Sized + Write>(
            &mut self,
            out: &mut W,
            text: &str,
        ) -> io::Result<()> {
            let mut start = 0;
            for (at, c) in text.char_indices().filter(|&(_, c)| is_disruptive(c)) {
                write!(out, "{}\\u{:04x}", &text[start..at], u32::from(c))?;
                start = at + c.len_utf8();
            }
            out.write_all(&text.as_bytes()[start..])
        }
    }

    let mut serializer = serde_json::Serializer::with_formatter(out, EscapeAll);
    Ok(value.serialize(&mut serializer)?)
}
