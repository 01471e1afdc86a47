//! Choosing the number of topics by coherence and held-out perplexity.
//!
//! On real text perplexity falls for as long as topics are added, while the topics read worse. So
//! coherence says which sizes may be chosen, and perplexity chooses among them.

use super::coherence::mean;
use super::perplexity::count_tokens;
use super::stability::stability;
use super::{Coherence, CoherenceOptions, Scores, perplexity};
use crate::corpus::{Split, VocabularyOptions};
use crate::message::field;
use crate::models::topic::{TopicModel, choose_topics};
use crate::{Corpus, Engine, Error, Event, Observer, Result, Vocabulary};

/// Matching two runs takes the square of their topics in memory, and up to the cube in time.
const MAX_REPEATED_TOPICS: usize = 5000;

/// The models to compare.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Sizes {
    /// The numbers of topics. When empty, four or five that suit the number of documents.
    pub topics: Vec<usize>,
    /// The share of the documents that is held out. When unset: 0.1, or up to 0.3 of a small corpus.
    pub holdout: Option<f64>,
    /// Runs of each size, with consecutive seeds from `seed`.
    pub repeats: u32,
    pub seed: u64,
}

/// One size's scores, as means over its runs.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Trial {
    pub topics: usize,
    /// The perplexity on the held-out documents.
    pub perplexity: f64,
    /// The coherence on all documents, since a small sample lacks most pairs of words.
    pub coherence: Scores,
    /// The standard error of the mean over topics: of NPMI, or without word order of UMass.
    pub coherence_error: f64,
    pub diversity: f64,
    /// The mean of the topics' [`exclusivity`](TopicModel::exclusivity).
    pub exclusivity: f64,
    /// The part of their top words that two runs share. It takes two runs.
    pub stability: Option<f64>,
}

/// The scores of every size that was tried, and the one to use.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Selection {
    /// One trial for each size, the smallest first.
    pub trials: Vec<Trial>,
    /// Of the [`coherent`](Self::coherent) sizes, the fewest topics whose perplexity is within
    /// [`MARGIN`](Self::MARGIN) of their lowest.
    pub recommended: usize,
    pub held_out_documents: usize,
    pub scored_tokens: u64,
}

impl Selection {
    /// Topics beyond the true ones cost little, so the lowest perplexity alone would be luck.
    pub const MARGIN: f64 = 0.01;

    /// The sizes whose coherence is within its standard error of the highest, the smallest first.
    pub fn coherent(&self) -> Vec<&Trial> {
        coherent(&self.trials)
    }
}

fn coherent(trials: &[Trial]) -> Vec<&Trial> {
    let score = |trial: &Trial| trial.coherence.headline().1;
    let highest = trials.iter().map(score).fold(f64::MIN, f64::max);
    let is_near = |trial: &&Trial| score(trial) + trial.coherence_error >= highest;
    trials.iter().filter(is_near).collect()
}

fn recommend(trials: &[Trial]) -> usize {
    let sizes = coherent(trials);
    let lowest = sizes.iter().map(|t| t.perplexity).fold(f64::MAX, f64::min);
    let is_near = |trial: &&Trial| trial.perplexity <= lowest * (1.0 + Selection::MARGIN);
    sizes.into_iter().find(is_near).unwrap_or(&trials[0]).topics
}

impl Trial {
    fn of_run(model: &TopicModel, perplexity: f64, coherence: &Coherence) -> Self {
        let topics = coherence.topics.len();
        let scores = coherence
            .topics
            .iter()
            .map(|topic| topic.scores.headline().1);
        let centre = coherence.mean.headline().1;
        let spread = mean(scores.map(|score| (score - centre).powi(2)));
        Self {
            topics,
            perplexity,
            coherence: coherence.mean,
            coherence_error: (spread / (topics.max(2) - 1) as f64).sqrt(),
            diversity: coherence.diversity,
            exclusivity: mean(model.exclusivity().into_iter()),
            stability: None,
        }
    }
}

impl Sizes {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        self.holdout.map(Split::check).transpose()?;
        for &topics in &self.topics {
            choose_topics(Some(topics), 0)?;
        }
        let problem = match self.topics.iter().max() {
            _ if self.repeats == 0 => format!("{} must be at least 1", field("repeats")),
            Some(&most) if self.repeats > 1 && most > MAX_REPEATED_TOPICS => {
                format!(
                    "{} takes at most {MAX_REPEATED_TOPICS} topics, not {most}",
                    field("repeats")
                )
            }
            _ => return Ok(()),
        };
        Err(Error::setting(problem))
    }

    /// The numbers of topics that suit this many documents.
    pub(crate) fn default_topics(documents: usize) -> &'static [usize] {
        match documents {
            ..100 => &[2, 3, 5, 8],
            100..1000 => &[3, 5, 10, 20, 30],
            1000..100_000 => &[10, 20, 50, 100],
            100_000.. => &[20, 50, 100, 200],
        }
    }

    /// The share of the corpus to hold out.
    pub fn holdout_share(&self, corpus: &Corpus) -> f64 {
        let default = (100.0 / corpus.document_count() as f64).clamp(0.1, 0.3);
        self.holdout.unwrap_or(default)
    }

    /// Takes a vocabulary from the training side of a split of `corpus`, and scores every model.
    /// `fit` trains one on that side, given the number of topics and the seed.
    pub fn select_with_split(
        &self,
        corpus: &Corpus,
        Split { train, test, .. }: Split,
        filters: &VocabularyOptions,
        engine: &Engine,
        observer: &dyn Observer,
        fit: impl Fn(usize, u64, &Corpus, &Vocabulary) -> Result<TopicModel>,
    ) -> Result<Selection> {
        self.check()?;
        let documents = corpus.document_count();
        let vocabulary = Vocabulary::build(&train, filters)?;
        let (_, scored_tokens) = count_tokens(&vocabulary.known_words(&test)?);
        if scored_tokens == 0 {
            let problem = format!(
                "no held-out document has two known words; raise {}",
                field("holdout")
            );
            return Err(Error::input(corpus.name(), problem));
        }

        let mut sizes = self.topics.clone();
        let options = CoherenceOptions::default();
        if sizes.is_empty() {
            sizes.extend(Self::default_topics(documents));
        }
        sizes.sort_unstable();
        sizes.dedup();
        let mut trials = Vec::new();
        for topics in sizes {
            let mut runs = Vec::new();
            let mut top_words = Vec::new();
            for seed in (0..self.repeats).map(|run| self.seed.wrapping_add(run.into())) {
                let model = fit(topics, seed, &train, &vocabulary)?;
                let perplexity = perplexity(&model, &test, self.seed, engine, observer)?.value;
                let coherence = options.of_model(&model, corpus)?;
                runs.push(Trial::of_run(&model, perplexity, &coherence));
                top_words.push(model.top_words(options.top));
                observer.report(Event::Tried {
                    topics,
                    seed,
                    perplexity,
                })?;
            }
            trials.push(Trial {
                topics,
                perplexity: mean(runs.iter().map(|run| run.perplexity)),
                coherence: Scores::mean(runs.iter().map(|run| run.coherence)),
                // Runs find much the same topics, so more of them do not shrink the error.
                coherence_error: mean(runs.iter().map(|run| run.coherence_error)),
                diversity: mean(runs.iter().map(|run| run.diversity)),
                exclusivity: mean(runs.iter().map(|run| run.exclusivity)),
                stability: stability(&top_words),
            });
        }
        Ok(Selection {
            recommended: recommend(&trials),
            trials,
            held_out_documents: test.document_count(),
            scored_tokens,
        })
    }
}
