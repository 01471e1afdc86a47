//! Characters that a program wrote as escapes: Python's and JSON's `\u2019`, R's `<U+2019>` and
//! Excel's `_x000D_`.

use std::borrow::Cow;
use std::cell::LazyCell;

/// LaTeX's commands that start as `\n`, `\r` or `\t` do, and often stand alone in an abstract.
const LATEX: [&str; 22] = [
    "nabla",
    "ne",
    "neq",
    "newline",
    "noindent",
    "nu",
    "rangle",
    "ref",
    "rho",
    "right",
    "rightarrow",
    "rm",
    "tau",
    "text",
    "textbf",
    "textit",
    "textrm",
    "texttt",
    "theta",
    "tilde",
    "times",
    "to",
];

type Decoded = Option<(usize, Cow<'static, str>)>;

pub(super) fn unescaped(text: &str) -> Cow<'_, str> {
    let text = bytes_literal(text).unwrap_or(text);
    let has_line_escapes = LazyCell::new(|| backslashes_are_escapes(text));
    let places = memchr::memchr3_iter(b'\\', b'<', b'_', text.as_bytes());
    let decoded = rewritten(text, places, |at| match &text.as_bytes()[at..] {
        [b'\\', b'u', ..] => utf16(&text[at..], "\\u", ""),
        [b'\\', b'U', ..] => code_point(&text[at..], "\\U", 8, ""),
        [b'\\', b'x', ..] => utf8(&text[at..], "\\x", ""),
        [b'\\', b'n', ..] if *has_line_escapes => Some((2, "\n".into())),
        [b'\\', b'r' | b't', ..] if *has_line_escapes => Some((2, " ".into())),
        [b'\\', b'\'', ..] if *has_line_escapes => Some((2, "'".into())),
        [b'<', b'U', b'+', ..] => [4, 8]
            .into_iter()
            .find_map(|digits| code_point(&text[at..], "<U+", digits, ">")),
        [b'<', _, _, b'>', b'<', ..] => utf8(&text[at..], "<", ">"),
        [b'_', b'x', b'0', b'0', ..] => utf16(&text[at..], "_x", "_"),
        _ => None,
    });
    decoded.map_or(text.into(), Cow::Owned)
}

/// What is inside Python's `b'...'`, if that is the whole text.
fn bytes_literal(text: &str) -> Option<&str> {
    let inside = |quote| {
        text.strip_prefix('b')?
            .strip_prefix(quote)?
            .strip_suffix(quote)
    };
    inside('\'').or(inside('"')).filter(|text| text.is_ascii())
}

/// False for a text with a Windows path or LaTeX, where `\new` and `\theta` start with no escape.
fn backslashes_are_escapes(text: &str) -> bool {
    text.match_indices('\\').all(|(at, _)| {
        let rest = &text[at + 1..];
        let name = &rest[..rest.bytes().take_while(u8::is_ascii_alphabetic).count()];
        let drive = text[..at].strip_suffix(':');
        let drive = drive.and_then(|text| text.strip_suffix(|c: char| c.is_ascii_alphabetic()));
        let is_path = drive.is_some_and(|before| !before.ends_with(char::is_alphanumeric));
        let is_escape = name.is_empty() || name.starts_with(['n', 'r', 't', 'u', 'U', 'x']);
        is_escape && !is_path && !LATEX.contains(&name)
    })
}

/// The values of the hexadecimal escapes that follow one another at the start of `text`.
fn values(mut text: &str, open: &str, digits: usize, close: &str) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let (hex, rest) = text.strip_prefix(open)?.split_at_checked(digits)?;
        text = rest.strip_prefix(close)?;
        hex.chars()
            .try_fold(0, |value, c| Some(value << 4 | c.to_digit(16)?))
    })
}

fn code_point(text: &str, open: &str, digits: usize, close: &str) -> Decoded {
    let decoded = char::from_u32(values(text, open, digits, close).next()?)?;
    Some((
        open.len() + digits + close.len(),
        decoded.to_string().into(),
    ))
}

fn utf16(text: &str, open: &str, close: &str) -> Decoded {
    let units = Vec::from_iter(values(text, open, 4, close).map(|unit| unit as u16));
    let len = units.len() * (open.len() + 4 + close.len());
    (len > 0).then(|| (len, String::from_utf16_lossy(&units).into()))
}

/// Bytes that are not UTF-8 are code points, as Python writes `\xa0` and `\xe9` in a string.
fn utf8(text: &str, open: &str, close: &str) -> Decoded {
    let bytes = Vec::from_iter(values(text, open, 2, close).map(|byte| byte as u8));
    let len = bytes.len() * (open.len() + 2 + close.len());
    let decoded = String::from_utf8(bytes)
        .unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect());
    (len > 0).then(|| (len, decoded.into()))
}

/// `replace` gives the length of what starts at a place, and what stands for it. None if nothing does.
pub(super) fn rewritten(
    text: &str,
    places: impl Iterator<Item = usize>,
    replace: impl Fn(usize) -> Option<(usize, Cow<'static, str>)>,
) -> Option<String> {
    let mut written = String::new();
    let mut end = 0;
    for at in places {
        if at >= end
            && let Some((len, replacement)) = replace(at)
        {
            written.push_str(&text[end..at]);
            written.push_str(&replacement);
            end = at + len;
        }
    }
    (end > 0).then(|| written + &text[end..])
}
