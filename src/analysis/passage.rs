//! A document's text, with the places of the words that a model knows.

use std::ops::Range;

use crate::corpus::KnownWords;
use crate::{Corpus, Result};

pub(crate) struct Passage {
    pub text: String,
    /// Bytes of the text, and the model's id.
    pub words: Vec<(Range<usize>, u32)>,
}

impl Passage {
    /// `known` is of the same corpus. One that kept no text shows its tokens.
    pub fn of(corpus: &Corpus, known: &KnownWords, document: usize) -> Result<Self> {
        // A phrase is one of the model's tokens and several of the text's.
        let spelt = known
            .spelt(document)
            .flat_map(|(token, _)| token.split(' '));
        let tokens = Vec::from_iter(spelt);
        let (text, spans) = match corpus.texts().map(|texts| &texts[document]) {
            Some(text) => {
                let text = corpus.tokenizer().plain_text(text);
                let spans = locate(&text, &tokens, known.corpus);
                (text.into_owned(), spans)
            }
            None => {
                let mut end = 0;
                let spans = tokens.iter().map(|token| {
                    end += token.len() + 1;
                    end - 1 - token.len()..end - 1
                });
                (tokens.join(" "), spans.collect())
            }
        };
        let mut words = Vec::new();
        let mut first = 0;
        for (token, id) in known.spelt(document) {
            let last = first + token.matches(' ').count();
            words.extend(id.map(|id| (spans[first].start..spans[last].end, id)));
            first = last + 1;
        }
        Ok(Self { text, words })
    }
}

/// Where each token stands. One whose spelling was normalised is taken to be the next word.
fn locate(text: &str, tokens: &[&str], corpus: &Corpus) -> Vec<Range<usize>> {
    let tailoring = corpus.reading().tailoring();
    let mut spans = Vec::new();
    let mut start = 0;
    for chunk in text.split_inclusive(|c: char| c.is_ascii_whitespace()) {
        // By characters, since Chinese may be cut otherwise out of its context.
        let mut left = 0;
        corpus
            .tokenizer()
            .scan(chunk, &tailoring, |token, _| left += token.chars().count());
        let mut from = 0;
        while left > 0
            && let Some(token) = tokens.get(spans.len())
        {
            let found =
                find_caseless(&chunk[from..], token).unwrap_or_else(|| next_word(&chunk[from..]));
            spans.push(start + from + found.start..start + from + found.end);
            (from, left) = (from + found.end, left.saturating_sub(token.chars().count()));
        }
        start += chunk.len();
    }
    spans.resize(tokens.len(), text.len()..text.len());
    spans
}

fn find_caseless(text: &str, token: &str) -> Option<Range<usize>> {
    const MAX_SKIPPED: usize = 200;
    let is_same = |a: char, b: char| {
        a == b
            || a.to_lowercase().eq([b])
            || matches!((a, b), ('’', '\'') | ('I', 'ı') | ('İ', 'i'))
    };
    text.char_indices()
        .take(MAX_SKIPPED)
        .find_map(|(start, _)| {
            let mut rest = text[start..].chars();
            let mut end = start;
            for wanted in token.chars() {
                end += rest.next().filter(|&c| is_same(c, wanted))?.len_utf8();
            }
            Some(start..end)
        })
}

fn next_word(text: &str) -> Range<usize> {
    let start = text.find(char::is_alphanumeric).unwrap_or(text.len());
    let is_break =
        |c: char| c.is_whitespace() || c.is_ascii_punctuation() || "。，、；！？«»“”".contains(c);
    start
        ..text[start..]
            .find(is_break)
            .map_or(text.len(), |len| start + len)
}
