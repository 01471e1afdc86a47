//! The settings of every kind of model, as one value.
//!
//! Serialised, it has `kind` and then each option by its flag's name. A new kind's settings derive
//! that form. Where a model's file holds them in another, the kind's folder converts.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::classifier::{BayesParams, LogisticParams, SvmParams};
use super::dtm::DtmParams;
use super::estimator::{Estimator, Options, options_of};
use super::hdp::HdpParams;
use super::lda::{self, LdaParams};
use super::lsa::{self, LsaParams};
use super::plsi::PlsiParams;
use super::stm::{CtmParams, StmParams};
use super::tfidf::{self, Bm25Params, TfIdfParams};
use super::topic_families::TopicParams;
use super::word2vec::{self, Word2VecParams};
use crate::{Error, Result};

/// A kind of model, and how to train it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Settings {
    /// Latent Dirichlet allocation.
    Lda(#[serde(with = "lda::as_options")] LdaParams),
    /// A hierarchical Dirichlet process, which finds the number of topics.
    Hdp(HdpParams),
    /// Probabilistic latent semantic indexing.
    Plsi(PlsiParams),
    /// A correlated topic model.
    Ctm(CtmParams),
    /// A structural topic model.
    Stm(StmParams),
    /// A dynamic topic model.
    Dtm(DtmParams),
    /// Weights for words and n-grams.
    Tfidf(#[serde(with = "tfidf::as_options")] TfIdfParams),
    /// Weights for words and n-grams that rank documents by short queries.
    Bm25(Bm25Params),
    /// Latent semantic analysis.
    Lsa(LsaParams),
    /// Principal components.
    Pca(#[serde(deserialize_with = "lsa::deserialize_centred")] LsaParams),
    /// Naive Bayes.
    Nb(BayesParams),
    /// A linear support vector machine.
    Svm(SvmParams),
    /// Multinomial logistic regression.
    Logistic(LogisticParams),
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
            Self::Hdp(params) => params,
            Self::Plsi(params) => params,
            Self::Ctm(params) => params,
            Self::Stm(params) => params,
            Self::Dtm(params) => params,
            Self::Tfidf(params) => params,
            Self::Bm25(params) => params,
            Self::Lsa(params) | Self::Pca(params) => params,
            Self::Nb(params) => params,
            Self::Svm(params) => params,
            Self::Logistic(params) => params,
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

impl From<LdaParams> for Settings {
    fn from(params: LdaParams) -> Self {
        Self::Lda(params)
    }
}

impl From<HdpParams> for Settings {
    fn from(params: HdpParams) -> Self {
        Self::Hdp(params)
    }
}

impl From<PlsiParams> for Settings {
    fn from(params: PlsiParams) -> Self {
        Self::Plsi(params)
    }
}

impl From<CtmParams> for Settings {
    fn from(params: CtmParams) -> Self {
        Self::Ctm(params)
    }
}

impl From<StmParams> for Settings {
    fn from(params: StmParams) -> Self {
        Self::Stm(params)
    }
}

impl From<DtmParams> for Settings {
    fn from(params: DtmParams) -> Self {
        Self::Dtm(params)
    }
}

impl From<TfIdfParams> for Settings {
    fn from(params: TfIdfParams) -> Self {
        Self::Tfidf(params)
    }
}

impl From<LsaParams> for Settings {
    fn from(params: LsaParams) -> Self {
        match params.centred {
            true => Self::Pca(params),
            false => Self::Lsa(params),
        }
    }
}

impl From<BayesParams> for Settings {
    fn from(params: BayesParams) -> Self {
        Self::Nb(params)
    }
}

impl From<SvmParams> for Settings {
    fn from(params: SvmParams) -> Self {
        Self::Svm(params)
    }
}

impl From<LogisticParams> for Settings {
    fn from(params: LogisticParams) -> Self {
        Self::Logistic(params)
    }
}

impl From<Word2VecParams> for Settings {
    fn from(params: Word2VecParams) -> Self {
        match params.ngrams {
            Some(_) => Self::Fasttext(params),
            None => Self::Word2vec(params),
        }
    }
}

impl From<TopicParams> for Settings {
    fn from(params: TopicParams) -> Self {
        match params {
            TopicParams::Lda(params) => Self::Lda(params),
            TopicParams::Hdp(params) => Self::Hdp(params),
            TopicParams::Plsi(params) => Self::Plsi(params),
            TopicParams::Ctm(params) => Self::Ctm(params),
            TopicParams::Stm(params) => Self::Stm(params),
            TopicParams::Dtm(params) => Self::Dtm(params),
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
}
