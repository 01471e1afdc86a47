//! `--phrases`.

use std::collections::{BTreeSet, HashMap};

use semlat::corpus::VocabularyOptions;
use semlat::{Corpus, Tokenizer, Vocabulary};

use crate::properties::Dice;
use crate::support::*;

#[test]
fn the_pairs_that_are_learned_are_those_of_a_brute_force_npmi() {
    let mut dice = Dice::new(1);
    // Each of the first 30 words is followed by its partner more often than the one before it is.
    let mut text = || {
        let mut words = Vec::new();
        for word in Vec::from_iter((0..20).map(|_| dice.below(60))) {
            words.push(format!("a{word}"));
            words.extend((word < 30 && dice.below(30) < word).then(|| format!("b{}", word / 2)));
        }
        words
    };
    let texts = Vec::from_iter((0..300).map(|_| text()));
    let mut single = HashMap::<&str, f64>::new();
    let mut pairs = HashMap::<&[String], f64>::new();
    texts
        .iter()
        .flatten()
        .for_each(|word| *single.entry(word).or_default() += 1.0);
    texts
        .iter()
        .flat_map(|words| words.windows(2))
        .for_each(|pair| *pairs.entry(pair).or_default() += 1.0);
    let all: f64 = single.values().sum();
    let corpus = Corpus::from_texts(
        texts.iter().map(|words| words.join(" ")),
        Tokenizer::Pretokenized,
    );
    let mut sizes = BTreeSet::new();
    for threshold in [0.5, 0.65, 0.75] {
        let is_phrase = |(pair, together): &(&&[String], &f64)| {
            let [both, a, b] =
                [**together, single[&*pair[0]], single[&*pair[1]]].map(|count| count / all);
            **together >= 5.0 && (both / (a * b)).ln() / -both.ln() >= threshold
        };
        let expected = BTreeSet::from_iter(
            pairs
                .iter()
                .filter(is_phrase)
                .map(|(pair, _)| pair.join(" ")),
        );
        let options = VocabularyOptions {
            keep_all: true,
            phrases: Some(threshold),
            ..Default::default()
        };
        assert_eq!(
            Vocabulary::build(&corpus, &options).unwrap().phrases(),
            Vec::from_iter(expected.clone())
        );
        sizes.insert(expected.len());
    }
    assert!(sizes.len() == 3 && !sizes.contains(&0), "{sizes:?}");
}

fn desk() -> Desk {
    let desk = Desk::new();
    let mut dice = Dice::new(2);
    let themes = [
        "New York's mayor",
        "the New York Times",
        "hard drives",
        "a hard drive",
        "new",
        "hard",
    ];
    let line = |at: usize| {
        let mut filler = || String::from_iter((0..8).map(|_| format!(" w{}x ", dice.below(40))));
        format!(
            "{} {} of the {}\n",
            filler(),
            themes[at % 6].replace("mayor", &filler()),
            filler()
        )
    };
    // A phrase of a single document would fall to --min-df, and its words with it.
    desk.write(
        "d.txt",
        String::from_iter((0..120).map(line)) + &"new zebra of the ".repeat(30),
    );
    desk.write("new.txt", "I love NEW York\nyork new\n");
    desk
}

#[test]
fn phrases_are_words_of_the_model_and_of_new_text() {
    let desk = desk();
    let phrases = |options: &str| {
        Vec::from_iter(
            desk.vocabulary(options)
                .into_iter()
                .filter(|word| word.contains(' ')),
        )
    };
    assert_eq!(
        phrases("d.txt --phrases"),
        ["hard drive", "hard drives", "new york", "new york times"]
    );
    assert_eq!(
        phrases("d.txt --phrases --stem"),
        ["hard drive", "new york", "new york time"]
    );
    desk.run("train tfidf d.txt --phrases -o t.slm");
    let terms = |row: &serde_json::Value| {
        Vec::from_iter(row["vector"].as_object().unwrap().keys().cloned())
    };
    assert_eq!(
        Vec::from_iter(desk.json("transform t.slm new.txt").iter().map(terms)),
        [["new york"], ["new"]]
    );
    let hit = &desk.json("search t.slm d.txt new york --top 1")[0];
    assert!(
        hit["snippet"].as_str().unwrap().contains("New York's"),
        "{hit}"
    );
}

#[test]
fn every_kind_of_model_takes_phrases() {
    let desk = desk();
    for kind in [
        "lda",
        "plsi",
        "lsa",
        "word2vec --sample 0",
        "fasttext --sample 0 --buckets 1000",
    ] {
        desk.run(&format!(
            "train {kind} d.txt --phrases --min-count 2 -o m.slm"
        ));
        assert!(
            desk.json("info m.slm")[0]["phrases"].as_u64() >= Some(4),
            "{kind}"
        );
        desk.write("one.txt", "hard drives");
        assert_eq!(
            desk.json("transform m.slm one.txt")[0]["tokens"],
            1,
            "{kind}"
        );
    }
    desk.run("train word2vec d.txt --phrases --sample 0 -o w.slm");
    desk.write("more.txt", "new hard drives spin\nold hard drives fail\n");
    desk.run("train word2vec more.txt --update w.slm --sample 0 -o w.slm");
    desk.run("neighbors w.slm Hard_Drives");
    assert!(
        desk.run("export w.slm --format word2vec")
            .0
            .contains("\nhard_drives ")
    );
    desk.run("train lda d.txt --phrases --topics 2 -o m.slm");
    assert!(desk.json("evaluate m.slm d.txt --top 50")[0]["npmi"].is_f64());
}
