//! The `.slm` file of a topic model.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{MAX_TOPICS, TopicFamily, TopicModel, Training, WordTopics};
use crate::Result;
use crate::corpus::{TrainingRecord, Vocabulary, VocabularyDescription};
use crate::store::{Container, ContainerWriter};

const COUNTS: &str = "word_topics.counts";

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
        let family = self.family.add_to(self.topic_count(), file);
        file.add("word_topics.offsets", &self.counts.offsets);
        file.add("word_topics.topics", &self.counts.topics);
        // Neither cast loses anything: the counts were widened from these types.
        let counts = self.counts.counts.iter();
        match self.training.has_whole_counts() {
            true => file.add_owned(COUNTS, counts.map(|&n| n as u32)),
            false => file.add_owned(COUNTS, counts.map(|&n| n as f32)),
        }
        Description {
            vocabulary: self.vocabulary.add_to(file),
            family,
            training: self.training.clone(),
            record: self.training.record.add_to(file, ""),
            names: self.names.clone(),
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
        let counts = WordTopics {
            offsets: file.read("word_topics.offsets")?,
            topics: file.read("word_topics.topics")?,
            counts: match description.training.has_whole_counts() {
                true => widen(file.read::<u32>(COUNTS)?),
                false => widen(file.read::<f32>(COUNTS)?),
            },
        };
        let is_sound = (1..=MAX_TOPICS).contains(&topics)
            && counts.is_sound(vocabulary.len(), topics)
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
        Ok(Self {
            names: description.names,
            ..Self::new(vocabulary, topics, family, counts, training)
        })
    }
}

fn widen(counts: Vec<impl Into<f64>>) -> Vec<f64> {
    counts.into_iter().map(Into::into).collect()
}
