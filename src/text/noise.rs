//! Runs of characters that look like words but are not: addresses, markup, numbers and encoded data.

use std::ops::Range;

use super::characters::{Class, class};

/// The URL or e-mail address at the start of normalised text, without the words that touch it.
///
/// It starts later if a word runs into it, as in `wow...www.example.org`.
pub(super) fn address(text: &str) -> Option<Range<usize>> {
    let address = &text[..address_len(text)?];
    let name = name_at(address);
    let scheme = ["https", "http", "ftp"].into_iter().find_map(|scheme| {
        let before = name.strip_suffix(scheme)?;
        (address[name.len()..].starts_with("://") && before.len() > 1).then_some(before.len())
    });
    let is_gap = |&at: &usize| {
        let rest = &name.as_bytes()[at..];
        let gaps = ["..", "--", "-www.", ".www.", ".pic."];
        matches!(rest[0], b'.' | b'-') && gaps.iter().any(|gap| rest.starts_with(gap.as_bytes()))
    };
    let gap = (0..name.len()).find(is_gap);
    Some(scheme.or(gap).unwrap_or(0)..end_of_address(address))
}

/// Where prose takes over from a run of characters that an address may hold.
fn end_of_address(address: &str) -> usize {
    let mut brackets = 0;
    let mut has_path = false;
    let mut has_query = false;
    for (at, byte) in address
        .bytes()
        .enumerate()
        .filter(|(_, b)| b.is_ascii_punctuation())
    {
        let before = &address[..at];
        let after = &address[at + 1..];
        let is_word = |letters: &[u8; 3]| letters.iter().all(u8::is_ascii_alphabetic);
        let is_before_word = || after.as_bytes().first_chunk().is_some_and(is_word);
        match byte {
            b'(' | b'[' => brackets += 1,
            b')' | b']' if brackets > 0 => brackets -= 1,
            b')' | b']' | b'|' => return at,
            b'/' => has_path |= !before.ends_with([':', '/']),
            b'?' if after[name_at(after).len()..].starts_with('=') => has_query = true,
            b'.' if after.starts_with("..") => return at,
            b',' | b';' | b'!' | b'?' if is_before_word() && !has_query => return at,
            b'.' | b'-' if is_before_word() && !has_path && ends_host(before, after) => return at,
            _ => {}
        }
    }
    address.len()
}

/// Whether the next sentence follows a host with no space, as in `www.example.com.Then`.
fn ends_host(before: &str, after: &str) -> bool {
    let ending = before.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_last = !after.trim_end_matches('.').contains(['.', '/', '@']);
    is_last && GENERIC_DOMAINS.contains(&ending)
}

const GENERIC_DOMAINS: [&str; 6] = ["com", "org", "net", "edu", "gov", "mil"];

/// The length of all that may belong to an address at the start of normalised text.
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
    const MAX_BYTES: usize = 128;
    let text = &text[..text.floor_char_boundary(MAX_BYTES)];
    let ends = |c: char| match class(c) {
        Class::Other => !matches!(c, '.' | '_' | '%' | '+' | '-'),
        class => class == Class::Unspaced,
    };
    &text[..text.find(ends).unwrap_or(text.len())]
}

/// `ftp.example.edu` and `example.com/page` are addresses; `Amazon.com` and `ASP.NET` are names.
fn is_host(name: &str, rest: &str) -> bool {
    let name = name.trim_end_matches('.');
    // On a name this short, a plain loop is faster than a search.
    let Some(dot) = name.bytes().rposition(|byte| byte == b'.') else {
        return false;
    };
    let site = &name[..dot];
    let ending = &name[dot + 1..];
    let has_path = rest.starts_with('/');
    match ending {
        _ if GENERIC_DOMAINS.contains(&ending) => has_path || site.contains('.'),
        "co" | "io" | "ly" | "uk" => has_path,
        _ => false,
    }
}

/// The length of the HTML that semlat 0.1 knew, such as `<br` or `&amp;`.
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

/// Whether semlat 0.1 took a run for a number, perhaps with a unit or an ending.
///
/// `42`, `3rd`, `1990s` and `10km` are; `3d`, `5g` and `23andme` are not.
pub(super) fn is_number(run: &str) -> bool {
    let letters = run.chars().rev();
    let letters = letters.take_while(|&c| class(c) != Class::Digit).count();
    run.starts_with(|c| class(c) == Class::Digit)
        && letters < 4
        && !(letters == 1 && run.chars().count() == 2)
}

/// Whether text with no spaces is a line of base64, uuencode or hexadecimal.
///
/// Such lines are long, and change between kinds of character far more often than words do.
pub(super) fn is_encoded_data(chunk: &str) -> bool {
    const MIN_BYTES: usize = 40;
    const MIN_MEAN_WORD_LETTERS: usize = 3;
    if chunk.len() < MIN_BYTES || !chunk.is_ascii() {
        return false;
    }
    let mut letters = 0;
    let mut runs = 0;
    let mut before = [b' '; 2];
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
    runs >= 5 && letters < MIN_MEAN_WORD_LETTERS * runs
}
