//! A corpus's language, its stop list, and the small words that it attaches by apostrophe.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Tokenizer;
use crate::message::field;
use crate::{Error, Result};

/// Function words and fillers that the short lists of NLTK and Stopwords ISO leave out.
const MORE_STOP_WORDS: [(&str, &str); 11] = [
    ("de", include_str!("stop_words/de.txt")),
    ("en", include_str!("stop_words/en.txt")),
    ("es", include_str!("stop_words/es.txt")),
    ("fr", include_str!("stop_words/fr.txt")),
    ("hi", include_str!("stop_words/hi.txt")),
    ("it", include_str!("stop_words/it.txt")),
    ("ja", include_str!("stop_words/ja.txt")),
    ("nl", include_str!("stop_words/nl.txt")),
    ("pt", include_str!("stop_words/pt.txt")),
    ("ru", include_str!("stop_words/ru.txt")),
    ("zh", include_str!("stop_words/zh.txt")),
];

/// A language that has a stop list. It is stored as its ISO 639-1 code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub struct Language(isolang::Language);

impl Language {
    /// English, which is the only language that has lemmas.
    pub const ENGLISH: Self = Self(isolang::Language::Eng);

    /// Its two-letter ISO 639-1 code, such as `en`.
    pub fn code(self) -> &'static str {
        self.0.to_639_1().unwrap_or_default()
    }

    fn with_stop_list(language: isolang::Language) -> Option<Self> {
        use isolang::Language::{Cmn, Fas, Nno, Nob, Nor, Pes, Zho};
        // Stop lists are filed under the wider language.
        let language = match language {
            Cmn => Zho,
            Nob | Nno => Nor,
            Pes => Fas,
            other => other,
        };
        stop_words::lookup(language.to_639_1()?).map(|_| Self(language))
    }

    /// The language of a sample of tokens, if it is clear and has a stop list.
    pub(crate) fn detect(tokens: &[&str]) -> Option<Self> {
        // Running text is a fifth stop words or more. Keywords and names are not running text,
        // and the detector's guess for them would remove real words.
        const MIN_STOP_PERCENT: usize = 4;
        // In a few words, one or two can be on a list by chance: `dog` is Danish for `though`.
        const MIN_STOP_WORDS: usize = 3;
        let listed = |language: Self| {
            let list = language.own_stop_words();
            let words = tokens.iter().map(|token| token.to_lowercase());
            words.filter(move |word| list.contains(word))
        };
        let guess = |text: String| {
            let found = whatlang::detect(&text)?;
            let guess = Self::with_stop_list(isolang::Language::from_639_3(found.lang().code())?)?;
            let different = || listed(guess).collect::<HashSet<_>>().len();
            (found.is_reliable() || different() >= MIN_STOP_WORDS).then_some(guess)
        };
        // The detector goes by the script with the most letters, which a few English terms may have.
        let other_script = Vec::from_iter(
            tokens
                .iter()
                .copied()
                .filter(|token| !has_latin_letter(token)),
        );
        let guesses = [tokens, &other_script].map(|tokens| guess(tokens.join(" ")));
        let candidates = guesses.into_iter().flatten().chain([Self::ENGLISH]);
        let (hits, best) = candidates
            .map(|l| (listed(l).count(), l))
            .max_by_key(|c| c.0)?;
        (hits > 0 && hits * 100 >= tokens.len() * MIN_STOP_PERCENT).then_some(best)
    }

    /// Its stop list, normalised as text is. A language with its own script also has English's, for
    /// what it quotes.
    pub fn stop_words(self) -> HashSet<String> {
        let mut list = self.own_stop_words();
        if 2 * list.iter().filter(|word| has_latin_letter(word)).count() < list.len() {
            list.extend(Self::ENGLISH.own_stop_words());
        }
        list
    }

    /// NLTK's list where there is one, else that of Stopwords ISO, and semlat's additions.
    fn own_stop_words(self) -> HashSet<String> {
        let listed = stop_words::lookup(self.code()).unwrap_or_default();
        let more = MORE_STOP_WORDS
            .iter()
            .filter(|(code, _)| *code == self.code());
        let entries = listed
            .iter()
            .copied()
            .chain(more.flat_map(|(_, words)| words.split_whitespace()));
        // The parts of a listed phrase are often content words.
        entries
            .filter_map(|entry| {
                <[String; 1]>::try_from(Tokenizer::Unicode.list_entry(entry, &Default::default()))
                    .ok()
            })
            .map(|[word]| word)
            .filter(|word| !super::is_code(word))
            .chain(
                (self.code() == "ja")
                    .then(short_hiragana)
                    .into_iter()
                    .flatten(),
            )
            .collect()
    }

    /// `word` without its clitic: `moon's` is `moon`, `l'état` is `état`, `ankara'da` is `ankara`.
    pub(crate) fn without_clitic(self, word: &str) -> &str {
        let Some((before, after)) = word.split_once('\'') else {
            return word;
        };
        match (self.code(), before) {
            ("en" | "nl", _) => word.strip_suffix("'s").unwrap_or(word),
            ("fr" | "ca", "c" | "d" | "j" | "l" | "m" | "n" | "s" | "t") => after,
            ("fr", "qu" | "jusqu" | "lorsqu" | "puisqu") | ("it", _) => after,
            ("tr", _) => before,
            _ => word,
        }
    }
}

/// `word` without a possessive `'s` or an elided article, whatever the text's language.
pub(crate) fn without_any_clitic(word: &str) -> &str {
    let french = Language(isolang::Language::Fra);
    french.without_clitic(Language::ENGLISH.without_clitic(word))
}

fn has_latin_letter(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_alphabetic())
}

/// Particles, and the pieces that a dictionary cuts from a verb's ending, are too many to list.
fn short_hiragana() -> impl Iterator<Item = String> {
    let pairs = ('ぁ'..='ゖ')
        .flat_map(|first| ('ぁ'..='ゖ').map(move |second| String::from_iter([first, second])));
    ('ぁ'..='ゖ').map(String::from).chain(pairs)
}

impl FromStr for Language {
    type Err = Error;

    /// Takes an English name or an ISO 639 code, in any case.
    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        let named = |language: &Self| language.to_string().to_lowercase() == text;
        let listed = stop_words::available_languages().iter();
        let mut listed = listed.filter_map(|code| isolang::Language::from_639_1(code).map(Self));
        isolang::Language::from_639_1(&text)
            .or_else(|| isolang::Language::from_639_3(&text))
            .and_then(Self::with_stop_list)
            .or_else(|| listed.find(named))
            .ok_or_else(|| {
                Error::setting(format!(
                    "there is no stop list for `{text}`; give a name or code such as `german` \
                     or `de`, or your own list with {}",
                    field("stop_words")
                ))
            })
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.0.to_name().trim_start_matches("Modern ");
        f.write_str(name.split(" (").next().unwrap_or(name))
    }
}

impl TryFrom<String> for Language {
    type Error = Error;

    fn try_from(code: String) -> Result<Self> {
        code.parse()
    }
}

impl From<Language> for &'static str {
    fn from(language: Language) -> Self {
        language.code()
    }
}
