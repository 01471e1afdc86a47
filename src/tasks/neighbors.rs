//! The words nearest to a word, and analogies.

use serde::{Deserialize, Serialize};

use super::options::{open_word_vectors, within};
use super::{Context, ModelInput, Outcome, Output};
use crate::Result;
use crate::formats::Cell;

/// Lists the words nearest to a word, or completes an analogy. Its rows have `word` and `score`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Neighbors {
    /// Words whose directions are added.
    pub plus: Vec<String>,
    /// Words whose directions are taken away.
    pub minus: Vec<String>,
    /// How many words are listed.
    pub top: usize,
}

impl Default for Neighbors {
    fn default() -> Self {
        Self {
            plus: Vec::new(),
            minus: Vec::new(),
            top: 10,
        }
    }
}

/// A word that [`Neighbors`] has found.
#[derive(Debug, Clone, PartialEq)]
pub struct NearWord {
    /// The word, as the model spells it.
    pub word: String,
    /// Its cosine with the direction that was asked for.
    pub score: f32,
}

impl Neighbors {
    /// Looks up `word` in a model of word vectors, and returns the nearest words with their
    /// cosines, the nearest first.
    pub fn run(
        &self,
        model: &ModelInput,
        word: &str,
        context: &Context,
    ) -> Result<Outcome<Vec<NearWord>>> {
        within("top", self.top, 1..)?;
        context.run(|task| {
            let output = Output::for_rows(task, model.file().as_slice())?;
            task.use_no_engine();
            let opened = open_word_vectors(model)?;
            let vectors = model.as_vectors(&opened)?;
            let mut plus = vec![word];
            plus.extend(self.plus.iter().map(String::as_str));
            let minus = Vec::from_iter(self.minus.iter().map(String::as_str));
            let neighbors = vectors.neighbors(&plus, &minus, self.top, task.options.simd())?;

            let given = plus.iter().chain(&minus);
            for word in given.filter(|word| vectors.find(word).is_none()) {
                task.say(
                    "unseen",
                    format!("`{word}` is not in the vocabulary; its vector is that of its n-grams"),
                );
            }
            output.write_rows(&["word", "score"], |rows| {
                neighbors.iter().try_for_each(|found| {
                    rows.write(&[Cell::Text(found.word), Cell::Number(found.score.into())])
                })
            })?;
            Ok(Vec::from_iter(neighbors.iter().map(|found| NearWord {
                word: found.word.to_owned(),
                score: found.score,
            })))
        })
    }
}
