//! `predict` and `evaluate` on more scores than they hold at once.

use std::fmt::Write;

use semlat::models::classifier::Classifier;
use semlat::{Corpus, Silent, Tokenizer};
use serde_json::Value;

use crate::support::*;

const CLASSES: usize = 1000;

/// Each document has a word of its own class or of the next, and a word that many classes share.
fn texts(documents: usize, shift: usize) -> Vec<String> {
    let text = |at: usize| {
        let own = (at + usize::from((at + shift).is_multiple_of(7))) % CLASSES;
        format!("w{own} s{}", (at * at + shift) % 13)
    };
    (0..documents).map(text).collect()
}

fn table(texts: &[String]) -> String {
    let mut table = "label,text\n".to_owned();
    for (at, text) in texts.iter().enumerate() {
        writeln!(table, "c{:03},{text}", at % CLASSES).unwrap();
    }
    table
}

/// A desk with `c.slm` and `new.csv`, that model, and those documents.
fn many_classes() -> (Desk, Classifier, Corpus) {
    let desk = Desk::new();
    desk.write("d.csv", table(&texts(3000, 0)));
    desk.run("train nb d.csv -o c.slm");
    let new = texts(4500, 3);
    desk.write("new.csv", table(&new));
    let model = Classifier::open(desk.path("c.slm")).unwrap();
    (desk, model, Corpus::from_texts(new, Tokenizer::Unicode))
}

#[test]
fn the_best_labels_are_those_of_the_whole_table_of_scores() {
    let (desk, model, corpus) = many_classes();
    let scores = model.predict(&corpus, &cpu(), &Silent).unwrap().scores;
    let rows = desk.json("predict c.slm new.csv --top 3 --keep-columns label");
    assert_eq!(rows.len(), corpus.document_count());
    for (document, row) in rows.iter().enumerate() {
        assert_eq!(row["id"], (document + 1).to_string());
        assert_eq!(row["label_original"], format!("c{:03}", document % CLASSES));
        assert_eq!(row["label"], row["label_1"]);
        let mut sorted = scores.row(document).to_vec();
        sorted.sort_unstable_by(|a, b| b.total_cmp(a));
        for (rank, expected) in (1..=3).zip(sorted) {
            let label = row[format!("label_{rank}")].as_str().unwrap();
            let class: usize = label[1..].parse().unwrap();
            let score = row[format!("score_{rank}")].as_f64().unwrap();
            assert!((score - expected).abs() < 1e-12, "{row}");
            assert!(
                (scores[[document, class]] - expected).abs() < 1e-12,
                "{row}"
            );
        }
    }
}

#[test]
fn each_auc_is_the_share_of_pairs_in_order_where_scores_are_worked_out_twice() {
    let (desk, model, corpus) = many_classes();
    let margins = model.margins(&corpus, &cpu(), &Silent).unwrap().scores;
    let rows = desk.json("evaluate c.slm new.csv --by-class");
    assert_eq!(rows.len(), CLASSES);
    for (class, row) in rows.iter().enumerate() {
        let scores = margins.column(class).to_vec();
        let (own, others): (Vec<_>, Vec<_>) =
            (0..scores.len()).partition(|at| at % CLASSES == class);
        let pairs = own
            .iter()
            .flat_map(|&a| others.iter().map(move |&b| (a, b)));
        let halves = pairs
            .map(|(a, b)| u32::from(scores[a] > scores[b]) + u32::from(scores[a] >= scores[b]));
        let expected = f64::from(halves.sum::<u32>()) / (2 * own.len() * others.len()) as f64;
        assert!(
            (row["auc"].as_f64().unwrap() - expected).abs() < 1e-12,
            "{class}"
        );
    }
}

#[test]
fn probabilities_and_log_odds_follow_their_formulas() {
    let (_, model, _) = many_classes();
    let text = |times: usize| "w5 s1 w6 w5 ".repeat(times);
    let corpus = Corpus::from_texts([0, 1, 2, 7, 30, 500].map(text), Tokenizer::Unicode);
    let logs = model.raw_scores(&corpus, &cpu(), &Silent).unwrap().scores;
    let chances = model.predict(&corpus, &cpu(), &Silent).unwrap().scores;
    let odds = model.margins(&corpus, &cpu(), &Silent).unwrap().scores;
    let log_sum = |logs: &[f64]| {
        let most = logs.iter().copied().fold(f64::MIN, f64::max);
        most + logs.iter().map(|log| (log - most).exp()).sum::<f64>().ln()
    };
    for ((document, class), &log) in logs.indexed_iter() {
        let mut row = logs.row(document).to_vec();
        let tolerance = 1e-14 * log.abs().max(10.0);
        let chance = (log - log_sum(&row)).exp();
        assert!((chances[[document, class]] - chance).abs() <= tolerance * chance + 1e-299);
        row.remove(class);
        assert!((odds[[document, class]] - (log - log_sum(&row))).abs() <= tolerance);
    }
}

#[test]
fn runners_up_keep_their_order_where_their_probabilities_are_0() {
    let desk = Desk::new();
    desk.write("d.csv", "label,text\na,ant\nb,bee\nc,cow\n");
    desk.run("train nb d.csv -o c.slm");
    desk.write("new.txt", format!("{}cow\nzebra\n", "bee ".repeat(2000)));
    let rows = desk.json("predict c.slm new.txt --top 9");
    let ranked = ["label_1", "label_2", "label_3"].map(|name| &rows[0][name]);
    assert_eq!(ranked, ["b", "c", "a"]);
    assert_eq!(rows[0]["score_2"], 0.0);
    assert!(rows[0].get("label_4").is_none() && rows[0].get("scores").is_none());
    assert_eq!(rows[1]["label"], Value::Null);
    assert_eq!(rows[1]["label_1"], "a");
    let error = desk.error("predict c.slm new.txt --top 0", 2);
    assert_mentions(&error, &["--top", "at least 1"]);
}

#[test]
fn rows_stay_in_place_where_features_are_made_in_several_parts() {
    let desk = Desk::new();
    desk.write("d.csv", "label,text\na,x\nb,y\n");
    desk.run("train svm d.csv --ngrams 1 -o c.slm");
    let words = ["x ", "y ", "y ", "x ", "y ", "x "];
    let line = |(at, word): (usize, &str)| word.repeat(800_000 + at) + "\n";
    let lines = words.into_iter().enumerate().map(line);
    desk.write("new.txt", String::from_iter(lines));
    let rows = desk.json("predict c.slm new.txt");
    let labels = Vec::from_iter(rows.iter().map(|row| &row["label"]));
    assert_eq!(labels, ["a", "b", "b", "a", "b", "a"]);
    assert_eq!(rows[5]["tokens"], 800_005);
}
