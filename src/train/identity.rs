//! All that decides a run's result, so that a checkpoint of another run is known.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::message::field;
use crate::progress::{CHUNK_LEN, tracked};
use crate::store::Strings;
use crate::{Corpus, Message, Result, Vocabulary};

/// Named values, in the order in which a difference is worth reporting.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Identity {
    values: Vec<(String, String)>,
    /// The options that have their defaults. A checkpoint that is older than an option lacks it.
    #[serde(skip)]
    at_default: Vec<String>,
}

impl Identity {
    /// `kind` is the model's, with its method.
    pub fn new(kind: &str, corpus: &Corpus, vocabulary: &Vocabulary) -> Result<Self> {
        let mut text = checksum(corpus.words());
        for tokens in tracked("making checksums", corpus.tokens()?.chunks(CHUNK_LEN)) {
            text.update(bytemuck::cast_slice(tokens));
        }
        corpus
            .spans()
            .for_each(|span| text.update(&(span.end as u64).to_le_bytes()));
        let mut words = checksum(vocabulary.words());
        words.update(bytemuck::cast_slice(vocabulary.counts()));
        let documents = corpus.document_count();
        let tokens = corpus.token_count();
        Ok(Self::default()
            .with("the model", kind)
            .with(
                "the corpus",
                format_args!(
                    "{documents} documents of {tokens} tokens (checksum {:08x})",
                    text.finalize()
                ),
            )
            .with(
                "the vocabulary",
                format_args!(
                    "{} words (checksum {:08x})",
                    vocabulary.len(),
                    words.finalize()
                ),
            ))
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.values
            .push((Message::from(name).as_stored(), value.to_string()));
        self
    }

    pub fn with_optional(self, name: &str, value: Option<impl Display>) -> Self {
        self.with(
            name,
            value.map_or("unset".to_owned(), |value| value.to_string()),
        )
    }

    /// With each of a model's options, by name.
    pub fn with_options(self, options: Map<String, Value>, defaults: &Map<String, Value>) -> Self {
        options
            .into_iter()
            .fold(self, |mut identity, (name, value)| {
                if defaults.get(&name) == Some(&value) {
                    identity
                        .at_default
                        .push(Message::from(field(&name)).as_stored());
                }
                let text = match value {
                    Value::Null => None,
                    Value::String(text) => Some(text),
                    // A checkpoint holds `5` and `0.0000001`, where JSON has `5.0` and `1e-7`.
                    Value::Number(number) if number.is_f64() => {
                        number.as_f64().map(|x| x.to_string())
                    }
                    other => Some(other.to_string()),
                };
                identity.with_optional(&field(&name), text)
            })
    }

    /// The first value that differs, as in "`topics` is 20 there, and 30 here".
    pub fn difference(&self, there: &Self) -> Option<String> {
        let named = |name: &str| Message::from_stored_name(name).unspelt().to_owned();
        let lacked_by = |one: &Self, other: &Self| {
            let names = other.values.iter().map(|(name, _)| name);
            let mut needed = names.filter(|name| !other.at_default.contains(name));
            let lacked = needed.find(|&name| one.values.iter().all(|own| own.0 != *name));
            lacked.map(|name| format!("only one of the two has {}", named(name)))
        };
        if self.values.first() == there.values.first()
            && let Some(difference) = lacked_by(self, there).or_else(|| lacked_by(there, self))
        {
            return Some(difference);
        }
        self.values.iter().find_map(|(name, here)| {
            let (_, there) = there.values.iter().find(|(other, _)| other == name)?;
            (here != there).then(|| format!("{} is {there} there, and {here} here", named(name)))
        })
    }
}

fn checksum(words: &Strings) -> crc32fast::Hasher {
    let mut hasher = crc32fast::Hasher::new();
    words
        .iter()
        .flat_map(|word| [word, "\n"])
        .for_each(|text| hasher.update(text.as_bytes()));
    hasher
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_checkpoint_from_before_an_option_fits_only_that_options_default() {
        let stored = json!([["the model", "pLSI"], ["--seed", "1"]]);
        let stored: Identity = serde_json::from_value(stored).unwrap();
        let options = |drift: f64| {
            json!({ "seed": 1, "drift": drift })
                .as_object()
                .unwrap()
                .clone()
        };
        let difference = |drift| {
            let run = Identity::default().with("the model", "pLSI");
            run.with_options(options(drift), &options(0.5))
                .difference(&stored)
        };
        assert_eq!(difference(0.5), None);
        let refusal = Message::from(difference(0.7).unwrap());
        assert_eq!(Vec::from_iter(refusal.fields()), ["drift"]);
    }
}
