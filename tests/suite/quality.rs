//! The models are right, not only repeatable.

use std::collections::HashMap;

use rand::distr::weighted::WeightedIndex;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::Gamma;
use rayon::prelude::*;
use semlat::models::Model;
use semlat::models::lda::{Alpha, LdaParams};
use semlat::models::topic::{Ranking, TopicModel};
use semlat::testing::Planted;
use semlat::{Corpus, Silent, Tokenizer, Vocabulary};

use crate::sequential::Setup;
use crate::support::*;

const PLANTED: Planted = Planted {
    documents: 1000,
    mean_tokens: 100,
    topics: 8,
    words: 400,
    seed: 1,
};

/// For each planted topic, the total variation distance to the nearest learned one.
fn distances_to_planted(planted: &Planted, model: &TopicModel) -> Vec<f64> {
    let words = model.vocabulary().words().iter();
    let numbers: Vec<usize> = words.map(|word| word[1..].parse().unwrap()).collect();
    let learned = model.topic_word();
    let nearest = |topic| {
        let distances = learned.rows().into_iter().map(|row| {
            let gaps = row.iter().zip(&numbers);
            gaps.map(|(p, &word)| (p - planted.probability(topic, word)).abs())
                .sum::<f64>()
                / 2.0
        });
        distances.fold(1.0, f64::min)
    };
    (0..planted.topics).map(nearest).collect()
}

#[test]
fn planted_topics_are_recovered() {
    let model = fit(&params(8, 400), &PLANTED.corpus(), &cpu());
    // Planted topics share all their words, so no fit can be exact. Each must be found far more
    // nearly than its closest neighbour resembles it.
    let gaps =
        (0..PLANTED.words).map(|w| (PLANTED.probability(0, w) - PLANTED.probability(1, w)).abs());
    let between_neighbours = gaps.sum::<f64>() / 2.0;
    for distance in distances_to_planted(&PLANTED, &model) {
        assert!(
            distance < between_neighbours / 3.0,
            "{distance} of {between_neighbours}"
        );
    }
}

#[test]
fn a_planted_asymmetric_alpha_is_learned() {
    let alpha = [0.1, 0.2, 0.4, 0.8];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    // The topics share no word, so nothing but alpha explains how documents mix them.
    let document = |_| -> String {
        let shares = alpha.map(|alpha| random.sample(Gamma::new(alpha, 1.0).unwrap()));
        let topics = WeightedIndex::<f64>::new(shares).unwrap();
        let word = |_| {
            format!(
                "t{}w{} ",
                random.sample(&topics),
                random.random_range(0..20)
            )
        };
        (0..60).map(word).collect()
    };
    let corpus = Corpus::from_texts((0..4000).map(document), Tokenizer::Pretokenized);
    let mut learned = fit(&params(4, 300), &corpus, &cpu())
        .priors()
        .unwrap()
        .alpha
        .clone();
    learned.sort_by(f64::total_cmp);
    for (learned, planted) in learned.iter().zip(alpha) {
        assert!(
            (learned / planted - 1.0).abs() < 0.1,
            "{learned} for {planted}"
        );
    }
}

#[test]
fn the_sparse_sampler_recovers_planted_topics() {
    // Each of 300 themes has ten words of its own, and each document mixes two themes.
    let document = |d: usize| -> String {
        let themes = [d % 300, (d * 7 + d / 300 * 31 + 1) % 300];
        (0..40)
            .map(|i| format!("t{}w{} ", themes[i % 2], i / 2 % 10))
            .collect()
    };
    let corpus = Corpus::from_texts((0..3000).map(document), Tokenizer::Pretokenized);
    let model = fit(&params(400, 150), &corpus, &cpu());
    let mut recovered: Vec<&str> = Vec::new();
    for topic in model.topics(Ranking::Probability, 10) {
        let themes: Vec<&str> = topic
            .words
            .iter()
            .map(|w| w.split_once('w').unwrap().0)
            .collect();
        if themes.len() == 10 && themes.iter().all(|theme| *theme == themes[0]) {
            recovered.push(themes[0]);
        }
    }
    recovered.sort_unstable();
    recovered.dedup();
    // Seeds give about 260 to 275.
    assert!(recovered.len() >= 250, "{} of 300", recovered.len());
}

fn as_ids(corpus: &Corpus, vocabulary: &Vocabulary) -> Vec<Vec<usize>> {
    let ids = vocabulary.map(corpus).unwrap();
    let tokens = corpus.tokens().unwrap();
    let known = |&word: &u32| ids[word as usize].map(|id| id as usize);
    corpus
        .spans()
        .map(|span| tokens[span].iter().filter_map(known).collect())
        .collect()
}

fn assert_as_good_as_sequential(
    train: &Corpus,
    test: &Corpus,
    vocabulary: &Vocabulary,
    topics: usize,
    sweeps: u32,
) {
    let setup = Setup {
        topics,
        words: vocabulary.len(),
        alpha: 5.0 / topics as f64,
        beta: 0.01,
        sweeps,
    };
    let train_ids = as_ids(train, vocabulary);
    let test_ids = as_ids(test, vocabulary);
    let ours = |seed| {
        let params = LdaParams {
            alpha: Alpha::EachTopic(setup.alpha),
            beta: setup.beta,
            learn_priors: false,
            seed,
            ..params(topics, sweeps)
        };
        let model = params.fit(train, vocabulary, &cpu(), &Silent).unwrap();
        (0..setup.words)
            .map(|word| model.word_probabilities(word))
            .collect()
    };
    let mean = |train: &(dyn Fn(u64) -> Vec<Vec<f64>> + Sync)| {
        let perplexities = (1..=5)
            .into_par_iter()
            .map(|seed| setup.perplexity(&train(seed), &test_ids));
        perplexities.sum::<f64>() / 5.0
    };
    let ours = mean(&ours);
    let sequential = mean(&|seed| setup.train(&train_ids, seed));
    println!("{topics} topics: perplexity {ours:.1}, sequential {sequential:.1}");
    assert!(ours <= 1.01 * sequential, "{ours} against {sequential}");
}

#[test]
fn perplexity_is_within_one_percent_of_the_sequential_sampler_on_planted_topics() {
    let held_out = Planted {
        documents: 300,
        seed: 2,
        ..PLANTED
    };
    let train = PLANTED.corpus();
    assert_as_good_as_sequential(
        &train,
        &held_out.corpus(),
        &whole_vocabulary(&train),
        8,
        200,
    );
}

fn newsgroups(part: &str, labels: Option<&str>) -> Option<Corpus> {
    let path = real_data(&format!("20newsgroups/{part}-stripped.jsonl.gz"))?;
    let options = semlat::input::ReadOptions {
        conditions: Vec::from_iter(labels.map(|labels| format!("label={labels}").parse().unwrap())),
        ..Default::default()
    };
    Some(Corpus::load(path, &options, Tokenizer::Unicode, &Silent).unwrap())
}

const FIVE_GROUPS: &str =
    "rec.motorcycles,rec.sport.hockey,sci.space,sci.crypt,comp.sys.ibm.pc.hardware";

#[test]
fn perplexity_is_within_one_percent_of_the_sequential_sampler_on_newsgroups() {
    for (labels, topics, sweeps) in [(None, 32, 200), (Some(FIVE_GROUPS), 300, 100)] {
        let (Some(train), Some(test)) = (newsgroups("train", labels), newsgroups("test", labels))
        else {
            return;
        };
        let vocabulary = Vocabulary::build(&train, &Default::default()).unwrap();
        assert_as_good_as_sequential(&train, &test, &vocabulary, topics, sweeps);
    }
}

/// The share of documents whose label is the commonest among those with their largest topic.
fn purity(train: &Corpus, test: &Corpus, topics: usize) -> f64 {
    let vocabulary = Vocabulary::build(train, &Default::default()).unwrap();
    let params = LdaParams {
        topics: Some(topics),
        ..Default::default()
    };
    let model = params.fit(train, &vocabulary, &cpu(), &Silent).unwrap();
    let rows = model.transform(test, &cpu(), &Silent).unwrap();
    let mut tallies = vec![HashMap::new(); topics];
    let labels = test.column("label", "").unwrap().values.iter();
    for (row, label) in rows.shares.rows().into_iter().zip(labels) {
        let largest = (0..topics)
            .max_by(|&a, &b| row[a].total_cmp(&row[b]))
            .unwrap();
        *tallies[largest].entry(label).or_insert(0) += 1;
    }
    let agreeing: u32 = tallies
        .iter()
        .filter_map(|tally| tally.values().max())
        .sum();
    f64::from(agreeing) / test.document_count() as f64
}

#[test]
fn a_long_run_is_the_mean_of_eight_samples_and_a_short_one_its_last() {
    let corpus = PLANTED.corpus();
    let desk = Desk::new();
    for (sweeps, samples) in [(99, None), (100, Some(8))] {
        let model = fit(&params(8, sweeps), &corpus, &cpu());
        assert_eq!(model.training().averaged_samples, samples);
        let mut is_whole = true;
        for (word, &tokens) in model.vocabulary().counts().iter().enumerate() {
            let counts = Vec::from_iter(model.counts().row(word).map(|cell| cell.1));
            assert_eq!(counts.iter().sum::<f64>(), tokens as f64);
            is_whole &= counts.iter().all(|count| count.fract() == 0.0);
        }
        assert_eq!(is_whole, samples.is_none());
        model.save(desk.path("m.slm")).unwrap();
        let stored = Model::open(desk.path("m.slm")).unwrap();
        assert!(matches!(stored, Model::Topics(stored) if *stored == model));
    }
}

#[test]
fn a_run_that_stops_by_itself_is_repeated_by_its_number_of_sweeps() {
    let corpus = Planted {
        documents: 8000,
        ..PLANTED
    }
    .corpus();
    let unset = LdaParams {
        iterations: None,
        ..params(8, 1)
    };
    let stopped = fit(&unset, &corpus, &cpu());
    let sweeps = stopped.training().iterations;
    assert!(sweeps < 400 && stopped.training().averaged_samples == Some(8));
    let repeated = fit(&params(8, sweeps), &corpus, &cpu());
    assert!(repeated.counts() == stopped.counts() && repeated.priors() == stopped.priors());
}

#[test]
fn default_settings_find_the_subjects_of_the_sample() {
    let sample = Corpus::load(SAMPLE, &Default::default(), Tokenizer::Unicode, &Silent).unwrap();
    assert_eq!(purity(&sample, &sample, 5), 1.0);
}

#[test]
fn learned_priors_do_not_erase_the_topics_of_a_tiny_corpus() {
    let sample = Corpus::load(SAMPLE, &Default::default(), Tokenizer::Unicode, &Silent).unwrap();
    assert!(purity(&sample, &sample, 70) > 0.95);

    let titles = Planted {
        documents: 50,
        mean_tokens: 4,
        ..PLANTED
    };
    let model = fit(&params(5, 1000), &titles.corpus(), &cpu());
    assert!(
        model.priors().unwrap().beta <= 0.2 && model.priors().unwrap().alpha_sum() < 5.0,
        "{:?}",
        model.priors().unwrap()
    );
}

#[test]
fn default_settings_sort_unseen_posts_by_newsgroup() {
    let parts = ["train", "test"].map(|part| newsgroups(part, Some(FIVE_GROUPS)));
    if let [Some(train), Some(test)] = parts {
        // Chance is 0.2.
        let purity = purity(&train, &test, 20);
        assert!(purity > 0.65, "{purity}");
    }
}

#[test]
fn a_document_of_one_word_gets_its_exact_posterior_mean() {
    let model = fit(&params(8, 100), &PLANTED.corpus(), &cpu());
    let document = Corpus::from_texts([&model.vocabulary().words()[40]], Tokenizer::Pretokenized);
    let shares = model.transform(&document, &cpu(), &Silent).unwrap().shares;
    let alpha = &model.priors().unwrap().alpha;
    let likelihood = model.word_probabilities(40);
    let evidence: f64 = alpha.iter().zip(&likelihood).map(|(a, p)| a * p).sum();
    for k in 0..8 {
        let exact = (alpha[k] + alpha[k] * likelihood[k] / evidence)
            / (model.priors().unwrap().alpha_sum() + 1.0);
        assert!((f64::from(shares[[0, k]]) - exact).abs() < 1e-6);
    }
}

#[test]
fn frex_and_exclusivity_follow_the_definitions_of_stm() {
    let corpus = Corpus::load(SAMPLE, &Default::default(), Tokenizer::Unicode, &Silent).unwrap();
    let model = fit(&params(4, 20), &corpus, &cpu());
    let p = model.topic_word();
    let words = model.vocabulary().words();
    let exclusive = &p / &p.sum_axis(ndarray::Axis(0));
    let mut shrunk = exclusive.clone();
    for (mut shares, &tokens) in shrunk
        .columns_mut()
        .into_iter()
        .zip(model.vocabulary().counts())
    {
        let variance = shares.mapv(|share| share * (1.0 - share)).sum() / (tokens as f64 - 1.0);
        let weight = (variance / shares.mapv(|share| (share - 0.25).powi(2)).sum()).min(1.0);
        shares.mapv_inplace(|share| weight * 0.25 + (1.0 - weight) * share);
    }
    let frex = |exclusive: &ndarray::Array2<f64>, weight: f64, topic: usize, word: &str| {
        let word = words.iter().position(|known| known == word).unwrap();
        let [frequency, exclusivity] = [&p, exclusive].map(|table| {
            let row = table.row(topic);
            let below = row.iter().filter(|&&other| other < row[word]).count() as f64;
            let equal = row.iter().filter(|&&other| other == row[word]).count() as f64;
            (below + (equal + 1.0) / 2.0) / words.len() as f64
        });
        1.0 / (weight / frequency + (1.0 - weight) / exclusivity)
    };
    for topic in model.topics(Ranking::Frex { lambda: 0.5 }, 10) {
        for (word, weight) in topic.words.iter().zip(&topic.weights) {
            assert!(
                (weight - frex(&shrunk, 0.5, topic.number, word)).abs() < 1e-9,
                "{word}"
            );
        }
    }
    for (topic, found) in model
        .topics(Ranking::Probability, 10)
        .iter()
        .zip(model.exclusivity())
    {
        let scores = topic
            .words
            .iter()
            .map(|word| frex(&exclusive, 0.3, topic.number, word));
        assert!((found - scores.sum::<f64>()).abs() < 1e-9);
    }
}

#[test]
fn rankings_follow_their_formulas() {
    let model = fit(&params(8, 50), &PLANTED.corpus(), &cpu());
    let p = model.topic_word();
    let counts = model.vocabulary().counts();
    let tokens = counts.iter().sum::<u64>() as f64;
    let score = |ranking, k: usize, w: usize| match ranking {
        Ranking::Probability => p[[k, w]],
        Ranking::TermScore => p[[k, w]] * (p[[k, w]] / p.column(w).product().powf(1.0 / 8.0)).ln(),
        Ranking::Relevance { lambda } => {
            lambda * p[[k, w]].ln() + (1.0 - lambda) * (p[[k, w]] * tokens / counts[w] as f64).ln()
        }
        Ranking::Frex { .. } => unreachable!("it has a test of its own"),
    };
    for ranking in [
        Ranking::Probability,
        Ranking::TermScore,
        Ranking::Relevance { lambda: 0.3 },
    ] {
        for topic in model.topics(ranking, 10) {
            let mut all: Vec<f64> = (0..counts.len())
                .map(|w| score(ranking, topic.number, w))
                .collect();
            all.sort_by(|a, b| b.total_cmp(a));
            for (rank, word) in topic.words.iter().enumerate() {
                let w = model
                    .vocabulary()
                    .words()
                    .iter()
                    .position(|known| known == *word)
                    .unwrap();
                assert!(
                    (topic.weights[rank] - all[rank]).abs() < 1e-12,
                    "{ranking:?}"
                );
                assert!(
                    (score(ranking, topic.number, w) - all[rank]).abs() < 1e-12,
                    "{ranking:?}"
                );
            }
        }
    }
    assert!((model.topic_shares().iter().sum::<f64>() - 1.0).abs() < 1e-12);
}
