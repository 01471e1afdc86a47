//! Choosing the number of topics by held-out perplexity.

use super::coherence::mean;
use super::perplexity::count_tokens;
use super::stability::stability;
use super::{CoherenceOptions, Scores, perplexity};
use crate::corpus::{Split, VocabularyOptions};
use crate::models::topic::{TopicModel, choose_topics};
use crate::{Corpus, Engine, Error, Event, Observer, Result, Vocabulary};

/// Matching two runs takes the square of their topics in memory, and up to the cube in time.
const MOST_REPEATED_TOPICS: usize = 5000;

/// The models to compare.
#[derive(Debug, Clone, PartialEq)]
pub struct Sizes {
    /// When empty: four or five that suit the number of documents.
    pub topics: Vec<usize>,
    /// The share of the documents that is held out. When unset: 0.1, or up to 0.3 of a small corpus.
    pub holdout: Option<f64>,
    /// Runs of each size, with consecutive seeds from `seed`.
    pub repeats: u32,
    pub seed: u64,
}

/// One size's scores, as means over its runs.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial {
    pub topics: usize,
    /// On the held-out documents.
    pub perplexity: f64,
    /// On all documents, since a small sample lacks most pairs of words.
    pub coherence: Scores,
    pub diversity: f64,
    /// The part of their top words that two runs share. It takes two runs.
    pub stability: Option<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Selection {
    /// The smallest first.
    pub trials: Vec<Trial>,
    /// The fewest topics whose perplexity is within [`MARGIN`](Self::MARGIN) of the lowest.
    pub recommended: usize,
    pub held_out_documents: usize,
    pub scored_tokens: u64,
}

impl Selection {
    /// Topics beyond the true ones cost little, so the lowest perplexity alone would be luck.
    pub const MARGIN: f64 = 0.01;
}

impl Sizes {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        self.holdout.map(Split::check).transpose()?;
        for &topics in &self.topics {
            choose_topics(Some(topics), 0)?;
        }
        let problem = match self.topics.iter().max() {
            _ if self.repeats == 0 => "--repeats must be at least 1".to_owned(),
            Some(&most) if self.repeats > 1 && most > MOST_REPEATED_TOPICS => {
                format!("--repeats takes at most {MOST_REPEATED_TOPICS} topics, not {most}")
            }
            _ => return Ok(()),
        };
        Err(Error::Setting(problem))
    }

    /// Splits the corpus, takes a vocabulary from the training side alone, and scores every model.
    ///
    /// `fit` trains one on that side, given the number of topics and the seed.
    pub fn select(
        &self,
        corpus: &Corpus,
        filters: &VocabularyOptions,
        engine: &Engine,
        observer: &dyn Observer,
        fit: impl Fn(usize, u64, &Corpus, &Vocabulary) -> Result<TopicModel>,
    ) -> Result<Selection> {
        self.check()?;
        let documents = corpus.document_count();
        let holdout = self
            .holdout
            .unwrap_or((100.0 / documents as f64).clamp(0.1, 0.3));
        let Split { train, test, .. } = corpus.split(holdout, self.seed)?;
        let vocabulary = Vocabulary::build(&train, filters)?;
        let (_, scored_tokens) = count_tokens(&vocabulary.known_words(&test)?);
        if scored_tokens == 0 {
            let problem = "no held-out document has two known words; raise --holdout";
            return Err(Error::input(corpus.name(), problem));
        }

        let (mut sizes, options) = (self.topics.clone(), CoherenceOptions::default());
        if sizes.is_empty() {
            sizes.extend(match documents {
                ..100 => &[2, 3, 5, 8][..],
                100..1000 => &[3, 5, 10, 20, 30],
                1000..100_000 => &[10, 20, 50, 100],
                100_000.. => &[20, 50, 100, 200],
            });
        }
        sizes.sort_unstable();
        sizes.dedup();
        let mut trials = Vec::new();
        for topics in sizes {
            let (mut runs, mut top_words) = (Vec::new(), Vec::new());
            for seed in (0..self.repeats).map(|run| self.seed.wrapping_add(run.into())) {
                let model = fit(topics, seed, &train, &vocabulary)?;
                let perplexity = perplexity(&model, &test, self.seed, engine, observer)?.value;
                let coherence = options.of_model(&model, corpus)?;
                runs.push((perplexity, coherence.mean, coherence.diversity));
                top_words.push(model.top_words(options.top));
                observer.report(Event::Tried {
                    topics,
                    seed,
                    perplexity,
                })?;
            }
            trials.push(Trial {
                topics,
                perplexity: mean(runs.iter().map(|run| run.0)),
                coherence: Scores::mean(runs.iter().map(|run| run.1)),
                diversity: mean(runs.iter().map(|run| run.2)),
                stability: stability(&top_words),
            });
        }
        let lowest = trials
            .iter()
            .map(|trial| trial.perplexity)
            .fold(f64::MAX, f64::min);
        let good = trials
            .iter()
            .position(|t| t.perplexity <= lowest * (1.0 + Selection::MARGIN));
        Ok(Selection {
            recommended: trials[good.unwrap_or(0)].topics,
            trials,
            held_out_documents: test.document_count(),
            scored_tokens,
        })
    }
}
