//! The `.slm` file of word vectors.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::matrix::Matrix;
use super::{Ngrams, Precision, Training, Weighting, WordVectors};
use crate::Result;
use crate::corpus::{TrainingRecord, Vocabulary, VocabularyDescription};
use crate::store::{Container, ContainerWriter};

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    vocabulary: VocabularyDescription,
    dimensions: usize,
    precision: Precision,
    ngrams: Option<Ngrams>,
    training: Option<Training>,
    #[serde(default)]
    weighting: Weighting,
    common_direction: Option<Vec<f32>>,
    #[serde(default)]
    record: TrainingRecord,
}

impl WordVectors {
    pub(crate) const KINDS: [&str; 2] = ["word2vec", "fasttext"];
    /// The tensors of the words', the buckets' and the output vectors, which are read on first use.
    pub(crate) const TABLES: [&str; 3] = ["vectors", "ngrams.vectors", "outputs"];

    /// Writes a `.slm` file. It replaces only another model.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = ContainerWriter::default();
        let description = self.add_to(&mut file)?;
        file.save(path.as_ref(), self.kind(), &description)
    }

    pub(crate) fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) -> Result<Description> {
        let description = Description {
            vocabulary: self.vocabulary.add_to(file),
            dimensions: self.dimensions,
            precision: self.precision(),
            ngrams: self.ngrams,
            training: self.training.clone(),
            weighting: self.weighting,
            common_direction: self.common_direction.clone(),
            record: self.record.add_to(file, ""),
        };
        file.add("ngrams.buckets", &self.buckets);
        for (matrix, name) in [&self.vectors, &self.of_buckets, &self.outputs]
            .into_iter()
            .zip(Self::TABLES)
        {
            matrix.add_to(file, name)?;
        }
        Ok(description)
    }

    /// Opens a `.slm` file that holds word vectors. The vectors are read when they are first used.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = Arc::new(Container::open(path.as_ref())?);
        Self::read(
            &file,
            file.content(&Self::KINDS, "a model of word vectors")?,
        )
    }

    pub(crate) fn read(file: &Arc<Container>, description: Description) -> Result<Self> {
        let matrix = |name| Matrix::open(file, name, description.dimensions, description.precision);
        let [vectors, of_buckets, outputs] = Self::TABLES.map(matrix);
        let model = Self {
            vectors: vectors?,
            of_buckets: of_buckets?,
            outputs: outputs?,
            buckets: file.read("ngrams.buckets")?,
            dimensions: description.dimensions,
            ngrams: description.ngrams,
            training: description.training,
            weighting: description.weighting,
            common_direction: description.common_direction,
            record: description.record.read(file, "")?,
            vocabulary: Vocabulary::read(file, description.vocabulary)?,
        };
        let words = model.vocabulary.len();
        let buckets = model.ngrams.map(|ngrams| ngrams.buckets);
        let direction = model.common_direction.as_ref();
        let is_sound = model.dimensions > 0
            && direction.is_none_or(|direction| direction.len() == model.dimensions)
            && buckets.is_none_or(|buckets| (1..=Ngrams::MAX_BUCKETS).contains(&buckets))
            && model.buckets.is_sorted()
            && model
                .buckets
                .last()
                .is_none_or(|&last| Some(last) < buckets)
            && model.vectors.has_rows(words)
            && model.of_buckets.has_rows(model.buckets.len())
            && model
                .outputs
                .has_rows(model.training.as_ref().map_or(0, |_| words));
        match is_sound {
            true => Ok(model),
            false => Err(file.damaged("its parts disagree on the vectors")),
        }
    }
}
