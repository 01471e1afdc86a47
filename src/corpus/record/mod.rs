//! A model's record of its training texts. It tells what share of a set was trained on, and proves
//! nothing about one text.
//!
//! [`texts`] hashes a corpus, [`batch`] keeps a noisy table for each run of training, and
//! [`exposure`] weighs what those say. docs/exposure.md gives the error rates.

mod batch;
mod exposure;
mod texts;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::{Corpus, KnownWords, Vocabulary};
use crate::message::field;
use crate::store::{Container, ContainerWriter};
use crate::{Error, Observer, Result};
use batch::Batch;
use exposure::Evidence;
pub use exposure::Exposure;
pub(crate) use texts::Hashing;
use texts::{Hashes, Texts};

/// A batch can be confirmed by whoever has all of it, so a lone text is recorded only if it is
/// as long as a corpus.
const MIN_LONE_TOKENS: usize = 10_000;
/// An update is refused if the model has this share of its texts,
const MAX_REPEATED_SHARE: f64 = 0.2;
/// or if it holds this share of an earlier batch.
const MAX_REPEATED_BATCH: f64 = 0.5;
/// Format 1 kept the lowest hashes, up to this many.
const FORMAT_1_SAMPLE: usize = 4096;

/// The default is that of a model whose training is not known, such as an imported one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TrainingRecord {
    /// One for the first training, and one for each update.
    batches: Vec<Batch>,
    /// Whether the batches go back to the first training.
    is_complete: bool,
}

impl TrainingRecord {
    pub fn of(known: &KnownWords, hashing: Hashing) -> Result<Self> {
        let all = Hashes::of(known, hashing)?;
        let are_whole = all.are_whole;
        let hashes = all.into_distinct();
        let is_recorded = match hashes.len() {
            0 => false,
            1 => known.source.token_count() >= MIN_LONE_TOKENS,
            _ => true,
        };
        let batch = is_recorded.then(|| Batch::new(&hashes, hashing, are_whole));
        Ok(Self {
            batches: Vec::from_iter(batch),
            is_complete: is_recorded,
        })
    }

    /// With the record of an update added.
    pub fn followed_by(&self, added: Self, observer: &dyn Observer) -> Result<Self> {
        if added.is_empty() {
            observer.warn(
                "an update of one text is not recorded, since that would prove that the text was used\n  \
                 The same update would not be refused a second time.",
            )?;
        }
        Ok(Self {
            batches: [&self.batches[..], &added.batches].concat(),
            is_complete: self.is_complete,
        })
    }

    /// For a model that now reads text otherwise, so that a training text may no longer be recognised.
    pub fn stop_clearing(&mut self) {
        self.is_complete = false;
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn exposure(&self, vocabulary: &Vocabulary, corpus: &Corpus) -> Result<Exposure> {
        if self.is_told_by_counts(vocabulary, corpus)? {
            return Ok(Exposure::TrainedOn);
        }
        let evidence = self.each_batch(&vocabulary.known_words(corpus)?, Evidence::new)?;
        Ok(exposure::judge(&evidence, self.is_complete))
    }

    /// Where the record falls short, the vocabulary's counts still tell the whole training corpus.
    fn is_told_by_counts(&self, vocabulary: &Vocabulary, corpus: &Corpus) -> Result<bool> {
        Ok(!self.covers_every_text() && vocabulary.was_built_from(corpus)?)
    }

    fn covers_every_text(&self) -> bool {
        let is_sample = |batch: &Batch| matches!(batch.hashing, Hashing::Sampled { .. });
        self.is_complete && !self.batches.iter().any(is_sample)
    }

    /// The training documents in rising order, if every batch lies whole in the corpus.
    pub fn find(&self, vocabulary: &Vocabulary, corpus: &Corpus) -> Result<Option<Vec<usize>>> {
        if !self.covers_every_text() {
            let is_all = vocabulary.was_built_from(corpus)?;
            return Ok(is_all.then(|| (0..corpus.document_count()).collect()));
        }
        let found = self.each_batch(&vocabulary.known_words(corpus)?, |batch, texts| {
            Some(Vec::from_iter(texts.documents_of(batch.find(texts)?)))
        })?;
        let found = found.into_iter().collect::<Option<Vec<_>>>();
        Ok(found.map(|found| Vec::from_iter(BTreeSet::from_iter(found.concat()))))
    }

    /// Fails if an update on these documents would count many of them twice.
    pub fn check_update(
        &self,
        vocabulary: &Vocabulary,
        corpus: &Corpus,
        observer: &dyn Observer,
    ) -> Result<()> {
        let evidence = self.each_batch(&vocabulary.known_words(corpus)?, Evidence::new)?;
        let exposure = match self.is_told_by_counts(vocabulary, corpus)? {
            true => Exposure::TrainedOn,
            false => exposure::judge(&evidence, self.is_complete),
        };
        let Some(share) = exposure.trained_share() else {
            return Ok(());
        };
        let met = format!(
            "the model was already trained on about {:.0}% of these documents",
            100.0 * share
        );
        if share < MAX_REPEATED_SHARE && exposure::share_of_a_batch(&evidence) < MAX_REPEATED_BATCH
        {
            return observer.warn(&format!("{met}, and now counts those twice"));
        }
        let problem = format!(
            "{met}, and {} would count them twice\n  \
             Give only the new documents, or train a new model on all of them.",
            field("update")
        );
        Err(Error::input(corpus.name(), problem))
    }

    /// The corpus is hashed once for each way of hashing that the batches have.
    fn each_batch<T>(
        &self,
        known: &KnownWords,
        test: impl Fn(&Batch, &Texts) -> T,
    ) -> Result<Vec<T>> {
        let mut hashed = HashMap::new();
        let tested = self.batches.iter().map(|batch| {
            let texts = match hashed.entry(batch.hashing) {
                Entry::Occupied(found) => found.into_mut(),
                Entry::Vacant(place) => place.insert(Texts::of(known, batch.hashing)?),
            };
            Ok(test(batch, texts))
        });
        tested.collect()
    }

    /// Adds the tables as the tensor `PREFIXrecord`, and returns the part for the file's description.
    pub fn add_to(&self, file: &mut ContainerWriter, prefix: &str) -> Self {
        let bits = self.batches.iter().flat_map(|batch| &batch.bits);
        file.add_owned(&format!("{prefix}record"), bits.copied());
        self.clone()
    }

    /// Completes a record from the file's description.
    pub fn read(mut self, file: &Container, prefix: &str) -> Result<Self> {
        let fingerprints = format!("{prefix}fingerprints");
        if file.has(&fingerprints) {
            return Ok(Self::of_fingerprints(file.read(&fingerprints)?));
        }
        if self.is_empty() {
            return Ok(Self::default());
        }
        let bits: Vec<u64> = file.read(&format!("{prefix}record"))?;
        let words: usize = self.batches.iter().map(Batch::words).sum();
        if words != bits.len() || self.batches.iter().any(|batch| batch.texts == 0) {
            return Err(file.damaged("its parts disagree on the training record"));
        }
        let mut bits = bits.into_iter();
        for batch in &mut self.batches {
            batch.bits = bits.by_ref().take(batch.words()).collect();
        }
        Ok(self)
    }

    /// Format 1 stored the hashes themselves. They are blurred here, so nothing can write them again.
    fn of_fingerprints(mut hashes: Vec<u64>) -> Self {
        // The highest hash is that of one text, so only its first bits serve as the limit.
        let coarse = |hash: u64| hash & !(u64::MAX.unbounded_shr(hash.leading_zeros() + 8));
        let highest = hashes.get(FORMAT_1_SAMPLE - 1).copied();
        let limit = highest.map_or(u64::MAX, coarse);
        hashes.retain(|&hash| hash <= limit);
        if hashes.len() < 2 {
            return Self::default();
        }
        Self {
            batches: vec![Batch::new(&hashes, Hashing::Sampled { limit }, true)],
            is_complete: true,
        }
    }
}
