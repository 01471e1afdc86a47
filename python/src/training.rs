//! An estimator's parameters, read from its attributes, as the library's settings.

use std::path::PathBuf;

use pyo3::prelude::*;
use semlat::corpus::{DocumentLimit, StopWords, VocabularyOptions};
use semlat::models;
use semlat::models::lda::{Alpha, LdaParams, OnlineParams};
use semlat::models::lsa::LsaParams;
use semlat::models::plsi::PlsiParams;
use semlat::models::topic::SeedTopic;
use semlat::models::vectors::Ngrams;
use semlat::models::word2vec::Word2VecParams;
use semlat::{Error, Vocabulary};

use crate::documents::{Documents, Reading};
use crate::errors::{SettingError, choice, exception};
use crate::model::Model;
use crate::work::Work;

enum Params {
    Lda(LdaParams),
    Plsi(PlsiParams),
    Lsa(LsaParams),
    Vectors(Word2VecParams),
}

/// The estimator's parameters by name.
struct Settings<'py>(Bound<'py, PyAny>);

impl<'py> Settings<'py> {
    fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<T> {
        let value = self.0.get_item(name)?;
        value.extract::<T>().map_err(|cause| {
            let cause = cause.into();
            let shown = value
                .repr()
                .map(|text| text.to_string())
                .unwrap_or_default();
            SettingError::new_err(format!(
                "{name} cannot be {shown:.60}: {}",
                cause.value(value.py())
            ))
        })
    }

    fn choice<T: clap::ValueEnum>(&self, name: &str) -> PyResult<T> {
        choice(name, &self.get::<String>(name)?).map_err(exception)
    }

    /// As in scikit-learn, an integer is a number of documents and a float is a share.
    fn limit(&self, name: &str) -> PyResult<Option<DocumentLimit>> {
        let limit = self
            .get(name)
            .map(|count: Option<u64>| count.map(DocumentLimit::Count));
        limit.or_else(|_| match self.get(name)? {
            share @ 0.0..=1.0 => Ok(Some(DocumentLimit::Share(share))),
            other => Err(SettingError::new_err(format!(
                "{name} is a whole number of documents or a share from 0 to 1, not {other}"
            ))),
        })
    }

    fn filters(&self) -> PyResult<VocabularyOptions> {
        let names = self
            .get::<Option<Vec<String>>>("language")?
            .unwrap_or_default();
        let languages: Result<Vec<_>, _> = names.iter().map(|name| name.parse()).collect();
        Ok(VocabularyOptions {
            keep_all: self.get("keep_all")?,
            language: None,
            other_languages: Vec::new(),
            stop_words: self
                .get::<Option<_>>("stop_words")?
                .map_or(StopWords::OfLanguage, StopWords::List),
            extra_stop_words: self
                .get::<Option<_>>("extra_stop_words")?
                .unwrap_or_default(),
            min_length: self.get("min_length")?,
            min_count: self.get("min_count")?,
            min_df: self.limit("min_df")?,
            // As on the command line, no one means "words in a single document" by it.
            max_df: self.limit("max_df")?.map(|limit| {
                if limit == DocumentLimit::Count(1) {
                    DocumentLimit::Share(1.0)
                } else {
                    limit
                }
            }),
            max_words: self.get("max_words")?,
            defaults: Default::default(),
            stem: self.get("stem")?,
            lemmatize: self.get("lemmatize")?,
            strip_accents: self.get("strip_accents")?,
            phrases: self.get::<Option<f64>>("phrase_threshold")?.or(self
                .get::<bool>("phrases")?
                .then_some(VocabularyOptions::DEFAULT_PHRASE_THRESHOLD)),
        }
        .with_languages(&languages.map_err(exception)?))
    }

    fn lda(&self, seed: u64) -> PyResult<LdaParams> {
        let seeds: Vec<(String, Vec<String>)> = self.get("seed_words")?;
        Ok(LdaParams {
            method: self.choice("method")?,
            topics: self.get("n_components")?,
            iterations: self.get("n_iter")?,
            alpha: match (self.get("alpha")?, self.get("alpha_sum")?) {
                (None, sum) => Option::map_or(sum, LdaParams::default().alpha, Alpha::Sum),
                (Some(each), None) => Alpha::EachTopic(each),
                _ => return Err(SettingError::new_err("give alpha or alpha_sum, not both")),
            },
            beta: self.get("beta")?,
            learn_priors: self.get("learn_priors")?,
            min_tokens: self.get("min_tokens")?,
            online: OnlineParams {
                batch_size: self.get("batch_size")?,
                decay: self.get("decay")?,
            },
            seed_topics: Vec::from_iter(
                seeds
                    .into_iter()
                    .map(|(name, words)| SeedTopic { name, words }),
            ),
            seed_weight: self.get("seed_weight")?,
            seed,
        })
    }

    fn params(&self, kind: &str) -> PyResult<Params> {
        let seed = self
            .get::<Option<u64>>("random_state")?
            .unwrap_or(LdaParams::default().seed);
        Ok(match kind {
            "lda" => Params::Lda(self.lda(seed)?),
            "plsi" => Params::Plsi(PlsiParams {
                topics: self.get("n_components")?,
                iterations: self.get("n_iter")?,
                tempering: self.get("tempering")?,
                min_tokens: self.get("min_tokens")?,
                seed,
            }),
            "lsa" | "pca" => Params::Lsa(LsaParams {
                dimensions: self.get("n_components")?,
                centred: kind == "pca",
                weighting: self.choice("weighting")?,
                ngrams: self.get("ngrams")?,
                iterations: self.get("n_iter")?,
                seed,
            }),
            _ => Params::Vectors(Word2VecParams {
                method: Some(self.choice("method")?),
                dimensions: self.get("n_components")?,
                ngrams: match kind {
                    "fasttext" => Some(Ngrams {
                        shortest: self.get("min_n")?,
                        longest: self.get("max_n")?,
                        buckets: self.get("buckets")?,
                    }),
                    _ => None,
                },
                epochs: self.get("n_iter")?,
                window: self.get("window")?,
                negatives: self.get("negatives")?,
                sample: self.get("sample")?,
                learning_rate: self.get("learning_rate")?,
                batch_size: self.get("batch_size")?,
                weighting: Some(self.choice("weighting")?),
                seed,
                ..Default::default()
            }),
        })
    }
}

#[pyfunction]
pub fn train(
    py: Python,
    kind: &str,
    settings: Bound<PyAny>,
    documents: &Documents,
    work: Work,
) -> PyResult<Model> {
    let settings = Settings(settings);
    let params = settings.params(kind)?;
    let filters = settings.filters()?;
    let mut reading = Reading::new(settings.get("pretokenized")?);
    reading.options.strip_quoted = settings.get("strip_quoted")?;
    reading.options.protected_terms = settings.get::<Option<_>>("protect")?.unwrap_or_default();
    let trained = work.run(py, |engine, observer| {
        match &params {
            Params::Lda(params) => params.check(),
            Params::Plsi(params) => params.check(),
            Params::Lsa(params) => params.check(),
            Params::Vectors(params) => params.check(),
        }?;
        let corpus = &documents.corpus(reading, observer)?;
        if corpus.document_count() == 0 {
            return Err(Error::input(corpus.name(), "there are no documents"));
        }
        let build = |filters: &VocabularyOptions| -> semlat::Result<Vocabulary> {
            let vocabulary = Vocabulary::build(corpus, filters)?;
            if let Some(warning) = vocabulary.report().reduction_warning(filters) {
                let _ = observer.observe(semlat::Event::Notice(&semlat::Notice {
                    kind: semlat::NoticeKind::Warning,
                    message: warning,
                }));
            }
            Ok(vocabulary)
        };
        let vocabulary = || build(&filters);
        Ok(match &params {
            Params::Lda(params) => {
                models::Model::Topics(params.fit(corpus, &vocabulary()?, engine, observer)?.into())
            }
            Params::Plsi(params) => {
                models::Model::Topics(params.fit(corpus, &vocabulary()?, engine, observer)?.into())
            }
            Params::Lsa(params) => models::Model::Lsa(
                params
                    .fit(corpus, vocabulary()?, &filters, engine, observer)?
                    .into(),
            ),
            Params::Vectors(params) => {
                corpus.require_word_order("word vectors")?;
                let vocabulary = build(&Word2VecParams::filters(&filters, corpus))?;
                models::Model::Vectors(params.fit(corpus, &vocabulary, engine, observer)?.into())
            }
        })
    });
    trained.map(|model| Model(model.into()))
}

#[pyfunction]
pub fn read_seed_words(path: PathBuf) -> PyResult<Vec<(String, Vec<String>)>> {
    let topics = semlat::formats::read_seed_words(&path).map_err(exception)?;
    Ok(Vec::from_iter(
        topics.into_iter().map(|topic| (topic.name, topic.words)),
    ))
}

#[pyfunction]
pub fn read_words(path: PathBuf) -> PyResult<Vec<String>> {
    let table = semlat::input::SideTable::read(&path, None);
    let words = table.and_then(|table| table.words("words", &semlat::Silent));
    words.map_err(exception)
}
