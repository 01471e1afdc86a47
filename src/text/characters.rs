//! Character classes, and the normal form that makes equal words equal bytes.

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::props::{
    DefaultIgnorableCodePoint, EmojiPresentation, ExtendedPictographic, GeneralCategory,
    GeneralCategoryGroup, Script,
};
use icu_properties::{CodePointMapData, CodePointSetData};

/// Makes one picture of two emoji.
pub(super) const JOINER: char = '\u{200d}';
/// Stretches a word in Arabic script, and spells nothing.
const TATWEEL: char = '\u{640}';
/// Stands in normalised text for any punctuation mark beyond ASCII. It joins no code or address.
const PUNCTUATION: char = '\0';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Letter,
    /// A letter of a script that puts no spaces between words.
    Unspaced,
    /// An accent or vowel sign, which belongs to the letter before it.
    Mark,
    Digit,
    Other,
}

#[inline]
pub(super) fn class(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' => Class::Letter,
        '0'..='9' => Class::Digit,
        '\0'..='\x7f' => Class::Other,
        _ => class_beyond_ascii(c),
    }
}

fn class_beyond_ascii(c: char) -> Class {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    if GeneralCategoryGroup::Letter.contains(category) {
        let unspaced = matches!(
            script(c),
            Script::Han
                | Script::Hiragana
                | Script::Thai
                | Script::Lao
                | Script::Khmer
                | Script::Myanmar
        );
        if unspaced || is_katakana(c) {
            Class::Unspaced
        } else {
            Class::Letter
        }
    } else if GeneralCategoryGroup::Mark.contains(category) {
        Class::Mark
    } else if category == GeneralCategory::DecimalNumber {
        Class::Digit
    } else {
        Class::Other
    }
}

fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}

pub(crate) fn is_han(c: char) -> bool {
    script(c) == Script::Han
}

pub(super) fn is_katakana(c: char) -> bool {
    // Unicode files the long-vowel sign under no script.
    script(c) == Script::Katakana || c == 'ー'
}

/// Whether one character can be a whole content word, as in Chinese and Korean.
pub(crate) fn is_dense_script(c: char) -> bool {
    matches!(script(c), Script::Han | Script::Hangul)
}

pub(super) fn is_currency(c: char) -> bool {
    let category = || CodePointMapData::<GeneralCategory>::new().get(c);
    c == '$' || (!c.is_ascii() && category() == GeneralCategory::CurrencySymbol)
}

/// Unicode also counts `©`, `™`, arrows and bullets as pictures, but in text they are not.
pub(super) fn is_emoji(c: char) -> bool {
    let is_picture =
        || c >= '\u{2600}' && CodePointSetData::new::<ExtendedPictographic>().contains(c);
    c >= '\u{2300}' && (CodePointSetData::new::<EmojiPresentation>().contains(c) || is_picture())
}

pub(super) fn is_skin_tone(c: char) -> bool {
    ('\u{1f3fb}'..='\u{1f3ff}').contains(&c)
}

/// NFKC with case folded, invisible characters removed and one kind of apostrophe.
///
/// Signs beyond ASCII become spaces, unless `keeps_codes`.
pub(super) fn normalize(text: &str, keeps_codes: bool) -> String {
    let ignorable = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let visible: String = text
        .char_indices()
        .filter_map(|(at, c)| match c {
            '’' | '‘' | '´' | 'ʼ' => Some('\''),
            '\0'..='\x7f' | '！'..='～' => Some(c),
            '\u{200b}' => Some(' '),
            TATWEEL if keeps_codes => None,
            JOINER if keeps_codes && text[at + c.len_utf8()..].starts_with(is_emoji) => Some(c),
            _ if ignorable.contains(c) => None,
            _ if class(c) != Class::Other => Some(c),
            _ if !keeps_codes || c.is_whitespace() => Some(' '),
            '\u{2010}' | '\u{2011}' => Some('-'),
            '₀'..='₉' => Some(c),
            _ if is_emoji(c) || is_currency(c) => Some(c),
            // NFKC would spell out ™ and ², and join them to the word before.
            _ => Some(PUNCTUATION),
        })
        .collect();
    let nfkc = ComposingNormalizer::new_nfkc();
    let composed = nfkc.normalize(&visible);
    let folded = CaseMapper::new().fold_string(&composed);
    let mut normal = nfkc.normalize(&folded).into_owned();
    // Folding leaves İ's dot behind, and NFKC splits the Thai and Lao vowel am.
    for (split, whole) in [
        ("i\u{307}", "i"),
        ("\u{e4d}\u{e32}", "\u{e33}"),
        ("\u{ecd}\u{eb2}", "\u{eb3}"),
    ] {
        if normal.contains(split) {
            normal = normal.replace(split, whole);
        }
    }
    normal
}

/// Takes the marks off Latin and Greek letters. In other scripts marks are vowels, or make letters.
pub(super) fn without_accents(word: &str) -> String {
    let mut plain = String::new();
    let mut is_accentable = false;
    for c in DecomposingNormalizer::new_nfd().normalize(word).chars() {
        if class(c) != Class::Mark {
            is_accentable = matches!(script(c), Script::Latin | Script::Greek);
        } else if is_accentable {
            continue;
        }
        // A stroke is part of its letter's code point.
        plain.push(match c {
            'ø' => 'o',
            'ł' => 'l',
            'đ' => 'd',
            _ => c,
        });
    }
    ComposingNormalizer::new_nfc()
        .normalize(&plain)
        .into_owned()
}
