//! The search's parts against their definitions, and a search that sees only a part of the corpus.

use super::gains::Judge;
use super::sample::Sample;
use super::splitting::Split;
use super::topic::Topic;
use super::training::counts_of;
use super::{Draws, HdpParams, Purpose};
use crate::compute::communicator::Alone;
use crate::corpus::VocabularyOptions;
use crate::diagnostics::Planted;
use crate::models::lda::gibbs::Snapshot;
use crate::store::Spill;
use crate::train::Run;
use crate::{Corpus, Engine, Silent, Vocabulary};

const BETA: f64 = 0.05;
const ALPHA: [f64; 3] = [0.2, 0.5, 0.1];

fn planted(documents: usize, mean_tokens: usize) -> (Corpus, Vocabulary) {
    let planted = Planted {
        documents,
        mean_tokens,
        topics: 4,
        words: 80,
        seed: 9,
    };
    let corpus = planted.large_corpus();
    let options = VocabularyOptions {
        keep_all: true,
        ..Default::default()
    };
    let vocabulary = Vocabulary::build(&corpus, &options).unwrap();
    (corpus, vocabulary)
}

/// Dense counts of words and of documents, by topic.
struct Dense {
    words: Vec<Vec<f64>>,
    documents: Vec<Vec<f64>>,
}

impl Dense {
    fn new(sample: &Sample, assignments: &[u16], topics: usize) -> Self {
        let bags = sample.bags();
        let mut words = vec![vec![0.0; bags.vocabulary_size()]; topics];
        let mut documents = vec![vec![0.0; bags.origins.len()]; topics];
        for (document, span) in bags.spans().enumerate() {
            for at in span {
                words[usize::from(assignments[at])][bags.words[at] as usize] += 1.0;
                documents[usize::from(assignments[at])][document] += 1.0;
            }
        }
        Self { words, documents }
    }

    fn tokens(&self, topic: usize) -> f64 {
        self.words[topic].iter().sum()
    }

    /// The better of the two gains over a model whose shares `change` has altered.
    fn gain(&self, sample: &Sample, alpha: &[f64], change: impl Fn(&mut [f64])) -> f64 {
        let beta_sum = BETA * self.words[0].len() as f64;
        let mut gains = [0.0; 2];
        for (document, held_out) in sample.held_out.iter().enumerate() {
            let counts = self.documents.iter().map(|counts| counts[document]);
            let shares = Vec::from_iter(counts.zip(alpha).map(|(count, alpha)| count + alpha));
            let mut changed = shares.clone();
            change(&mut changed);
            for &word in held_out {
                let phi =
                    |k: usize| (self.words[k][word as usize] + BETA) / (self.tokens(k) + beta_sum);
                let weight =
                    |shares: &[f64]| (0..shares.len()).map(|k| shares[k] * phi(k)).sum::<f64>();
                let ratio = weight(&shares) / weight(&changed);
                gains[0] += ratio.ln();
                gains[1] += (0.5 + 0.5 * ratio).ln();
            }
        }
        gains[0].max(gains[1])
    }

    fn gain_of_pair(&self, sample: &Sample, alpha: &[f64], a: usize, b: usize) -> f64 {
        let part = self.tokens(a) / (self.tokens(a) + self.tokens(b));
        self.gain(sample, alpha, |shares| {
            let sum = shares[a] + shares[b];
            if sum > alpha[a] + alpha[b] + 0.5 {
                shares[a] = sum * part;
                shares[b] = sum * (1.0 - part);
            }
        })
    }
}

#[test]
fn gains_are_the_differences_of_held_out_log_likelihoods() {
    let (corpus, vocabulary) = planted(120, 20);
    let known = vocabulary.known_words(&corpus).unwrap();
    let sample = Sample::draw(&known, vocabulary.len(), usize::MAX, 1).unwrap();
    let bags = sample.bags();
    let mut assignments = Spill::zeroed(bags.words.len()).unwrap();
    for (at, topic) in assignments.iter_mut().enumerate() {
        *topic = ((bags.words[at] as usize + at % 7 / 6) % 3) as u16;
    }
    let state = Snapshot {
        counts: counts_of(bags, &assignments),
        assignments,
    };
    let (topics, tokens) = Topic::all(bags, &state, &ALPHA);
    let judge = Judge::new(&sample, &state, &topics, BETA);
    let dense = Dense::new(&sample, &state.assignments, 3);
    let assert_close =
        |found: f64, expected: f64| assert!((found - expected).abs() < 1e-8, "{found} {expected}");

    let found = judge.of_pair([&topics[0], &topics[2]], None);
    assert_close(found, dense.gain_of_pair(&sample, &ALPHA, 0, 2));

    let mean = dense.tokens(1) / bags.words.len() as f64;
    let level = |shares: &mut [f64]| {
        let total: f64 = shares.iter().sum();
        let stretch = (1.0 - mean) * total / (total - shares[1]);
        shares.iter_mut().for_each(|share| *share *= stretch);
        shares[1] = mean * total;
    };
    assert_close(
        judge.of_topic(&topics[1]),
        dense.gain(&sample, &ALPHA, level),
    );

    // A split gains what its halves would, had the chain made them.
    let draws = Draws::new(1, Purpose::Splitting, 0, 0);
    let split = Split::propose(&topics[2], &tokens[2], vocabulary.len(), BETA, draws).unwrap();
    let mut assignments = state.assignments.to_vec();
    let own = assignments.iter_mut().filter(|topic| **topic == 2);
    own.zip(&split.sides)
        .for_each(|(topic, &side)| *topic += u16::from(side));
    let alpha = [
        ALPHA[0],
        ALPHA[1],
        split.halves[0].alpha,
        split.halves[1].alpha,
    ];
    let expected = Dense::new(&sample, &assignments, 4).gain_of_pair(&sample, &alpha, 2, 3);
    assert_close(
        judge.of_pair(split.halves.each_ref(), Some(&topics[2])),
        expected,
    );
}

#[test]
fn a_sample_has_its_size_whether_documents_are_short_or_long() {
    for (documents, tokens) in [(20_000, 10), (4, 50_000)] {
        let (corpus, vocabulary) = planted(documents, tokens);
        let known = vocabulary.known_words(&corpus).unwrap();
        let sample = Sample::draw(&known, vocabulary.len(), 40_000, 1).unwrap();
        assert!(sample.bags().words.len().abs_diff(35_000) < 1500);
        assert!(sample.held_out_tokens().abs_diff(5000) < 400);
    }
}

#[test]
fn topics_that_are_found_in_a_sample_take_all_tokens_for_any_team() {
    let (corpus, vocabulary) = planted(500, 50);
    let params = HdpParams {
        max_topics: 8,
        iterations: Some(160),
        ..Default::default()
    };
    let fit = |communicator| {
        let run = Run {
            communicator,
            ..Run::new(&Engine::default(), &Silent)
        };
        params.fit_with_sample_of(10_000, &corpus, &vocabulary, &run)
    };
    let model = fit(std::sync::Arc::new(Alone)).unwrap();
    assert_eq!(model.topic_count(), 4);
    assert!(model.search().unwrap().sample_tokens < 10_000);
    assert_eq!(
        model.topic_totals().iter().sum::<f64>(),
        corpus.token_count() as f64
    );
    assert!(crate::testing::in_threads(2, fit).unwrap() == model);
}
