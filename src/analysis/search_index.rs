//! The `.sli` file: a model, documents and their vectors, laid out so that a query reads little.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Space;
use super::postings::{Postings, TermRanker};
use super::query::{Concordance, Searched};
use super::ranking::Ranker;
use super::scan::{Scan, StoredVectors};
use crate::corpus::{PagedCorpus, PagedDescription};
use crate::message::{command, field, field_is};
use crate::models::vectors::Weighting;
use crate::models::{Embedded, Fact, Facts, Model, StoredEmbedding};
use crate::similarity::Metric;
use crate::store::{Container, ContainerWriter, FileKind, INDEX_KIND, file_kind};
use crate::{Corpus, Engine, Error, Observer, Result};

#[derive(Serialize, Deserialize)]
struct Description {
    model: StoredEmbedding,
    documents: PagedDescription,
    #[serde(flatten)]
    settings: IndexSettings,
}

/// The options that an index was made with, and that its queries must follow.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct IndexSettings {
    /// What dense vectors are compared by. None for a model of terms.
    pub metric: Option<Metric>,
    /// How word vectors are weighted. None for other models.
    pub weighting: Option<Weighting>,
    /// Whether text was split on spaces, whatever the model's own rules.
    pub pretokenized: bool,
}

enum Vectors {
    Sparse(Postings),
    Dense(StoredVectors),
}

/// An open index, which [`Search`](crate::tasks::Search) can query any number of times, also from
/// several threads. The task [`Index`](crate::tasks::Index) writes one.
///
/// It holds the model in memory, and reads and verifies the rest of its file as queries need it. If
/// another file is renamed over it, as by a new run of that task, it goes on with the old one.
pub struct SearchIndex {
    path: PathBuf,
    file: Arc<Container>,
    model: Arc<Model>,
    settings: IndexSettings,
    documents: PagedCorpus<'static>,
    concordance: Concordance,
    vectors: Vectors,
}

impl SearchIndex {
    /// Fails unless an index can rank by the model and the metric of `space`.
    pub(crate) fn check_storable(space: &Space) -> Result<()> {
        let is_storable = match space.model {
            Model::Precomputed(_) => {
                let problem = "an index needs a model that can turn a query into a vector";
                return Err(Error::setting(problem));
            }
            Model::TfIdf(_) => space.term_model().is_some(),
            _ => space.metric() != Metric::SoftCosine,
        };
        if is_storable {
            return Ok(());
        }
        Err(Error::setting(format!(
            "an index of a {} model cannot rank by {}\n  For that, give {} the model and the documents.",
            space.model.kind(),
            field_is("metric", space.metric()),
            command("search")
        )))
    }

    /// Makes the documents' vectors, within the memory budget, and saves the index. It returns the
    /// number of documents that have a known word.
    pub(crate) fn write(
        path: &Path,
        space: &Space,
        corpus: &Corpus,
        pretokenized: bool,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<usize> {
        /// For a word's keys in the concordance, and the starts of its lists.
        const BYTES_PER_WORD: usize = 96;
        let model = space.model;
        let of_words = corpus.words().len() * BYTES_PER_WORD;
        let _memory =
            corpus.reserve("indexing", corpus.footprint(size_of::<usize>()) + of_words)?;
        let concordance = Concordance::of_all_words(corpus, model.vocabulary(), observer)?;
        let (vectors, ranked) = match space.term_model() {
            Some(model) => {
                let (postings, places) = Postings::build(model, corpus, |_| true, observer)?;
                (Vectors::Sparse(postings), places.len())
            }
            None => {
                let vectors = StoredVectors::build(space, corpus, engine, observer)?;
                let ranked = vectors.len();
                (Vectors::Dense(vectors), ranked)
            }
        };
        let documents = corpus.paged()?;
        let mut file = ContainerWriter::for_random_access();
        let description = Description {
            model: StoredEmbedding::add(model, &mut file)?,
            documents: documents.add_to(&mut file),
            settings: IndexSettings {
                metric: space.term_model().is_none().then(|| space.metric()),
                weighting: matches!(model, Model::Vectors(_)).then(|| space.weighting()),
                pretokenized,
            },
        };
        model.vocabulary().add_byte_order_to(&mut file);
        concordance.add_to(&mut file);
        match &vectors {
            Vectors::Sparse(postings) => postings.add_to(&mut file),
            Vectors::Dense(vectors) => vectors.add_to(&mut file),
        }
        file.save(path, INDEX_KIND, &description)?;
        Ok(ranked)
    }

    /// Whether `path` is the file of an index. It fails if that is one of semlat's, and cannot be opened.
    pub fn is_at(path: impl AsRef<Path>) -> Result<bool> {
        let path = path.as_ref();
        let is_named_so = path.extension().is_some_and(|extension| extension == "sli");
        Ok(match file_kind(path)? {
            // Opening it then says that it is missing.
            FileKind::Other => is_named_so,
            kind => kind == FileKind::Index,
        })
    }

    /// Opens a `.sli` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let file = Arc::new(Container::open(path.as_ref())?);
        let description: Description = file.content(&[INDEX_KIND], "an index")?;
        let model = description.model.read(&file)?;
        let documents = PagedCorpus::open(&file, &name, description.documents)?;
        let vectors = match model {
            Model::TfIdf(_) => Vectors::Sparse(Postings::open(&file, documents.document_count())?),
            _ => Vectors::Dense(StoredVectors::open(&file, model.width())?),
        };
        Ok(Self {
            path: path.as_ref().to_owned(),
            model: model.into(),
            settings: description.settings,
            documents,
            concordance: Concordance::open(&file)?,
            vectors,
            file,
        })
    }

    /// Where it was opened from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The model that ranks its documents. Of a classifier, that is the feature model.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// The number of documents, empty ones included.
    pub fn document_count(&self) -> usize {
        self.documents.document_count()
    }

    pub(crate) fn settings(&self) -> IndexSettings {
        self.settings
    }

    pub(crate) fn searched(&self) -> Searched<'_> {
        Searched::Indexed(&self.documents, &self.concordance)
    }

    /// What it holds. It checks the whole file, so that it never vouches for a damaged one.
    pub(crate) fn describe(&self) -> Result<Facts> {
        self.file.verify()?;
        let documents = &self.documents;
        let mut facts = vec![
            ("model", Fact::Text(self.model.kind().to_owned())),
            ("documents", Fact::count(documents.document_count())),
            ("tokens", Fact::count(documents.tokens.total())),
            ("words", Fact::count(documents.words.len())),
        ];
        facts.extend(match &self.vectors {
            Vectors::Sparse(postings) => [
                ("terms", Fact::count(self.model.width())),
                ("postings", Fact::count(postings.total())),
            ],
            Vectors::Dense(vectors) => [
                ("dimensions", Fact::count(self.model.width())),
                ("vectors", Fact::count(vectors.len())),
            ],
        });
        let metric = self.settings.metric.map(|metric| metric.to_string());
        facts.extend(metric.map(|metric| ("metric", Fact::Text(metric))));
        let columns = documents.header.columns().iter();
        let columns = columns.map(|column| column.name.clone()).collect();
        facts.push(("text", Fact::Flag(documents.texts.is_some())));
        facts.push(("columns", Fact::Words(columns)));
        Ok(facts)
    }

    /// Whether searching it is work for an engine. Else it runs on the CPU.
    pub(crate) fn has_kernel(&self) -> bool {
        matches!(self.vectors, Vectors::Dense(_))
    }

    /// Fails unless its vectors were made as `space` makes them, which is of its own model.
    pub(crate) fn check_suits(&self, space: &Space) -> Result<()> {
        Self::check_storable(space)?;
        let IndexSettings {
            metric, weighting, ..
        } = self.settings;
        let name = if metric.is_some_and(|metric| metric != space.metric()) {
            "metric"
        } else if weighting.is_some_and(|weighting| weighting != space.weighting()) {
            "weighting"
        } else {
            return Ok(());
        };
        Err(Error::setting(format!(
            "this index was made with another {}\n  Give that option to {}.",
            field(name),
            command("index")
        )))
    }

    /// Turns `queries` into vectors, to rank its documents.
    pub(crate) fn ranker(
        &self,
        space: &Space,
        queries: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Box<dyn Ranker + '_>> {
        Ok(match (&self.vectors, &*self.model) {
            (Vectors::Sparse(postings), Model::TfIdf(model)) => {
                Box::new(TermRanker::new(model, queries, postings.clone())?)
            }
            (Vectors::Sparse(_), _) => unreachable!("only a model of terms has postings"),
            (Vectors::Dense(vectors), _) => {
                let embedded = self.embed(space, queries, engine, observer)?;
                Box::new(Scan {
                    queries: space.side_of(embedded.vectors, embedded.tokens),
                    vectors,
                    metric: space.metric(),
                })
            }
        })
    }

    fn embed(
        &self,
        space: &Space,
        queries: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Embedded> {
        match &*self.model {
            // Imported vectors have no weights of their own, and take those of the documents.
            Model::Vectors(model)
                if space.weighting() == Weighting::Tfidf && !model.has_document_counts() =>
            {
                let PagedCorpus { words, header, .. } = &self.documents;
                let vocabulary = model.vocabulary();
                let frequency = |token: &str| {
                    (self.concordance).document_frequency(token, words, header, vocabulary)
                };
                let terms = model.terms(queries, Weighting::Count, queries)?;
                let terms = terms.weighted_by(self.document_count(), &frequency)?;
                terms.means(0..queries.document_count()).map(Embedded::from)
            }
            _ => space.embed(queries, queries, engine, observer),
        }
    }
}
