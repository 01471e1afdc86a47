//! A made-up model and documents, for probes and trials.

use super::{Inference, Inferrer};
use crate::compute::random::{Stream, below};
use crate::corpus::{Counts, VocabularyOptions};
use crate::models::lda::Lda;
use crate::models::topic::{Priors, TopicModel, WordTopics};
use crate::{Corpus, Result, Tokenizer, Vocabulary};

/// A prior this strong lets documents settle soon, and leaves rounding no choice between two outcomes.
const ALPHA_SUM: f64 = 40.0;

pub(super) struct Generated {
    model: TopicModel,
    alpha: Vec<f64>,
    pub documents: Counts,
}

impl Generated {
    /// A document with every word, which takes two rounds unless the topics are very many, and short ones.
    pub fn for_probe(like: &TopicModel) -> Result<Self> {
        const MAX_CELLS: usize = 1 << 17;
        let words = (MAX_CELLS / like.topic_count()).clamp(4, 150) as u32;
        let steps = [1, 7, 16, 40, 150];
        let documents = Counts::gather(0..steps.len() + 1, |document, tokens| {
            // The last document is empty.
            let own = steps
                .get(document)
                .into_iter()
                .flat_map(|&step| (0..words).step_by(step));
            tokens.extend(own.flat_map(|word| std::iter::repeat_n(word, 1 + word as usize % 3)));
        });
        Self::new(like, like.topic_count(), words, documents)
    }

    /// `part` of the documents that keep a core busy for about a second, with topics in rough number.
    pub fn for_trial(like: &TopicModel, part: f64) -> Result<Self> {
        const BELIEFS: usize = 1 << 27;
        const MAX_CELLS: usize = 1 << 21;
        const DOCUMENT_TOKENS: u32 = 100;
        let topics = like.topic_count().next_power_of_two();
        // A word costs about as much with fewer topics as with this many.
        let cost = topics.max(64);
        let words = (MAX_CELLS / cost) as u32;
        let count = (part * (BELIEFS / cost) as f64 / f64::from(DOCUMENT_TOKENS)).ceil() as usize;
        let documents = Counts::gather(0..count, |document, tokens| {
            let stream = Stream::new(2, document as u32);
            tokens.extend((0..DOCUMENT_TOKENS).map(|at| below(stream.at(at), words)));
        });
        Self::new(like, topics, words, documents)
    }

    fn new(like: &TopicModel, topics: usize, words: u32, documents: Counts) -> Result<Self> {
        let text = String::from_iter((0..words).map(|word| format!("w{word} ")));
        let keep_all = VocabularyOptions {
            keep_all: true,
            ..Default::default()
        };
        let corpus = Corpus::from_texts([text], Tokenizer::Pretokenized);
        let vocabulary = Vocabulary::build(&corpus, &keep_all)?;
        let mut counts = WordTopics::new();
        for word in 0..words {
            // A word has tokens in a third of the topics.
            let stream = Stream::new(1, word);
            let count = |topic: usize| below(stream.at(topic as u32), 30).saturating_sub(19);
            counts.push_word((0..topics).map(|topic| (topic, f64::from(count(topic)))));
        }
        let uneven = |topic| ALPHA_SUM / topics as f64 * (1 + topic % 3) as f64 / 2.0;
        let alpha = Vec::from_iter((0..topics).map(uneven));
        let family = Lda::new(Priors {
            alpha: alpha.clone(),
            beta: 0.5,
        });
        Ok(Self {
            model: TopicModel::new(vocabulary, topics, family, counts, like.training().clone()),
            alpha,
            documents,
        })
    }

    pub fn job(&self) -> Inference<'_> {
        Inference {
            model: &self.model,
            alpha: &self.alpha,
            tokens: self.documents.entries.len(),
        }
    }

    pub fn expected_counts(&self, inferrer: &mut dyn Inferrer) -> Result<Vec<f32>> {
        let mut counts = vec![0.0; self.documents.len() * self.alpha.len()];
        inferrer.expected_counts(&self.documents, &mut counts)?;
        Ok(counts)
    }
}
