//! What the commands that compare documents share: the metric, and a reference set.

use std::path::{Path, PathBuf};

use crate::analysis::{Calibration, CrossFit, Index, Pairing, Space, SpaceOptions, WordSource};
use crate::formats::read_npy;
use crate::input::Condition;
use crate::models::Model;
use crate::models::vectors::{Weighting, WordVectors};
use crate::similarity::Metric;
use crate::{Corpus, Engine, Error, Result, Silent};

use super::options::DOCUMENTS_HELP;
use super::reading::{Reading, is_pipe, refuse_pipe_twice};
use super::reporter::{Reporter, corpus_size, counted};

const LEVENSHTEIN: &str = "levenshtein";

#[derive(clap::Args)]
#[command(next_help_heading = "Similarity")]
pub struct Measure {
    /// How documents are compared [default: jensen-shannon for topics, else cosine]
    #[arg(long)]
    pub metric: Option<Metric>,
    /// How word vectors are weighted in a document [default: tfidf]
    #[arg(long)]
    pub weighting: Option<Weighting>,
    /// For soft cosine: a model of word vectors, or spelling [default: the model's own vectors]
    #[arg(long, value_name = "MODEL|levenshtein")]
    word_similarity: Option<PathBuf>,
    /// For soft cosine: how many similar words each word keeps [default: 20, or with the model's own vectors all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    word_neighbors: Option<u16>,
}

/// A model, with the word vectors that soft cosine may need.
pub struct Opened<'a> {
    pub model: Model,
    words: Option<WordVectors>,
    measure: &'a Measure,
}

impl Measure {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.word_similarity
            .as_deref()
            .filter(|&path| path != LEVENSHTEIN)
            .into_iter()
    }

    /// Whether an option was given that means nothing without a model.
    pub fn needs_model(&self) -> bool {
        self.weighting.is_some() || self.is_about_words()
    }

    pub fn is_about_words(&self) -> bool {
        self.word_similarity.is_some() || self.word_neighbors.is_some()
    }

    pub fn open(&self, model: &Path) -> Result<Opened<'_>> {
        Ok(Opened {
            model: Model::open(model)?,
            words: self.files().next().map(WordVectors::open).transpose()?,
            measure: self,
        })
    }
}

impl Opened<'_> {
    pub fn space(&self, min_tokens: usize) -> Result<Space<'_>> {
        Space::new(&self.model, self.options(min_tokens))
    }

    fn options(&self, min_tokens: usize) -> SpaceOptions<'_> {
        let spelling = self
            .measure
            .word_similarity
            .as_ref()
            .map(|_| WordSource::Levenshtein);
        SpaceOptions {
            metric: self.measure.metric,
            weighting: self.measure.weighting,
            word_source: self.words.as_ref().map(WordSource::Vectors).or(spelling),
            word_neighbors: self.measure.word_neighbors.map(usize::from),
            min_tokens,
        }
    }

    /// Reads documents the model's way, and says so under `heading`.
    pub fn read(
        &self,
        heading: &str,
        path: &Path,
        reading: &Reading,
        reporter: &Reporter,
    ) -> Result<Corpus> {
        let corpus = reading.load_for(self.model.vocabulary(), path, reporter)?;
        reporter.say(heading, corpus_size(&corpus));
        if let (Model::Vectors(model), "read") = (self.model.features(), heading) {
            super::summary::note_folding(model, &corpus, reporter);
        }
        Ok(corpus)
    }
}

#[derive(clap::Args)]
pub struct Saved {
    /// The vectors that `transform` saved for DOCS, so that they are not worked out again
    #[arg(long, value_name = "FILE.npy", help_heading = "Similarity")]
    pub vectors: Option<PathBuf>,
}

impl Saved {
    pub fn pair(
        &self,
        mut space: Space,
        (queries, documents): (&Corpus, &Corpus),
        engine: &Engine,
        reporter: &Reporter,
    ) -> Result<Pairing> {
        if let Some(path) = &self.vectors {
            let usual = space.weighting();
            space.reuse(read_npy(path)?, documents, engine)?;
            let how = if space.weighting() == usual {
                ""
            } else {
                ", which are plain means; `transform --weighting tfidf` ranks better"
            };
            reporter.say("reused", format!("the vectors in {}{how}", path.display()));
        }
        space.pair(queries, documents, engine, reporter)
    }
}

/// Documents and the reference that they are scored against.
#[derive(clap::Args)]
pub struct Against {
    /// A model from `semlat train` or `semlat import`
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    /// The documents to be like [default: those of DOCS that meet --reference-where]
    #[arg(long, value_name = "DOCS", required_unless_present = "reference_where")]
    reference: Option<PathBuf>,
    /// Take only the reference documents with one of these values; may be repeated
    #[arg(long, value_name = "COLUMN=A,B")]
    reference_where: Vec<Condition>,
    /// How a document's scores against the reference become one [default: median; nearest for sparse vectors]
    #[arg(long)]
    index: Option<IndexName>,
    /// Take the mean over this many of the nearest, which spares the reference's minor themes [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    nearest: Option<u32>,
    /// Give no score to a document with fewer known tokens, and leave such out of the reference
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_tokens: usize,
    #[command(flatten)]
    measure: Measure,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum IndexName {
    Median,
    Mean,
    /// The mean over the nearest few; see --nearest
    Nearest,
}

pub struct Scored<'a, T> {
    pub documents: Corpus,
    pub pairing: Pairing,
    pub index: Index,
    pub scores: Vec<Option<f64>>,
    /// What a score is.
    pub meaning: String,
    opened: Opened<'a>,
    reference: Corpus,
    /// What `check` returned.
    pub checked: T,
}

impl Against {
    pub fn files(&self) -> Vec<&Path> {
        let mut files = self.reading.files(&self.documents);
        files.extend(
            self.measure
                .files()
                .chain(self.reference.as_deref())
                .chain([&*self.model]),
        );
        files
    }

    fn reference_reading(&self, conditions: &[Condition]) -> Reading {
        match self.reference {
            Some(_) => self.reading.for_second(conditions),
            None => self.reading.again(conditions),
        }
    }

    fn index(&self) -> Result<Option<Index>> {
        match (self.index, self.nearest) {
            (None, None) => Ok(None),
            (Some(IndexName::Median), None) => Ok(Some(Index::Median)),
            (Some(IndexName::Mean), None) => Ok(Some(Index::Mean)),
            (None | Some(IndexName::Nearest | IndexName::Mean), few) => Ok(Some(Index::Nearest(
                few.map_or(Index::DEFAULT_NEAREST, |few| few as usize),
            ))),
            _ => Err(Error::setting(
                "--nearest takes a mean, so it cannot go with --index median",
            )),
        }
    }

    /// `check` sees the documents before the long work starts.
    pub fn score<T>(
        &self,
        engine: &Engine,
        reporter: &Reporter,
        check: impl FnOnce(&Corpus) -> Result<T>,
    ) -> Result<Scored<'_, T>> {
        let index = self.index()?;
        let reference = self.reference.as_ref().unwrap_or(&self.documents);
        refuse_pipe_twice(&self.documents, reference)?;
        let opened = self.measure.open(&self.model)?;
        let space = opened.space(self.min_tokens)?;
        let documents = opened.read(
            "read",
            &self.documents,
            &self.reading.beside(reference),
            reporter,
        )?;
        let checked = check(&documents)?;
        let reference = opened.read(
            "reference",
            reference,
            &self.reference_reading(&self.reference_where),
            reporter,
        );
        let reference = reference.map_err(|error| match error {
            Error::Input {
                name,
                line,
                problem,
            } => Error::Input {
                name,
                line,
                problem: problem.renaming("where", "reference_where"),
            },
            other => other,
        })?;
        let pairing = space.pair(&documents, &reference, engine, reporter)?;
        let index = index.unwrap_or_else(|| pairing.default_index());

        let own = documents.places_in(&reference)?;
        let scores = pairing.relevance(index, &own, engine, reporter)?;

        let how = match index {
            Index::Median => "the median over the reference".to_owned(),
            Index::Mean => "the mean over the reference".to_owned(),
            Index::Nearest(few) => format!("the mean over the nearest {few} in the reference"),
        };
        let meaning = format!("{how} of {}", pairing.metric().meaning_of_score());
        reporter.say("score", &meaning);
        let shared = own.iter().flatten().count();
        if shared > 0 {
            reporter.say(
                "shared",
                format!(
                    "{} also in the reference, and scored against the rest of it",
                    counted(shared, "document")
                ),
            );
        }
        let unscored = scores.iter().filter(|score| score.is_none()).count();
        if unscored > 0 {
            let why = match self.min_tokens {
                ..=1 => "no known word".to_owned(),
                least => format!("under {least} known tokens"),
            };
            reporter.say(
                "unscored",
                format!("{} with {why}", counted(unscored, "document")),
            );
        }
        Ok(Scored {
            documents,
            pairing,
            index,
            scores,
            meaning,
            opened,
            reference,
            checked,
        })
    }

    pub fn calibrate<T>(
        &self,
        scored: &mut Scored<T>,
        recall: f64,
        engine: &Engine,
        reporter: &Reporter,
    ) -> Result<Calibration> {
        let Scored {
            opened,
            documents,
            reference,
            pairing,
            index,
            scores,
            ..
        } = scored;
        let model = &opened.model;
        let path = self.reference.as_ref().unwrap_or(&self.documents);
        let is_picked = !self.reference_where.is_empty() && !is_pipe(path);
        let whole = self.reference_reading(&[]);
        let whole = is_picked
            .then(|| whole.load_for(model.vocabulary(), path, &Silent))
            .transpose()?;
        let cross_fit = CrossFit {
            model,
            options: opened.options(self.min_tokens),
            index: *index,
            documents,
            reference,
            source: whole.as_ref().unwrap_or(reference),
        };
        cross_fit.calibrate(pairing, scores, recall, engine, reporter)
    }
}
