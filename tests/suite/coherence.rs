//! Coherence against windows that are written out one by one, and against known values.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use semlat::evaluate::{CoherenceOptions, Scores};

use crate::generated::corpus_of;
use crate::support::*;

fn flat(scores: Scores) -> [f64; 4] {
    let windows = scores.by_windows.unwrap();
    [scores.umass, windows.uci, windows.npmi, windows.c_v]
}

/// UMass, UCI, NPMI and C_v of the first topic. Slashes separate documents and topics.
fn first_scores(documents: &str, topics: &str, window: usize) -> [f64; 4] {
    let topics: Vec<Vec<&str>> = topics
        .split(" / ")
        .map(|t| t.split(' ').collect())
        .collect();
    let options = CoherenceOptions {
        window,
        ..Default::default()
    };
    flat(
        options
            .of_words(&topics, &corpus_of(documents.split('/')))
            .unwrap()
            .topics[0]
            .scores,
    )
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

fn brute_force(documents: &[Vec<&str>], topic: &[&str], options: CoherenceOptions) -> [f64; 4] {
    let probability = |window: usize, a: &str, b: &str| {
        let units = documents.iter().flat_map(|tokens| match tokens.len() {
            len if len <= window => vec![&tokens[..]],
            _ => tokens.windows(window).collect(),
        });
        let units: Vec<&[&str]> = units.collect();
        let both = units
            .iter()
            .filter(|unit| unit.contains(&a) && unit.contains(&b))
            .count();
        both.max(usize::from(a == b)) as f64 / units.len() as f64
    };
    let pmi = |window, a, b| {
        let apart = probability(window, a, a) * probability(window, b, b);
        ((probability(window, a, b) + 1e-12) / apart).ln()
    };
    let npmi = |window, a, b| match probability(window, a, b) {
        1.0 => 1.0,
        together => pmi(window, a, b) / -(together + 1e-12).ln(),
    };
    let mut sums = [0.0; 4];
    let n = topic.len();
    let whole = |b| {
        topic
            .iter()
            .map(|&a| npmi(options.c_v_window, a, b))
            .sum::<f64>()
    };
    for (i, &a) in topic.iter().enumerate() {
        for &b in &topic[..i] {
            let pairs = (n * (n - 1) / 2) as f64;
            let given_b = (probability(usize::MAX, a, b) + 1e-12) / probability(usize::MAX, b, b);
            sums[0] += given_b.ln() / pairs;
            sums[1] += pmi(options.window, a, b) / pairs;
            sums[2] += npmi(options.window, a, b) / pairs;
        }
        let vectors = topic
            .iter()
            .map(|&b| (npmi(options.c_v_window, a, b), whole(b)));
        let [dot, ours, all] = vectors.fold([0.0; 3], |s, (x, y)| {
            [s[0] + x * y, s[1] + x * x, s[2] + y * y]
        });
        sums[3] += dot / (ours * all).sqrt().max(1e-300) / n as f64;
    }
    sums
}

#[test]
fn all_four_measures_equal_a_brute_force_count() {
    let mut words = ["ant", "bee", "cow", "dog", "elk", "fox", "gnu", "hen"];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for case in 0..300 {
        let used = random.random_range(1..=8);
        let longest = random.random_range(1..40);
        let documents: Vec<Vec<&str>> = (0..random.random_range(1..8))
            .map(|_| {
                (0..random.random_range(0..=longest))
                    .map(|_| words[random.random_range(0..used)])
                    .collect()
            })
            .collect();
        let topics: Vec<Vec<&str>> = (0..3)
            .map(|_| {
                words.shuffle(&mut random);
                words[..random.random_range(2..6)].to_vec()
            })
            .collect();
        let options = CoherenceOptions {
            top: 10,
            window: random.random_range(2..8),
            c_v_window: random.random_range(2..30),
        };
        let corpus = corpus_of(documents.iter().map(|tokens| tokens.join(" ")));
        let found = with_threads(1 + case % 3, || options.of_words(&topics, &corpus)).unwrap();
        let mut mean = [0.0; 4];
        for (topic, found) in topics.iter().zip(&found.topics) {
            let expected = brute_force(&documents, topic, options);
            assert_near(&flat(found.scores), &expected, 1e-9);
            (0..4).for_each(|measure| mean[measure] += expected[measure] / 3.0);
        }
        assert_near(&flat(found.mean), &mean, 1e-9);
    }
}

#[test]
fn a_topic_has_the_known_scores_whatever_other_topics_there_are() {
    let documents = "ant bee cow / ant bee / ant dog / cow dog / elk fox";
    for topics in ["ant bee cow", "ant bee cow / elk fox"] {
        let expected = [-0.732408, 0.183883, 0.194286, 0.726939];
        assert_near(&first_scores(documents, topics, 10), &expected, 1e-6);
    }
}

#[test]
fn a_word_stays_in_a_window_until_its_last_copy_has_left() {
    let repeated = first_scores("ant bee ant cow dog / cow dog elk", "ant cow", 3);
    let sliding = first_scores("ant bee cow dog elk fox", "bee cow", 3);
    assert_near(&[repeated[2], sliding[2]], &[-0.169925, 0.415037], 1e-6);
}

#[test]
fn words_that_always_occur_together_score_one() {
    assert_near(
        &first_scores("ant bee / bee ant", "ant bee", 10),
        &[0.0, 0.0, 1.0, 1.0],
        1e-9,
    );
}

#[test]
fn a_missing_word_is_named_and_scores_as_a_word_seen_once_alone() {
    let topics = [vec!["ant", "bee", "yak"], vec!["yak", "zebu"]];
    let found = CoherenceOptions::default()
        .of_words(&topics, &corpus_of(["ant bee", "ant cow", ""]))
        .unwrap();
    assert_eq!(found.topics[0].missing, ["yak"]);
    assert!(flat(found.mean).iter().all(|score| score.is_finite()));
    let seen_once = first_scores("ant bee / ant cow / yak", "ant bee yak", 10);
    assert_near(&flat(found.topics[0].scores), &seen_once, 1e-12);
    assert_eq!(found.diversity, 4.0 / 5.0);
}

#[test]
fn the_command_counts_filtered_words_as_positions_and_reports_each_topic() {
    let desk = Desk::new();
    desk.write("train.txt", "ant ant ant bee bee yak\n");
    desk.write("text.txt", "Ant the bee, the the ant's cow\nbee cow\n");
    desk.run("train lda train.txt -k 1 -o m.slm");
    let command = "evaluate m.slm text.txt --window 3";
    let expected = first_scores("ant the bee the the ant cow / bee cow", "ant bee yak", 3);
    let overall = &desk.json(command)[0];
    let topic = &desk.json(&format!("{command} --by-topic"))[0];
    for row in [overall, topic] {
        let found = ["umass", "uci", "npmi", "c_v"].map(|name| row[name].as_f64().unwrap());
        assert_near(&found, &expected, 1e-12);
    }
    assert_eq!(
        (&overall["missing_words"], &topic["missing"][0]),
        (&1.into(), &"yak".into())
    );
    assert_mentions(&desk.run(command).1, &["lack 1 top word: yak"]);
}
