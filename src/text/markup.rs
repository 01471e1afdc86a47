//! What exports leave in plain text: HTML's entities and tags.

use std::borrow::Cow;
use std::cell::LazyCell;

use foldhash::HashSet;

use super::escapes::{rewritten, unescaped};

/// Text that was escaped again on its way has `&amp;amp;`.
const MAX_DECODINGS: usize = 2;
/// No real tag is longer, and the bound keeps unclosed quotes from taking quadratic time.
const MAX_TAG_BYTES: usize = 4096;
/// These are tags even where nothing closes them.
const UNCLOSED: [&str; 16] = [
    "a", "b", "br", "div", "em", "hr", "i", "li", "ol", "p", "span", "strong", "td", "th", "tr",
    "ul",
];
/// These stand inside a sentence. Any other tag ends one.
const INLINE: [&str; 15] = [
    "a", "abbr", "b", "bold", "code", "em", "font", "i", "italic", "mark", "sc", "span", "strong",
    "sup", "u",
];
/// These stand inside a word, as in `H<sub>2</sub>O`.
const SUBSCRIPTS: [&str; 2] = ["inf", "sub"];

/// With escapes and entities decoded, and tags dropped.
pub(super) fn plain_text(document: &str) -> Cow<'_, str> {
    let mut text = unescaped(document);
    // A whole page may be escaped, so tags come last.
    for _ in 0..MAX_DECODINGS {
        // By the rules for attributes, `R&notes` is not `R¬es`.
        if memchr::memchr(b'&', text.as_bytes()).is_some()
            && let Cow::Owned(decoded) = htmlize::unescape_attribute(&*text)
        {
            text = decoded.into();
        }
    }
    without_tags(&text).map_or(text, Cow::Owned)
}

/// None if there is no tag.
fn without_tags(text: &str) -> Option<String> {
    let closed = LazyCell::new(|| {
        let closings = text.match_indices("</");
        HashSet::from_iter(closings.map(|(at, _)| name_at(&text[at + 2..])))
    });
    rewritten(text, memchr::memchr_iter(b'<', text.as_bytes()), |at| {
        let rest = &text[at..];
        let tag = Tag::at(&rest[..rest.floor_char_boundary(MAX_TAG_BYTES)])?;
        let local = tag.name.rsplit(':').next().unwrap_or_default();
        let is_among = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(local));
        // People also put plain words in angle brackets, as in `<grin>`.
        if !(tag.is_certain || is_among(&UNCLOSED) || closed.contains(tag.name)) {
            return None;
        }
        let gap = if is_among(&SUBSCRIPTS) {
            ""
        } else if is_among(&INLINE) {
            " "
        } else {
            "\n\n"
        };
        Some((tag.len, gap.into()))
    })
}

struct Tag<'a> {
    name: &'a str,
    len: usize,
    /// Whether it has a slash or an attribute with a value, as no bracketed word does.
    is_certain: bool,
}

impl<'a> Tag<'a> {
    fn at(text: &'a str) -> Option<Self> {
        let closing = text.strip_prefix("</");
        let body = closing.or(text.strip_prefix('<'))?;
        let name = Some(name_at(body)).filter(|name| !name.is_empty())?;
        let mut rest = &body[name.len()..];
        let mut has_attribute = false;
        let mut has_value = false;
        while let Some(spaced) = rest.strip_prefix(char::is_whitespace) {
            rest = spaced.trim_start();
            let attribute = name_at(rest);
            rest = &rest[attribute.len()..];
            has_attribute |= !attribute.is_empty();
            if let Some(value) = rest.strip_prefix('=').filter(|_| !attribute.is_empty()) {
                rest = after_value(value)?;
                has_value = true;
            }
        }
        let empty = rest.strip_prefix("/>");
        let after = empty.or(rest.strip_prefix('>'))?;
        // `a <b and c> d` is a comparison.
        (has_value || !has_attribute).then_some(Self {
            name,
            len: text.len() - after.len(),
            is_certain: has_value || closing.is_some() || empty.is_some(),
        })
    }
}

/// The name of an element or an attribute, with its namespace.
fn name_at(text: &str) -> &str {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b":-_".contains(byte);
    match text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        true => &text[..text.bytes().take_while(is_part).count()],
        false => "",
    }
}

fn after_value(text: &str) -> Option<&str> {
    match text.chars().next()? {
        quote @ ('"' | '\'') => Some(text[1..].split_once(quote)?.1),
        _ => Some(&text[text.find(|c: char| c.is_whitespace() || c == '>')?..]),
    }
}
