//! A model and a metric that suits it: how documents become vectors that can be compared.

use super::Pairing;
use super::footprint::reserve_pairing;
use super::pairing::Side;
use super::projection::without_direction;
use super::soft_cosine;
use super::space_options::SpaceOptions;
use crate::message::{command, field, field_is};
use crate::models::tfidf::TfIdf;
use crate::models::vectors::Weighting;
use crate::models::{EmbedRun, Embedded, Model};
use crate::similarity::{Metric, Rows};
use crate::{Corpus, Engine, Error, Observer, Result, Silent};

/// A model with a metric that suits it, which turns documents into vectors that can be compared.
pub struct Space<'a> {
    pub(super) model: &'a Model,
    pub(super) options: SpaceOptions<'a>,
    metric: Metric,
    /// A direction that is taken out of every vector.
    left_out_direction: Option<&'a [f32]>,
    saved: Option<Side>,
    /// What the caller holds for each document of a pairing.
    extra_bytes: usize,
}

impl<'a> Space<'a> {
    /// Chooses the metric. It fails if the metric or an option does not suit the model.
    pub fn new(model: &'a Model, options: SpaceOptions<'a>) -> Result<Self> {
        let model = model.features();
        let is_about_words = options.word_source.is_some() || options.word_neighbors.is_some();
        let metric = options.metric.unwrap_or(if is_about_words {
            Metric::SoftCosine
        } else {
            model.metrics()[0]
        });
        let is_vectors = matches!(model, Model::Vectors(_));
        let problem = if !model.metrics().contains(&metric) {
            let why = match metric.needs_distributions() {
                true => "whose vectors are not probabilities",
                false => "whose vectors have no words in them",
            };
            let suited = Vec::from_iter(model.metrics().iter().map(Metric::to_string)).join(", ");
            format!(
                "the metric {metric} does not suit this {} model, {why}\n  Choose from {suited}.",
                model.kind()
            )
        } else if is_about_words && metric != Metric::SoftCosine {
            format!(
                "{} and {} go with {}",
                field("word_similarity"),
                field("word_neighbors"),
                field_is("metric", "soft-cosine")
            )
        } else if metric == Metric::SoftCosine && !is_vectors && options.word_source.is_none() {
            format!(
                "soft cosine needs to know which words are alike\n  \
             Give {} with a model of word vectors, or with `levenshtein`.",
                field("word_similarity")
            )
        } else if options.weighting.is_some() && !is_vectors {
            format!("{} goes with word vectors", field("weighting"))
        } else {
            let direction = model.embedding().common_direction();
            return Ok(Self {
                model,
                options,
                metric,
                left_out_direction: direction.filter(|_| metric == Metric::Cosine),
                saved: None,
                extra_bytes: 0,
            });
        };
        Err(Error::setting(problem))
    }

    /// The same space with the model's common direction left in.
    pub(crate) fn with_whole_vectors(self) -> Self {
        Self {
            left_out_direction: None,
            ..self
        }
    }

    /// The same space, whose pairing reserves so many more bytes for each document.
    pub(crate) fn with_extra_bytes(self, extra_bytes: usize) -> Self {
        Self {
            extra_bytes,
            ..self
        }
    }

    /// The metric that was asked for, or else the one that was chosen for the model.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The model, if a query's score is a sum over the terms that it shares with a document: by
    /// TF-IDF's cosine, or by BM25 unless a metric was asked for.
    pub(crate) fn term_model(&self) -> Option<&'a TfIdf> {
        let Model::TfIdf(model) = self.model else {
            return None;
        };
        let is_overridden = model.bm25().is_some() && self.options.metric.is_some();
        (self.metric == Metric::Cosine && !is_overridden).then_some(model)
    }

    /// How a document's word vectors are averaged.
    pub(crate) fn weighting(&self) -> Weighting {
        self.options.weighting()
    }

    /// Takes the vectors that `transform` gave for `others`, which [`pair`](Self::pair) must then be
    /// given too. A sample is worked out anew, to see that they belong to this model and these
    /// documents, and to find their weighting if none was set.
    pub(crate) fn reuse(&mut self, vectors: Rows, others: &Corpus, engine: &Engine) -> Result<()> {
        const CHECKED: usize = 32;
        if self.metric == Metric::SoftCosine || matches!(self.model, Model::TfIdf(_)) {
            let problem = format!(
                "{} holds topic shares or means of word vectors, which TF-IDF and soft cosine do not use\n  \
                They have nothing to infer; {} saves the reading.",
                field("vectors"),
                command("prepare")
            );
            return Err(Error::setting(problem));
        }
        let name = vectors.name().to_owned();
        let refusal = |problem: String| {
            Error::input(
                &name,
                format!(
                    "{problem}\n  Save them with {}, from the same model, documents and options.",
                    command("transform")
                ),
            )
        };
        let ((rows, columns), wanted) = (
            vectors.shape(),
            (others.document_count(), self.model.width()),
        );
        if (rows, columns) != wanted {
            let (documents, width) = wanted;
            return Err(refusal(format!(
                "it holds {rows} x {columns} values, and these documents need {documents} x {width}"
            )));
        }
        vectors.check(Metric::Cosine)?;
        let sample = Vec::from_iter((0..rows).rev().step_by(rows.div_ceil(CHECKED).max(1)));
        let part = others.subset(&sample)?;
        let given = self.options.weighting;
        let tried = match (self.model, given) {
            (Model::Vectors(_), None) => vec![Some(Weighting::Tfidf), Some(Weighting::Count)],
            _ => vec![given],
        };
        for weighting in tried {
            self.options.weighting = weighting;
            let Embedded {
                vectors: fresh,
                tokens: known,
            } = self.embed(&part, others, engine, &Silent)?;
            // A document with no known word is never compared, whatever its row holds.
            let mut filled = sample.iter().enumerate().filter(|&(at, _)| known[at] > 0);
            if filled.all(|(at, &row)| are_alike(&fresh.values(at), &vectors.values(row))) {
                let mut tokens = self.known_tokens(others)?;
                if self.model.has_dropped_topics() {
                    // `transform` wrote zeros for a document that has only dropped topics.
                    let is_blank = |&row: &usize| vectors.values(row).iter().all(|&x| x == 0.0);
                    (0..rows).filter(is_blank).for_each(|row| tokens[row] = 0);
                }
                self.saved = Some(self.side_of(vectors, tokens));
                return Ok(());
            }
        }
        self.options.weighting = given;
        Err(refusal(
            "these are not this model's vectors of these documents".to_owned(),
        ))
    }

    /// Turns both sets of documents into vectors, once only if they are the same `Corpus`.
    pub fn pair(
        mut self,
        first: &Corpus,
        others: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Pairing> {
        let first = (!std::ptr::eq(first, others)).then_some(first);
        let memory = reserve_pairing(
            self.model,
            self.metric,
            &self.options,
            first,
            others,
            self.extra_bytes,
        )?;
        let pairing = if self.metric == Metric::SoftCosine {
            soft_cosine::pair(self.model, &self.options, first, others, engine, observer)?
        } else {
            let saved = self.saved.take();
            let side = |corpus| self.side(corpus, others, engine, observer);
            let first = first.map(side).transpose()?;
            Pairing::new(
                first,
                saved.map_or_else(|| side(others), Ok)?,
                self.metric,
                None,
            )?
        };
        Ok(pairing.charged(memory))
    }

    pub(super) fn embed(
        &self,
        corpus: &Corpus,
        others: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Embedded> {
        let run = EmbedRun {
            engine,
            observer,
            weighting: self.weighting(),
            weights_from: others,
        };
        self.model.embedding().embed(corpus, &run)
    }

    fn side(
        &self,
        corpus: &Corpus,
        others: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Side> {
        let Embedded {
            vectors: rows,
            tokens,
        } = self.embed(corpus, others, engine, observer)?;
        Ok(self.side_of(rows.named(corpus.name()), tokens))
    }

    /// The model's vectors as the metric compares them.
    pub(super) fn side_of(&self, vectors: Rows, tokens: Vec<usize>) -> Side {
        let vectors = match self.left_out_direction {
            Some(direction) => without_direction(vectors, direction),
            None => vectors,
        };
        Side::new(vectors, tokens, self.options.min_tokens)
    }

    /// The vectors of the documents that have a known word, and the places of those.
    pub(super) fn known_vectors(
        &self,
        corpus: &Corpus,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<(Rows, Vec<usize>)> {
        match self.side(corpus, corpus, engine, observer)? {
            side if side.places.is_empty() => Err(Error::input(
                corpus.name(),
                format!(
                    "no document has a word that the model knows{}",
                    self.model.outside_dropped()
                ),
            )),
            side => Ok((side.rows, side.places)),
        }
    }

    /// The [known tokens](Self::known_tokens) that a vector stands for. Only inference tells how many of
    /// them go to dropped topics.
    pub(crate) fn counted_tokens(&self, corpus: &Corpus, engine: &Engine) -> Result<Vec<usize>> {
        match self.model.has_dropped_topics() {
            true => Ok(self.embed(corpus, corpus, engine, &Silent)?.tokens),
            false => self.known_tokens(corpus),
        }
    }

    /// How many of each document's tokens the model knows.
    pub(crate) fn known_tokens(&self, corpus: &Corpus) -> Result<Vec<usize>> {
        Ok(match self.model {
            Model::Vectors(model) => model.terms(corpus, Weighting::Count, corpus)?.lengths(),
            Model::Precomputed(model) => model.known_tokens(corpus)?,
            model => model.vocabulary().known_words(corpus)?.lengths(),
        })
    }
}

/// As close as two engines' vectors of one document are.
fn are_alike(fresh: &[f64], saved: &[f64]) -> bool {
    let norm = |values: &mut dyn Iterator<Item = f64>| values.map(f64::abs).sum::<f64>();
    norm(&mut fresh.iter().zip(saved).map(|(a, b)| a - b))
        <= 0.01 * norm(&mut fresh.iter().copied())
}
