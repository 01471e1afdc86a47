//! The documents nearest to a query, and the passage of each that shows why.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::Pairing;
use crate::text::parts;
use crate::{Corpus, Engine, Observer, Result, Vocabulary};

/// A document that a search has found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// Its place among the searched documents, from 0.
    pub document: usize,
    /// How like the query it is. Higher is more alike, whatever the metric.
    pub score: f64,
}

impl Pairing {
    /// Whether a score of 0 means that two documents have nothing in common.
    pub(super) fn drops_zeros(&self) -> bool {
        self.is_sparse() && self.metric().is_similarity()
    }

    /// The `top` hits of each document of the first set among the others, the best first.
    ///
    /// `skipped` is never a hit. Nor, with sparse vectors, is a document that has nothing in common with the query.
    pub fn search(
        &self,
        top: usize,
        skipped: Option<usize>,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Hit>>> {
        let metric = self.metric();
        let mut all = Vec::new();
        let drops_zeros = self.drops_zeros();
        self.nearest(
            top,
            |_| skipped,
            engine,
            observer,
            |_, matches| {
                let related = matches
                    .iter()
                    .filter(|found| !(drops_zeros && found.value == 0.0));
                all.push(
                    related
                        .map(|found| Hit {
                            document: found.other,
                            score: metric.score(found.value.into()),
                        })
                        .collect(),
                );
                Ok(())
            },
        )?;
        Ok(all)
    }
}

const SNIPPET_CHARACTERS: usize = 100;
/// So that a query's word does not stand at the very edge.
const CHARACTERS_BEFORE: usize = 20;

/// Finds the passage of a hit that shows why it matches its query.
pub(crate) struct Snippets<'a> {
    documents: &'a Corpus,
    /// The model's id for each of the documents' words that it knows.
    ids: HashMap<Cow<'a, str>, u32>,
    /// The ids in each query.
    wanted: Vec<HashSet<u32>>,
}

/// What stands between spaces, with the words of the query that it holds.
struct Piece<'a> {
    text: &'a str,
    /// Characters before it, counting one for each run of spaces.
    start: usize,
    found: Vec<u32>,
}

impl<'a> Snippets<'a> {
    /// None for a count file, which has no passages. A prepared corpus shows its tokens.
    pub fn new(
        vocabulary: &Vocabulary,
        queries: &Corpus,
        documents: &'a Corpus,
    ) -> Result<Option<Self>> {
        if !documents.has_word_order() {
            return Ok(None);
        }
        documents.tokens()?;
        let known = vocabulary.known_words(queries)?;
        let words = documents.words().iter().zip(vocabulary.map(documents)?);
        let mut ids: HashMap<Cow<str>, u32> = words
            .filter_map(|(word, id)| Some((word.into(), id?)))
            .collect();
        // A query's word may stand in the documents only as a part of a code, as in `covid-19`.
        let spelt = (0..queries.document_count()).flat_map(|query| known.spelt(query));
        ids.extend(spelt.filter_map(|(word, id)| Some((word.to_owned().into(), id?))));
        let phrased = known.corpus;
        let tokens = known.corpus.tokens()?;
        let wanted = |query| {
            let mut wanted: HashSet<u32> = known.of(query).collect();
            // A passage is searched word by word, so a phrase is wanted by its words.
            let words = tokens[phrased.span(query)]
                .iter()
                .map(|&word| &phrased.words()[word as usize]);
            for word in words
                .filter(|word| word.contains(' '))
                .flat_map(|phrase| phrase.split(' '))
            {
                let unused = (vocabulary.len() + ids.len()) as u32;
                wanted.insert(*ids.entry(word.to_owned().into()).or_insert(unused));
            }
            wanted
        };
        let wanted = (0..queries.document_count()).map(wanted).collect();
        Ok(Some(Self {
            documents,
            ids,
            wanted,
        }))
    }

    fn text(&self, document: usize) -> Cow<'a, str> {
        if let Some(texts) = self.documents.texts() {
            return texts[document].into();
        }
        let tokens = &self.documents.tokens().unwrap_or_default()[self.documents.span(document)];
        Vec::from_iter(
            tokens
                .iter()
                .map(|&word| &self.documents.words()[word as usize]),
        )
        .join(" ")
        .into()
    }

    /// The first passage that has the most of the query's words, on one line.
    pub fn of(&self, query: usize, document: usize) -> String {
        let text = self.text(document);
        let mut pieces = Vec::new();
        let mut len = 0;
        let tailoring = self.documents.reading().tailoring();
        // Chinese and Japanese have only their punctuation to cut at.
        let cut = text.split_inclusive(|c: char| c.is_whitespace() || "。，、；！？".contains(c));
        for text in cut.filter(|piece| !piece.trim().is_empty()) {
            let mut found = Vec::new();
            self.documents
                .tokenizer()
                .scan(text, &tailoring, |token, _| {
                    let ids = [token]
                        .into_iter()
                        .chain(parts(token))
                        .filter_map(|word| self.ids.get(word));
                    found.extend(ids.filter(|id| self.wanted[query].contains(id)));
                });
            pieces.push(Piece {
                text,
                start: len,
                found,
            });
            len += text.chars().count();
        }
        let within = |first: usize, characters: usize| {
            let rest = &pieces[first..];
            &rest[..rest.partition_point(|piece| piece.start < rest[0].start + characters)]
        };
        let distinct = |&first: &usize| {
            let found = within(first, SNIPPET_CHARACTERS - CHARACTERS_BEFORE)
                .iter()
                .flat_map(|piece| &piece.found);
            HashSet::from_iter(found).len()
        };
        let best = (0..pieces.len())
            .rev()
            .filter(|&at| !pieces[at].found.is_empty())
            .max_by_key(distinct);
        let first = best.map_or(0, |best| {
            pieces.partition_point(|piece| piece.start + CHARACTERS_BEFORE < pieces[best].start)
        });
        let shown = within(first, SNIPPET_CHARACTERS);
        let passage = String::from_iter(shown.iter().map(|piece| piece.text))
            .replace(char::is_whitespace, " ");
        // The last piece may be a whole line of an attachment.
        let kept = String::from_iter(
            passage
                .trim_end()
                .chars()
                .take(SNIPPET_CHARACTERS + CHARACTERS_BEFORE),
        );
        let dots = |is_cut| if is_cut { "…" } else { "" };
        let goes_on = first + shown.len() < pieces.len() || kept.len() < passage.trim_end().len();
        [dots(first > 0), &kept, dots(goes_on)].concat()
    }
}
