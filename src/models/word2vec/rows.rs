//! Which rows of the table make up each word.

use crate::models::vectors::Ngrams;
use crate::store::Strings;

pub(super) struct Rows {
    /// Where each word's list starts in `lists`, and the end.
    pub offsets: Vec<u32>,
    /// A word's own row, then those of its n-grams.
    pub lists: Vec<u32>,
    /// The hash bucket of each n-gram row, rising. A bucket that no word reaches has no row.
    pub buckets: Vec<u32>,
}

impl Rows {
    /// `earlier` are buckets that keep their rows whether or not a word reaches them.
    pub fn new(words: &Strings, ngrams: Option<Ngrams>, earlier: &[u32]) -> Option<Self> {
        let mut offsets = vec![0];
        let mut lists = Vec::new();
        for (row, word) in (0..).zip(words.iter()) {
            lists.push(row);
            ngrams.inspect(|ngrams| ngrams.add_buckets(word, &mut lists));
            offsets.push(u32::try_from(lists.len()).ok()?);
        }
        let ngram_places = || {
            offsets
                .windows(2)
                .flat_map(|ends| ends[0] as usize + 1..ends[1] as usize)
        };
        let mut rows = vec![0; ngrams.map_or(0, |ngrams| ngrams.buckets as usize)];
        let used = ngram_places()
            .map(|place| lists[place])
            .chain(earlier.iter().copied());
        used.for_each(|bucket| rows[bucket as usize] = 1);
        let mut buckets = Vec::new();
        for (bucket, row) in (0..).zip(&mut rows).filter(|(_, row)| **row == 1) {
            *row = u32::try_from(words.len() + buckets.len()).ok()?;
            buckets.push(bucket);
        }
        ngram_places().for_each(|place| lists[place] = rows[lists[place] as usize]);
        Some(Self {
            offsets,
            lists,
            buckets,
        })
    }

    pub fn words(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn len(&self) -> usize {
        2 * self.words() + self.buckets.len()
    }

    /// The mean number of rows that make up a word, rounded up.
    pub fn mean_inputs(&self) -> usize {
        self.lists.len().div_ceil(self.words())
    }

    /// The rows whose mean is a word's vector.
    #[inline(always)]
    pub fn inputs(&self, word: usize) -> &[u32] {
        &self.lists[self.offsets[word] as usize..self.offsets[word + 1] as usize]
    }

    #[inline(always)]
    pub fn output(&self, word: usize) -> usize {
        self.words() + self.buckets.len() + word
    }
}
