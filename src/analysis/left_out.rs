//! The words of a query or a seed text that count for nothing with a model, and why.

use indexmap::{IndexMap, IndexSet};

use super::Space;
use crate::corpus::Absences;
use crate::{Corpus, Message, Result, Tokenizer};

/// Words that were left out for one reason.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LeftOut {
    pub words: Vec<String>,
    pub reason: Message,
}

impl LeftOut {
    /// The first of the words, with the reason in brackets.
    pub fn message(&self) -> Message {
        format!("{} ({})", some_words(&self.words), self.reason.unspelt()).into()
    }
}

/// The first of a list of words, and how many more there are.
pub(crate) fn some_words(words: &[impl AsRef<str>]) -> String {
    const MAX_SHOWN: usize = 20;
    let shown = words.iter().take(MAX_SHOWN);
    let shown = Vec::from_iter(shown.map(|word| format!("{:.60}", word.as_ref()))).join(" ");
    match words.len().saturating_sub(MAX_SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

impl Space<'_> {
    /// What the vectors of these documents leave out. What the tokeniser dropped is found only if
    /// the corpus has its [texts](Corpus::texts).
    pub(crate) fn left_out(&self, corpus: &Corpus) -> Result<Vec<LeftOut>> {
        let vocabulary = self.model.vocabulary();
        let phrased = vocabulary.phrased(corpus)?;
        let words = phrased.words().iter().zip(vocabulary.map(phrased)?);
        let missing = Vec::from_iter(words.filter(|(_, id)| id.is_none()).map(|(word, _)| word));
        // A model with character n-grams makes vectors for most words that it lacks.
        let composed = self.known_tokens(&vocabulary.read_queries(&missing, corpus.tokenizer()))?;
        let absences = Absences::new(vocabulary);
        let mut by_reason = IndexMap::<String, IndexSet<&str>>::new();
        for (word, _) in missing
            .iter()
            .zip(composed)
            .filter(|(_, known)| *known == 0)
        {
            by_reason
                .entry(absences.reason(word))
                .or_default()
                .insert(word);
        }
        let texts = corpus.texts().into_iter().flat_map(|texts| texts.iter());
        for chunk in texts.flat_map(str::split_whitespace) {
            for (piece, reason) in unread(chunk, corpus.tokenizer()) {
                by_reason
                    .entry(reason.to_owned())
                    .or_default()
                    .insert(piece);
            }
        }
        let group = |(reason, words): (String, IndexSet<&str>)| LeftOut {
            words: words.into_iter().map(str::to_owned).collect(),
            reason: reason.into(),
        };
        Ok(by_reason.into_iter().map(group).collect())
    }
}

/// The parts of a text with no spaces that give no token, each with what it is.
fn unread(chunk: &str, tokenizer: Tokenizer) -> Vec<(&str, &'static str)> {
    const NUMBER: &str = "a number";
    let tokens = tokenizer.unchecked_tokens(chunk);
    let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let core = chunk.trim_matches(|c: char| c.is_ascii_punctuation());
    if tokens.is_empty() && !core.is_empty() {
        let has_letter = core.contains(char::is_alphabetic);
        let reason = match core {
            _ if is_number(core) && !core.contains('@') => NUMBER,
            _ if has_letter && core.contains(['@', '.', ':']) => "an address",
            _ => "not read as a word",
        };
        return vec![(core, reason)];
    }
    let runs = core.split(|c: char| !c.is_alphanumeric());
    let is_lost = |run: &&str| {
        let run = run.to_lowercase();
        is_number(&run) && !tokens.iter().any(|token| token.contains(&run))
    };
    runs.filter(is_lost).map(|run| (run, NUMBER)).collect()
}
