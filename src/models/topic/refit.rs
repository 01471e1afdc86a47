//! A topic model as it would be had some documents been left out of its training, or put in.
//!
//! Taking a document's counts away is not enough, since it has also drawn other documents' words
//! into its topics. A sampler forgets that if it goes on for a while. EM does not, and starts anew.

use rayon::prelude::*;

use super::open_counts::{Bag, OpenCounts};
use super::{Method, TopicModel, TopicParams};
use crate::compute::random::Stream;
use crate::train::Run;
use crate::{Corpus, Engine, Result, Silent};

const SWEEPS: u32 = 100;
/// One document sways a model less the larger its corpus is, so the work is bounded.
const MOST_SAMPLED_TOKENS: usize = 1_000_000;
const MOST_RETRAINED_TOKENS: u64 = 5_000_000;
/// With less of the training text at hand, a new model would not be like the old one.
const LEAST_PART_TO_RETRAIN: f64 = 0.8;

pub(crate) struct Refit<'a> {
    model: &'a TopicModel,
    reference: &'a Corpus,
    bags: Vec<Bag>,
    /// Whether the model was trained on the reference, so that a fold leaves and does not join.
    is_trained: bool,
    /// Those of the reference that took part in training. Short ones may not have.
    members: Vec<usize>,
    way: Way,
}

/// Each holds training documents from outside the reference.
enum Way {
    /// One in `stride` documents is sampled again, and the counts of the rest stay as they are.
    Sample {
        others: Vec<Bag>,
        stride: usize,
    },
    Retrain {
        others: Box<Corpus>,
    },
    /// Only the fold's own counts change.
    Recount,
}

impl<'a> Refit<'a> {
    /// `trained` holds training documents, and may hold others.
    pub fn new(
        model: &'a TopicModel,
        (reference, is_trained): (&'a Corpus, bool),
        trained: &Corpus,
        engine: &Engine,
    ) -> Result<Self> {
        let (known, training) = (model.vocabulary.known_words(trained)?, &model.training);
        let places = trained.places_in(reference)?;
        let mut others = training.fingerprints.likely_among(&known);
        let tokens: usize = others.iter().map(|&document| known.length(document)).sum();
        others.retain(|&document| places[document].is_none());
        let can_retrain = training.tokens <= MOST_RETRAINED_TOKENS
            && tokens as f64 >= LEAST_PART_TO_RETRAIN * training.tokens as f64;
        // Documents that join settled topics never fit them as well as those that shaped them.
        let way = if training.method == Some(Method::Gibbs) && (is_trained || !can_retrain) {
            let stride = tokens.div_ceil(MOST_SAMPLED_TOKENS).max(1);
            let others = Vec::from_iter(others.into_iter().step_by(stride));
            let others = bags(model, &trained.subset(&others)?, engine)?;
            Way::Sample { others, stride }
        } else if can_retrain {
            let others = Box::new(trained.subset(&others)?);
            Way::Retrain { others }
        } else {
            Way::Recount
        };
        Ok(Self {
            model,
            reference,
            bags: bags(model, reference, engine)?,
            is_trained,
            members: training
                .fingerprints
                .likely_among(&model.vocabulary.known_words(reference)?),
            way,
        })
    }

    /// Training uses every thread by itself.
    pub fn folds_at_once(&self) -> usize {
        match self.way {
            Way::Retrain { .. } => 1,
            _ => rayon::current_num_threads(),
        }
    }

    /// The model with these documents of the reference on the other side of its training.
    pub fn changing(&self, fold: &[usize], engine: &Engine) -> Result<TopicModel> {
        let (others, stride) = match &self.way {
            Way::Retrain { others } => return self.retrain(others, fold, engine),
            Way::Sample { others, stride } => (&others[..], Some(*stride)),
            Way::Recount => (&[][..], None),
        };
        let (mut counts, mut chain) = (OpenCounts::of(self.model), Vec::new());
        for (document, bag) in self.bags.iter().enumerate() {
            let is_sampled = stride.is_some_and(|stride| document % stride == 0);
            match self.places(document, fold) {
                (true, false) => drop(counts.take(bag)),
                (true, true) if is_sampled => chain.push((bag, counts.take(bag))),
                (false, true) => chain.push((bag, counts.likeliest(bag))),
                _ => {}
            }
        }
        chain.extend(others.iter().map(|bag| (bag, counts.take(bag))));
        for (bag, topics) in &chain {
            let tokens = bag.words.iter().zip(topics);
            tokens.for_each(|(&word, &topic)| counts.add(word, topic, 1.0));
        }
        if let Some(priors) = self.model.priors().filter(|_| stride.is_some()) {
            counts.add_pins(&self.model.training.pins, 1.0);
            for sweep in 0..SWEEPS {
                let stream = Stream::new(self.model.training.seed, sweep);
                let mut uniform = (0..).map(|at| f64::from(stream.at(at)) / 2f64.powi(32));
                for (bag, topics) in &mut chain {
                    counts.sample(&bag.words, &priors.alpha, topics, &mut uniform);
                }
            }
            counts.add_pins(&self.model.training.pins, -1.0);
        }
        Ok(counts.into_model(self.model))
    }

    /// Whether a reference document is in the model's training, and whether in the new one's.
    fn places(&self, document: usize, fold: &[usize]) -> (bool, bool) {
        let was_in = self.members.binary_search(&document).is_ok();
        let is_in_fold = fold.binary_search(&document).is_ok();
        (was_in, if is_in_fold { !self.is_trained } else { was_in })
    }

    fn retrain(&self, others: &Corpus, fold: &[usize], engine: &Engine) -> Result<TopicModel> {
        let is_in = |&document: &usize| self.places(document, fold).1;
        let kept = Vec::from_iter((0..self.bags.len()).filter(is_in));
        let corpus = Corpus::joined(&[&self.reference.subset(&kept)?, others])?;
        let vocabulary = &self.model.vocabulary;
        let run = Run::new(engine, &Silent);
        match self.model.params() {
            TopicParams::Plsi(params) => params.fit_in(&corpus, vocabulary, &run),
            TopicParams::Lda(params) => {
                params.fit_pinned(&corpus, vocabulary, &self.model.training.pins, &run)
            }
        }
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
