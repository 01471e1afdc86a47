//! A corpus drawn from LDA's own story, so that its topics are known.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::Gamma;
use rayon::prelude::*;

use crate::compute::random::mix64;
use crate::{Corpus, Tokenizer};

/// A generator of documents whose topics are known.
///
/// Words are `w0`, `w1` and so on. Topic k favours word `k * words / topics` and those after it,
/// by Zipf's law.
#[derive(Debug, Clone, Copy)]
pub struct Planted {
    /// How many documents are drawn.
    pub documents: usize,
    /// Lengths are even from half of this to one and a half times it.
    pub mean_tokens: usize,
    /// How many topics the documents mix.
    pub topics: usize,
    /// How many different words there are to draw from.
    pub words: usize,
    /// The same seed draws the same documents.
    pub seed: u64,
}

impl Planted {
    /// The true p(word | topic).
    #[cfg(feature = "test-hooks")]
    pub fn probability(&self, topic: usize, word: usize) -> f64 {
        let rank = (word + self.words - self.favourite(topic)) % self.words;
        ((rank + 2) as f64 / (rank + 1) as f64).ln() / (self.words as f64 + 1.0).ln()
    }

    /// Draws the documents, each as words with spaces between them.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        (0..self.documents).map(move |_| self.document(&mut random))
    }

    /// The documents of [`texts`](Self::texts), as a corpus.
    #[cfg(feature = "test-hooks")]
    pub fn corpus(&self) -> Corpus {
        Corpus::from_texts(self.texts(), Tokenizer::Pretokenized)
    }

    /// Another corpus of the same topics, whose blocks of documents are drawn on all threads.
    pub(crate) fn large_corpus(&self) -> Corpus {
        const BLOCK_DOCUMENTS: usize = 256;
        const BLOCKS_AT_ONCE: usize = 256;
        let block = |&first: &usize| {
            let block = Self {
                documents: BLOCK_DOCUMENTS.min(self.documents - first),
                seed: mix64(self.seed).wrapping_add(first as u64),
                ..*self
            };
            Vec::from_iter(block.texts())
        };
        let firsts = Vec::from_iter((0..self.documents).step_by(BLOCK_DOCUMENTS));
        let blocks = firsts
            .chunks(BLOCKS_AT_ONCE)
            .flat_map(|firsts| firsts.par_iter().map(block).collect::<Vec<_>>());
        Corpus::from_texts(blocks.flatten(), Tokenizer::Pretokenized)
    }

    fn favourite(&self, topic: usize) -> usize {
        topic * self.words / self.topics
    }

    fn document(&self, random: &mut Xoshiro256PlusPlus) -> String {
        const ALPHA_SUM: f64 = 2.0;
        let Ok(gamma) = Gamma::new(ALPHA_SUM / self.topics as f64, 1.0) else {
            return String::new();
        };
        let mut total = 0.0;
        let mut add_share = |_| {
            total += random.sample(gamma);
            total
        };
        let running_shares: Vec<f64> = (0..self.topics).map(&mut add_share).collect();

        let tokens = random.random_range(self.mean_tokens / 2..=self.mean_tokens * 3 / 2);
        let words = (0..tokens).map(|_| {
            let point = random.random::<f64>() * total;
            let topic = running_shares.partition_point(|&sum| sum < point);
            let rank = libm::pow(self.words as f64 + 1.0, random.random()) as usize - 1;
            format!("w{} ", (self.favourite(topic) + rank) % self.words)
        });
        words.collect()
    }
}
