//! How like a reference set each document is, and a filter whose threshold the reference alone sets.

use statrs::distribution::{Beta, ContinuousCDF};

use super::Pairing;
use super::statistics::{CONFIDENCE, mean, median};
use crate::message::field;
use crate::similarity::Match;
use crate::{Engine, Error, Observer, Result};

/// How a document's scores against the reference become one number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Index {
    Median,
    Mean,
    /// The mean of this many of the highest.
    Nearest(usize),
}

impl Index {
    pub const DEFAULT_NEAREST: usize = 10;

    /// The length of a list that settles the index with `left_out` of its entries gone. There is none
    /// if all scores are needed, or are faster to select from.
    fn list_len(self, left_out: usize) -> Option<usize> {
        const MAX_LIST_LEN: usize = 128;
        match self {
            Self::Nearest(few) => Some(few.max(1).saturating_add(left_out)),
            Self::Median | Self::Mean => None,
        }
        .filter(|&len| len <= MAX_LIST_LEN)
    }

    fn of(self, mut scores: Vec<f64>) -> Option<f64> {
        match self {
            _ if scores.is_empty() => None,
            Self::Median => Some(median(&mut scores)),
            Self::Mean => Some(mean(&scores)),
            Self::Nearest(few) => {
                let few = few.clamp(1, scores.len());
                scores.select_nth_unstable_by(few - 1, |a, b| b.total_cmp(a));
                Some(mean(&scores[..few]))
            }
        }
    }
}

impl Pairing {
    /// The median, unless the vectors are sparse: then it would be 0 for most documents.
    pub(crate) fn default_index(&self) -> Index {
        if self.is_sparse() {
            Index::Nearest(Index::DEFAULT_NEAREST)
        } else {
            Index::Median
        }
    }

    /// The index of each document of the first set, against the others as the reference.
    ///
    /// `own` has each document's place in the reference, from [`Corpus::places_in`](crate::Corpus::places_in),
    /// so that none is scored against itself.
    pub(crate) fn relevance(
        &self,
        index: Index,
        own: &[Option<usize>],
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<Option<f64>>> {
        let own = |document: usize| own.get(document).copied().flatten();
        if let Some(top) = index.list_len(1) {
            return self.summarize_nearest(top, engine, observer, |document, matches| {
                index.of(self.scores(matches, |other| Some(other) != own(document)))
            });
        }
        let of = |document: usize, scores| index.of(self.without(own(document), scores));
        Ok(self
            .summarize(engine, observer, of)?
            .into_iter()
            .map(Option::flatten)
            .collect())
    }

    /// Each reference document's index against the rest. `texts` may number the text that each
    /// comes from: a new document has no copy or sibling piece in the reference, so those are left out.
    pub(super) fn reference_scores(
        &self,
        index: Index,
        texts: &[usize],
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>> {
        let text = |document: usize| texts.get(document).copied().unwrap_or(document);
        let mut all = Vec::from_iter(self.other_places().iter().map(|&other| text(other)));
        all.sort_unstable();
        let most_related = all.chunk_by(usize::eq).map(<[_]>::len).max().unwrap_or(0);
        if let Some(top) = index.list_len(most_related) {
            let of = |document: usize, matches: &[Match]| {
                index.of(self.scores(matches, |other| text(other) != text(document)))
            };
            let scores = self.summarize_nearest_others(top, engine, observer, of)?;
            return Ok(scores.into_iter().flatten().collect());
        }
        let of = |document: usize, scores: Vec<f64>| {
            let others = self.other_places().iter().zip(scores);
            let unrelated = others.filter(|&(&other, _)| text(other) != text(document));
            index.of(unrelated.map(|(_, score)| score).collect())
        };
        let scores = self.summarize_others(engine, observer, of)?;
        Ok(scores.into_iter().flatten().flatten().collect())
    }

    fn scores(&self, matches: &[Match], is_kept: impl Fn(usize) -> bool) -> Vec<f64> {
        let kept = matches.iter().filter(|found| is_kept(found.other));
        kept.map(|found| self.metric().score(found.value.into()))
            .collect()
    }

    fn without(&self, other: Option<usize>, mut scores: Vec<f64>) -> Vec<f64> {
        if let Some(at) = other.and_then(|other| self.other_places().binary_search(&other).ok()) {
            scores.remove(at);
        }
        scores
    }
}

/// The score that a relevance filter cuts at, and the recall to expect of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Threshold {
    /// A document with a lower score is discarded.
    pub score: f64,
    /// How many reference documents' scores it came from.
    pub references: usize,
    /// The share of new documents like the reference that it keeps on average. It is under the
    /// recall that was asked for only if the reference is too small to promise that, and well over
    /// it only if many of its scores are equal.
    pub expected_recall: f64,
    /// The recall of this one threshold lies here with 95% confidence.
    pub recall_interval: (f64, f64),
}

impl Threshold {
    pub(crate) fn check_recall(recall: f64) -> Result<()> {
        match recall > 0.0 && recall <= 1.0 {
            true => Ok(()),
            false => Err(Error::setting(format!(
                "{} is a share, over 0 and up to 1, such as 0.95",
                field("recall")
            ))),
        }
    }

    /// Finds the threshold from each reference document's index against the rest.
    ///
    /// A new document of the same kind is as likely to fall in any of the n + 1 gaps between those
    /// scores. So the share at or above the k-th lowest follows Beta(n + 1 - k, k).
    pub(crate) fn new(mut scores: Vec<f64>, recall: f64) -> Result<Self> {
        Self::check_recall(recall)?;
        if scores.len() < 2 {
            let problem =
                "a threshold needs at least two documents with a word that the model knows";
            return Err(Error::input("the reference", problem));
        }
        scores.sort_unstable_by(f64::total_cmp);
        let gaps = scores.len() as f64 + 1.0;
        // In binary, (1 - 0.9) x 20 is a little under 2.
        let rank = ((1.0 - recall) * gaps + 1e-9)
            .floor()
            .clamp(1.0, gaps - 1.0);
        // Scores that tie with the threshold are kept too.
        let rank = scores.partition_point(|&score| score < scores[rank as usize - 1]) as f64 + 1.0;
        let share =
            |tail: f64| Beta::new(gaps - rank, rank).map_or(tail, |beta| beta.inverse_cdf(tail));
        Ok(Self {
            score: scores[rank as usize - 1],
            references: scores.len(),
            expected_recall: (gaps - rank) / gaps,
            recall_interval: (
                share((1.0 - CONFIDENCE) / 2.0),
                share((1.0 + CONFIDENCE) / 2.0),
            ),
        })
    }

    /// Whether a document with this score passes. One that could not be scored does.
    pub fn keeps(&self, score: Option<f64>) -> bool {
        score.is_none_or(|score| score >= self.score)
    }

    /// How the filter did on scored documents, each with whether it is truly relevant.
    pub fn quality(&self, documents: impl Iterator<Item = (f64, bool)>) -> FilterQuality {
        let mut relevant = Vec::new();
        let mut others = Vec::new();
        documents.for_each(|(score, is_relevant)| {
            if is_relevant {
                &mut relevant
            } else {
                &mut others
            }
            .push(score)
        });
        others.sort_unstable_by(f64::total_cmp);
        let under = |score: f64| others.partition_point(|&other| other < score);
        let wins = |&score: &f64| under(score) + others.partition_point(|&other| other <= score);
        let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        let kept = relevant
            .iter()
            .filter(|&&score| self.keeps(Some(score)))
            .count();
        let lowest = relevant.iter().copied().reduce(f64::min);
        FilterQuality {
            relevant: relevant.len(),
            auc: share(
                relevant.iter().map(wins).sum(),
                2 * relevant.len() * others.len(),
            ),
            precision: share(kept, kept + others.len() - under(self.score)),
            recall: share(kept, relevant.len()),
            others_discarded: share(under(self.score), others.len()),
            discardable: lowest
                .and_then(|lowest| share(under(lowest), relevant.len() + others.len())),
        }
    }
}

/// How a relevance filter did on documents whose relevance is known. A share is None where it would
/// be of no documents.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FilterQuality {
    /// How many of the scored documents are truly relevant.
    pub relevant: usize,
    /// The chance that a relevant document scores above another. A tie counts half.
    pub auc: Option<f64>,
    /// The share of the kept documents that are relevant.
    pub precision: Option<f64>,
    /// The share of the relevant documents that are kept.
    pub recall: Option<f64>,
    /// The share of the documents that are not relevant that are discarded.
    pub others_discarded: Option<f64>,
    /// The share of all that score under every relevant one. It is known only in hindsight.
    pub discardable: Option<f64>,
}
