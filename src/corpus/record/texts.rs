//! A corpus as a set of hashed texts. No such hash is ever stored.
//!
//! The pieces of a document are one text, and so are its copies. A hash ignores the order of the
//! words, so that it is the same in a count file.

use std::ops::Range;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

use crate::compute::random::mix64;
use crate::corpus::{Corpus, KnownWords};

/// With fewer known tokens, texts that differ often have the same known words.
const MIN_KNOWN_TOKENS: usize = 8;
/// The share of a corpus's texts that can speak for all of it.
const MIN_COVERAGE: f64 = 2.0 / 3.0;

/// What makes two texts the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Hashing {
    /// The words that the model knows, or all the words of a text that has few of those.
    KnownWords,
    /// All words, for a model whose vocabulary can grow.
    AllWords,
    /// As format 1 sampled its documents: no short one, and no hash above the limit.
    Sampled { limit: u64 },
}

pub(super) struct Texts {
    /// In order of first appearance.
    pub hashes: IndexSet<u64, foldhash::fast::RandomState>,
    /// Each text's documents, with its hash.
    documents: Vec<(Range<usize>, u64)>,
    pub tokens: usize,
    /// False if many texts lack some of their pieces, and so match no other copy of themselves.
    pub are_whole: bool,
    /// False if many texts are copies or have no hash, or if they were read in another way.
    pub are_representative: bool,
}

impl Texts {
    pub fn of(known: &KnownWords, hashing: Hashing) -> Self {
        let corpus = known.source;
        let mut texts = match hashing {
            Hashing::Sampled { .. } => {
                Vec::from_iter((0..corpus.document_count()).map(|at| at..at + 1))
            }
            _ => runs_of_pieces(corpus),
        };
        texts.retain(|text| text.clone().any(|at| !corpus.span(at).is_empty()));
        let count = texts.len();
        let covers = |part: usize| part as f64 >= MIN_COVERAGE * count as f64;
        let whole = texts.iter().filter(|text| has_all_pieces(corpus, text));
        let are_whole = matches!(hashing, Hashing::Sampled { .. }) || covers(whole.count());

        let hasher = Hasher::new(known, hashing);
        let hashed = |text: Range<usize>| Some((text.clone(), hasher.hash(text)?));
        let documents: Vec<_> = texts.into_par_iter().filter_map(hashed).collect();
        let mut hashes = IndexSet::from_iter(documents.iter().map(|&(_, hash)| hash));
        let are_representative = covers(hashes.len()) && known.is_read_alike;
        if let Hashing::Sampled { limit } = hashing {
            hashes.retain(|&hash| hash <= limit);
        }
        Self {
            hashes,
            documents,
            tokens: corpus.token_count(),
            are_whole,
            are_representative,
        }
    }

    /// The documents of the texts at these places in `hashes`.
    pub fn documents_of(&self, places: Range<usize>) -> impl Iterator<Item = usize> {
        let is_among = move |hash| {
            let place = self.hashes.get_index_of(hash);
            place.is_some_and(|place| places.contains(&place))
        };
        let among = self.documents.iter().filter(move |text| is_among(&text.1));
        among.flat_map(|(documents, _)| documents.clone())
    }
}

/// The documents of each text: one, unless the text was cut.
fn runs_of_pieces(corpus: &Corpus) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for document in 0..corpus.document_count() {
        match runs.last_mut() {
            Some(run) if corpus.are_pieces_of_one(run.start, document) => run.end += 1,
            _ => runs.push(document..document + 1),
        }
    }
    runs
}

/// Whether no piece is missing before the last one here.
fn has_all_pieces(corpus: &Corpus, text: &Range<usize>) -> bool {
    let last = text.end - 1;
    let number = corpus.ids()[last].rsplit('#').next();
    !corpus.are_pieces_of_one(last, last) || number.and_then(|n| n.parse().ok()) == Some(text.len())
}

struct Hasher<'a> {
    known: &'a KnownWords<'a>,
    hashing: Hashing,
    /// The hash of each of the corpus's words.
    words: Vec<u64>,
}

impl<'a> Hasher<'a> {
    fn new(known: &'a KnownWords<'a>, hashing: Hashing) -> Self {
        let words = known.corpus.words();
        let hash = |word: usize| SipHasher13::new().hash(words[word].as_bytes());
        Self {
            known,
            hashing,
            words: (0..words.len()).into_par_iter().map(hash).collect(),
        }
    }

    fn hash(&self, text: Range<usize>) -> Option<u64> {
        if self.hashing == Hashing::AllWords {
            return self.of_all_words(text);
        }
        let words = text.clone().flat_map(|document| self.known.of(document));
        let (sum, tokens) = words.fold((0u64, 0), |(sum, tokens), word| {
            (sum.wrapping_add(mix64(word.into())), tokens + 1)
        });
        match self.hashing {
            _ if tokens >= MIN_KNOWN_TOKENS => Some(mix64(sum)),
            Hashing::Sampled { .. } => None,
            // Such a model never met the words that another tool had filtered out.
            _ if self.known.is_verbatim => (tokens > 0).then(|| mix64(sum)),
            _ => self.of_all_words(text),
        }
    }

    /// None for a count file, which may lack the words that were filtered out.
    fn of_all_words(&self, text: Range<usize>) -> Option<u64> {
        self.known.corpus.has_word_order().then(|| {
            let tokens = text.flat_map(|document| self.known.tokens_of(document));
            let hashes = tokens.map(|&word| self.words[word as usize]);
            mix64(hashes.fold(0, u64::wrapping_add))
        })
    }
}
