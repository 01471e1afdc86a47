//! The `.slm` file of a topic model.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Family, MAX_TOPICS, Method, PRIOR_RANGE, Priors, TopicModel, Training, WordTopics};
use crate::Result;
use crate::corpus::{TrainingRecord, Vocabulary, VocabularyDescription};
use crate::store::{Container, ContainerWriter, offsets_cover};

const COUNTS: &str = "word_topics.counts";

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    vocabulary: VocabularyDescription,
    #[serde(flatten)]
    settings: Settings,
    training: Training,
    #[serde(default)]
    record: TrainingRecord,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    names: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Settings {
    Lda { beta: f64 },
    Plsi { topics: usize, tempering: f64 },
}

impl TopicModel {
    pub(crate) const KINDS: [&str; 2] = ["lda", "plsi"];

    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = ContainerWriter::default();
        let description = self.add_to(&mut file);
        file.save(path.as_ref(), self.kind(), &description)
    }

    pub(crate) fn add_to<'a>(&'a self, file: &mut ContainerWriter<'a>) -> Description {
        let settings = match &self.family {
            Family::Lda(priors) => {
                file.add("alpha", &priors.alpha);
                Settings::Lda { beta: priors.beta }
            }
            &Family::Plsi { tempering } => Settings::Plsi {
                topics: self.topic_count(),
                tempering,
            },
        };
        file.add("word_topics.offsets", &self.counts.offsets);
        file.add("word_topics.topics", &self.counts.topics);
        // Neither cast loses anything: the counts were widened from these types.
        let counts = self.counts.counts.iter();
        match self.training.method {
            Some(Method::Gibbs) => file.add_owned(COUNTS, counts.map(|&n| n as u32)),
            _ => file.add_owned(COUNTS, counts.map(|&n| n as f32)),
        }
        Description {
            vocabulary: self.vocabulary.add_to(file),
            settings,
            training: self.training.clone(),
            record: self.training.record.add_to(file, ""),
            names: self.names.clone(),
        }
    }

    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = Arc::new(Container::open(path.as_ref())?);
        Self::read(&file, file.content(&Self::KINDS, "a topic model")?)
    }

    pub(crate) fn read(file: &Arc<Container>, description: Description) -> Result<Self> {
        let vocabulary = Vocabulary::read(file, description.vocabulary)?;
        let (topics, family, has_sound_settings) = match description.settings {
            Settings::Lda { beta } => {
                let alpha: Vec<f64> = file.read("alpha")?;
                let in_range = alpha.iter().chain([&beta]).all(|x| PRIOR_RANGE.contains(x));
                (alpha.len(), Family::Lda(Priors { alpha, beta }), in_range)
            }
            Settings::Plsi { topics, tempering } => {
                let in_range = tempering > 0.0 && tempering <= 1.0;
                (topics, Family::Plsi { tempering }, in_range)
            }
        };
        let counts = WordTopics {
            offsets: file.read("word_topics.offsets")?,
            topics: file.read("word_topics.topics")?,
            counts: match description.training.method {
                Some(Method::Gibbs) => widen(file.read::<u32>(COUNTS)?),
                _ => widen(file.read::<f32>(COUNTS)?),
            },
        };
        let is_sound = has_sound_settings
            && (1..=MAX_TOPICS).contains(&topics)
            && offsets_cover(&counts.offsets, counts.counts.len())
            && description.names.len() <= topics
            && description.training.pins.fit(vocabulary.len(), topics)
            && counts.word_count() == vocabulary.len()
            && counts.topics.len() == counts.counts.len()
            && counts.topics.iter().all(|&k| usize::from(k) < topics)
            && counts.counts.iter().all(|&n| n > 0.0 && n.is_finite());
        if !is_sound {
            return Err(file.damaged("its parts disagree on the topics"));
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
