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
        let mut marks = if self.known.corpus.has_word_order() {
            Vec::from_iter(words.windows(words.len().clamp(1, RUN_WORDS)).map(hash))
        } else {
            words.sort_unstable();
            let tokens = words.chunk_by(u32::eq).flat_map(|same| (0..).zip(same));
            Vec::from_iter(tokens.map(|(turn, &word)| hash(&[word, turn])))
        };
        marks.sort_unstable();
        marks.dedup();
        marks
    }
}

/// As [`NearCopies`], but in one pass over any number of documents, and so more roughly.
///
/// A text repeats another if it has the very same words, or if half of its long runs were first seen in that one.
#[derive(Default)]
pub(crate) struct FirstVersions {
    texts: HashSet<u64>,
    /// For each run, the turn of the first document that had it. Short keys halve the table.
    first_holders: HashMap<u32, u32>,
}

impl FirstVersions {
    /// If a document repeats an earlier one, the words that it adds, as a letter does to a shared footer.
    pub fn added_words(&mut self, known: &KnownWords, document: usize) -> Option<Vec<u32>> {
        let has_order = known.corpus.has_word_order();
        let mut words = Vec::from_iter(known.of(document).take(OPENING_TOKENS));
        if !has_order {
            words.sort_unstable();
        }
        if !self.texts.insert(hash(&words)) {
            return Some(Vec::new());
        }
        if !has_order {
            return None;
        }
        let turn = self.texts.len() as u32;
        let run_len = words.len().clamp(1, LONG_RUN_WORDS);
        let holder = |run| *self.first_holders.entry(hash(run) as u32).or_insert(turn);
        let holders = Vec::from_iter(words.windows(run_len).map(holder));
        let mut earlier = Vec::from_iter(holders.iter().copied().filter(|&holder| holder != turn));
        earlier.sort_unstable();
        let mut by_holder = earlier.chunk_by(u32::eq);
        if by_holder.all(|shared| 2 * shared.len() < holders.len()) {
            return None;
        }
        let is_new = |&place: &usize| {
            let runs = (place + 1).saturating_sub(run_len)..holders.len().min(place + 1);
            holders[runs].iter().all(|&holder| holder == turn)
        };
        let new_places = (0..words.len()).filter(is_new);
        Some(new_places.map(|place| words[place]).collect())
    }
}

fn hash(words: &[u32]) -> u64 {
    // The length keeps word 0 from hashing to nothing.
    let start = mix64(words.len() as u64);
    words
        .iter()
        .fold(start, |all, &id| mix64(all ^ u64::from(id)))
}
