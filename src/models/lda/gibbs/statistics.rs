//! The likelihood and the priors' updates, from histograms of the counts.
//!
//! The histograms are integers and the rest is `f64` in a fixed order, so the results are the same
//! for every engine and any number of threads.

use rayon::prelude::*;

use super::{Chain, Sampler};
use crate::Result;
use crate::compute::special::{digamma, ln_gamma};
use crate::models::lda::gibbs::WordTopics;
use crate::models::lda::priors::{next_alpha, next_beta};
use crate::models::topic::Priors;

const FIXED_POINT_STEPS: usize = 5;

pub(super) struct Statistics {
    pub word_topics: WordTopics,
    document_lengths: Histogram,
    /// For each topic, its counts in documents.
    in_documents: Vec<Histogram>,
    topic_totals: Histogram,
    in_words: Histogram,
}

impl Statistics {
    pub fn gather(chain: &Chain, sampler: &dyn Sampler) -> Result<Self> {
        let word_topics = sampler.word_topics()?;
        let topic_totals = word_topics.topic_totals(chain.topics);
        Ok(Self {
            document_lengths: Histogram::of(chain.bags.filled_spans().map(|s| s.len() as u32)),
            in_documents: count_in_documents(chain, &sampler.assignments()?),
            topic_totals: Histogram::of(topic_totals.iter().map(|&total| total as u32)),
            in_words: Histogram::of(word_topics.counts.iter().copied()),
            word_topics,
        })
    }

    /// ln p(words, topics | priors), for each token.
    pub fn log_likelihood(&self, priors: &Priors) -> f64 {
        let topics = self.in_documents.iter().zip(&priors.alpha);
        let of_topics = topics
            .map(|(counts, &alpha)| counts.rise(ln_gamma, alpha))
            .sum::<f64>()
            - self.document_lengths.rise(ln_gamma, priors.alpha_sum());
        let of_words = self.in_words.rise(ln_gamma, priors.beta)
            - self.topic_totals.rise(ln_gamma, self.words() * priors.beta);
        (of_topics + of_words) / self.topic_totals.rise(|count| count, 0.0)
    }

    pub fn improve(&self, priors: &mut Priors) {
        let (topics, words) = (priors.alpha.len(), self.word_topics.word_count());
        for _ in 0..FIXED_POINT_STEPS {
            let resistance = self.document_lengths.rise(digamma, priors.alpha_sum());
            for (alpha, counts) in priors.alpha.iter_mut().zip(&self.in_documents) {
                *alpha = next_alpha(*alpha, counts.rise(digamma, *alpha), resistance, topics);
            }
            let beta = priors.beta;
            let resistance = self.topic_totals.rise(digamma, self.words() * beta);
            priors.beta = next_beta(beta, self.in_words.rise(digamma, beta), resistance, words);
        }
    }

    fn words(&self) -> f64 {
        self.word_topics.word_count() as f64
    }
}

fn count_in_documents(chain: &Chain, assignments: &[u16]) -> Vec<Histogram> {
    let documents = chain.bags.document_count();
    let empty = || vec![Tally::default(); chain.topics];
    let threads = rayon::current_num_threads();
    let parts = (0..threads).into_par_iter().map(|part| {
        let (mut tallies, mut counts) = (empty(), vec![0; chain.topics]);
        for document in documents * part / threads..documents * (part + 1) / threads {
            let topics = &assignments[chain.bags.span(document)];
            topics.iter().for_each(|&k| counts[usize::from(k)] += 1);
            let mut tally = |k: usize| tallies[k].add(std::mem::take(&mut counts[k]));
            if topics.len() < chain.topics {
                topics.iter().for_each(|&k| tally(usize::from(k)));
            } else {
                (0..chain.topics).for_each(tally);
            }
        }
        tallies
    });
    let merged = parts.reduce_with(|a, b| a.into_iter().zip(b).map(Tally::merge).collect());
    let tallies = merged.unwrap_or_else(empty);
    tallies.into_iter().map(Tally::finish).collect()
}

/// Counts being collected. Most are small.
#[derive(Clone, Default)]
struct Tally {
    small: [u64; 32],
    large: Vec<u32>,
}

impl Tally {
    #[inline]
    fn add(&mut self, count: u32) {
        match self.small.get_mut(count as usize) {
            Some(times) => *times += 1,
            None => self.large.push(count),
        }
    }

    fn merge((mut ours, theirs): (Self, Self)) -> Self {
        for (times, more) in ours.small.iter_mut().zip(theirs.small) {
            *times += more;
        }
        ours.large.extend(theirs.large);
        ours
    }

    fn finish(mut self) -> Histogram {
        self.large.sort_unstable();
        let small = (0..)
            .zip(self.small)
            .skip(1)
            .filter(|&(_, times)| times > 0);
        let large = self.large.chunk_by(u32::eq);
        Histogram(
            small
                .chain(large.map(|run| (run[0], run.len() as u64)))
                .collect(),
        )
    }
}

/// Each count above zero, in rising order, with the times that it occurs.
struct Histogram(Vec<(u32, u64)>);

impl Histogram {
    fn of(counts: impl Iterator<Item = u32>) -> Self {
        let mut tally = Tally::default();
        counts.for_each(|count| tally.add(count));
        tally.finish()
    }

    /// The sum of `f(prior + count) - f(prior)` over all counts.
    fn rise(&self, f: fn(f64) -> f64, prior: f64) -> f64 {
        let base = f(prior);
        let term =
            |&(count, times): &(u32, u64)| times as f64 * (f(prior + f64::from(count)) - base);
        self.0.iter().map(term).sum()
    }
}
