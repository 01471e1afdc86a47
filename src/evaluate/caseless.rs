//! Test words against a model's, whatever their case. As in gensim, the most frequent spelling of a
//! word stands for all, so that a score does not depend on how the test file is capitalised.

use foldhash::HashMap;

use crate::models::vectors::WordVectors;

pub(super) struct Caseless<'a>(HashMap<String, usize>, &'a WordVectors);

impl<'a> Caseless<'a> {
    /// Indexes the model's first `words` words.
    pub fn new(model: &'a WordVectors, words: usize) -> Self {
        let mut ids = HashMap::default();
        for (id, word) in model.vocabulary().words().iter().take(words).enumerate() {
            ids.entry(word.to_lowercase()).or_insert(id);
        }
        Self(ids, model)
    }

    pub fn find(&self, word: &str) -> Option<usize> {
        let fold = |word| self.1.vocabulary().tokenizer().fold(word);
        self.0
            .get(&word.to_lowercase())
            .or_else(|| self.0.get(&fold(word)?))
            .or_else(|| {
                self.0.get(
                    &*self
                        .1
                        .vocabulary()
                        .form(&fold(word)?)
                        .filter(|_| self.1.is_reduced())?,
                )
            })
            .copied()
    }
}
