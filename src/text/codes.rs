//! Tokens that are more than a word: numbers, codes, hashtags, mentions and emoji.

use super::characters::{Class, JOINER, class, is_currency, is_emoji, is_skin_tone};
use super::noise::address;

/// Letters, marks and digits, with the apostrophe of `don't` and the point of `3.5`.
pub(super) fn word_at(text: &str) -> &str {
    let mut before = Class::Other;
    for (at, c) in text.char_indices() {
        let kind = class(c);
        let continues = match (kind, c) {
            (Class::Letter | Class::Mark | Class::Digit, _) => true,
            (_, '\'') => starts_with(&text[at + 1..], Class::Letter),
            (_, '.' | ',') => before == Class::Digit && starts_with(&text[at + 1..], Class::Digit),
            _ => false,
        };
        if !continues {
            return &text[..at];
        }
        before = kind;
    }
    text
}

fn starts_with(text: &str, kind: Class) -> bool {
    text.starts_with(|c| class(c) == kind)
}

fn ends_with(text: &str, kind: Class) -> bool {
    text.ends_with(|c| class(c) == kind)
}

fn starts_word(text: &str) -> bool {
    starts_with(text, Class::Letter) || starts_with(text, Class::Digit)
}

/// A word with the signs that make it a code: `covid-19`, `10-k`, `9/11`, `pg&e`, `c++`, `10%`.
pub(super) fn code_at(text: &str) -> &str {
    /// `pg&e` and `at&t` are names, while `salt&pepper` is two words.
    const MAX_INITIALS: usize = 4;
    let letters = |word: &str| word.bytes().take_while(u8::is_ascii_alphabetic).count();
    let mut end = word_at(text).len();
    while let Some(sign) = text[end..].chars().next() {
        let code = &text[..end];
        let rest = &text[end + sign.len_utf8()..];
        let next = || if starts_word(rest) { word_at(rest) } else { "" };
        let is_numeric = starts_with(code, Class::Digit) && ends_with(code, Class::Digit);
        let joins = match sign {
            '-' if is_numeric => {
                let next = next();
                let is_suffix = matches!(next.len(), 1 | 2) && letters(next) == next.len();
                is_suffix && !rest[next.len()..].starts_with('-')
            }
            '-' => starts_with(rest, Class::Digit) && is_letters(code),
            '/' | ':' => is_numeric && starts_with(rest, Class::Digit),
            '&' => {
                let initials = letters(rest);
                let is_short = matches!(initials, 1 | 2) && code.len() + initials <= MAX_INITIALS;
                is_short && letters(code) == code.len()
            }
            '+' if is_letters(code) && rest.starts_with('+') => return &text[..end + 2],
            '#' if letters(code) == 1 && end == 1 && !starts_word(rest) => return &text[..2],
            _ if is_numeric && (sign == '%' || is_currency(sign)) && !starts_word(rest) => {
                return &text[..end + sign.len_utf8()];
            }
            _ => false,
        };
        if !joins {
            break;
        }
        end += 1 + next().len();
    }
    &text[..end]
}

fn is_letters(word: &str) -> bool {
    word.chars()
        .all(|c| matches!(class(c), Class::Letter | Class::Mark))
}

/// The token that starts with a sign: an emoji, a price, or where `may_tag`, a hashtag or a mention.
pub(super) fn signed_at(text: &str, may_tag: bool) -> Option<&str> {
    let sign = text.chars().next()?;
    let rest = &text[sign.len_utf8()..];
    let len = match sign {
        '#' | '@' if may_tag && address(rest).is_none() => {
            let mut len = 0;
            while starts_word(&rest[len..]) || rest[len..].starts_with('_') {
                len += word_at(&rest[len..]).len().max(1);
            }
            // `#1` and `@3.50` are numbers.
            let has_letter = rest[..len].contains(|c| class(c) == Class::Letter);
            has_letter.then_some(len)?
        }
        _ if is_currency(sign) && starts_with(rest, Class::Digit) => word_at(rest).len(),
        _ if is_emoji(sign) => emoji_tail(sign, rest),
        _ => return None,
    };
    Some(&text[..sign.len_utf8() + len])
}

/// The length of what makes one picture with `first`: a flag's other half, skin tones and joined emoji.
fn emoji_tail(first: char, text: &str) -> usize {
    let is_flag_half = |c: char| ('\u{1f1e6}'..='\u{1f1ff}').contains(&c);
    let mut rest = text;
    if is_flag_half(first) {
        rest = rest.strip_prefix(is_flag_half).unwrap_or(rest);
    }
    while let Some(after) = rest
        .strip_prefix(is_skin_tone)
        .or_else(|| rest.strip_prefix(JOINER)?.strip_prefix(is_emoji))
    {
        rest = after;
    }
    text.len() - rest.len()
}

/// Whether a token only counts, dates or measures: `42`, `3.14`, `$5m`, `10%`, `3rd`, `10:30am`.
///
/// `401k`, `2fa` and `9/11` name something.
pub(crate) fn is_bare_number(token: &str) -> bool {
    const ENDINGS: [&str; 6] = ["st", "nd", "rd", "th", "am", "pm"];
    if !starts_with(token, Class::Digit) {
        return (token.strip_prefix(is_currency)).is_some_and(|t| starts_with(t, Class::Digit));
    }
    let letter = token.find(|c| class(c) == Class::Letter);
    let (number, ending) = token.split_at(letter.unwrap_or(token.len()));
    match ending {
        "" => number.matches('/').count() != 1 || number.len() > "12/31".len(),
        _ => number.contains(['.', ',', ':', '/']) || ENDINGS.contains(&ending),
    }
}

/// Whether a token has a digit or a sign, so that no stemmer should take it for a word.
pub(crate) fn is_code(token: &str) -> bool {
    token.contains(|c| matches!(class(c), Class::Digit | Class::Other) && !matches!(c, '\'' | ' '))
}

/// The simpler tokens that someone might look a code up by: `bread` for `#bread`, `covid` and `19`
/// for `covid-19` or `covid19`, `5` for `$5`, and `2001` for `12/25/2001`. A word has none.
pub(crate) fn parts(token: &str) -> Vec<&str> {
    /// `mp3` and `co2` are not words with a number.
    const MIN_NUMBERED_LETTERS: usize = 4;
    if token.bytes().all(|byte| byte.is_ascii_alphabetic()) || token.contains(' ') {
        return Vec::new();
    }
    let is_date = token.matches('/').count() > 1;
    let is_seam = |c: char| match c {
        '-' | '_' | '%' | '@' => true,
        '/' => is_date,
        _ => is_currency(c) || is_skin_tone(c),
    };
    let mut parts = Vec::new();
    for part in token.trim_start_matches('#').split(is_seam) {
        parts.push(part);
        let (word, number) = part.split_at(part.trim_end_matches(char::is_numeric).len());
        if !number.is_empty() && word.chars().count() >= MIN_NUMBERED_LETTERS && is_letters(word) {
            parts.extend([word, number]);
        }
    }
    parts.retain(|part| !part.is_empty() && *part != token);
    parts
}
