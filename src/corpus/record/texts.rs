//! A corpus as a set of hashed texts. No such hash is ever stored.
//!
//! The pieces of a document are one text, and so are its copies. A hash ignores the order of the
//! words, so that it is the same in a count file.

use std::ops::Range;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

use crate::Result;
use crate::compute::random::mix64;
use crate::corpus::{Corpus, KnownWords};
use crate::store::Spill;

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
    /// False if many texts lack some of their pieces, and so match no other copy of themselves.
    pub are_whole: bool,
    /// False if many texts are copies or have no hash, or if they were read in another way.
    pub are_representative: bool,
}

/// Marks a document at which no hashed text starts.
const NO_HASH: u64 = 0;

/// What training needs of [`Texts`]. It keeps to the memory budget, however many documents there are.
pub(super) struct Hashes {
    /// For each document, the hash of the text that starts there.
    values: Spill<u64>,
    /// How many texts have a token.
    texts: usize,
    pub are_whole: bool,
}

impl Hashes {
    pub fn of(known: &KnownWords, hashing: Hashing) -> Result<Self> {
        let corpus = known.source;
        let hasher = Hasher::new(known, hashing);
        let mut values = Spill::zeroed(corpus.document_count())?;
        let hash = |(document, value): (usize, &mut u64)| {
            let text = text_from(corpus, document, hashing)?;
            *value = hasher.hash(text.clone()).unwrap_or(NO_HASH);
            Some((1, usize::from(has_all_pieces(corpus, &text))))
        };
        let counts = values.par_iter_mut().enumerate().filter_map(hash);
        let (texts, whole) = counts.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        Ok(Self {
            values,
            texts,
            are_whole: matches!(hashing, Hashing::Sampled { .. }) || covers(whole, texts),
        })
    }

    /// In rising order.
    pub fn into_distinct(self) -> Spill<u64> {
        let mut values = self.values;
        values.par_sort_unstable();
        let mut len = 0;
        let mut last = NO_HASH;
        for at in 0..values.len() {
            if values[at] != last {
                last = values[at];
                values[len] = last;
                len += 1;
            }
        }
        values.truncate(len);
        values
    }
}

fn covers(part: usize, texts: usize) -> bool {
    part as f64 >= MIN_COVERAGE * texts as f64
}

impl Texts {
    pub fn of(known: &KnownWords, hashing: Hashing) -> Result<Self> {
        /// For a text's documents, and its hash in a set.
        const BYTES_PER_TEXT: usize = 64;
        known
            .source
            .require("checking the exposure of", BYTES_PER_TEXT)?;
        let all = Hashes::of(known, hashing)?;
        let starts = all
            .values
            .iter()
            .enumerate()
            .filter(|start| *start.1 != NO_HASH);
        let text = |(document, &hash)| Some((text_from(known.source, document, hashing)?, hash));
        let documents = Vec::from_iter(starts.filter_map(text));
        let mut hashes = IndexSet::from_iter(documents.iter().map(|&(_, hash)| hash));
        let are_representative = covers(hashes.len(), all.texts) && known.is_read_alike;
        if let Hashing::Sampled { limit } = hashing {
            hashes.retain(|&hash| hash <= limit);
        }
        Ok(Self {
            hashes,
            documents,
            are_whole: all.are_whole,
            are_representative,
        })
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

/// The documents of the text that starts at this one, if one does and it has a token. A text is one
/// document unless it was cut.
fn text_from(corpus: &Corpus, start: usize, hashing: Hashing) -> Option<Range<usize>> {
    let joins_pieces = !matches!(hashing, Hashing::Sampled { .. });
    let is_same = |&other: &usize| joins_pieces && corpus.are_pieces_of_one(start, other);
    if start.checked_sub(1).filter(is_same).is_some() {
        return None;
    }
    let later = (start + 1..corpus.document_count()).take_while(is_same);
    let text = start..start + 1 + later.count();
    let has_token = text.clone().any(|at| !corpus.span(at).is_empty());
    has_token.then_some(text)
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
