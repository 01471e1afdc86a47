//! Whether a model was trained on a set of documents, judged by how many of them its record marks.

use std::fmt;

use statrs::distribution::{Binomial, DiscreteCDF};

use super::batch::{Batch, TRAINED_RATE};
use super::texts::Texts;
use crate::{Corpus, Result};

/// The most that each of the two tests for training texts may be wrong about a set that has none.
const FALSE_ALARM_RATE: f64 = 1e-4;
/// A set is held out only if the marks rule out this share of training texts, at the level below.
const MAX_HIDDEN_SHARE: f64 = 0.2;
const MISS_RATE: f64 = 0.05;
/// A smaller share does not move a score.
const MIN_SHARE: f64 = 0.01;
/// A larger share counts as all.
const MAX_PARTIAL_SHARE: f64 = 0.95;

/// What a score was measured on: whether the model had met those documents in training.
///
/// It speaks of a set. A few documents are always [`Unknown`](Self::Unknown), unless they are all
/// that a run was trained on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Exposure {
    /// The model was trained on none of the documents, or on too few to move a score.
    HeldOut,
    /// About this share of the distinct texts was trained on.
    PartlyTrainedOn(f64),
    /// The model was trained on all of the documents, or on nearly all.
    TrainedOn,
    /// The documents are too few to tell, or the model has no record to check them by.
    Unknown,
}

impl Exposure {
    /// The verdict as tables and JSON write it, such as `held out`.
    pub fn name(self) -> &'static str {
        match self {
            Self::HeldOut => "held out",
            Self::PartlyTrainedOn(_) => "partly trained on",
            Self::TrainedOn => "trained on",
            Self::Unknown => "could not be checked",
        }
    }

    /// About what share of the texts was trained on, if any is known to have been.
    pub fn trained_share(self) -> Option<f64> {
        match self {
            Self::PartlyTrainedOn(share) => Some(share),
            Self::TrainedOn => Some(1.0),
            Self::HeldOut | Self::Unknown => None,
        }
    }

    /// Where the model's whole training corpus is at hand to compare with.
    pub(crate) fn among(corpus: &Corpus, trained: &Corpus) -> Result<Self> {
        let found = corpus.places_in(trained)?.iter().flatten().count();
        let share = found as f64 / corpus.filled_documents().max(1) as f64;
        Ok(Self::of_share(share, 0.0).unwrap_or(Self::HeldOut))
    }

    /// None if next to nothing was trained on. `error` is the share's standard error if all was.
    fn of_share(share: f64, error: f64) -> Option<Self> {
        if share < MIN_SHARE {
            None
        } else if share < MAX_PARTIAL_SHARE.min(1.0 - 2.0 * error) {
            Some(Self::PartlyTrainedOn(share))
        } else {
            Some(Self::TrainedOn)
        }
    }

    /// For a model with two parts, either of which may have met the documents.
    pub(crate) fn or_worse(self, other: Self) -> Self {
        let rank = |exposure: Self| (exposure.trained_share(), exposure == Self::Unknown);
        if rank(other) > rank(self) {
            other
        } else {
            self
        }
    }
}

/// A sentence for the reader of a score.
impl fmt::Display for Exposure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.trained_share() {
            Some(share) => write!(
                out,
                "the model was trained on about {:.0}% of these documents, which flatters its scores",
                100.0 * share
            ),
            None if *self == Self::HeldOut => {
                write!(out, "these documents were held out of training")
            }
            None => write!(
                out,
                "whether the model was trained on these documents could not be checked"
            ),
        }
    }
}

/// What one batch says of a set of texts.
pub(super) struct Evidence {
    tested: u64,
    marked: u64,
    chance_rate: f64,
    batch_texts: usize,
    has_whole_batch: bool,
    /// Whether the batch's texts, were they here, would have been found.
    can_clear: bool,
}

impl Evidence {
    pub fn new(batch: &Batch, texts: &Texts) -> Self {
        let marked = texts.hashes.iter().filter(|&&hash| batch.marks(hash));
        Self {
            tested: texts.hashes.len() as u64,
            marked: marked.count() as u64,
            chance_rate: batch.chance_rate(),
            batch_texts: batch.texts,
            has_whole_batch: batch.find(texts).is_some(),
            can_clear: batch.are_whole && texts.are_whole && texts.are_representative,
        }
    }

    fn marks_by_chance(&self) -> f64 {
        self.tested as f64 * self.chance_rate
    }

    /// The marks beyond chance to expect if every text was in the batch.
    fn marks_by_training(&self) -> f64 {
        self.tested as f64 * (TRAINED_RATE - self.chance_rate).max(0.0)
    }

    /// An unbiased estimate of the share of the texts that was in the batch. It may be negative.
    fn share(&self) -> f64 {
        match self.has_whole_batch {
            true => self.batch_texts as f64 / self.tested as f64,
            false if self.marks_by_training() == 0.0 => 0.0,
            false => (self.marked as f64 - self.marks_by_chance()) / self.marks_by_training(),
        }
    }

    /// The standard error of [`share`](Self::share) if every text was in the batch.
    fn error_if_trained(&self) -> f64 {
        let variance = self.tested as f64 * TRAINED_RATE * (1.0 - TRAINED_RATE);
        match self.has_whole_batch {
            true => 0.0,
            false => variance.sqrt() / self.marks_by_training(),
        }
    }

    /// Whether it shows that some of the texts were in the batch, which is one of so many.
    fn is_conclusive(&self, batches: usize) -> bool {
        let chance = chance_of_at_least(self.marked, self.tested, self.marks_by_chance());
        self.has_whole_batch || chance * (batches as f64) < FALSE_ALARM_RATE
    }
}

/// The verdict of all of a model's batches. `is_complete` is whether they cover all its training.
pub(super) fn judge(evidence: &[Evidence], is_complete: bool) -> Exposure {
    let tested: u64 = evidence.iter().map(|one| one.tested).sum();
    let marked: u64 = evidence.iter().map(|one| one.marked).sum();
    let by_chance: f64 = evidence.iter().map(Evidence::marks_by_chance).sum();
    let conclusive = Vec::from_iter(conclusive(evidence));
    let mut share: f64 = conclusive.iter().map(|one| one.share()).sum();
    // Texts from many batches may be too few to show in any one.
    if chance_of_at_least(marked, tested, by_chance) < FALSE_ALARM_RATE {
        share = share.max(evidence.iter().map(Evidence::share).sum());
    }
    let errors = conclusive.iter().map(|one| one.error_if_trained());
    if let Some(exposure) = Exposure::of_share(share, errors.fold(0.0, f64::max)) {
        return exposure;
    }

    let hidden = evidence.iter().map(Evidence::marks_by_training);
    let hidden = MAX_HIDDEN_SHARE * hidden.reduce(f64::min).unwrap_or(0.0);
    let chance_of_so_few = 1.0 - chance_of_at_least(marked + 1, tested, by_chance + hidden);
    let can_clear = is_complete && hidden > 0.0 && evidence.iter().all(|one| one.can_clear);
    match can_clear && chance_of_so_few < MISS_RATE {
        true => Exposure::HeldOut,
        false => Exposure::Unknown,
    }
}

/// The largest share of any one batch that the texts are shown to hold.
pub(super) fn share_of_a_batch(evidence: &[Evidence]) -> f64 {
    let share = |one: &Evidence| one.share() * one.tested as f64 / one.batch_texts as f64;
    conclusive(evidence).map(share).fold(0.0, f64::max)
}

fn conclusive(evidence: &[Evidence]) -> impl Iterator<Item = &Evidence> {
    (evidence.iter()).filter(|one| one.is_conclusive(evidence.len()))
}

/// The upper tail of the binomial distribution that has this mean.
fn chance_of_at_least(successes: u64, trials: u64, mean: f64) -> f64 {
    match Binomial::new(mean / trials as f64, trials) {
        Ok(binomial) if successes > 0 => binomial.sf(successes - 1),
        _ => 1.0,
    }
}
