//! Lists as JSON, Python, NumPy and R print them, which is how pandas and R write them into a cell.

/// One thing in such a list.
pub(super) enum Item<'a> {
    String(String),
    /// Without quotation marks, such as a number, `None`, or the `...` of a list that was shortened.
    Bare(&'a str),
}

/// The items in order, with those of inner lists. None if the cell is not in a list's brackets.
/// An item is None where a string is never closed.
pub(super) fn items(cell: &str) -> Option<impl Iterator<Item = Option<Item<'_>>>> {
    let inside = |open: &str, close: &str| cell.strip_prefix(open)?.strip_suffix(close);
    // A tuple has a comma, unlike a remark in brackets.
    let tuple = || inside("(", ")").filter(|items| items.ends_with(',') || items.contains("', "));
    let brackets = [("[", "]"), ("{", "}"), ("c(", ")"), ("character(0", ")")];
    let mut rest = brackets
        .iter()
        .find_map(|(open, close)| inside(open, close))
        .or_else(tuple)?;
    let is_gap = |c: char| matches!(c, ',' | '[' | ']') || c.is_whitespace();
    Some(std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_gap);
        // Python 2 marks its strings with `u`.
        let string = rest.strip_prefix('u').unwrap_or(rest);
        if string.starts_with(['"', '\'']) {
            let found = split_string(string);
            rest = found.as_ref().map_or("", |found| found.1);
            return Some(found.map(|found| Item::String(found.0)));
        }
        let (bare, after) = rest.split_at(rest.find(is_gap).unwrap_or(rest.len()));
        rest = after;
        (!bare.is_empty()).then_some(Some(Item::Bare(bare)))
    }))
}

/// The string that `text` opens with, and what follows it.
fn split_string(text: &str) -> Option<(String, &str)> {
    let quote = text.chars().next()?;
    let mut is_escaped = false;
    let (end, _) = text.char_indices().skip(1).find(|&(_, c)| {
        let closes = c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    })?;
    let inside = &text[1..end];
    // Only JSON spells an emoji as a pair of surrogates.
    let string = match inside.contains('\\') {
        true => serde_json::from_str(&text[..=end]).unwrap_or_else(|_| unescaped(inside)),
        false => inside.to_owned(),
    };
    Some((string, &text[end + 1..]))
}

fn unescaped(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once('\\') {
        let coded = |digits: usize| {
            let code = u32::from_str_radix(after.get(1..=digits)?, 16).ok()?;
            Some((char::from_u32(code)?, 1 + digits))
        };
        let escape = match after.chars().next() {
            Some('x') => coded(2),
            Some('u') => coded(4),
            Some('U') => coded(8),
            Some('n') => Some(('\n', 1)),
            Some('r') => Some(('\r', 1)),
            Some('t') => Some(('\t', 1)),
            Some(mark @ ('\\' | '\'' | '"')) => Some((mark, 1)),
            _ => None,
        };
        let (character, len) = escape.unwrap_or(('\\', 0));
        plain.push_str(before);
        plain.push(character);
        text = &after[len..];
    }
    plain + text
}
