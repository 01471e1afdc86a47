//! TF-IDF, and the stems, lemmas and accents that any model may use.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::*;

fn vectors(desk: &Desk, arguments: &str) -> Vec<BTreeMap<String, f64>> {
    let rows = desk.json(&format!("transform {arguments}")).into_iter();
    rows.map(|row| serde_json::from_value(row["vector"].clone()).unwrap())
        .collect()
}

#[test]
fn classic_weights_are_those_of_the_worked_example() {
    let desk = Desk::new();
    desk.write("d.txt", "ant ant bee cow\nbee cow\ncow\n");
    desk.run("train tfidf d.txt --idf classic --no-normalize -o m.slm");
    let rows = desk.json("transform m.slm d.txt");
    assert_eq!(
        rows[0]["vector"],
        json!({"bee": 0.4054651, "ant": 2.1972246})
    );
    assert_eq!(
        (&rows[2]["vector"], &rows[2]["tokens"]),
        (&json!({}), &json!(1))
    );
    desk.run("transform m.slm d.txt -o v.mtx");
    assert_eq!(
        desk.text("v.mtx"),
        "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 2.1972246\n1 3 0.4054651\n2 3 0.4054651\n"
    );
    desk.run("export m.slm --format npy -o out");
    assert_eq!(desk.text("out/vocabulary.txt"), "cow\nant\nbee\n");
}

#[test]
fn a_bare_number_counts_once_unless_plain_counts_are_asked_for() {
    let desk = Desk::new();
    desk.write("d.txt", "ant ant 70 70 70 401k 401k\nbee\n");
    for (options, expected) in [
        ("", 1.0),
        (" --idf classic", 1.0),
        (" --idf none", 3.0),
        (" --keep-all", 3.0),
        (" --pretokenized", 3.0),
        (" --protect 70", 3.0),
    ] {
        desk.run(&format!("train tfidf d.txt -o m.slm{options}"));
        let row = &vectors(&desk, "m.slm d.txt")[0];
        assert_eq!(row["401k"], row["ant"], "{options}");
        let count = 2.0 * row["70"] / row["ant"];
        assert!((count - expected).abs() < 1e-5, "{options}: {count}");
    }
}

#[test]
fn weights_and_ngrams_match_a_brute_force_count() {
    let desk = Desk::new();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let word = |random: &mut Xoshiro256PlusPlus| {
        ["ant", "bee", "cow", "dog", "eel", "the"][random.random_range(0..6)]
    };
    let texts =
        Vec::from_iter((0..40).map(|len| Vec::from_iter((0..len % 13).map(|_| word(&mut random)))));
    desk.write(
        "d.txt",
        String::from_iter(texts.iter().map(|words| words.join(" ") + "\n")),
    );
    let counts = Vec::from_iter(texts.iter().map(|words| {
        let words = Vec::from_iter(words.iter().copied().filter(|&word| word != "the"));
        let mut counts = BTreeMap::<String, f64>::new();
        (1..=3)
            .flat_map(|len| words.windows(len))
            .for_each(|run| *counts.entry(run.join(" ")).or_default() += 1.0);
        counts
    }));
    let documents_with = |term: &String| {
        counts
            .iter()
            .filter(|counts| counts.contains_key(term))
            .count() as f64
    };
    for (options, least) in [
        ("", 2.0),
        (" --sublinear --min-df 1", 1.0),
        (" --min-df 4", 4.0),
    ] {
        desk.run(&format!(
            "train tfidf d.txt --language en --ngrams 3{options} -o m.slm"
        ));
        for (found, counts) in vectors(&desk, "m.slm d.txt").iter().zip(&counts) {
            let weigh = |(term, &count): (&String, &f64)| {
                let frequency = if options.contains("sublinear") {
                    1.0 + count.ln()
                } else {
                    count
                };
                frequency * ((41.0 / (1.0 + documents_with(term))).ln() + 1.0)
            };
            let kept = || {
                counts
                    .iter()
                    .filter(|(term, _)| documents_with(term) >= least)
            };
            let length = kept().map(|entry| weigh(entry).powi(2)).sum::<f64>().sqrt();
            assert!(
                found.keys().eq(kept().map(|(term, _)| term)),
                "{options}: {found:?}"
            );
            assert!(
                kept().all(|entry| (found[entry.0] - weigh(entry) / length).abs() < 1e-6),
                "{options}"
            );
        }
    }
    desk.run("train tfidf d.txt --language en --ngrams 3 --min-df 4 --threads 7 -o again.slm");
    assert_eq!(desk.read("m.slm"), desk.read("again.slm"));
}

/// Stored models rely on these forms.
#[test]
fn words_are_reduced_as_the_published_algorithms_have_it() {
    let desk = Desk::new();
    for (options, text, expected) in [
        (
            "--stem --language en",
            "generously caresses ponies relational motoring",
            "caress gener motor poni relat",
        ),
        ("--stem --language de", "Häuser Katzen", "haus katz"),
        (
            "--stem --strip-accents --language pt",
            "informação informações informar",
            "inform",
        ),
        ("--stem --language ru", "книгами книга", "книг"),
        (
            "--lemmatize --language en",
            "mice wolves running walked swam studies ground news james teaches",
            "ground james mouse news run study swim teach walk wolf",
        ),
        (
            "--strip-accents --language fr",
            "Café cafe ÉTÉ ete naïve Łódź Ἀθῆναι йод हिंदी",
            "cafe lodz naive αθηναι йод हिंदी",
        ),
    ] {
        desk.write("d.txt", text);
        assert_eq!(
            desk.vocabulary(&format!("d.txt {options}")).join(" "),
            expected
        );
    }
    assert_mentions(
        &desk.error("train tfidf d.txt --lemmatize --language de -o m.slm", 2),
        &["only English", "--stem"],
    );
    assert_mentions(
        &desk.error("train tfidf d.txt --stem --language ja -o m.slm", 2),
        &["no stemmer for Japanese"],
    );
}

#[test]
fn new_text_is_reduced_as_the_training_text_was() {
    let desk = Desk::new();
    desk.write(
        "d.txt",
        "the willing people were riding\nriders ride and it will rain\n",
    );
    // `will` and `doing` are stop words, and the stem of `willing` is `will`.
    desk.write("new.txt", "Rides will do\nwilled\n");
    desk.run("train tfidf d.txt --stem --extra-stop-words peopl -o m.slm");
    let terms = |file| {
        Vec::from_iter(
            vectors(&desk, file)
                .into_iter()
                .map(|row| Vec::from_iter(row.into_keys()).join(" ")),
        )
    };
    assert_eq!(terms("m.slm d.txt"), ["ride will", "rain ride rider"]);
    assert_eq!(terms("m.slm new.txt"), ["ride", "will"]);
    assert_eq!(desk.json("info m.slm")[0]["stem"], true);
}

#[test]
fn word_vectors_keep_their_stemmer_for_queries_and_updates() {
    let desk = Desk::new();
    // The stem of `agreed` is `agre`, and the stem of that is `agr`.
    desk.write("d.txt", "the riders agreed on the roads\n".repeat(20));
    desk.write("more.txt", "they agreed about horses\n".repeat(20));
    desk.run("train fasttext d.txt --stem --epochs 1 -o m.slm");
    desk.run("train fasttext more.txt --update m.slm --epochs 1 -o m.slm");
    let word = |row: &Value| row["word"].as_str().unwrap().to_owned();
    let others = BTreeSet::from_iter(desk.json("neighbors m.slm Riders").iter().map(word));
    assert_eq!(
        Vec::from_iter(others),
        ["about", "agre", "hors", "on", "road", "the", "thei"]
    );
}
