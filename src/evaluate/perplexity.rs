//! How well a model predicts documents: by completion, and by the variational bound.

use rayon::prelude::*;

use crate::compute::random::Shuffle;
use crate::corpus::KnownWords;
use crate::models::em::DirichletInference;
use crate::models::stm::laplace_bound;
use crate::models::topic::{Shares, TopicModel, WordTopics};
use crate::{Corpus, Engine, Error, Event, Observer, Result};

/// How well a topic model predicts half of each document from the other half.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Perplexity {
    /// The perplexity, `exp(-mean ln p)` of the scored tokens. Lower is better.
    pub value: f64,
    /// How many tokens were predicted, which is about half of the known ones.
    pub scored_tokens: u64,
    /// Tokens of words that are not in the model's vocabulary. They are left out of both halves.
    pub unknown_tokens: u64,
}

/// Perplexity by document completion: shares are inferred from a document's first, third, fifth...
/// known tokens, as `transform` does it, and the others are scored.
///
/// A document from a count file is first put in a random order, which `seed` decides.
/// Here and in the [`bound`], dropped topics still predict their own words.
pub fn perplexity(
    model: &TopicModel,
    corpus: &Corpus,
    seed: u64,
    engine: &Engine,
    observer: &dyn Observer,
) -> Result<Perplexity> {
    let model = &*model.with_dropped_topics();
    let known = model.vocabulary().known_words(corpus)?;
    let (known_tokens, scored_tokens) = count_tokens(&known);
    if scored_tokens == 0 {
        let problem = "no document has two words that the model knows, so there is no perplexity";
        return Err(Error::input(corpus.name(), problem));
    }

    let halves = Halves { known, seed };
    let topics = DocumentTopics::of(model, corpus)?;
    let mut log_likelihood = 0.0;
    let first_half = |document, words: &mut Vec<u32>| halves.fill(document, 0, words);
    model.infer(corpus, first_half, engine, observer, |batch| {
        log_likelihood += score(model, &topics, &batch, &halves);
        Ok(())
    })?;
    Ok(Perplexity {
        value: libm::exp(-log_likelihood / scored_tokens as f64),
        scored_tokens,
        unknown_tokens: corpus.token_count() as u64 - known_tokens,
    })
}

/// A lower bound on ln p(documents | topics, alpha) for each known token. pLSI has none. For a CTM or an
/// STM it is Laplace's approximation, which R's stm calls the bound, though it need not be below.
///
/// The topics are taken as given, so the bound does not depend on how many documents there are.
pub fn bound(
    model: &TopicModel,
    corpus: &Corpus,
    engine: &Engine,
    observer: &dyn Observer,
) -> Result<Option<f64>> {
    let model = &*model.with_dropped_topics();
    if model.priors().is_none() && model.logistic_normal().is_none() {
        return Ok(None);
    }
    let known = model.vocabulary().known_words(corpus)?;
    let (tokens, _) = count_tokens(&known);
    if tokens == 0 {
        let problem = "no document has a word that the model knows";
        return Err(Error::input(corpus.name(), problem));
    }
    if model.priors().is_none() {
        return Ok(Some(
            laplace_bound(model, corpus, engine, observer)? / tokens as f64,
        ));
    }
    let total = corpus.document_count();
    let mut topics = DirichletInference::start(model, corpus, engine, observer)?;
    let mut bound = 0.0;
    for documents in model.batches(corpus) {
        let done = documents.end;
        bound += topics.bound(documents.clone(), known.counts(documents))?;
        observer.report(Event::Inferred { done, total })?;
    }
    Ok(Some(bound / tokens as f64))
}

/// The known tokens, and those of them that completion scores.
pub(super) fn count_tokens(known: &KnownWords) -> (u64, u64) {
    let lengths = (0..known.corpus.document_count()).map(|document| known.length(document) as u64);
    lengths.fold((0, 0), |(all, scored), length| {
        (all + length, scored + length / 2)
    })
}

struct Halves<'a> {
    known: KnownWords<'a>,
    seed: u64,
}

impl Halves<'_> {
    /// `half` is 0 or 1.
    fn fill(&self, document: usize, half: usize, words: &mut Vec<u32>) {
        if self.known.corpus.has_word_order() {
            return words.extend(self.known.of(document).skip(half).step_by(2));
        }
        // Taking turns along sorted counts would give each half every repeated word.
        let all: Vec<u32> = self.known.of(document).collect();
        let content = all.iter().fold(0u32, |sum, &word| sum.wrapping_add(word));
        let order = Shuffle::new(all.len(), self.seed, content);
        words.extend((half..all.len()).step_by(2).map(|at| all[order.at(at)]));
    }
}

/// The topics that score each document: those of its own period or group, where they vary and that is known.
struct DocumentTopics<'a> {
    /// The counts and their totals.
    tables: Vec<(&'a WordTopics, Vec<f64>)>,
    places: Option<Vec<u32>>,
}

impl<'a> DocumentTopics<'a> {
    fn of(model: &'a TopicModel, corpus: &Corpus) -> Result<Self> {
        let places = model.variant_of_each(corpus)?;
        let table = |counts: &'a WordTopics| (counts, counts.topic_totals(model.topic_count()));
        let tables = match places.iter().flatten().max() {
            Some(&last) => (0..=last as usize)
                .map(|place| table(model.counts_in(Some(place))))
                .collect(),
            None => vec![table(model.counts())],
        };
        Ok(Self { tables, places })
    }

    fn of_document(&self, document: usize) -> &(&'a WordTopics, Vec<f64>) {
        &self.tables[self
            .places
            .as_ref()
            .map_or(0, |places| places[document] as usize)]
    }
}

/// The log-likelihood of the batch's second halves.
fn score(model: &TopicModel, topics: &DocumentTopics, batch: &Shares, halves: &Halves) -> f64 {
    let beta = model.family().scoring_beta();
    let all_betas = beta * model.vocabulary().len() as f64;
    let of_document = |(row, document): (usize, usize)| {
        let (table, totals) = topics.of_document(document);
        let shares = batch.shares.row(row);
        let sum: f64 = shares.iter().map(|&share| f64::from(share)).sum();
        let per_count =
            |(&share, total): (&f32, &f64)| f64::from(share) / sum / (total + all_betas);
        let per_count: Vec<f64> = shares.iter().zip(totals).map(per_count).collect();
        let smoothing = beta * per_count.iter().sum::<f64>();
        let mut words = Vec::new();
        halves.fill(document, 1, &mut words);
        let logs = words.iter().map(|&word| {
            let counts = table.row(word as usize);
            libm::log(smoothing + counts.map(|(k, n)| n * per_count[k]).sum::<f64>())
        });
        logs.sum::<f64>()
    };
    let documents = batch.documents.clone().into_par_iter().enumerate();
    documents
        .map(of_document)
        .collect::<Vec<f64>>()
        .iter()
        .sum()
}
