//! Finding a query's terms among the tokens of documents.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;

use super::condition::{Pattern, Term};
use crate::text::{parts, without_any_clitic};
use crate::{Corpus, Result, Vocabulary};

pub(super) struct Matcher<'a> {
    documents: &'a Corpus,
    tokens: &'a [u32],
    /// For each pattern, what it matches, or what each of its [pieces] does.
    matches: HashMap<Pattern, Vec<Matches>>,
}

/// What a pattern matches among the documents' words.
#[derive(Default)]
struct Matches {
    /// The words' places, rising.
    words: Vec<u32>,
    /// For those that are codes, the places of the smallest parts that it matches.
    parts: HashMap<u32, Vec<usize>>,
}

impl Matches {
    fn find(wanted: &Forms, is_prefix: bool, words: &[Forms]) -> Self {
        let mut found = Self::default();
        for (word, place) in words.iter().zip(0..) {
            if !word.matches(wanted, is_prefix) {
                continue;
            }
            found.words.push(place);
            let smallest = word.parts.iter().filter(|part| part.parts.is_empty());
            for (at, part) in smallest.enumerate() {
                if part.matches(wanted, is_prefix) {
                    found.parts.entry(place).or_default().push(at);
                }
            }
        }
        found
    }

    fn parts_of(&self, word: u32) -> &[usize] {
        self.parts.get(&word).map_or(&[], Vec::as_slice)
    }
}

/// Whether the tokens start with these patterns. A code may take several, one for each of its parts.
fn starts_with(tokens: &[u32], mut wanted: &[&Matches]) -> bool {
    for &token in tokens {
        let Some(first) = wanted.first() else { break };
        if first.words.binary_search(&token).is_err() {
            return false;
        }
        let run = |&start: &usize| {
            let pairs = wanted.iter().zip(start..);
            pairs
                .take_while(|(pattern, at)| pattern.parts_of(token).contains(at))
                .count()
        };
        let taken = first.parts_of(token).iter().map(run).max().unwrap_or(1);
        wanted = &wanted[taken..];
    }
    wanted.is_empty()
}

/// The smallest parts of a code that people also write with a space: `covid` and `19` for `covid-19`.
/// Any other token is one piece, since the sign of `#bread` or `$5` is meant.
fn pieces(token: &str) -> Vec<&str> {
    let mut smallest = parts(without_any_clitic(token));
    smallest.retain(|part| parts(part).is_empty());
    if smallest.len() > 1 && token.starts_with(char::is_alphanumeric) {
        smallest
    } else {
        vec![token]
    }
}

/// The forms in which a token is compared.
struct Forms {
    /// With and without its clitic, for prefixes.
    spellings: [String; 2],
    /// What the model counts it as. None for a stop word whose stem is another word's.
    root: Option<String>,
    /// Those of a code's parts, such as `covid` in `covid-19`.
    parts: Vec<Forms>,
}

impl Forms {
    fn new(token: &str, vocabulary: &Vocabulary, documents: &Corpus) -> Self {
        // A count file's words met no tokeniser, and may have capitals.
        let token = match documents.has_word_order() {
            true => Cow::from(token),
            false => token.to_lowercase().into(),
        };
        let bare = without_any_clitic(&token);
        // A Greek prefix is given a final sigma, as if it were a whole word.
        let spelling = |word| vocabulary.reduction().plain(word).replace('ς', "σ");
        Self {
            spellings: [spelling(&token), spelling(bare)],
            root: vocabulary.form(bare).map(Cow::into_owned),
            parts: parts(bare)
                .into_iter()
                .map(|part| Self::new(part, vocabulary, documents))
                .collect(),
        }
    }

    fn matches(&self, wanted: &Self, is_prefix: bool) -> bool {
        let is_match = if is_prefix {
            (self.spellings.iter()).any(|spelling| spelling.starts_with(&wanted.spellings[0]))
        } else {
            self.root == wanted.root
                && (self.root.is_some() || self.spellings[1] == wanted.spellings[1])
        };
        is_match
            || self
                .parts
                .iter()
                .any(|part| part.matches(wanted, is_prefix))
    }
}

impl<'a> Matcher<'a> {
    /// It can then find these terms, and no others.
    pub fn new(terms: &[&Term], vocabulary: &Vocabulary, documents: &'a Corpus) -> Result<Self> {
        let forms_of = |token: &str| Forms::new(token, vocabulary, documents);
        let compared = if terms.is_empty() {
            0
        } else {
            documents.words().len()
        };
        let forms: Vec<Forms> = (0..compared)
            .into_par_iter()
            .map(|word| forms_of(&documents.words()[word]))
            .collect();
        let mut matches = HashMap::default();
        for pattern in terms.iter().flat_map(|term| &term.patterns) {
            matches.entry(pattern.clone()).or_insert_with(|| {
                let pieces = match documents.has_word_order() && !pattern.is_prefix {
                    true => pieces(&pattern.token),
                    false => vec![pattern.token.as_str()],
                };
                let find = |piece| Matches::find(&forms_of(piece), pattern.is_prefix, &forms);
                Vec::from_iter(pieces.into_iter().map(find))
            });
        }
        Ok(Self {
            documents,
            tokens: documents.tokens()?,
            matches,
        })
    }

    pub fn document_count(&self) -> usize {
        self.documents.document_count()
    }

    /// The documents' words that a prefix matches.
    pub fn words(&self, pattern: &Pattern) -> impl Iterator<Item = &'a str> {
        let words = self.documents.words();
        self.matches[pattern]
            .iter()
            .flat_map(|matches| &matches.words)
            .map(move |&word| &words[word as usize])
    }

    pub fn has(&self, document: usize, term: &Term) -> bool {
        let wanted = Vec::from_iter(
            term.patterns
                .iter()
                .flat_map(|pattern| &self.matches[pattern]),
        );
        let tokens = &self.tokens[self.documents.span(document)];
        (0..tokens.len()).any(|start| starts_with(&tokens[start..], &wanted))
    }
}
