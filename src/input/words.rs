//! Checks that what a file offers as words, or as tokens, is that.

use crate::message::switch;

/// Of a word list, and of pretokenised text.
const MAX_SAMPLE: usize = 10_000;

/// What most of a list's first words are, if they are not plain words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NotWords {
    /// Such as `1,word` or `word;17`.
    Rows,
    /// Such as `"word"` or `'word',`.
    Quoted,
    /// These may be meant, as the ids of items or nodes are.
    Numbers,
}

impl NotWords {
    /// With an example.
    pub fn find<'a>(words: impl Iterator<Item = &'a str>) -> Option<(Self, &'a str)> {
        let words = Vec::from_iter(words.take(MAX_SAMPLE));
        [Self::Numbers, Self::Rows, Self::Quoted]
            .into_iter()
            .find_map(|kind| {
                let fitting = Vec::from_iter(words.iter().filter(|word| kind.fits(word)));
                // A sorted vocabulary may start with many numbers, and a header is one plain word.
                let is_nearly_all =
                    10 * (fitting.len() + 1) >= 9 * words.len() && 2 * fitting.len() > words.len();
                is_nearly_all.then(|| (kind, *fitting[fitting.len() - 1]))
            })
    }

    fn fits(self, word: &str) -> bool {
        const QUOTES: [char; 2] = ['"', '\''];
        let is_number = |text: &str| {
            let text = text.trim().trim_matches(QUOTES);
            text.contains(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok()
        };
        match self {
            Self::Numbers => is_number(word),
            Self::Rows => {
                let mut cells = word
                    .split([',', ';', ':', '|', '\t', ' '])
                    .filter(|cell| !cell.is_empty());
                let ends = cells.next().zip(cells.next_back());
                ends.is_some_and(|(first, last)| is_number(first) || is_number(last))
            }
            Self::Quoted => {
                word.len() > 2
                    && word.starts_with(QUOTES)
                    && word.trim_end_matches(',').ends_with(QUOTES)
            }
        }
    }

    /// As it would follow a file's name.
    pub fn describe(self, example: &str) -> String {
        let what = match self {
            Self::Rows => "have numbers beside them",
            Self::Quoted => "are in quotation marks",
            Self::Numbers => "are only numbers",
        };
        format!("its words {what}, as in `{example:.40}`")
    }
}

/// Looks at the first tokens of text that is said to be tokenised.
#[derive(Default)]
pub(super) struct TokenCheck {
    checked: usize,
    uncut: usize,
    example: String,
}

impl TokenCheck {
    pub fn add(&mut self, text: &str) {
        for token in text
            .split_ascii_whitespace()
            .take(MAX_SAMPLE - self.checked)
        {
            self.checked += 1;
            if is_uncut(token) {
                self.uncut += 1;
                if self.example.is_empty() {
                    token.clone_into(&mut self.example);
                }
            }
        }
    }

    /// About one piece of raw prose in ten has punctuation, and one true token in a hundred, as `Mr.` does.
    pub fn warning(&self) -> Option<String> {
        (self.uncut > 1 && 25 * self.uncut > self.checked).then(|| {
            format!(
                "the text does not look tokenised: {} of its first {} tokens hold punctuation, as `{:.40}` does\n  \
                 With {}, tokens are separated by spaces alone, and used exactly as given.",
                self.uncut,
                self.checked,
                self.example,
                switch("pretokenized")
            )
        })
    }
}

/// Whether a word still has a sentence's punctuation, or is several with no space between them.
fn is_uncut(token: &str) -> bool {
    let has_mark =
        token.ends_with(['.', '!', '?', '"']) || token.contains([',', ';', '。', '，', '、', '،']);
    has_mark && token.contains(char::is_alphabetic)
}
