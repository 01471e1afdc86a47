//! Whether two classifiers differ on the same documents.
//!
//! Each has read the input in its own way, so documents are paired by id and labels by
//! [`label_key`]. The pieces of a text are not independent, and count as one observation.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::classification::Classification;
use super::intervals::Interval;
use super::mcnemar;
use super::paired_bootstrap::{Bootstrap, Pair};
use super::tally::Verdict;
use crate::input::label_key;
use crate::store::Strings;
use crate::{Corpus, Observer, Result};

/// How a classifier differs from another, the baseline, on the documents that both were scored on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Difference {
    /// How many documents both were scored on.
    pub documents: usize,
    /// How many texts those come from. They are fewer where documents are pieces.
    pub texts: usize,
    /// The documents that it got right and the baseline got wrong.
    pub wins: usize,
    /// The documents that it got wrong and the baseline got right.
    pub losses: usize,
    /// The two-sided p-value of McNemar's exact test that the two are equally accurate.
    pub mcnemar_p: f64,
    /// Its macro F1 less the baseline's.
    pub macro_f1: f64,
    /// The interval of that difference, by a paired bootstrap.
    pub macro_f1_interval: Interval,
    /// The bootstrap's two-sided p-value for no difference.
    pub macro_f1_p: f64,
    /// How many resamples the bootstrap drew.
    pub resamples: usize,
}

/// A classifier's scores, with what pairing needs of the corpus.
pub(crate) struct Tested {
    pub scores: Classification,
    ids: Strings,
    first_pieces: Option<Vec<usize>>,
}

/// Why two classifiers cannot be tested against each other.
pub(crate) enum Mismatch {
    /// Fewer than two texts were scored by both.
    TooFewTexts,
    /// The document with this id has another true label for each, as read from different columns.
    Labels { id: String, labels: [String; 2] },
}

impl Tested {
    pub fn new(scores: Classification, corpus: &Corpus) -> Self {
        Self {
            scores,
            ids: corpus.ids().clone(),
            first_pieces: corpus.first_pieces(),
        }
    }

    pub fn against(
        &self,
        baseline: &Self,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<std::result::Result<Difference, Mismatch>> {
        let mut keys = IndexSet::new();
        let [their_places, our_places] = [baseline, self].map(|tested| {
            let classes = tested.scores.classes.iter();
            Vec::from_iter(classes.map(|class| keys.insert_full(label_key(&class.label)).0 as u32))
        });
        let mut pairs = Vec::new();
        for (theirs, ours) in baseline.paired_with(self) {
            let truth = their_places[theirs.truth];
            if truth != our_places[ours.truth] {
                return Ok(Err(Mismatch::Labels {
                    id: self.ids[ours.document].to_owned(),
                    labels: [baseline.true_label(theirs), self.true_label(ours)],
                }));
            }
            let given = [their_places[theirs.given], our_places[ours.given]];
            pairs.push((self.text_of(ours.document), Pair { truth, given }));
        }
        pairs.sort_unstable();
        let (owners, pairs): (Vec<usize>, Vec<Pair>) = pairs.into_iter().unzip();
        let mut rest = &pairs[..];
        let texts = owners.chunk_by(|a, b| a == b);
        let texts = Vec::from_iter(texts.filter_map(|text| rest.split_off(..text.len())));
        if texts.len() < 2 {
            return Ok(Err(Mismatch::TooFewTexts));
        }

        let lead = |pair: &Pair| {
            i64::from(pair.given[1] == pair.truth) - i64::from(pair.given[0] == pair.truth)
        };
        let leads = Vec::from_iter(texts.iter().map(|text| text.iter().map(lead).sum::<i64>()));
        let bootstrap = Bootstrap::new(&texts, keys.len(), seed, observer)?;
        Ok(Ok(Difference {
            documents: pairs.len(),
            texts: texts.len(),
            wins: pairs.iter().filter(|pair| lead(pair) > 0).count(),
            losses: pairs.iter().filter(|pair| lead(pair) < 0).count(),
            mcnemar_p: mcnemar::p_value(&leads),
            macro_f1: bootstrap.difference,
            macro_f1_interval: bootstrap.interval,
            macro_f1_p: bootstrap.p,
            resamples: bootstrap.resamples,
        }))
    }

    /// Both classifiers' verdicts on each document that both have.
    fn paired_with(&self, other: &Self) -> Vec<(Verdict, Verdict)> {
        let in_other: Vec<Option<usize>> = match self.ids == other.ids {
            true => (0..self.ids.len()).map(Some).collect(),
            false => {
                let places: HashMap<_, usize> = other.numbered_ids().zip(0..).collect();
                let place = |id| places.get(&id).copied();
                self.numbered_ids().map(place).collect()
            }
        };
        let verdicts = &other.scores.verdicts;
        let pair = |&own: &Verdict| {
            let document = in_other[own.document]?;
            let found = verdicts.binary_search_by_key(&document, |verdict| verdict.document);
            Some((own, verdicts[found.ok()?]))
        };
        self.scores.verdicts.iter().filter_map(pair).collect()
    }

    /// Each id with how often it has come so far, since ids may repeat.
    fn numbered_ids(&self) -> impl Iterator<Item = (&str, usize)> {
        let mut seen = HashMap::<&str, usize>::default();
        self.ids.iter().map(move |id| {
            let times = seen.entry(id).or_default();
            *times += 1;
            (id, *times)
        })
    }

    fn text_of(&self, document: usize) -> usize {
        let firsts = self.first_pieces.as_ref();
        firsts.map_or(document, |firsts| firsts[document])
    }

    fn true_label(&self, verdict: Verdict) -> String {
        self.scores.classes[verdict.truth].label.clone()
    }
}
