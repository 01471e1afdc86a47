//! Spellings in Arabic script that readers take for one word.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// The forms of kaf and yeh that folded words have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ArabicLetters {
    /// The forms of Arabic itself, U+0643 and U+064A.
    Arabic,
    /// The forms of Persian and Urdu, U+06A9 and U+06CC.
    Persian,
}

impl ArabicLetters {
    /// The forms that most of these words have. None if hardly any word is in the script.
    pub(crate) fn of<'a>(words: impl ExactSizeIterator<Item = &'a str>) -> Option<Self> {
        const MIN_PERCENT: usize = 1;
        let all = words.len();
        let own = Vec::from_iter(words.filter(|word| is_in_script(word)));
        let having = |forms: [char; 2]| own.iter().filter(|word| word.contains(forms)).count();
        let letters = match having(['\u{6a9}', '\u{6cc}']) > having(['\u{643}', '\u{64a}']) {
            true => Self::Persian,
            false => Self::Arabic,
        };
        (!own.is_empty() && 100 * own.len() >= MIN_PERCENT * all).then_some(letters)
    }

    /// Without vowel marks or tatweel, and with one form each of alef, kaf and yeh.
    pub(crate) fn fold(self, word: &str) -> Cow<'_, str> {
        if !is_in_script(word) {
            return word.into();
        }
        let [kaf, yeh] = match self {
            Self::Arabic => ['\u{643}', '\u{64a}'],
            Self::Persian => ['\u{6a9}', '\u{6cc}'],
        };
        let folded = word.chars().filter_map(|c| match c {
            '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}' | '\u{6d6}'..='\u{6ed}' => None,
            '\u{622}' | '\u{623}' | '\u{625}' | '\u{671}' => Some('\u{627}'),
            '\u{643}' | '\u{6a9}' => Some(kaf),
            '\u{649}' | '\u{64a}' | '\u{6cc}' => Some(yeh),
            _ => Some(c),
        });
        folded.collect::<String>().into()
    }
}

fn is_in_script(word: &str) -> bool {
    !word.is_ascii()
        && word.contains(
            |c| matches!(c, '\u{621}'..='\u{63a}' | '\u{641}'..='\u{64a}' | '\u{671}'..='\u{6d3}'),
        )
}
