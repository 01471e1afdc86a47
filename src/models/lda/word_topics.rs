//! How many tokens of each word each topic holds.

/// A sparse words x topics table, a word a row, each row in topic order with no zeros.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WordTopics {
    pub(super) offsets: Vec<u64>,
    pub(super) topics: Vec<u16>,
    pub(super) counts: Vec<u32>,
}

impl WordTopics {
    pub(super) fn new() -> Self {
        Self {
            offsets: vec![0],
            topics: Vec::new(),
            counts: Vec::new(),
        }
    }

    /// Appends a word. Its `(topic, count)` pairs must come in topic order; zeros are dropped.
    pub(super) fn push_word(&mut self, row: impl IntoIterator<Item = (usize, u32)>) {
        for (topic, count) in row {
            if count > 0 {
                self.topics.push(topic as u16);
                self.counts.push(count);
            }
        }
        self.offsets.push(self.counts.len() as u64);
    }

    pub fn word_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The `(topic, count)` pairs of one word.
    pub fn row(&self, word: usize) -> impl Iterator<Item = (usize, u32)> {
        let row = self.offsets[word] as usize..self.offsets[word + 1] as usize;
        row.map(|at| (usize::from(self.topics[at]), self.counts[at]))
    }

    /// Tokens in each topic.
    pub(super) fn topic_totals(&self, topics: usize) -> Vec<u64> {
        let mut totals = vec![0; topics];
        for (&topic, &count) in self.topics.iter().zip(&self.counts) {
            totals[usize::from(topic)] += u64::from(count);
        }
        totals
    }
}
