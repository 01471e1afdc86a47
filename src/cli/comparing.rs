//! What the commands that compare documents share: the metric, and saved vectors.

use std::path::{Path, PathBuf};

use crate::analysis::{Pairing, Space, SpaceOptions, WordSource};
use crate::formats::read_npy;
use crate::models::Model;
use crate::models::vectors::{Weighting, WordVectors};
use crate::similarity::Metric;
use crate::{Corpus, Engine, Result};

use super::reading::Reading;
use super::reporter::{Reporter, corpus_size};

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
