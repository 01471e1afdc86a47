//! UMass, UCI, NPMI and C_v coherence, as Röder, Both and Hinneburg (2015) define them.

use indexmap::IndexSet;
use rayon::prelude::*;

use super::cooccurrence::{Cooccurrence, Pairs};
use crate::message::field;
use crate::models::topic::TopicModel;
use crate::{Corpus, Error, Result};

const EPSILON: f64 = 1e-12;
const MAX_PAIRS: usize = 10_000_000;

/// How topic coherence is measured. The scores are those of Röder, Both and Hinneburg (2015).
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct CoherenceOptions {
    /// How many of each topic's top words are scored.
    pub top: usize,
    /// The number of tokens in a sliding window, for UCI and NPMI.
    pub window: usize,
    /// The number of tokens in a sliding window, for C_v.
    pub c_v_window: usize,
}

impl Default for CoherenceOptions {
    fn default() -> Self {
        Self {
            top: 10,
            window: 10,
            c_v_window: 110,
        }
    }
}

/// The coherence of one topic, or the mean over several. Higher is better for each score.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scores {
    /// UMass: the mean log probability that a document has a top word, given that it has a higher
    /// one.
    pub umass: f64,
    /// The scores that count in sliding windows. None on a corpus without word order.
    pub by_windows: Option<WindowScores>,
}

impl Scores {
    /// The one to show where there is room for one, with its name.
    pub(crate) fn headline(self) -> (&'static str, f64) {
        self.by_windows
            .map_or(("UMass", self.umass), |scores| ("NPMI", scores.npmi))
    }
}

/// The coherence scores that count words in sliding windows, and so need word order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WindowScores {
    /// UCI: the mean pointwise mutual information of the pairs of top words.
    pub uci: f64,
    /// The mean normalised pointwise mutual information of those pairs, from -1 to 1.
    pub npmi: f64,
    /// C_v: the mean cosine between each top word's NPMI vector and the sum of all of them.
    pub c_v: f64,
}

/// One topic's top words and their coherence.
#[derive(Debug, Clone, PartialEq)]
pub struct TopicCoherence {
    /// The words that were scored, the best first.
    pub words: Vec<String>,
    /// The words that the corpus lacks. Each counts as if it were in one document or window, with
    /// no other word.
    pub missing: Vec<String>,
    /// How much the words occur together in the corpus.
    pub scores: Scores,
}

/// The coherence of a set of topics on a corpus.
#[derive(Debug, Clone, PartialEq)]
pub struct Coherence {
    /// Each topic's words and scores, in the order of the topics.
    pub topics: Vec<TopicCoherence>,
    /// The unweighted mean of each score over the topics.
    pub mean: Scores,
    /// The distinct words among all the topics' top words, as a part of them all.
    pub diversity: f64,
}

impl CoherenceOptions {
    /// Finds what is wrong with the settings before any document is read.
    pub(crate) fn check(&self) -> Result<()> {
        let sizes = [
            (field("top"), self.top),
            (field("window"), self.window),
            (field("c_v_window"), self.c_v_window),
        ];
        match sizes.into_iter().find(|(_, size)| *size < 2) {
            Some((name, _)) => Err(Error::setting(format!("{name} must be at least 2"))),
            None => Ok(()),
        }
    }

    /// Measures the coherence of each topic's most probable words on `corpus`.
    pub fn of_model(&self, model: &TopicModel, corpus: &Corpus) -> Result<Coherence> {
        let vocabulary = model.vocabulary();
        self.check_size(model.topic_count(), self.top.min(vocabulary.len()))?;
        let word = |id: u32| &vocabulary.words()[id as usize];
        let lists = model.top_words(self.top).into_iter();
        let lists = lists.map(|ids| ids.into_iter().map(word).collect());
        let corpus = vocabulary.phrased(corpus)?;
        let forms = vocabulary.map(corpus)?.into_iter().map(|id| id.map(word));
        let coherence = self.measure(lists.collect(), forms, corpus)?;
        if coherence
            .topics
            .iter()
            .all(|topic| topic.missing == topic.words)
        {
            let problem = "none of the model's top words occurs here, so there is no coherence";
            return Err(Error::input(corpus.name(), problem));
        }
        Ok(coherence)
    }

    /// Measures the coherence of any tool's topics, each a list of the corpus's tokens with the
    /// best first.
    pub fn of_words(&self, topics: &[Vec<&str>], corpus: &Corpus) -> Result<Coherence> {
        let lists = topics
            .iter()
            .map(|words| words[..words.len().min(self.top)].to_vec());
        let lists: Vec<Vec<&str>> = lists.collect();
        self.check_size(lists.len(), lists.iter().map(Vec::len).max().unwrap_or(0))?;
        self.measure(lists, corpus.words().iter().map(Some), corpus)
    }

    fn check_size(&self, topics: usize, words: usize) -> Result<()> {
        self.check()?;
        let pairs = topics as u128 * (words as u128 * words.saturating_sub(1) as u128 / 2);
        if pairs > MAX_PAIRS as u128 {
            return Err(Error::limit(format!(
                "{topics} topics of {words} words have {pairs} pairs, and coherence takes at most \
                 {MAX_PAIRS}; lower {}",
                field("top")
            )));
        }
        Ok(())
    }

    /// `forms` has what each of the corpus's words counts as.
    fn measure<'a, 'f>(
        &self,
        lists: Vec<Vec<&'a str>>,
        forms: impl Iterator<Item = Option<&'f str>>,
        corpus: &Corpus,
    ) -> Result<Coherence> {
        let mut distinct = IndexSet::<&str, foldhash::fast::RandomState>::default();
        let mut number = |word: &&'a str| distinct.insert_full(word).0 as u32;
        let numbered = lists
            .iter()
            .map(|words| words.iter().map(&mut number).collect());
        let numbered: Vec<Vec<u32>> = numbered.collect();
        let targets = forms.map(|form| Some(distinct.get_index_of(form?)? as u32));
        let pairs = Pairs::within(&numbered, distinct.len());
        let windows = [self.window, self.c_v_window];
        let counts = Cooccurrence::count(corpus, &targets.collect::<Vec<_>>(), &pairs, windows)?;

        let listed = lists.iter().map(Vec::len).sum::<usize>();
        let diversity = distinct.len() as f64 / listed.max(1) as f64;
        let topics = lists
            .into_par_iter()
            .zip(&numbered)
            .map(|(words, numbers)| {
                let missing = words
                    .iter()
                    .zip(numbers)
                    .filter(|&(_, &n)| counts.of(n, n)[0] == 0);
                TopicCoherence {
                    missing: missing.map(|(&word, _)| word.to_owned()).collect(),
                    words: words.iter().map(|&word| word.to_owned()).collect(),
                    scores: score(&counts, numbers, corpus.has_word_order()),
                }
            });
        let topics: Vec<TopicCoherence> = topics.collect();
        Ok(Coherence {
            mean: Scores::mean(topics.iter().map(|topic| topic.scores)),
            topics,
            diversity,
        })
    }
}

impl Scores {
    pub(super) fn mean(all: impl Iterator<Item = Self> + Clone) -> Self {
        let by_windows = || all.clone().filter_map(|scores| scores.by_windows);
        Self {
            umass: mean(all.clone().map(|scores| scores.umass)),
            by_windows: by_windows().next().map(|_| WindowScores {
                uci: mean(by_windows().map(|scores| scores.uci)),
                npmi: mean(by_windows().map(|scores| scores.npmi)),
                c_v: mean(by_windows().map(|scores| scores.c_v)),
            }),
        }
    }
}

/// The arithmetic mean, which is 0 for no values.
pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// Probabilities for one kind of unit.
#[derive(Clone, Copy)]
struct Units<'a>(&'a Cooccurrence<'a>, usize);

impl Units<'_> {
    fn probability(self, a: u32, b: u32) -> f64 {
        let Self(counts, unit) = self;
        let least = u64::from(a == b);
        counts.of(a, b)[unit].max(least) as f64 / counts.units[unit].max(1) as f64
    }

    fn pmi(self, a: u32, b: u32) -> f64 {
        let apart = self.probability(a, a) * self.probability(b, b);
        libm::log((self.probability(a, b) + EPSILON) / apart)
    }

    fn npmi(self, a: u32, b: u32) -> f64 {
        match self.probability(a, b) {
            // The formula gives 0 / 0, for words that always occur together.
            1.0 => 1.0,
            together => self.pmi(a, b) / -libm::log(together + EPSILON),
        }
    }
}

fn score(counts: &Cooccurrence, words: &[u32], has_word_order: bool) -> Scores {
    let [documents, narrow, wide] = [0, 1, 2].map(|unit| Units(counts, unit));
    let over_pairs = |of: &dyn Fn(u32, u32) -> f64| {
        let pairs = (0..words.len()).flat_map(|i| (0..i).map(move |j| (words[i], words[j])));
        mean(pairs.map(|(lower, higher)| of(lower, higher)))
    };
    Scores {
        umass: over_pairs(&|lower, higher| {
            let together = documents.probability(lower, higher) + EPSILON;
            libm::log(together / documents.probability(higher, higher))
        }),
        by_windows: has_word_order.then(|| WindowScores {
            uci: over_pairs(&|a, b| narrow.pmi(a, b)),
            npmi: over_pairs(&|a, b| narrow.npmi(a, b)),
            c_v: c_v(wide, words),
        }),
    }
}

fn c_v(units: Units, words: &[u32]) -> f64 {
    let context = |&a: &u32| words.iter().map(|&b| units.npmi(a, b)).collect();
    let contexts: Vec<Vec<f64>> = words.iter().map(context).collect();
    // The table is symmetric, so the sums of its rows are those of its columns.
    let whole: Vec<f64> = contexts.iter().map(|row| row.iter().sum()).collect();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    mean(contexts.iter().map(|context| {
        let lengths = (dot(context, context) * dot(&whole, &whole)).sqrt();
        dot(context, &whole) / lengths.max(f64::MIN_POSITIVE)
    }))
}
