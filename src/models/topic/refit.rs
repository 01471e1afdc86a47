//! A topic model's counts as they would be had some documents been left out of training, or put in.
//!
//! Taking a document's counts away is not enough, since it has also drawn other documents' words
//! into its topics. A sampler forgets that if it goes on for a while. EM does not, so for its models
//! this is only a first correction.

use rayon::prelude::*;

use super::open_counts::{Bag, OpenCounts};
use super::{Method, SampleSums, TopicModel, TopicVariants, WordTopics, is_in_mean};
use crate::compute::random::Stream;
use crate::{Corpus, Engine, Result, Silent};

const SWEEPS: u32 = 100;
/// One document sways a model less the larger its corpus is, so the work is bounded.
const MAX_SAMPLED_TOKENS: usize = 1_000_000;

pub(crate) struct Refit<'a> {
    model: &'a TopicModel,
    /// One for each document of the reference.
    bags: Vec<Bag>,
    /// Whether the model was trained on the reference, so that a fold leaves and does not join.
    is_trained: bool,
    /// A shorter document takes no part in training.
    min_tokens: usize,
    /// None where only the fold's own counts change.
    sample: Option<Sample>,
}

/// One in `stride` training documents is sampled again, and the counts of the rest stay as they are.
struct Sample {
    /// Those from outside the reference.
    others: Vec<Bag>,
    stride: usize,
}

impl<'a> Refit<'a> {
    /// `trained` is the model's training corpus, if that is at hand.
    pub fn new(
        model: &'a TopicModel,
        reference: &Corpus,
        is_trained: bool,
        trained: Option<&Corpus>,
        engine: &Engine,
    ) -> Result<Self> {
        let min_tokens = model.min_tokens();
        let sample = || -> Result<Sample> {
            let trained = trained.unwrap_or(reference);
            let known = model.vocabulary.known_words(trained)?.at_least(min_tokens);
            let lengths = known.lengths();
            let tokens: usize = lengths.iter().sum();
            let stride = tokens.div_ceil(MAX_SAMPLED_TOKENS).max(1);
            let places = trained.places_in(reference)?;
            let others = (0..places.len()).filter(|&at| places[at].is_none() && lengths[at] > 0);
            let others = trained.subset(&Vec::from_iter(others.step_by(stride)))?;
            let others = bags(model, &others, engine)?;
            Ok(Sample { others, stride })
        };
        let is_gibbs = model.training.method == Some(Method::Gibbs);
        Ok(Self {
            model,
            bags: bags(model, reference, engine)?,
            is_trained,
            min_tokens,
            sample: is_gibbs.then(sample).transpose()?,
        })
    }

    /// About the memory that one call of [`changing`](Self::changing) takes.
    pub fn bytes(&self) -> usize {
        /// The new table, the open counts, and a sampler's sums.
        const TABLES: usize = 4;
        let counts = &self.model.counts;
        let table = size_of_val(&counts.offsets[..])
            + size_of_val(&counts.topics[..])
            + size_of_val(&counts.counts[..]);
        // Each variant gets a cell wherever the whole corpus has one.
        let variants = self.model.variants().map_or(0, |all| all.counts.len());
        (TABLES + variants) * table
    }

    /// The model with these documents of the reference on the other side of its training.
    pub fn changing(&self, fold: &[usize]) -> TopicModel {
        let sample = self.sample.as_ref();
        let mut counts = OpenCounts::of(self.model);
        let mut chain = Vec::new();
        let bags = self.bags.iter().enumerate();
        for (document, bag) in bags.filter(|(_, bag)| bag.words.len() >= self.min_tokens) {
            let is_sampled = sample.is_some_and(|sample| document % sample.stride == 0);
            match (self.is_trained, fold.binary_search(&document).is_ok()) {
                (true, true) => drop(counts.take(bag)),
                (true, false) if is_sampled => chain.push((bag, counts.take(bag))),
                (false, true) => chain.push((bag, counts.likeliest(bag))),
                _ => {}
            }
        }
        let others = sample.into_iter().flat_map(|sample| &sample.others);
        chain.extend(others.map(|bag| (bag, counts.take(bag))));
        for (bag, topics) in &chain {
            let tokens = bag.words.iter().zip(topics);
            tokens.for_each(|(&word, &topic)| counts.add(word, topic, 1.0));
        }
        let Some(priors) = self.model.priors().filter(|_| sample.is_some()) else {
            return self.with_variants_following(counts.table());
        };
        let training = &self.model.training;
        let mut sums = SampleSums::new();
        counts.add_seed_counts(&training.seed_counts, 1.0);
        for sweep in 1..=SWEEPS {
            let stream = Stream::new(training.seed, sweep - 1);
            let mut uniform = (0..).map(|at| f64::from(stream.at(at)) / 2f64.powi(32));
            for (bag, topics) in &mut chain {
                counts.sample(&bag.words, &priors.alpha, topics, &mut uniform);
            }
            // The refit must place new text as the model does, so it is a mean if that is one.
            let is_mean = training.averaged_samples.is_some();
            if sweep == SWEEPS || (is_mean && is_in_mean(sweep, SWEEPS)) {
                counts.add_seed_counts(&training.seed_counts, -1.0);
                sums.add(counts.table());
                counts.add_seed_counts(&training.seed_counts, 1.0);
            }
        }
        self.model.with_counts(sums.mean())
    }

    /// The model with these counts. Inference reads a document's own variant, so those change too.
    fn with_variants_following(&self, counts: WordTopics) -> TopicModel {
        let mut changed = self.model.with_counts(counts);
        let family = self.model.variants().and_then(|variants| {
            let follow = |(name, counts): &(String, WordTopics)| {
                (name.clone(), following(counts, self.model, &changed))
            };
            changed.family.with_variants(TopicVariants {
                column: variants.column.clone(),
                counts: variants.counts.par_iter().map(follow).collect(),
            })
        });
        if let Some(family) = family {
            changed.family = family;
        }
        changed
    }

    /// The words of each reference document that such a model would know. One that only the fold
    /// made frequent enough would not have been in the vocabulary.
    pub fn known_words(&self, fold: &[usize]) -> Vec<Vec<u32>> {
        let mut documents = self.model.vocabulary.document_counts().to_vec();
        let least = documents.iter().copied().min().unwrap_or(0);
        for &document in fold.iter().filter(|_| self.is_trained) {
            for same in self.bags[document].words.chunk_by(u32::eq) {
                let count = &mut documents[same[0] as usize];
                *count = count.saturating_sub(1);
            }
        }
        let is_known = |word: &u32| documents[*word as usize] >= least;
        let known = |bag: &Bag| bag.words.iter().copied().filter(is_known).collect();
        self.bags.par_iter().map(known).collect()
    }
}

/// A variant of `before` as one of `after`. Each count, and each topic's total, keeps its ratio to
/// that of the whole corpus.
fn following(variant: &WordTopics, before: &TopicModel, after: &TopicModel) -> WordTopics {
    let topics = before.topic_count();
    let beta = before.beta();
    let dense = |table: &WordTopics, word| {
        let mut row = vec![0.0; topics];
        table
            .row(word)
            .for_each(|(topic, count)| row[topic] = count);
        row
    };
    let mut changed = WordTopics::new();
    for word in 0..variant.word_count() {
        let own = dense(variant, word);
        let common = dense(&before.counts, word);
        changed.push_word(after.counts.row(word).map(|(topic, count)| {
            let lift = (own[topic] + beta) / (common[topic] + beta);
            (topic, own[topic] + lift * (count - common[topic]))
        }));
    }
    let mut factors = variant.topic_totals(topics);
    for (topic, total) in changed.topic_totals(topics).into_iter().enumerate() {
        factors[topic] *=
            (after.topic_totals[topic] + beta) / (before.topic_totals[topic] + beta) / total;
    }
    for (count, &topic) in changed.counts.iter_mut().zip(&changed.topics) {
        *count *= factors[usize::from(topic)];
    }
    changed
}

fn bags(model: &TopicModel, corpus: &Corpus, engine: &Engine) -> Result<Vec<Bag>> {
    let known = model.vocabulary.known_words(corpus)?;
    let all = model.transform(corpus, engine, &Silent)?;
    let bag = |document| {
        let mut words = Vec::from_iter(known.of(document));
        words.sort_unstable();
        let shares = all.shares.row(document).to_vec();
        Bag { words, shares }
    };
    Ok(all.documents.clone().map(bag).collect())
}
