//! Runs of characters that look like words but are not: addresses, markup, numbers and encoded data.

use super::characters::{Class, class};

/// The length of the URL or e-mail address at the start of normalised text.
pub(super) fn address_len(text: &str) -> Option<usize> {
    let name = name_at(text);
    let rest = &text[name.len()..];
    let is_scheme = name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && (rest.starts_with("://") || (name == "mailto" && rest.starts_with(':')));
    if is_scheme || name.starts_with("www.") || is_host(name, rest) {
        let ends = |c: char| match class(c) {
            Class::Other => !c.is_ascii_graphic() || matches!(c, '"' | '<' | '>'),
            class => class == Class::Unspaced,
        };
        return Some(text.find(ends).unwrap_or(text.len()));
    }
    let domain = name_at(rest.strip_prefix('@')?);
    let is_dotted = domain.trim_end_matches('.').contains('.');
    is_dotted.then_some(name.len() + 1 + domain.len())
}

/// The longest start of `text` that could be a mailbox or a host.
fn name_at(text: &str) -> &str {
    // No name is longer, and the bound keeps `a-a-a-...` from taking quadratic time.
    const MOST_BYTES: usize = 128;
    let text = &text[..text.floor_char_boundary(MOST_BYTES)];
    let ends = |c: char| match class(c) {
        Class::Other => !matches!(c, '.' | '_' | '%' | '+' | '-'),
        class => class == Class::Unspaced,
    };
    &text[..text.find(ends).unwrap_or(text.len())]
}

/// `ftp.example.edu` and `example.com/page` are addresses; `Amazon.com` and `ASP.NET` are names.
fn is_host(name: &str, rest: &str) -> bool {
    let Some((site, ending)) = name.trim_end_matches('.').rsplit_once('.') else {
        return false;
    };
    let has_path = rest.starts_with('/');
    match ending {
        "com" | "org" | "net" | "edu" | "gov" | "mil" => has_path || site.contains('.'),
        "co" | "io" | "ly" | "uk" => has_path,
        _ => false,
    }
}

/// The length of the HTML that exports often leave in plain text, such as `<br` or `&amp;`.
pub(super) fn markup_len(text: &str) -> Option<usize> {
    const ENTITIES: [&str; 8] = ["amp", "apos", "gt", "lt", "mdash", "nbsp", "ndash", "quot"];
    const TAGS: [&str; 12] = [
        "a", "b", "br", "div", "em", "i", "li", "ol", "p", "span", "strong", "ul",
    ];
    let (body, names, endings) = match text.strip_prefix('&') {
        Some(body) => (body, &ENTITIES[..], ";"),
        None => (
            text.strip_prefix("</").or(text.strip_prefix('<'))?,
            &TAGS[..],
            "/>",
        ),
    };
    let rest = names
        .iter()
        .filter_map(|name| body.strip_prefix(name))
        .find(|rest| {
            rest.chars()
                .next()
                .is_none_or(|next| endings.contains(next))
        })?;
    Some(text.len() - rest.len())
}

/// The length of the terminal colour code at the start of `bytes`, as in a saved log.
pub(super) fn colour_code_len(bytes: &[u8]) -> Option<usize> {
    let body = bytes.strip_prefix(b"\x1b[")?;
    let numbers = body
        .iter()
        .take_while(|b| matches!(b, b'0'..=b'9' | b';'))
        .count();
    body.get(numbers)?
        .is_ascii_alphabetic()
        .then_some(numbers + 3)
}

/// Whether a run that starts with a digit is a number, perhaps with a unit or an ending.
///
/// `42`, `3rd`, `1990s` and `10km` are; `3d`, `5g` and `23andme` are not.
pub(super) fn is_number(run: &str) -> bool {
    let letters = run.chars().rev();
    let letters = letters.take_while(|&c| class(c) != Class::Digit).count();
    letters < 4 && !(letters == 1 && run.chars().count() == 2)
}

/// Whether text with no spaces is a line of base64, uuencode or hexadecimal.
///
/// Such lines are long, and change between kinds of character far more often than words do.
pub(super) fn is_encoded_data(chunk: &str) -> bool {
    const LEAST_BYTES: usize = 40;
    const LEAST_MEAN_WORD_LETTERS: usize = 3;
    if chunk.len() < LEAST_BYTES || !chunk.is_ascii() {
        return false;
    }
    let (mut letters, mut runs, mut before) = (0, 0, [b' '; 2]);
    for byte in chunk.bytes() {
        if byte.is_ascii_alphabetic() {
            // A word is in capitals, or in small letters after at most one capital.
            let continues = match byte.is_ascii_uppercase() {
                true => before[1].is_ascii_uppercase(),
                false => {
                    before[1].is_ascii_alphabetic() && !before.iter().all(u8::is_ascii_uppercase)
                }
            };
            runs += usize::from(!continues);
            letters += 1;
        }
        before = [before[1], byte];
    }
    runs >= 5 && letters < LEAST_MEAN_WORD_LETTERS * runs
}
