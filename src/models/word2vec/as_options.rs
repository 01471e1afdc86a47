//! The fields of [`Word2VecParams`] that options give in another form.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Word2VecParams;
use crate::models::vectors::Ngrams;

/// fastText's settings, which are word2vec's and those of the n-grams.
pub(crate) mod with_ngrams {
    use super::*;

    #[derive(Serialize, Deserialize)]
    struct FastText {
        min_n: Option<u32>,
        max_n: Option<u32>,
        buckets: Option<u32>,
        #[serde(flatten)]
        others: Word2VecParams,
    }

    pub fn serialize<S: Serializer>(params: &Word2VecParams, to: S) -> Result<S::Ok, S::Error> {
        let ngrams = params.ngrams.unwrap_or_default();
        let options = FastText {
            min_n: Some(ngrams.shortest),
            max_n: Some(ngrams.longest),
            buckets: Some(ngrams.buckets),
            others: params.clone(),
        };
        options.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Word2VecParams, D::Error> {
        let options = FastText::deserialize(from)?;
        let defaults = Ngrams::default();
        let ngrams = Ngrams {
            shortest: options.min_n.unwrap_or(defaults.shortest),
            longest: options.max_n.unwrap_or(defaults.longest),
            buckets: options.buckets.unwrap_or(defaults.buckets),
        };
        Ok(Word2VecParams {
            ngrams: Some(ngrams),
            ..options.others
        })
    }
}
