//! The passage of a hit that shows why it matches its query.
//!
//! A text is cut at its spaces, and each distinct piece is tokenised once, however many queries have
//! found the document.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use crate::text::{Tailoring, Tokenizer, is_han, parts};
use crate::{Corpus, Result, Vocabulary};

const SNIPPET_CHARACTERS: usize = 100;
/// So that a query's word does not stand at the very edge.
const CHARACTERS_BEFORE: usize = 20;

pub(crate) struct Snippets<'a> {
    vocabulary: &'a Vocabulary,
    tokenizer: Tokenizer,
    tailoring: Tailoring,
    /// A number for the [key](Self::key) of each word of any query.
    numbers: HashMap<String, u32>,
    /// The numbers of each query's words, rising.
    wanted: Vec<Vec<u32>>,
    /// Whether any of those words has a Chinese character.
    wants_han: bool,
}

/// What stands between spaces.
struct Piece<'a> {
    text: &'a str,
    /// Characters before it, counting one for each run of spaces.
    start: usize,
}

/// A word of some query, in a piece.
#[derive(Clone, Copy)]
struct Mark {
    piece: usize,
    word: u32,
}

/// A document's text, ready to give a snippet for any query.
pub(crate) struct MarkedText<'a> {
    wanted: &'a [Vec<u32>],
    pieces: Vec<Piece<'a>>,
    marks: Vec<Mark>,
}

impl<'a> Snippets<'a> {
    /// For texts that are read as those of `documents` were. None for a count file, which has no passages.
    pub fn new(
        vocabulary: &'a Vocabulary,
        queries: &Corpus,
        documents: &Corpus,
    ) -> Result<Option<Self>> {
        if !documents.has_word_order() {
            return Ok(None);
        }
        let mut snippets = Self {
            vocabulary,
            tokenizer: documents.tokenizer(),
            tailoring: documents.reading().tailoring(),
            numbers: HashMap::default(),
            wanted: Vec::new(),
            wants_han: false,
        };
        let known = vocabulary.known_words(queries)?;
        for query in 0..queries.document_count() {
            let parts = known.parts_of(query);
            let parts = parts.map(|id| snippets.undotted(vocabulary.words()[id as usize].into()));
            // A passage is searched word by word, so a phrase is wanted by its words.
            let tokens = known.spelt(query);
            let tokens = tokens.filter(|(token, id)| id.is_some() || token.contains(' '));
            let words = tokens.flat_map(|(token, _)| token.split(' '));
            let keys = Vec::from_iter(words.map(|word| snippets.key(word)).chain(parts));
            let mut wanted = Vec::from_iter(keys.into_iter().map(|key| {
                let unused = snippets.numbers.len() as u32;
                *snippets.numbers.entry(key.into_owned()).or_insert(unused)
            }));
            wanted.sort_unstable();
            wanted.dedup();
            snippets.wanted.push(wanted);
        }
        snippets.wants_han = snippets.numbers.keys().any(|key| key.contains(is_han));
        Ok(Some(snippets))
    }

    /// What is equal for tokens that the model takes as one word.
    fn key<'t>(&self, token: &'t str) -> Cow<'t, str> {
        match self.vocabulary.form(token) {
            Some(form) => self.undotted(form),
            // No form starts with a space, so the stop word `will` cannot pass for the stem of `willing`.
            None => format!(" {token}").into(),
        }
    }

    /// A Turkish model also finds a word whose `i` has lost or gained its dot.
    fn undotted<'t>(&self, form: Cow<'t, str>) -> Cow<'t, str> {
        match self.vocabulary.is_turkish() {
            true => form.replace('i', "ı").into(),
            false => form,
        }
    }

    /// A piece without the Chinese that no query can match. Cutting that into words loads a
    /// dictionary, which takes several times as long as a search of an index.
    fn sought_in<'t>(&self, piece: &'t str) -> Cow<'t, str> {
        let may_drop = !self.wants_han && !piece.is_ascii() && self.tokenizer.normalizes();
        match may_drop {
            true => piece.replace(is_han, " ").into(),
            false => piece.into(),
        }
    }

    /// Finds the words of all queries in a document's text.
    pub fn mark<'t>(&'t self, text: &'t str) -> MarkedText<'t> {
        // For each distinct piece, its characters and where its words are in `found`.
        let mut seen = HashMap::<&str, (usize, Range<usize>)>::default();
        let mut found = Vec::new();
        let mut pieces = Vec::new();
        let mut marks = Vec::new();
        let mut start = 0;
        // Chinese and Japanese have only their punctuation to cut at.
        let is_cut =
            |c: char| c.is_whitespace() || matches!(c, '。' | '，' | '、' | '；' | '！' | '？');
        let cut = text.split_inclusive(is_cut);
        for text in cut.filter(|piece| !piece.starts_with(char::is_whitespace)) {
            let (characters, words) = seen.entry(text).or_insert_with(|| {
                let first = found.len();
                self.tokenizer
                    .scan(&self.sought_in(text), &self.tailoring, |token, _| {
                        let words = [token].into_iter().chain(parts(token));
                        found.extend(words.filter_map(|word| self.numbers.get(&*self.key(word))));
                    });
                (text.chars().count(), first..found.len())
            });
            let piece = pieces.len();
            marks.extend(
                found[words.clone()]
                    .iter()
                    .map(|&word| Mark { piece, word }),
            );
            pieces.push(Piece { text, start });
            start += *characters;
        }
        MarkedText {
            wanted: &self.wanted,
            pieces,
            marks,
        }
    }
}

impl MarkedText<'_> {
    /// The first passage that has the most of the query's words, on one line.
    pub fn snippet(&self, query: usize) -> String {
        let pieces = &self.pieces;
        let first = self.best_start(&self.wanted[query]).map_or(0, |best| {
            pieces.partition_point(|piece| piece.start + CHARACTERS_BEFORE < best)
        });
        let rest = &pieces[first..];
        let len = rest.partition_point(|piece| piece.start < rest[0].start + SNIPPET_CHARACTERS);
        let passage = String::from_iter(rest[..len].iter().map(|piece| piece.text));
        let passage = passage.trim_end().replace(char::is_whitespace, " ");
        // The last piece may be a whole line of an attachment.
        let kept = String::from_iter(passage.chars().take(SNIPPET_CHARACTERS + CHARACTERS_BEFORE));
        let dots = |is_cut| if is_cut { "…" } else { "" };
        let goes_on = len < rest.len() || kept.len() < passage.len();
        [dots(first > 0), &kept, dots(goes_on)].concat()
    }

    /// Where the first piece starts that has a wanted word, and the most distinct ones soon after it.
    fn best_start(&self, wanted: &[u32]) -> Option<usize> {
        let start_of = |mark: &Mark| self.pieces[mark.piece].start;
        let is_wanted = |mark: &&Mark| wanted.binary_search(&mark.word).is_ok();
        let mut best = None;
        let mut most = 0;
        let mut tried = None;
        let mut words = Vec::new();
        for (at, mark) in self.marks.iter().enumerate() {
            if !is_wanted(&mark) || tried.replace(mark.piece) == Some(mark.piece) {
                continue;
            }
            let end = start_of(mark) + SNIPPET_CHARACTERS - CHARACTERS_BEFORE;
            let near = self.marks[at..]
                .iter()
                .take_while(|next| start_of(next) < end);
            words.clear();
            words.extend(near.filter(is_wanted).map(|mark| mark.word));
            words.sort_unstable();
            words.dedup();
            if words.len() > most {
                most = words.len();
                best = Some(start_of(mark));
            }
            if most == wanted.len() {
                break;
            }
        }
        best
    }
}
