//! The settings of word vector training, their defaults and their limits.

use serde::{Deserialize, Serialize};

use crate::corpus::{FilterDefaults, VocabularyOptions};
use crate::message::field;
use crate::models::vectors::{Method, Ngrams, Precision, Settings, Weighting};
use crate::{Corpus, Error, Result};

/// The settings of word2vec and fastText. [`fit`](Self::fit) trains a model with them.
///
/// What is left unset gets a default that suits the corpus. An update keeps the model's method,
/// window, negatives and weighting.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Word2VecParams {
    /// CBOW or skip-gram, which is the default.
    pub method: Option<Method>,
    /// The length of each vector.
    pub dimensions: usize,
    /// The character n-grams, which make the model fastText.
    #[serde(skip)]
    pub ngrams: Option<Ngrams>,
    /// The passes over the corpus. By default from 5 to 100, with more for a smaller corpus.
    pub epochs: Option<u32>,
    /// The most tokens on each side of a centre; 5 by default.
    pub window: Option<usize>,
    /// The noise words that are drawn for each prediction; 5 by default.
    pub negatives: Option<usize>,
    /// Words with more than this part of the tokens are subsampled. 0 keeps every token.
    pub sample: Option<f64>,
    /// The learning rate at the start. It falls in a straight line to nearly 0.
    pub learning_rate: Option<f64>,
    /// The windows in a step. By default it suits the engine.
    pub batch_size: Option<usize>,
    /// How the finished model stores its values.
    #[serde(rename = "half", with = "half")]
    pub precision: Precision,
    /// How the model weights a document's words in its vector. Plain means by default.
    pub weighting: Option<Weighting>,
    /// Decides every random choice of training.
    pub seed: u64,
}

impl Default for Word2VecParams {
    fn default() -> Self {
        Self {
            method: None,
            dimensions: 100,
            ngrams: None,
            epochs: None,
            window: None,
            negatives: None,
            sample: None,
            learning_rate: None,
            batch_size: None,
            precision: Precision::Single,
            weighting: None,
            seed: 1,
        }
    }
}

impl Word2VecParams {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        if let Some(Ngrams {
            shortest, longest, ..
        }) = self.ngrams.filter(|n| n.longest < n.shortest)
        {
            return Err(Error::setting(format!(
                "{} is {shortest}, and must be at most {}, which is {longest}\n  For no n-grams, use `train word2vec`.",
                field("min_n"),
                field("max_n")
            )));
        }
        let whole = |value: Option<usize>| value.map(|value| value as f64);
        let ngrams = |field: fn(Ngrams) -> u32| self.ngrams.map(|ngrams| f64::from(field(ngrams)));
        let limits = [
            (
                field("dimensions"),
                whole(Some(self.dimensions)),
                1.0,
                4096.0,
            ),
            (field("epochs"), self.epochs.map(f64::from), 1.0, 1e6),
            (field("window"), whole(self.window), 1.0, 250.0),
            (field("negatives"), whole(self.negatives), 1.0, 100.0),
            (field("sample"), self.sample, 0.0, 1.0),
            (field("learning_rate"), self.learning_rate, 1e-9, 1.0),
            (field("batch_size"), whole(self.batch_size), 1.0, 65_536.0),
            (field("min_n"), ngrams(|n| n.shortest), 1.0, 32.0),
            (field("max_n"), ngrams(|n| n.longest), 1.0, 32.0),
            (
                field("buckets"),
                ngrams(|n| n.buckets),
                1.0,
                Ngrams::MAX_BUCKETS.into(),
            ),
        ];
        for (name, value, least, most) in limits {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                return Err(Error::setting(format!(
                    "{name} must be from {least} to {most}, not {value}"
                )));
            }
        }
        Ok(())
    }

    /// Replaces the default filters, which suit topics, with one on rare words. Stop words stay.
    pub fn filters(given: &VocabularyOptions, corpus: &Corpus) -> VocabularyOptions {
        let min_count = match corpus.token_count() {
            ..20_000 => 1,
            20_000..200_000 => 2,
            200_000..1_000_000 => 3,
            1_000_000.. => 5,
        };
        VocabularyOptions {
            defaults: FilterDefaults::WordVectors { min_count },
            ..given.clone()
        }
    }

    /// `tokens` are all that the model has met, and `earlier` its settings if this is an update.
    pub(super) fn settings(&self, tokens: u64, earlier: Option<&Settings>) -> Settings {
        let method = self
            .method
            .or(earlier.map(|e| e.method))
            .unwrap_or(Method::Skipgram);
        let defaults = Settings {
            method,
            epochs: match earlier {
                // Many passes over a little new text would undo what the old text taught.
                Some(_) => 5,
                None => 20_000_000u64.div_ceil(tokens).clamp(5, 100) as u32,
            },
            window: earlier.map_or(5, |earlier| earlier.window),
            negatives: earlier.map_or(5, |earlier| earlier.negatives),
            // In a small corpus every word has a large part of the tokens.
            sample: match tokens {
                ..10_000 => 0.0,
                10_000..500_000 => 1e-3,
                500_000.. => 1e-4,
            },
            learning_rate: match (method, self.ngrams) {
                (Method::Skipgram, None) => 0.025,
                _ => 0.05,
            },
        };
        Settings {
            method,
            epochs: self.epochs.unwrap_or(defaults.epochs),
            window: self.window.unwrap_or(defaults.window),
            negatives: self.negatives.unwrap_or(defaults.negatives),
            sample: self.sample.unwrap_or(defaults.sample),
            learning_rate: self.learning_rate.unwrap_or(defaults.learning_rate),
        }
    }
}

/// The precision as the switch `half`.
mod half {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Precision;

    pub fn serialize<S: Serializer>(precision: &Precision, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bool(*precision == Precision::Half)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Precision, D::Error> {
        Ok(match bool::deserialize(from)? {
            true => Precision::Half,
            false => Precision::Single,
        })
    }
}
