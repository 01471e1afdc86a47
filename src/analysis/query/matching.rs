//! Finding a query's terms among the tokens of documents.

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::concordance::{Concordance, Sought};
use super::condition::{Pattern, Term};
use super::forms::{Forms, in_lower_case};
use crate::corpus::PagedCorpus;
use crate::text::{parts, without_any_clitic};
use crate::{Corpus, Observer, Result, Vocabulary};

/// The documents that queries are about.
#[derive(Clone, Copy)]
pub(crate) enum Searched<'a> {
    /// In memory, both whole and as a view.
    Read(&'a PagedCorpus<'a>, &'a Corpus),
    Indexed(&'a PagedCorpus<'a>, &'a Concordance),
}

impl<'a> Searched<'a> {
    pub fn documents(self) -> &'a PagedCorpus<'a> {
        match self {
            Self::Read(documents, _) | Self::Indexed(documents, _) => documents,
        }
    }
}

pub(super) struct Matcher<'a> {
    documents: &'a PagedCorpus<'a>,
    concordance: Concordance,
    /// For each pattern, what it matches, or what each of its [pieces] does.
    matches: HashMap<Pattern, Vec<Matches>>,
}

/// What a pattern matches among the documents' words.
#[derive(Default)]
struct Matches {
    /// The words' places, rising.
    words: Vec<u32>,
    /// The words themselves.
    spellings: Vec<String>,
    /// For those that are codes, the places of the smallest parts that it matches.
    parts: HashMap<u32, Vec<usize>>,
}

impl Matches {
    /// Keeps those of the `candidates` that match.
    fn among(
        candidates: Vec<u32>,
        wanted: &Forms,
        is_prefix: bool,
        vocabulary: &Vocabulary,
        documents: &PagedCorpus,
    ) -> Result<Self> {
        let mut found = Self::default();
        let mut spellings = documents.words.cursor();
        for place in candidates {
            let spelling = spellings.get(place as usize)?;
            let token = in_lower_case(&spelling, &documents.header);
            let word = Forms::new(&token, vocabulary, !is_prefix);
            if !word.matches(wanted, is_prefix) {
                continue;
            }
            found.words.push(place);
            found.spellings.push(spelling.to_string());
            let smallest = word.parts.iter().filter(|part| part.parts.is_empty());
            for (at, part) in smallest.enumerate() {
                if part.matches(wanted, is_prefix) {
                    found.parts.entry(place).or_default().push(at);
                }
            }
        }
        Ok(found)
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

impl<'a> Matcher<'a> {
    /// It can then find these terms, and no others.
    pub fn new(
        terms: &[&Term],
        vocabulary: &Vocabulary,
        searched: Searched<'a>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let documents = searched.documents();
        let header = &documents.header;
        let mut tokens = Vec::new();
        for pattern in HashSet::from_iter(terms.iter().flat_map(|term| &term.patterns)) {
            let pieces = match header.has_word_order() && !pattern.is_prefix {
                true => pieces(&pattern.token),
                false => vec![pattern.token.as_str()],
            };
            tokens.extend(
                pieces
                    .into_iter()
                    .map(|piece| (pattern, in_lower_case(piece, header))),
            );
        }
        let forms = tokens
            .iter()
            .map(|(_, token)| Forms::new(token, vocabulary, true));
        let forms = Vec::from_iter(forms);
        let sought = tokens
            .iter()
            .zip(&forms)
            .map(|((pattern, _), forms)| Sought {
                key: forms.sought_key(pattern.is_prefix),
                is_prefix: pattern.is_prefix,
            });
        let sought = Vec::from_iter(sought);
        let concordance = match searched {
            Searched::Read(_, corpus) => {
                Concordance::of_sought(&sought, corpus, vocabulary, observer)?
            }
            Searched::Indexed(_, concordance) => concordance.clone(),
        };
        let found = sought.par_iter().zip(&forms).map(|(sought, wanted)| {
            let candidates = concordance.words_with(sought)?;
            Matches::among(candidates, wanted, sought.is_prefix, vocabulary, documents)
        });
        let mut matches = HashMap::<Pattern, Vec<Matches>>::default();
        for (&(pattern, _), found) in tokens.iter().zip(found.collect::<Result<Vec<_>>>()?) {
            matches.entry(pattern.clone()).or_default().push(found);
        }
        Ok(Self {
            documents,
            concordance,
            matches,
        })
    }

    pub fn document_count(&self) -> usize {
        self.documents.document_count()
    }

    /// The documents' words that a prefix matches.
    pub fn words(&self, pattern: &Pattern) -> impl Iterator<Item = &str> {
        let matches = self.matches[pattern].iter();
        matches
            .flat_map(|matches| &matches.spellings)
            .map(String::as_str)
    }

    /// The documents that have a term.
    pub fn documents_with(&self, term: &Term) -> Result<FixedBitSet> {
        let patterns = term.patterns.iter();
        let wanted = Vec::from_iter(patterns.flat_map(|pattern| &self.matches[pattern]));
        let count = self.document_count();
        let mut found = FixedBitSet::with_capacity(count);
        found.insert_range(..);
        for matches in &wanted {
            found.intersect_with(&self.concordance.documents_with(&matches.words, count)?);
        }
        if wanted.len() == 1 {
            return Ok(found);
        }
        // Only a document that has all words of a phrase is read, to see if they stand side by side.
        let mut side_by_side = FixedBitSet::with_capacity(count);
        let mut lists = self.documents.tokens.cursor();
        for document in found.ones() {
            let tokens = lists.get(document)?;
            let has_it = (0..tokens.len()).any(|start| starts_with(&tokens[start..], &wanted));
            side_by_side.set(document, has_it);
        }
        Ok(side_by_side)
    }
}
