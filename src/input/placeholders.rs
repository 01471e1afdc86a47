//! What exporters write where a text is missing, such as Reddit's `[removed]`.

/// A short remark in brackets is a placeholder if it has one of these words.
const BRACKETED: [&str; 7] = [
    "removed",
    "deleted",
    "omitted",
    "redacted",
    "available",
    "unavailable",
    "blank",
];
const BARE: [&str; 7] = [
    "no abstract available",
    "abstract not available",
    "abstract unavailable",
    "no description available",
    "no description provided",
    "this message was deleted",
    "you deleted this message",
];

/// Whether the whole text only says that there is none.
pub(super) fn is_placeholder(text: &str) -> bool {
    const MAX_BYTES: usize = 40;
    if text.len() > MAX_BYTES {
        return false;
    }
    let text = text.trim().trim_end_matches('.');
    let inside = [('[', ']'), ('<', '>'), ('(', ')')]
        .iter()
        .find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    let is_among =
        |list: &[&str], text: &str| list.iter().any(|entry| entry.eq_ignore_ascii_case(text));
    match inside {
        // A list of tokens has brackets too.
        Some(inside) if !inside.contains(['\'', '"', ',', '<']) => inside
            .split([' ', '.'])
            .any(|word| is_among(&BRACKETED, word)),
        _ => is_among(&BARE, text),
    }
}
