//! A trained model of any kind.

use std::path::PathBuf;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use semlat::compute::SimdLevel;
use semlat::models::Model::{Classifier, Lsa, TfIdf, Topics, Vectors};
use semlat::models::Options;
use semlat::models::tfidf;
use semlat::models::topic::{Ranking, TopicModel};
use semlat::models::vectors::WordVectors;
use semlat::models::word2vec::Word2VecParams;
use semlat::store::require_table;
use semlat::tasks::options::overlay;
use semlat::{Error, Tokenizer};

use crate::errors::exception;
use crate::files::Access;
use crate::work::Work;

#[pyclass(frozen, module = "semlat._native")]
pub struct Model(pub std::sync::Arc<semlat::models::Model>);

fn wrong_kind(needed: &str) -> Error {
    Error::setting(format!("this needs {needed}"))
}

impl Model {
    pub fn topics(&self) -> semlat::Result<&TopicModel> {
        match &*self.0 {
            Topics(model) => Ok(model),
            _ => Err(wrong_kind("a topic model")),
        }
    }

    fn vectors(&self) -> semlat::Result<&WordVectors> {
        match &*self.0 {
            Vectors(model) => Ok(model),
            _ => Err(wrong_kind("word vectors")),
        }
    }

    /// For a model of terms, or a classifier that learns from them.
    fn weighted_terms(&self) -> Option<&tfidf::TfIdf> {
        match self.0.features() {
            Lsa(model) => Some(model.terms()),
            TfIdf(model) => Some(model),
            _ => None,
        }
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn open(py: Python, path: PathBuf, work: Work) -> PyResult<Self> {
        work.run(py, || {
            let model = semlat::models::Model::open(&path)?;
            // An interpreter lives long, and the file may be overwritten meanwhile.
            if let Vectors(vectors) = model.features() {
                vectors.load()?;
            }
            Ok(Self(model.into()))
        })
    }

    fn save(&self, py: Python, path: PathBuf, access: &Access, work: Work) -> PyResult<()> {
        work.run(py, || access.save(&path, || self.0.save(&path)))
    }

    /// The library reads models only from files, so the bytes of a pickle pass through one.
    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8], work: Work) -> PyResult<Self> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, bytes)?;
        Self::open(py, file.path().to_owned(), work)
    }

    fn to_bytes<'py>(&self, py: Python<'py>, work: Work) -> PyResult<Bound<'py, PyBytes>> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("model.slm");
        self.save(py, path.clone(), &Access::OWNER, work)?;
        Ok(PyBytes::new(py, &std::fs::read(path)?))
    }

    #[getter]
    fn kind(&self) -> &'static str {
        self.0.kind()
    }

    /// What the model records of its training, and what it learned beside its matrix.
    fn facts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let facts = PyDict::new(py);
        facts.set_item("n_components", self.0.width())?;
        facts.set_item(
            "pretokenized",
            self.0.vocabulary().tokenizer() == Tokenizer::Pretokenized,
        )?;
        let lower = |name: &dyn std::fmt::Debug| format!("{name:?}").to_lowercase();
        match &*self.0 {
            Topics(model) => {
                let training = model.training();
                facts.set_item("iterations", training.iterations)?;
                facts.set_item("random_state", training.seed)?;
                facts.set_item("method", training.method.map(|method| lower(&method)))?;
                facts.set_item("curve", &training.curve)?;
                facts.set_item("shares", model.topic_shares())?;
                facts.set_item(
                    "names",
                    Vec::from_iter((0..model.topic_count()).map(|topic| model.topic_name(topic))),
                )?;
                facts.set_item("columns", model.column_names())?;
                let parts = (0..model.topic_count()).map(|topic| model.parts_of(topic));
                facts.set_item("parts", Vec::from_iter(parts))?;
                facts.set_item("dropped_topics", model.dropped_topics())?;
                facts.set_item(
                    "priors",
                    model.priors().map(|priors| (&priors.alpha, priors.beta)),
                )?;
                if let Some(search) = model.search() {
                    facts.set_item("sizes", &search.sizes)?;
                }
                if let Some(prior) = model.logistic_normal() {
                    facts.set_item("terms", prior.design.as_ref().map(|design| design.terms()))?;
                }
                if let Some(periods) = model.periods() {
                    facts.set_item("period_shares", periods.shares().into_pyarray(py))?;
                    facts.set_item("found_drift", periods.drift)?;
                }
                if let Some(variants) = model.variants() {
                    let names = variants.counts.iter().map(|(name, _)| name);
                    facts.set_item("groups", Vec::from_iter(names))?;
                }
            }
            Lsa(model) => {
                facts.set_item("iterations", model.training().iterations)?;
                facts.set_item("singular_values", model.singular_values())?;
                facts.set_item("variance_shares", model.variance_shares())?;
                facts.set_item("is_weighted", model.training().is_weighted)?;
            }
            Classifier(model) => {
                let labels = model.classes().iter().map(|class| &class.label);
                facts.set_item("labels", Vec::from_iter(labels))?;
                facts.set_item("features_kind", model.features().kind())?;
                if let Some(tuning) = model.tuning() {
                    facts.set_item("chosen_cost", tuning.cost)?;
                    facts.set_item("temperature", tuning.temperature)?;
                }
            }
            Vectors(model) if let Some(training) = model.training() => {
                facts.set_item("iterations", training.settings.epochs)?;
            }
            _ => {}
        }
        Ok(facts)
    }

    /// The words, and then any n-grams.
    fn terms(&self) -> Vec<std::borrow::Cow<'_, str>> {
        match self.weighted_terms() {
            Some(terms) => Vec::from_iter((0..terms.term_count()).map(|term| terms.term(term))),
            None => Vec::from_iter(self.0.vocabulary().words().iter().map(Into::into)),
        }
    }

    /// Each term's inverse document frequency.
    fn term_weights<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let terms = self.weighted_terms();
        let terms = terms.ok_or_else(|| exception(wrong_kind("a model of terms")))?;
        Ok(terms.weights().into_pyarray(py))
    }

    /// A copy of a classifier's feature model.
    fn features(&self) -> Self {
        Self(self.0.features().clone().into())
    }

    /// Topics or components x terms.
    fn components<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let advice = "Ask for the best few words of each instead.";
        let terms = self.terms().len();
        require_table::<f64>(self.0.width(), terms, advice).map_err(exception)?;
        let table = py.detach(|| match &*self.0 {
            Lsa(model) => {
                let mut table = Array2::zeros((model.dimensions(), model.terms().term_count()));
                for (dimension, row) in table.rows_mut().into_iter().enumerate() {
                    row.into_iter()
                        .zip(model.component(dimension))
                        .for_each(|(to, x)| *to = x.into());
                }
                Ok(table)
            }
            _ => self.topics().map(TopicModel::topic_word),
        });
        Ok(table.map_err(exception)?.into_pyarray(py))
    }

    /// The coefficients and the covariance of a logistic-normal prior.
    fn logistic_normal<'py>(&self, py: Python<'py>) -> PyResult<[Bound<'py, PyArray2<f64>>; 2]> {
        let prior = self.topics().map_err(exception)?.logistic_normal();
        let prior = prior.ok_or_else(|| exception(wrong_kind("a CTM or an STM")))?;
        Ok([&prior.coefficients, &prior.covariance].map(|table| table.clone().into_pyarray(py)))
    }

    /// The topic model with the topics of one of its groups or periods.
    fn within(&self, group: &str) -> PyResult<Option<Self>> {
        let within = self.topics().map_err(exception)?.within(group);
        Ok(within.map(|model| Self(Topics(model.into()).into())))
    }

    /// Of all words, row by row.
    fn word_vectors<'py>(
        &self,
        py: Python<'py>,
        work: Work,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let values = work.run(py, || {
            let words = self.0.vocabulary().len();
            require_table::<f32>(words, self.0.width(), "Ask for neighbours instead.")?;
            Ok(self.vectors()?.rows(0..words)?.into_owned())
        })?;
        Ok(values.into_pyarray(py))
    }

    fn vector<'py>(
        &self,
        py: Python<'py>,
        word: &str,
        work: Work,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        Ok(work
            .run(py, || Ok(self.vectors()?.vector(word)?.into_owned()))?
            .into_pyarray(py))
    }

    fn neighbors(
        &self,
        py: Python,
        plus: Vec<String>,
        minus: Vec<String>,
        top: usize,
        work: Work,
    ) -> PyResult<Vec<(&str, f32)>> {
        let [plus, minus] =
            [&plus, &minus].map(|words| Vec::from_iter(words.iter().map(String::as_str)));
        let found = work.run(py, || {
            self.vectors()?
                .neighbors(&plus, &minus, top, SimdLevel::best())
        })?;
        Ok(Vec::from_iter(
            found.into_iter().map(|near| (near.word, near.score)),
        ))
    }

    /// By relevance, which at 1 is by probability.
    fn top_words(
        &self,
        py: Python,
        top: usize,
        relevance: f64,
        work: Work,
    ) -> PyResult<Vec<Vec<&str>>> {
        let topics = work.run(py, || {
            Ok(self
                .topics()?
                .topics(Ranking::Relevance { lambda: relevance }, top))
        })?;
        Ok(topics.into_iter().map(|topic| topic.words).collect())
    }

    fn with_weighting(&self, weighting: &str) -> PyResult<Self> {
        let given = Options::from_iter([("weighting".to_owned(), weighting.into())]);
        let params = overlay(&Word2VecParams::default(), given).map_err(exception)?;
        let weighting = params.weighting.expect("it was just set");
        let model = self.vectors().map_err(exception)?.clone();
        Ok(Self(Vectors(model.with_weighting(weighting).into()).into()))
    }

    /// As JSON, by the names that `info` shows.
    fn settings(&self) -> String {
        serde_json::Value::from(self.0.settings()).to_string()
    }

    fn with_names(&self, names: Vec<(usize, String)>) -> PyResult<Self> {
        let mut model = self.topics().map_err(exception)?.clone();
        model.name_topics(names).map_err(exception)?;
        Ok(Self(Topics(model.into()).into()))
    }
}
