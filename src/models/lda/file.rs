//! The `.slm` file of an LDA model.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::params::PRIOR_RANGE;
use super::{LdaModel, MOST_TOPICS, Priors, Training, WordTopics};
use crate::Result;
use crate::corpus::{Vocabulary, VocabularyDescription};
use crate::store::{Container, ContainerWriter, offsets_cover};

const KIND: &str = "lda";

#[derive(Serialize, Deserialize)]
struct Description {
    vocabulary: VocabularyDescription,
    beta: f64,
    training: Training,
}

impl LdaModel {
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = ContainerWriter::default();
        file.add("alpha", &self.priors.alpha);
        file.add("word_topics.offsets", &self.counts.offsets);
        file.add("word_topics.topics", &self.counts.topics);
        file.add("word_topics.counts", &self.counts.counts);
        let description = Description {
            vocabulary: self.vocabulary.add_to(&mut file),
            beta: self.priors.beta,
            training: self.training.clone(),
        };
        file.save(path.as_ref(), KIND, &description)
    }

    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = Container::open(path.as_ref())?;
        let description: Description = file.content(KIND)?;
        let vocabulary = Vocabulary::read(&file, description.vocabulary)?;
        let priors = Priors {
            alpha: file.read("alpha")?,
            beta: description.beta,
        };
        let counts = WordTopics {
            offsets: file.read("word_topics.offsets")?,
            topics: file.read("word_topics.topics")?,
            counts: file.read("word_topics.counts")?,
        };
        let topics = priors.alpha.len();
        let is_sound = (1..=MOST_TOPICS).contains(&topics)
            && priors.alpha.iter().all(|alpha| PRIOR_RANGE.contains(alpha))
            && PRIOR_RANGE.contains(&priors.beta)
            && offsets_cover(&counts.offsets, counts.counts.len())
            && counts.word_count() == vocabulary.len()
            && counts.topics.len() == counts.counts.len()
            && counts.topics.iter().all(|&k| usize::from(k) < topics);
        if !is_sound {
            return Err(file.damaged("its parts disagree on the topics"));
        }
        Ok(Self::new(vocabulary, priors, counts, description.training))
    }
}
