//! The sampler against the mathematics. tests/suite/ compares the engines through the public API.

use std::collections::BTreeMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::reference::Token;
use super::statistics::Statistics;
use super::weights::Smoothing;
use super::*;
use crate::compute::gpu::GpuOptions;

const WORDS: usize = 5000;

/// The counts around one token, which is in topic 0 and is included in the first two.
struct State {
    of_word: Vec<i32>,
    totals: Vec<i32>,
    others_in_document: Vec<i32>,
    priors: Priors,
}

impl State {
    /// About `listed` of the word's topics are above zero, with counts up to `largest`.
    fn random(topics: usize, listed: usize, largest: f64, beta: f64, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut counts = |above_zero: usize, largest: f64| -> Vec<i32> {
            let count = |_| match random.random_range(0..topics) < above_zero {
                true => largest.powf(random.random()) as i32,
                false => 0,
            };
            (0..topics).map(count).collect()
        };
        let mut of_word = counts(listed, largest);
        let others_in_document = counts(8, 30.0);
        of_word[0] += 1;
        let others = counts(topics - 1, 1e4);
        let totals = (0..topics).map(|k| of_word[k] + others_in_document[k] + others[k]);
        let alpha = (0..topics).map(|k| (1 + k % 5) as f64 * 2.0 / topics as f64);
        Self {
            totals: totals.collect(),
            of_word,
            others_in_document,
            priors: Priors {
                alpha: alpha.collect(),
                beta,
            },
        }
    }

    /// The textbook conditional, in double precision.
    fn conditional(&self) -> Vec<f64> {
        let beta = self.priors.beta;
        let weight = |k: usize| {
            let itself = i32::from(k == 0);
            (f64::from(self.of_word[k] - itself) + beta)
                * (f64::from(self.others_in_document[k]) + self.priors.alpha[k])
                / (f64::from(self.totals[k] - itself) + WORDS as f64 * beta)
        };
        let sum: f64 = (0..self.totals.len()).map(weight).sum();
        (0..self.totals.len()).map(|k| weight(k) / sum).collect()
    }

    fn frequencies(&self, draws: u32) -> Vec<f64> {
        let smoothing = Smoothing::new(&self.priors, WORDS);
        let terms = self.priors.alpha.iter().zip(&self.totals);
        let terms: Vec<_> = terms
            .map(|(&alpha, &n)| smoothing.terms(alpha, n.into()))
            .collect();
        let token = Token {
            own: 0,
            of_word: &self.of_word,
            others_in_document: &self.others_in_document,
            document_len: 1 + self.others_in_document.iter().sum::<i32>() as usize,
            smoothing,
            terms: &terms,
        };
        let mut frequencies = vec![0.0; terms.len()];
        for random in (0..draws).map(|position| Stream::new(3, 1).at(position)) {
            let is_sparse = terms.len() > MAX_DENSE_TOPICS;
            frequencies[if is_sparse {
                token.draw_sparse(random).topic
            } else {
                token.draw_dense(random).topic
            }] += 1.0;
        }
        frequencies
    }
}

/// Pearson's statistic in standard deviations, with rare topics pooled into cells of 20 draws.
fn chi_square_deviations(found: &[f64], probabilities: &[f64]) -> f64 {
    let draws: f64 = found.iter().sum();
    let mut order: Vec<usize> = (0..found.len()).collect();
    order.sort_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b]));
    let mut statistic = 0.0;
    let mut cells = 0.0f64;
    let mut seen = 0.0;
    let mut expected = 0.0;
    for topic in order {
        (seen, expected) = (seen + found[topic], expected + draws * probabilities[topic]);
        if expected >= 20.0 {
            statistic += (seen - expected) * (seen - expected) / expected;
            (cells, seen, expected) = (cells + 1.0, 0.0, 0.0);
        }
    }
    (statistic - (cells - 1.0)) / (2.0 * cells).sqrt()
}

#[test]
fn a_draws_frequencies_match_the_float64_conditional() {
    let cases = [
        (2, 2, 5.0, 0.01),
        (7, 0, 1.0, 0.01),
        (100, 10, 50.0, 0.01),
        (256, 200, 1e5, 1e-6),
        // Sparse: a word seen once, a usual word, heavy smoothing, and a list that is scaled twice.
        (257, 0, 1.0, 0.01),
        (1000, 30, 20.0, 0.01),
        (1000, 30, 20.0, 1.0),
        (4096, 3000, 1e5, 0.01),
    ];
    for (seed, (topics, listed, largest, beta)) in cases.into_iter().enumerate() {
        let state = State::random(topics, listed, largest, beta, seed as u64);
        let frequencies = state.frequencies(if topics > 1000 { 30_000 } else { 200_000 });
        let deviations = chi_square_deviations(&frequencies, &state.conditional());
        assert!(deviations < 4.0, "{topics} topics: {deviations}");
    }
}

#[test]
fn the_frequency_test_notices_a_token_that_is_not_left_out() {
    let mut state = State::random(100, 10, 5.0, 0.01, 1);
    state.others_in_document[0] += 1;
    let conditional = state.conditional();
    state.of_word[0] += 1;
    assert!(chi_square_deviations(&state.frequencies(200_000), &conditional) > 10.0);
}

fn even_priors(topics: usize) -> Priors {
    Priors {
        alpha: vec![0.1; topics],
        beta: 0.05,
    }
}

#[test]
fn counts_equal_the_assignments_after_every_sweep_on_every_engine() {
    let bags = Bags::scattered(30, 1500, 200).unwrap();
    let gpu = crate::skip::without_gpu(Gpu::open(0, GpuOptions::default())).map(Arc::new);
    for topics in [1, 19, 300] {
        let chain = &Chain::new(&bags, topics, 1).unwrap();
        let samplers = [chain.on_reference(), chain.on_cpu(SimdLevel::best())];
        for sampler in samplers
            .into_iter()
            .chain(gpu.iter().map(|gpu| chain.on_gpu(gpu)))
        {
            let mut sampler = sampler.unwrap();
            for sweep in 1..=6 {
                let mut recount = BTreeMap::new();
                for (&word, topic) in bags
                    .words
                    .iter()
                    .zip(sampler.assignments(bags.words.len()).unwrap().to_vec())
                {
                    *recount
                        .entry((word as usize, usize::from(topic)))
                        .or_insert(0) += 1;
                }
                let table = sampler.word_topics().unwrap();
                let rows = (0..200).flat_map(|w| table.row(w).map(move |(k, n)| ((w, k), n)));
                assert_eq!(Vec::from_iter(rows), Vec::from_iter(recount));
                sampler
                    .sweep(chain.stream(sweep), &even_priors(topics))
                    .unwrap();
            }
        }
    }
}

/// Floats alone would pick a neighbouring topic a few times in a million draws.
#[test]
fn the_cpu_kernels_make_the_references_draws_under_any_priors() {
    for (topics, words, alpha, beta) in [
        (100, 2000, 0.1, 0.01),
        (256, 2000, 0.01, 1e-4),
        (250, 2000, 1e4, 1e4),
        (128, 2000, 1e-6, 1e-6),
        (17, 2000, 1e-6, 1e4),
        // Sparse: lists of every length, lists that are scaled twice, and draws in the lump.
        (300, 2000, 0.1, 0.01),
        (600, 100, 1e-6, 1e-6),
        (257, 2000, 1e4, 1e4),
    ] {
        let documents = if topics > MAX_DENSE_TOPICS { 150 } else { 500 };
        let bags = Bags::scattered(documents, 600, words).unwrap();
        let chain = &Chain::new(&bags, topics, 1).unwrap();
        let alpha = vec![alpha; topics];
        let priors = Priors { alpha, beta };
        let draws = |sampler: Result<Box<dyn Sampler + '_>>| {
            let mut sampler = sampler.unwrap();
            (1..=4).for_each(|sweep| sampler.sweep(chain.stream(sweep), &priors).unwrap());
            sampler.assignments(bags.words.len()).unwrap().to_vec()
        };
        let truth = draws(chain.on_reference());
        for level in SimdLevel::available() {
            assert!(
                draws(chain.on_cpu(level)) == truth,
                "{topics} topics, {level}"
            );
        }
    }
}

#[test]
fn a_sweep_visits_each_token_once_and_only_shared_documents_twice_in_a_slice() {
    let bags = Bags::scattered(50, 40_000, 10).unwrap();
    for topics in [100, 10_000] {
        let schedule = Schedule::new(&bags, topics);
        let mut visits = vec![0; bags.words.len()];
        for slice in &schedule.slices {
            let alone = slice.iter().filter(|piece| {
                piece
                    .row()
                    .is_none_or(|row| !schedule.stored[row].is_shared)
            });
            let mut documents: Vec<usize> = alone.map(|piece| piece.document().start).collect();
            documents.sort_unstable();
            assert!(documents.windows(2).all(|pair| pair[0] < pair[1]));
            slice
                .iter()
                .flat_map(|piece| piece.tokens())
                .for_each(|at| visits[at] += 1);
        }
        assert!(visits.iter().all(|&times| times == 1));
    }
}

#[test]
fn a_sweeps_serial_chain_is_4096_draws_however_long_the_documents() {
    let schedule = Schedule::new(&Bags::scattered(50, 40_000, 10).unwrap(), 30_000);
    let longest = |slice: &Vec<_>| {
        slice
            .iter()
            .map(|&piece| schedule::Piece::tokens(piece).len())
            .max()
            .unwrap()
    };
    assert!(schedule.slices.iter().map(longest).sum::<usize>() <= 4096);
}

/// ln p(words, topics) by the chain rule: each token predicted from those before it.
fn sequential_log_likelihood(bags: &Bags, assignments: &[u16], priors: &Priors) -> f64 {
    let topics = priors.alpha.len();
    let words = bags.vocabulary_size();
    let mut of_word = vec![0.0; words * topics];
    let mut totals = vec![0.0; topics];
    let mut sum = 0.0;
    for span in bags.spans() {
        let mut in_document = vec![0.0; topics];
        for (seen, at) in span.enumerate() {
            let k = usize::from(assignments[at]);
            let cell = bags.words[at] as usize * topics;
            sum += ((in_document[k] + priors.alpha[k]) / (seen as f64 + priors.alpha_sum())).ln();
            sum +=
                ((of_word[cell + k] + priors.beta) / (totals[k] + words as f64 * priors.beta)).ln();
            for count in [&mut in_document[k], &mut of_word[cell + k], &mut totals[k]] {
                *count += 1.0;
            }
        }
    }
    sum
}

#[test]
fn the_likelihood_follows_the_chain_rule_and_learned_priors_maximise_it() {
    let bags = Bags::scattered(60, 400, 80).unwrap();
    let chain = &Chain::new(&bags, 5, 1).unwrap();
    let mut sampler = chain.on_cpu(SimdLevel::best()).unwrap();
    let mut priors = even_priors(5);
    (1..=40).for_each(|sweep| sampler.sweep(chain.stream(sweep), &priors).unwrap());
    let assignments = sampler.assignments(bags.words.len()).unwrap().to_vec();
    let statistics = Statistics::gather(chain, &*sampler).unwrap();
    let truth = sequential_log_likelihood(&bags, &assignments, &priors);
    assert!((statistics.log_likelihood(&priors) * bags.words.len() as f64 - truth).abs() < 1e-6);

    // Beta may fall to its best value, but may not rise far.
    priors.beta = 20.0;
    (0..400).for_each(|_| statistics.improve(&mut priors, true));
    let posterior = |priors: &Priors| {
        let of_priors: f64 = priors
            .alpha
            .iter()
            .map(|alpha| alpha.ln() / 5.0 - alpha)
            .sum();
        sequential_log_likelihood(&bags, &assignments, priors) + of_priors
    };
    for index in 0..=5 {
        for factor in [0.99, 1.01] {
            let mut nudged = priors.clone();
            *nudged.alpha.get_mut(index).unwrap_or(&mut nudged.beta) *= factor;
            assert!(
                posterior(&nudged) < posterior(&priors),
                "{index} x {factor}"
            );
        }
    }
}
