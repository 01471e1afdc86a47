//! The likelihood and the priors' updates, from histograms of the counts.
//!
//! The histograms are integers and the rest is `f64` in a fixed order, so the results are the same
//! for every engine and any number of threads.

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Chain, Sampler};
use crate::Result;
use crate::compute::special::{digamma, ln_gamma};
use crate::models::lda::priors::{next_alpha, next_beta};
use crate::models::topic::Priors;

const FIXED_POINT_STEPS: usize = 5;

#[derive(PartialEq)]
pub(super) struct Statistics {
    words: usize,
    document_lengths: Histogram,
    /// For each topic, its counts in documents.
    in_documents: Vec<Histogram>,
    topic_totals: Histogram,
    in_words: Histogram,
}

/// The word table's part of the statistics, without the seed counts.
pub(crate) struct WordCounts {
    pub in_words: Histogram,
    pub topic_totals: Histogram,
}

impl WordCounts {
    fn of(chain: &Chain, sampler: &dyn Sampler) -> Result<Self> {
        let table = chain.without_seed_counts(sampler.word_topics()?);
        let topic_totals = table.topic_totals(chain.topics);
        Ok(Self {
            in_words: Histogram::of(table.counts.iter().map(|&count| count.into())),
            topic_totals: Histogram::of(topic_totals.iter().map(|&total| total as u64)),
        })
    }
}

impl Statistics {
    pub fn gather(chain: &Chain, sampler: &dyn Sampler) -> Result<Self> {
        let of_words = sampler
            .word_counts()?
            .map_or_else(|| WordCounts::of(chain, sampler), Ok)?;
        let own_lengths = Histogram::of(chain.bags.spans().map(|span| span.len() as u64));
        Ok(Self {
            words: chain.bags.vocabulary_size(),
            document_lengths: Histogram::summed(chain.communicator.gather_one(own_lengths)),
            in_documents: in_documents(chain, sampler)?,
            topic_totals: of_words.topic_totals,
            in_words: of_words.in_words,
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
            - self
                .topic_totals
                .rise(ln_gamma, self.words as f64 * priors.beta);
        (of_topics + of_words) / self.topic_totals.total() as f64
    }

    pub fn improve(&self, priors: &mut Priors, learns_beta: bool) {
        let topics = priors.alpha.len();
        for _ in 0..FIXED_POINT_STEPS {
            let resistance = self.document_lengths.rise(digamma, priors.alpha_sum());
            for (alpha, counts) in priors.alpha.iter_mut().zip(&self.in_documents) {
                *alpha = next_alpha(*alpha, counts.rise(digamma, *alpha), resistance, topics);
            }
            if !learns_beta {
                continue;
            }
            let beta = priors.beta;
            let resistance = self.topic_totals.rise(digamma, self.words as f64 * beta);
            priors.beta = next_beta(
                beta,
                self.in_words.rise(digamma, beta),
                resistance,
                self.words,
            );
        }
    }
}

/// The result covers the documents of all processes.
fn in_documents(chain: &Chain, sampler: &dyn Sampler) -> Result<Vec<Histogram>> {
    let own = sampler
        .in_documents()?
        .map_or_else(|| count_in_documents(chain, sampler), Ok)?;
    let mut all = Vec::from_iter(
        chain
            .communicator
            .gather_one(own)
            .into_iter()
            .map(Vec::into_iter),
    );
    Ok((0..chain.topics)
        .map(|_| Histogram::summed(all.iter_mut().filter_map(Iterator::next)))
        .collect())
}

fn count_in_documents(chain: &Chain, sampler: &dyn Sampler) -> Result<Vec<Histogram>> {
    let threads = rayon::current_num_threads();
    let mut parts = vec![vec![Tally::default(); chain.topics]; threads];
    sampler.visit_assignments(&mut |start, assignments| {
        let documents = chain.bags.documents_in(start..start + assignments.len());
        let cut = |part: usize| documents.start + documents.len() * part / threads;
        parts
            .par_iter_mut()
            .enumerate()
            .for_each(|(part, tallies)| {
                let mut counts = vec![0; chain.topics];
                for span in (cut(part)..cut(part + 1))
                    .map(|document| chain.bags.span(document..document + 1))
                {
                    let topics = &assignments[span.start - start..span.end - start];
                    topics.iter().for_each(|&k| counts[usize::from(k)] += 1);
                    let mut tally = |k: usize| tallies[k].add(std::mem::take(&mut counts[k]));
                    if topics.len() < chain.topics {
                        topics.iter().for_each(|&k| tally(usize::from(k)));
                    } else {
                        (0..chain.topics).for_each(tally);
                    }
                }
            });
    })?;
    let merged = parts
        .into_iter()
        .reduce(|a, b| a.into_iter().zip(b).map(Tally::merge).collect());
    Ok(merged.into_iter().flatten().map(Tally::finish).collect())
}

/// Counts being collected. Most are small.
#[derive(Clone, Default)]
struct Tally {
    small: [u64; 32],
    /// The times that each larger count occurs. It does not grow with the corpus, as a list would.
    large: HashMap<u64, u64>,
}

impl Tally {
    #[inline]
    fn add(&mut self, count: u64) {
        match count < self.small.len() as u64 {
            true => self.small[count as usize] += 1,
            false => *self.large.entry(count).or_default() += 1,
        }
    }

    fn merge((mut ours, theirs): (Self, Self)) -> Self {
        for (times, more) in ours.small.iter_mut().zip(theirs.small) {
            *times += more;
        }
        for (count, more) in theirs.large {
            *ours.large.entry(count).or_default() += more;
        }
        ours
    }

    fn finish(self) -> Histogram {
        let small = (0..)
            .zip(self.small)
            .skip(1)
            .filter(|&(_, times)| times > 0);
        Histogram::of_pairs(small.chain(self.large).collect())
    }
}

/// Each count above zero, in rising order, with the times that it occurs.
#[derive(PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Histogram(Vec<(u64, u64)>);

impl Histogram {
    pub(super) fn of(counts: impl Iterator<Item = u64>) -> Self {
        let mut tally = Tally::default();
        counts.for_each(|count| tally.add(count));
        tally.finish()
    }

    fn summed(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::of_pairs(parts.into_iter().flat_map(|part| part.0).collect())
    }

    /// From counts and their times, in any order and with repeats.
    pub(super) fn of_pairs(mut all: Vec<(u64, u64)>) -> Self {
        all.sort_unstable();
        let runs = all.chunk_by(|a, b| a.0 == b.0);
        Self(
            runs.map(|run| (run[0].0, run.iter().map(|entry| entry.1).sum()))
                .collect(),
        )
    }

    /// The sum of all counts.
    pub(super) fn total(&self) -> u64 {
        let products = self
            .0
            .iter()
            .map(|&(count, times)| times.saturating_mul(count));
        products.fold(0, u64::saturating_add)
    }

    /// The sum of `f(prior + count) - f(prior)` over all counts.
    fn rise(&self, f: fn(f64) -> f64, prior: f64) -> f64 {
        let base = f(prior);
        let term = |&(count, times): &(u64, u64)| times as f64 * (f(prior + count as f64) - base);
        self.0.iter().map(term).sum()
    }
}
