//! What passes 32 bits in a huge corpus, reached with a small one.

use super::probe::as_if_huge;
use super::schedule::Schedule;
use super::split_words::SplitWords;
use super::statistics::Histogram;
use super::weights::Smoothing;
use super::*;
use crate::compute::gpu::GpuOptions;
use crate::compute::member_threads::in_threads;
use crate::corpus::VocabularyOptions;
use crate::models::lda::{LdaParams, Method};
use crate::models::topic::{SeedCount, TopicModel, Training};
use crate::train::Run;
use crate::{Corpus, Engine, Silent, Tokenizer, Vocabulary};

#[test]
fn pieces_keep_their_places_past_32_bits() {
    const GAP: usize = 100_000_000_000;
    let bags = || Bags::scattered(40, 3000, 10).unwrap();
    let near = Schedule::new(&bags(), 100);
    let far = Schedule::new(&bags().displaced(GAP), 100);
    let moved = |span: std::ops::Range<usize>| span.start + GAP..span.end + GAP;
    assert_eq!(near.slices.concat().len(), far.slices.concat().len());
    for (near, far) in near.slices.concat().into_iter().zip(far.slices.concat()) {
        assert_eq!(far.tokens(), moved(near.tokens()));
        assert_eq!(far.document(), moved(near.document()));
        assert_eq!(far.row(), near.row());
        let stream = Stream::new(1, 1);
        assert_eq!(
            far.random(stream, far.start + 1),
            near.random(stream, near.start + 1)
        );
    }
}

#[test]
fn every_engine_draws_alike_with_positions_and_totals_past_32_bits() {
    let gpu = crate::skip::without_gpu(Gpu::open(0, GpuOptions::default()));
    for topics in [20, 300] {
        let mut bags = Bags::scattered(30, 900, 50).unwrap();
        let chain = &as_if_huge(&mut bags, topics).unwrap();
        let priors = Priors {
            alpha: vec![0.1; topics],
            beta: 0.05,
        };
        let draws = |sampler: Result<Box<dyn Sampler + '_>>| {
            let mut sampler = sampler.unwrap();
            (1..=3).for_each(|sweep| sampler.sweep(chain.stream(sweep), &priors).unwrap());
            let tokens = chain.bags.words.len();
            sampler.assignments(tokens).unwrap().to_vec()
        };
        let truth = draws(chain.on_reference());
        // A total that had lost its high half would keep its share of the tokens.
        assert!(truth.iter().all(|topic| ![1, 5].contains(&(topic % 8))));
        for level in SimdLevel::available() {
            assert!(draws(chain.on_cpu(level)) == truth, "{topics}, {level}");
        }
        if let Some(gpu) = &gpu {
            assert!(draws(gpu::sampler(chain, gpu)) == truth, "{topics}");
            assert!(draws(gpu::streamed_sampler(chain, gpu)) == truth);
            assert!(probe::agrees(topics, gpu).unwrap());
        }
    }
}

#[test]
fn tokens_that_lie_2_to_the_32_apart_start_in_unrelated_topics() {
    let first_topics = |era: u64| {
        let mut bags = Bags::scattered(30, 900, 50).unwrap();
        for origin in &mut bags.origins {
            origin.position += era << 32;
        }
        Vec::from_iter(Chain::new(&bags, 10, 1).unwrap().first_assignments())
    };
    let pairs = first_topics(0).into_iter().zip(first_topics(1));
    let share = pairs.clone().filter(|(a, b)| a == b).count() as f64 / pairs.len() as f64;
    assert!((0.09..0.11).contains(&share), "{share}");
}

#[test]
fn a_total_of_100_billion_is_whole_in_the_terms_and_the_histograms() {
    let priors = Priors {
        alpha: vec![0.1],
        beta: 0.01,
    };
    let terms = Smoothing::new(&priors, 100).terms(0.1, 100_000_000_000);
    assert!((terms.inverse * 1e11 - 1.0).abs() < 1e-6);
    let totals = [100_000_000_000, 1 << 32, 1 << 32, 7];
    let histogram = Histogram::of(totals.into_iter());
    assert_eq!(histogram.total(), totals.iter().sum::<u64>());
}

#[test]
fn no_row_passes_the_limit_with_its_share_of_the_seeded_tokens() {
    const LIMIT: usize = 1000;
    let mut bags = Bags::scattered(100, 600, 50).unwrap();
    let totals = bags.word_totals.clone();
    assert!(totals[0] > 2 * LIMIT && totals[40] < LIMIT);
    let seed_counts = SeedCounts::from_iter([0, 40].map(|word| SeedCount {
        word,
        topic: 1,
        count: 5000,
    }));
    let split = SplitWords::new(&mut bags, &seed_counts, LIMIT, &Alone);
    let rows = split.shared(&seed_counts).added_to(&bags.word_totals);
    assert!(rows.iter().all(|&tokens| tokens <= LIMIT));
    let seeded = rows.iter().sum::<usize>() - bags.all_tokens;
    assert!((10_000..10_050).contains(&seeded));
    assert!(bags.spans().all(|span| bags.words[span].is_sorted()));

    let mut table = topic::WordTopics::new();
    for &tokens in &bags.word_totals {
        table.push_word([(0, tokens as f64)]);
    }
    let joined = split.joined(table).counts;
    let totals = totals.into_iter().filter(|&total| total > 0);
    assert!(joined.into_iter().eq(totals.map(|total| total as f64)));
}

#[test]
fn a_split_word_gets_its_true_shares_and_likelihood_with_any_number_of_members() {
    // `the` is half of one theme, and a tenth of the other.
    let text = |document: usize| -> String {
        let (theme, every) = [("a", 2), ("b", 10)][document % 2];
        let word = |at: usize| match at % every {
            0 => "the ".to_owned(),
            _ => format!("{theme}{} ", (at / 2 + document / 2) % 20),
        };
        (0..60).map(word).collect()
    };
    let corpus = Corpus::from_texts((0..1000).map(text), Tokenizer::Pretokenized);
    let options = VocabularyOptions {
        keep_all: true,
        ..Default::default()
    };
    let vocabulary = Vocabulary::build(&corpus, &options).unwrap();
    let params = LdaParams {
        topics: Some(2),
        iterations: Some(120),
        ..Default::default()
    };
    let fit = |row_tokens: usize, members: usize| -> TopicModel {
        let model = in_threads(members, |communicator| {
            let engine = Engine::Cpu(SimdLevel::best());
            let run = Run {
                communicator,
                ..Run::new(&engine, &Silent)
            };
            let known = vocabulary.known_words(&corpus)?;
            let training = Training::begin(Some(Method::Gibbs), params.seed, &known)?;
            params.fit_with_rows_of(row_tokens, &corpus, &vocabulary, training, &run)
        });
        model.unwrap()
    };
    let whole = fit(MAX_COUNT, 1);
    let split = fit(5000, 1);
    assert!(split.counts() != whole.counts() || split.priors() != whole.priors());
    assert_eq!(split.topic_totals().iter().sum::<f64>(), 60_000.0);
    let mut shares = [0, 1].map(|topic| split.probability_of("the", topic).unwrap());
    shares.sort_by(f64::total_cmp);
    assert!((shares[0] - 0.1).abs() < 0.01 && (shares[1] - 0.5).abs() < 0.01);
    let likelihood = |model: &TopicModel| model.training().curve.last().unwrap().1;
    assert!((likelihood(&split) - likelihood(&whole)).abs() < 0.01);
    assert!(fit(5000, 3) == split);
}
