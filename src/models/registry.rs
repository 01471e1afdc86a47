//! The settings of every kind of model, as one value.
//!
//! Serialised, it has `kind` and then each option by its flag's name. A new kind's settings derive
//! that form. Where a model's file holds them in another, the kind's folder converts.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::classifier::{BayesParams, SvmParams};
use super::estimator::{Estimator, Options, options_of};
use super::lda::{self, LdaParams};
use super::lsa::{self, LsaParams};
use super::plsi::PlsiParams;
use super::tfidf::{self, TfIdfParams};
use super::word2vec::{self, Word2VecParams};
use crate::{Error, Result};

/// A kind of model, and how to train it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Settings {
    /// Latent Dirichlet allocation.
    Lda(#[serde(with = "lda::as_options")] LdaParams),
    /// Probabilistic latent semantic indexing.
    Plsi(PlsiParams),
    /// Weights for words and n-grams.
    Tfidf(#[serde(with = "tfidf::as_options")] TfIdfParams),
    /// Latent semantic analysis.
    Lsa(LsaParams),
    /// Principal components.
    Pca(#[serde(deserialize_with = "lsa::deserialize_centred")] LsaParams),
    /// Naive Bayes.
    Nb(BayesParams),
    /// A linear support vector machine.
    Svm(SvmParams),
    /// Word vectors.
    Word2vec(Word2VecParams),
    /// Word vectors with character n-grams.
    Fasttext(#[serde(with = "word2vec::with_ngrams")] Word2VecParams),
}

impl Settings {
    /// What trains the model.
    pub fn estimator(&self) -> &dyn Estimator {
        match self {
            Self::Lda(params) => params,
            Self::Plsi(params) => params,
            Self::Tfidf(params) => params,
            Self::Lsa(params) | Self::Pca(params) => params,
            Self::Nb(params) => params,
            Self::Svm(params) => params,
            Self::Word2vec(params) | Self::Fasttext(params) => params,
        }
    }

    /// The defaults of a kind such as `lda`.
    pub fn of_kind(kind: &str) -> Result<Self> {
        let tag = Options::from_iter([("kind".to_owned(), kind.into())]);
        Self::deserialize(tag).map_err(|cause| {
            let problem = cause.to_string().replace("variant", "kind of model");
            Error::setting(problem)
        })
    }

    /// Its name in files and commands, such as `lda`.
    pub fn kind(&self) -> String {
        let tag = &options_of(self)["kind"];
        tag.as_str().expect("the tag is a string").to_owned()
    }

    /// Each of its options by name. One that is left to the corpus is null.
    pub fn options(&self) -> Options {
        let mut options = options_of(self);
        options.shift_remove("kind");
        options
    }

    /// The value of one option, if this kind has it.
    pub(crate) fn option(&self, name: &str) -> Option<Value> {
        self.options().remove(name)
    }

    /// With one option changed. A kind that lacks the option stays as it is.
    pub(crate) fn with(&self, name: &str, value: impl Serialize) -> Result<Self> {
        let mut options = options_of(self);
        options.insert(name.to_owned(), serde_json::json!(value));
        Self::deserialize(options).map_err(|cause| Error::setting(cause.to_string()))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::Lda(LdaParams::default())
    }
}

/// A topic model's settings, as its file holds them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TopicParams {
    /// Latent Dirichlet allocation.
    Lda(LdaParams),
    /// Probabilistic latent semantic indexing.
    Plsi(PlsiParams),
}

impl TopicParams {
    /// The fewest known words with which a document takes part in training. A kind that has no
    /// such option leaves out only empty documents.
    pub(super) fn min_tokens(&self) -> usize {
        let option = Settings::from(self.clone()).option("min_tokens");
        option.map_or(1, |value| {
            usize::deserialize(value).expect("`min_tokens` is a whole number")
        })
    }

    /// With exactly this many topics and iterations.
    pub(super) fn with_size(mut self, topics: usize, iterations: u32) -> Self {
        let (own_topics, own_iterations) = match &mut self {
            Self::Lda(params) => (&mut params.topics, &mut params.iterations),
            Self::Plsi(params) => (&mut params.topics, &mut params.iterations),
        };
        *own_topics = Some(topics);
        *own_iterations = Some(iterations);
        self
    }
}

impl From<TopicParams> for Settings {
    fn from(params: TopicParams) -> Self {
        match params {
            TopicParams::Lda(params) => Self::Lda(params),
            TopicParams::Plsi(params) => Self::Plsi(params),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::lda::Alpha;
    use crate::models::topic::SeedTopic;
    use crate::models::vectors::{Ngrams, Precision};

    #[test]
    fn settings_come_back_whole_from_their_options() {
        let sky = SeedTopic {
            name: "sky".into(),
            words: vec!["moon".into()],
        };
        let all = [
            Settings::Lda(LdaParams {
                alpha: Alpha::EachTopic(0.3),
                learn_priors: false,
                seed_topics: vec![sky],
                ..Default::default()
            }),
            Settings::Tfidf(TfIdfParams {
                unit_length: false,
                damp_ngrams: true,
                ..Default::default()
            }),
            Settings::Pca(LsaParams {
                centred: true,
                ..Default::default()
            }),
            Settings::Fasttext(Word2VecParams {
                ngrams: Some(Ngrams {
                    buckets: 9,
                    ..Default::default()
                }),
                precision: Precision::Half,
                ..Default::default()
            }),
        ];
        for settings in all {
            assert_eq!(settings.with("seed", 1).unwrap(), settings);
        }
    }

    #[test]
    fn each_topic_model_gives_its_min_tokens() {
        let lda = TopicParams::Lda(LdaParams {
            min_tokens: 7,
            ..Default::default()
        });
        let plsi = TopicParams::Plsi(PlsiParams {
            min_tokens: 4,
            ..Default::default()
        });
        assert_eq!(lda.min_tokens(), 7);
        assert_eq!(plsi.min_tokens(), 4);
    }
}
