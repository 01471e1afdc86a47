//! Tells the documents that nearly repeat one that came before.
//!
//! A text is a near copy of another if half of the shorter one's runs of three known words are in both. That
//! finds reposts, filled-in templates and replies that quote, and spares texts that only share their words.
//! Counts have no order, so there four in five tokens of the longer must be in both.

use foldhash::{HashMap, HashSet};

use super::KnownWords;
use crate::compute::random::mix64;

const RUN_WORDS: usize = 3;
/// Among very many texts, shorter runs are shared by chance.
const LONG_RUN_WORDS: usize = 5;
/// [`FirstVersions`] knows a longer text by this many of its first tokens.
const OPENING_TOKENS: usize = 4096;

/// The documents that were kept so far.
pub(crate) struct NearCopies<'a> {
    known: &'a KnownWords<'a>,
    /// For each mark, the places of the kept documents that have it.
    holders: HashMap<u64, Vec<usize>>,
    /// How many marks each kept document has.
    sizes: Vec<usize>,
}

impl<'a> NearCopies<'a> {
    pub fn new(known: &'a KnownWords<'a>) -> Self {
        Self {
            known,
            holders: HashMap::default(),
            sizes: Vec::new(),
        }
    }

    /// Keeps a document unless it is a near copy of a kept one, and says whether it did.
    pub fn keep_if_new(&mut self, document: usize) -> bool {
        let marks = self.marks(document);
        let mut shared = vec![0; self.sizes.len()];
        let holders = marks.iter().filter_map(|mark| self.holders.get(mark));
        holders.flatten().for_each(|&place| shared[place] += 1);
        let has_order = self.known.corpus.has_word_order();
        let is_copy = |(&shared, &size): (&usize, &usize)| match has_order {
            true => 2 * shared >= size.min(marks.len()),
            false => 5 * shared >= 4 * size.max(marks.len()),
        };
        if shared.iter().zip(&self.sizes).any(is_copy) {
            return false;
        }
        for &mark in &marks {
            self.holders.entry(mark).or_default().push(self.sizes.len());
        }
        self.sizes.push(marks.len());
        true
    }

    /// The hashes of a document's distinct runs, or without an order, of each word's first, second... token.
    fn marks(&self, document: usize) -> Vec<u64> {
        let mut words = Vec::from_iter(self.known.of(document));
        if self.known.corpus.has_word_order() {
            return distinct_runs(&words, RUN_WORDS);
        }
        words.sort_unstable();
        let tokens = words.chunk_by(u32::eq).flat_map(|same| (0..).zip(same));
        Vec::from_iter(tokens.map(|(turn, &word)| hash(&[word, turn])))
    }
}

/// As [`NearCopies`], but in one pass over any number of documents, and so more roughly.
///
/// It drops a text with the very words of an earlier one, or with half of its long runs first seen in one
/// earlier text. A text that only adds to a much shorter one is kept.
#[derive(Default)]
pub(crate) struct FirstVersions {
    texts: HashSet<u64>,
    /// For each run, the turn of the first document that had it. Short keys halve the table.
    first_holders: HashMap<u32, u32>,
}

impl FirstVersions {
    /// Keeps a document unless it repeats an earlier one, and says whether it did.
    pub fn keep_if_new(&mut self, known: &KnownWords, document: usize) -> bool {
        let mut words = Vec::from_iter(known.of(document).take(OPENING_TOKENS));
        let mut runs = Vec::new();
        match known.corpus.has_word_order() {
            true => runs = distinct_runs(&words, LONG_RUN_WORDS),
            false => words.sort_unstable(),
        }
        if !self.texts.insert(hash(&words)) {
            return false;
        }
        let turn = self.texts.len() as u32;
        let holder = |&run: &u64| *self.first_holders.entry(run as u32).or_insert(turn);
        let mut earlier = Vec::from_iter(runs.iter().map(holder).filter(|&holder| holder != turn));
        earlier.sort_unstable();
        let mut by_holder = earlier.chunk_by(u32::eq);
        by_holder.all(|shared| 2 * shared.len() < runs.len())
    }
}

fn hash(words: &[u32]) -> u64 {
    // The length keeps word 0 from hashing to nothing.
    let start = words.len() as u64;
    words
        .iter()
        .fold(mix64(start), |all, &id| mix64(all ^ u64::from(id)))
}

fn distinct_runs(words: &[u32], len: usize) -> Vec<u64> {
    let mut runs = Vec::from_iter(words.windows(words.len().clamp(1, len)).map(hash));
    runs.sort_unstable();
    runs.dedup();
    runs
}
