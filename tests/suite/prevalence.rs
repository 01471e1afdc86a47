//! Topic shares by group and period, and one document's words.

use ndarray::Array2;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use semlat::Corpus;
use semlat::analysis::{Baseline, Estimate, Prevalence};
use semlat::input::Cut;
use semlat::models::topic::{Shares, TopicModel};

use crate::generated::corpus_of;
use crate::support::*;

fn grouped(labels: impl Iterator<Item = &'static str> + Clone) -> Corpus {
    let mut corpus = corpus_of(labels.clone().map(|_| "a a a a a"));
    corpus.put_column("label", labels.collect()).unwrap();
    corpus
}

fn prevalence(corpus: &Corpus, shares: Array2<f32>) -> Prevalence {
    let shares = Shares {
        documents: 0..shares.nrows(),
        tokens: vec![1; shares.nrows()],
        shares,
    };
    Prevalence::new(corpus, corpus.column("label", "").unwrap(), &shares, 1).unwrap()
}

fn width(estimate: Estimate) -> f64 {
    estimate.interval.map(|(low, high)| high - low).unwrap()
}

#[test]
fn intervals_cover_the_true_share_and_difference_95_times_in_100() {
    // Each column is a trial. The shares are uniform, with means of 0.5, 0.25 and 0.25.
    const TRIALS: usize = 1000;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for size in [8, 60, 1500] {
        let corpus = grouped(["a", "b", "c"].into_iter().cycle().take(3 * size));
        let draw = |(document, _): (usize, usize)| {
            random.random::<f32>() * if document % 3 == 0 { 1.0 } else { 0.5 }
        };
        let found = prevalence(&corpus, Array2::from_shape_fn((3 * size, TRIALS), draw));
        let coverage = |truth: f64, estimate: &dyn Fn(usize) -> Estimate| {
            let covers = |&trial: &usize| {
                estimate(trial)
                    .interval
                    .is_some_and(|(low, high)| (low..=high).contains(&truth))
            };
            let part = (0..TRIALS).filter(covers).count() as f64 / TRIALS as f64;
            assert!(
                (0.92..0.98).contains(&part),
                "{size} documents, {truth}: {part}"
            );
        };
        coverage(0.5, &|trial| found.share(0, trial));
        coverage(0.25, &|trial| {
            found.difference(0, trial, Baseline::Rest).unwrap()
        });
        coverage(-0.25, &|trial| {
            found.difference(1, trial, Baseline::Previous).unwrap()
        });
        coverage(0.0, &|trial| {
            found.difference(2, trial, Baseline::Group(1)).unwrap()
        });
    }
}

#[test]
fn cutting_texts_into_like_pieces_makes_no_interval_narrower() {
    let share = |text: usize| (text * text % 17) as f32 / 17.0;
    let whole = prevalence(
        &grouped(["a"; 30].into_iter()),
        Array2::from_shape_fn((30, 1), |(text, _)| share(text)),
    );
    let pieces = grouped(["a"; 30].into_iter())
        .cut(Cut::Pieces(5.try_into().unwrap()))
        .unwrap();
    let cut = prevalence(
        &pieces,
        Array2::from_shape_fn((150, 1), |(piece, _)| share(piece / 5)),
    );
    assert!((width(cut.share(0, 0)) - width(whole.share(0, 0))).abs() < 1e-5);
}

#[test]
fn a_group_has_the_mean_of_its_documents_shares_and_a_period_meets_the_one_before() {
    let desk = Desk::with_model();
    let mut table = "year,when,text\n".to_owned();
    for (row, record) in csv::Reader::from_path(SAMPLE)
        .unwrap()
        .records()
        .flatten()
        .enumerate()
    {
        table += &format!(
            "{},2024-{:02}-03,\"{}\"\n",
            [9, 10, 100][row % 3],
            [1, 2, 5, 11][row % 4],
            &record[2]
        );
    }
    desk.write(
        "d.csv",
        table + "9,2024-01-03,zzz\n,,telescope\n7,2023-12-31,telescope\n",
    );
    let documents = desk.json("transform m.slm d.csv --keep-columns year");
    let mean = |wanted: &dyn Fn(&str) -> bool| {
        let counts = |row: &&serde_json::Value| {
            row["tokens"] != 0 && row["year"] != "" && wanted(row["year"].as_str().unwrap())
        };
        let shares = Vec::from_iter(
            documents
                .iter()
                .filter(counts)
                .map(|row| numbers(&row["vector"])[2]),
        );
        shares.iter().sum::<f64>() / shares.len() as f64
    };
    let rows = desk.json("topics m.slm d.csv --by year --only 2");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row["group"].as_str().unwrap())),
        ["7", "9", "10", "100"]
    );
    assert!(rows[0]["share_low"].is_null() && rows[0]["difference_low"].is_null());
    for row in &rows {
        let own = mean(&|year| row["group"] == year);
        let rest = mean(&|year| row["group"] != year);
        assert!(
            (row["share"].as_f64().unwrap() - own).abs() < 1e-6
                && (row["difference"].as_f64().unwrap() - (own - rest)).abs() < 1e-6
        );
    }
    assert_eq!(
        rows,
        desk.json("topics m.slm d.csv --by year --only 2 --threads 1")
    );
    assert_eq!(
        desk.json("topics m.slm d.csv --by year --baseline 10")[1]["against"],
        "10"
    );

    let rows = desk.json("topics m.slm d.csv --date-column when --period quarter --only 0");
    let pairs = Vec::from_iter(rows.iter().map(|row| {
        [&row["group"], &row["against"]]
            .map(|name| name.as_str().unwrap())
            .join("<")
    }));
    assert_eq!(
        pairs,
        [
            "2023-Q4<",
            "2024-Q1<2023-Q4",
            "2024-Q2<2024-Q1",
            "2024-Q4<2024-Q2"
        ]
    );
    assert_mentions(&desk.error("topics m.slm --by year", 2), &["DOCS"]);
}

#[test]
fn each_word_gets_its_likeliest_topic_at_its_place_in_the_text() {
    let desk = Desk::with_model();
    desk.write(
        "d.txt",
        "The TELESCOPE's (ﬂour) \u{1b}[31m see http://a.org/bread, dough/Oven… goal",
    );
    let shares = numbers(&desk.json("transform m.slm d.txt")[0]["vector"]);
    let model = TopicModel::open(desk.path("m.slm")).unwrap();
    let rows = desk.json("explain m.slm d.txt --by-word");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row["text"].as_str().unwrap())),
        ["TELESCOPE's", "ﬂour", "dough", "Oven", "goal"]
    );
    for row in &rows {
        let weight = |topic: usize| {
            shares[topic]
                * model
                    .probability_of(row["word"].as_str().unwrap(), topic)
                    .unwrap()
        };
        let best = (0..5)
            .max_by(|&a, &b| weight(a).total_cmp(&weight(b)))
            .unwrap();
        assert_eq!(row["topic"], best);
        assert!(
            (row["probability"].as_f64().unwrap() - weight(best) / (0..5).map(weight).sum::<f64>())
                .abs()
                < 1e-6
        );
    }
    let (shown, _) = desk.run("explain m.slm d.txt");
    assert_mentions(
        &shown,
        &[
            &format!("dough[{0}]/Oven[{0}]…", rows[2]["topic"]),
            "\\u{1b}[31m",
        ],
    );
    assert_mentions(&desk.error("explain m.slm sample.csv", 2), &["--id"]);
    assert_mentions(
        &desk.error("explain m.slm sample.csv --id nobody", 1),
        &["`nobody`"],
    );
}

#[test]
fn phrases_and_unspaced_words_are_found_in_the_text() {
    let desk = Desk::new();
    let lines = (0..60).map(|n| {
        format!(
            "New  York's w{n}x 我们研究自然语言。w{}y, again w{n}z\n",
            n % 7
        )
    });
    desk.write("d.txt", String::from_iter(lines));
    desk.run("train lda d.txt --keep-all -k 2 --iterations 5 -o plain.slm");
    desk.run("train lda d.txt --keep-all --phrases -k 2 --iterations 5 -o m.slm");
    for model in ["plain", "m"] {
        let rows = desk.json(&format!("explain {model}.slm d.txt --id 3 --by-word"));
        assert_eq!(
            model == "m",
            rows[0]["word"].as_str().unwrap().starts_with("new york")
        );
        for row in rows {
            let letters = |key: &str| {
                row[key]
                    .as_str()
                    .unwrap()
                    .to_lowercase()
                    .replace("'s", "")
                    .replace(|c: char| !c.is_alphanumeric(), "")
            };
            assert_eq!(letters("text"), letters("word"));
        }
    }
}
