//! Tells the documents that nearly repeat one that came before.
//!
//! A text is a near copy of another if half of the shorter one's runs of three known words are in both. That
//! finds reposts, filled-in templates and replies that quote, and spares texts that only share their words.
//! Counts have no order, so there four in five tokens of the longer must be in both.

use foldhash::HashMap;

use crate::compute::random::mix64;
use crate::corpus::KnownWords;

const RUN_WORDS: usize = 3;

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
        let hash = |run: &[u32]| run.iter().fold(0, |all, &id| mix64(all ^ u64::from(id)));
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
