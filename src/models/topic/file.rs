//! The `.slm` file of a topic model.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{MAX_TOPICS, Regrouping, TopicFamily, TopicModel, Training, WordTopics};
use crate::Result;
use crate::corpus::{TrainingRecord, Vocabulary, VocabularyDescription};
use crate::store::{Container, ContainerWriter};

/// The name before the tensors of the topics' counts.
const WORD_TOPICS: &str = "word_topics";

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    vocabulary: VocabularyDescription,
    #[serde(flatten)]
    pub(in crate::models) family: serde_json::Value,
    training: Training,
    #[serde(default)]
    record: TrainingRecord,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    names: Vec<String>,
    /// An edited model is stored as it was trained, with this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    edit: Option<StoredEdit>,
}

#[derive(Serialize, Deserialize)]
struct StoredEdit {
    /// The trained topics that each topic is made of.
    parts: Vec<Vec<usize>>,
    names: Vec<String>,
}

/// A kind's own part of a model's file.
pub(crate) struct ReadFamily {
    topics: usize,
    family: Arc<dyn TopicFamily>,
}

impl ReadFamily {
    pub fn new(topics: usize, family: impl TopicFamily + 'static) -> Self {
        Self {
            topics,
            family: Arc::new(family),
        }
    }
}

impl TopicModel {
    /// Writes a `.slm` file. It replaces only another model.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = ContainerWriter::default();
        let description = self.add_to(&mut file);
        file.save(path.as_ref(), self.kind(), &description)
    }

    pub(crate) fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) -> Description {
        if let Some(edit) = &self.edit {
            return Description {
                edit: Some(StoredEdit {
                    parts: edit.regrouping.parts().to_vec(),
                    names: self.names.clone(),
                }),
                ..edit.trained.add_to(file)
            };
        }
        let family = self.family.add_to(self.topic_count(), file);
        self.counts
            .add_to(WORD_TOPICS, self.training.has_whole_counts(), file);
        Description {
            vocabulary: self.vocabulary.add_to(file),
            family,
            training: self.training.clone(),
            record: self.training.record.add_to(file, ""),
            names: self.names.clone(),
            edit: None,
        }
    }

    /// `family` is None if its parameters are unsound.
    pub(in crate::models) fn read_with(
        family: Option<ReadFamily>,
        file: &Arc<Container>,
        description: Description,
    ) -> Result<Self> {
        let unsound = || file.damaged("its parts disagree on the topics");
        let ReadFamily { topics, family } = family.ok_or_else(unsound)?;
        let vocabulary = Vocabulary::read(file, description.vocabulary)?;
        let counts = WordTopics::read(WORD_TOPICS, description.training.has_whole_counts(), file)?;
        let has_sound_variants = family
            .variants()
            .into_iter()
            .flat_map(|variants| &variants.counts)
            .all(|(_, counts)| counts.is_sound(vocabulary.len(), topics));
        let is_sound = (1..=MAX_TOPICS).contains(&topics)
            && counts.is_sound(vocabulary.len(), topics)
            && has_sound_variants
            && description.names.len() <= topics
            && description
                .training
                .seed_counts
                .fit(vocabulary.len(), topics);
        if !is_sound {
            return Err(unsound());
        }
        let mut training = description.training;
        training.record = description.record.read(file, "")?;
        let trained = Self {
            names: description.names,
            ..Self::new(vocabulary, topics, family, counts, training)
        };
        let Some(StoredEdit { parts, names }) = description.edit else {
            return Ok(trained);
        };
        let fits = names.len() <= parts.len() && trained.min_topics() <= parts.len();
        let regrouping = Regrouping::new(parts, topics).filter(|_| fits);
        Ok(Self {
            names,
            ..trained.regrouped(regrouping.ok_or_else(unsound)?)
        })
    }
}

impl WordTopics {
    /// Adds its tensors, whose names start with `name`. Counts that `are_whole` are stored as `u32`.
    pub(crate) fn add_to<'a>(
        &'a self,
        name: &str,
        are_whole: bool,
        file: &mut ContainerWriter<'a>,
    ) {
        file.add(&format!("{name}.offsets"), &self.offsets);
        file.add(&format!("{name}.topics"), &self.topics);
        let name = format!("{name}.counts");
        // Neither cast loses anything: the counts were widened from these types.
        let counts = self.counts.iter();
        match are_whole {
            true => file.add_owned(&name, counts.map(|&n| n as u32)),
            false => file.add_owned(&name, counts.map(|&n| n as f32)),
        }
    }

    pub(crate) fn read(name: &str, are_whole: bool, file: &Container) -> Result<Self> {
        let counts = format!("{name}.counts");
        Ok(Self {
            offsets: file.read(&format!("{name}.offsets"))?,
            topics: file.read(&format!("{name}.topics"))?,
            counts: match are_whole {
                true => widen(file.read::<u32>(&counts)?),
                false => widen(file.read::<f32>(&counts)?),
            },
        })
    }
}

fn widen(counts: Vec<impl Into<f64>>) -> Vec<f64> {
    counts.into_iter().map(Into::into).collect()
}
