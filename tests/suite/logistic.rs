//! Logistic regression, class weights, and classifiers with many classes.

use std::ops::ControlFlow;

use semlat::models::Model;
use semlat::models::classifier::Learner;
use semlat::{Corpus, Error, Event, Tokenizer};
use serde_json::Value;

use crate::support::*;

fn probability(row: &Value, label: &str) -> f64 {
    row["scores"][label].as_f64().unwrap()
}

#[test]
fn the_free_bias_makes_the_mean_probability_each_classs_share_of_the_weight() {
    let desk = Desk::new();
    let rows = "a,ant bee\na,ant\na,ant cow\na,bee\na,cow ant\nb,bee cow\nb,bee\nc,cow\n";
    desk.write("d.csv", format!("label,text\n{rows}"));
    let sizes = [("a", 5.0), ("b", 2.0), ("c", 1.0)];
    let size = |label: &Value| sizes.iter().find(|(own, _)| label == own).unwrap().1;
    for (option, is_balanced) in [("", false), (" --class-weight balanced", true)] {
        desk.run(&format!("train logistic d.csv --cost 2{option} -o c.slm"));
        let rows = desk.json("predict c.slm d.csv --keep-columns label");
        let weight = |row: &Value| match is_balanced {
            true => 1.0 / size(&row["label_original"]),
            false => 1.0,
        };
        for (label, documents) in sizes {
            let sum: f64 = rows
                .iter()
                .map(|row| weight(row) * probability(row, label))
                .sum();
            let expected = if is_balanced { 1.0 } else { documents };
            assert!((sum - expected).abs() < 0.005, "{label} {option}: {sum}");
        }
        let stored = &desk.json("info c.slm")[0]["class_weight"];
        assert_eq!(stored.as_str(), is_balanced.then_some("balanced"));
    }
}

#[test]
fn two_documents_get_the_probability_at_which_the_penalty_balances_the_loss() {
    let desk = Desk::new();
    desk.write("d.csv", "label,text\na,ant\nb,bee\n");
    // Each document is a unit vector, whose weight w is its log odds. At the minimum w = C (1 - p).
    for cost in [1e-10, 0.5, 30.0, 1e4] {
        desk.run(&format!("train logistic d.csv --cost {cost} -o c.slm"));
        let p = probability(&desk.json("predict c.slm d.csv")[1], "b");
        let log_odds = (p / (1.0 - p)).ln();
        assert!((log_odds - cost * (1.0 - p)).abs() < 0.01, "{cost}: {p}");
    }
}

#[test]
fn tiny_corpora_and_classes_of_one_document_are_learned() {
    let desk = Desk::new();
    for rows in [
        "a,ant\nb,bee\n",
        "a,ant\nb,bee\nc,cow\n",
        "a,ant\na,ant\na,ant\nb,bee\n",
        "a,ant hill\na,red ant\na,an ant\na,ant nest\nb,bee hive\nb,a bee\nc,brown cow\n",
    ] {
        desk.write("d.csv", format!("label,text\n{rows}"));
        let summary = desk.run("train logistic d.csv -o c.slm").1;
        let has_two_classes_to_hold_out = rows.contains("hive");
        assert!(
            summary.contains("warning") != has_two_classes_to_hold_out,
            "{summary}"
        );
        assert_eq!(
            desk.json("evaluate c.slm d.csv")[0]["accuracy"],
            1.0,
            "{rows}"
        );
    }
}

#[test]
fn the_cost_is_not_tuned_to_the_only_class_that_can_be_held_out() {
    let desk = Desk::new();
    let varied = String::from_iter((0..60).map(|n| format!("a,ant w{n} v{}\n", n % 7)));
    let copies = "b,bee v1 v2\n".repeat(10);
    desk.write("d.csv", format!("label,text\n{varied}{copies}"));
    let summary = desk.run("train logistic d.csv -o c.slm").1;
    assert_mentions(&summary, &["warning", "temperature 1, untested"]);
    assert_eq!(desk.json("evaluate c.slm d.csv")[0]["accuracy"], 1.0);
}

#[test]
fn the_chosen_cost_is_shown_and_stored_and_threads_change_no_byte() {
    let desk = Desk::new();
    // More documents and weights than one task takes.
    let row = |n: usize| format!("{},w{} v{} u{}\n", n % 9, n % 18, n % 701, n * n % 53);
    desk.write(
        "d.csv",
        format!("label,text\n{}", String::from_iter((0..1500).map(row))),
    );
    desk.run("train lsa d.csv --dimensions 10 -o lsa.slm");
    for kind in [
        "svm",
        "svm --features lsa.slm",
        "logistic --features lsa.slm",
        "logistic",
    ] {
        let train = |threads| {
            desk.run(&format!("train {kind} d.csv --threads {threads} -o c.slm"));
            desk.read("c.slm")
        };
        assert!(train(1) == train(3), "{kind}");
    }
    let summary = desk.run("train logistic d.csv -o c.slm").1;
    let info = &desk.json("info c.slm")[0];
    let cost = info["chosen_cost"].as_f64().unwrap();
    let temperature = info["temperature"].as_f64().unwrap();
    assert_mentions(
        &summary,
        &[&format!("cost {cost} and temperature {temperature}, by")],
    );
    assert!(info["kind"] == "logistic" && info["cost"].is_null());
}

#[test]
fn copies_do_not_vouch_for_one_another_when_the_cost_is_chosen() {
    let desk = Desk::new();
    // A word says nothing of any other document's label.
    let row = |n: usize| format!("{},w{n} w{} all\n", n % 2, n / 2).repeat(4);
    desk.write(
        "d.csv",
        format!("label,text\n{}", String::from_iter((0..100).map(row))),
    );
    desk.run("train logistic d.csv -o c.slm");
    desk.write("new.txt", "w150 w7\nw99 all\n");
    for row in desk.json("predict c.slm new.txt") {
        assert!((probability(&row, "1") - 0.5).abs() < 0.1, "{row}");
    }
}

#[test]
fn naive_bayes_holds_only_the_counts_that_it_met() {
    let desk = Desk::new();
    let row = |n: usize| format!("c{},w{n} v{n} all\n", n % 1000);
    desk.write(
        "d.csv",
        format!("label,text\n{}", String::from_iter((0..20_000).map(row))),
    );
    // A dense table would take 160 MB.
    desk.run("train nb d.csv --smoothing 1 --memory 100M -o c.slm");
    assert!(desk.read("c.slm").len() < 8_000_000);
    desk.write("new.txt", "w7 all\n");
    // The classes are alike but for `w7`, which doubles the odds of its own.
    let found = probability(&desk.json("predict c.slm new.txt")[0], "c7");
    assert!((found - 2.0 / 1001.0).abs() < 1e-8, "{found}");

    let message = desk.error("train logistic d.csv --memory 1G -o l.slm", 1);
    assert_mentions(&message, &["x 1000 weights", "--min-df"]);
}

#[test]
fn training_reports_progress_and_can_be_cancelled() {
    let desk = Desk::new();
    desk.write("d.txt", "ant bee\nbee cow\ncow ant\nant\n");
    desk.run("train tfidf d.txt --keep-all -o terms.slm");
    desk.run("train lsa d.txt --keep-all --dimensions 2 -o lsa.slm");
    let mut corpus = Corpus::from_texts(desk.text("d.txt").lines(), Tokenizer::Unicode);
    let labels = ["a", "b", "b", "a"].into_iter().collect();
    corpus.put_column("label", labels).unwrap();
    let cancel = |event: Event| match event {
        Event::Iterated { .. } => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    for file in ["terms.slm", "lsa.slm"] {
        for learner in [
            Learner::Svm { cost: 1.0, seed: 1 },
            Learner::Logistic {
                cost: None,
                seed: 1,
            },
        ] {
            let features = Model::open(desk.path(file)).unwrap();
            let fitted = learner.fit(features, &corpus, &cpu(), &cancel);
            assert!(
                matches!(fitted, Err(Error::Cancelled)),
                "{learner:?} on {file}"
            );
        }
    }
}

#[test]
fn the_cost_is_chosen_on_folds_that_keep_each_group_together() {
    // An author's own word gives the label away, and says nothing of any other author.
    let desk = Desk::new();
    let row = |n: usize| format!("c{},a{1},own{1} w{n} all\n", n / 6 % 2, n / 6);
    desk.write(
        "d.csv",
        format!(
            "label,author,text\n{}",
            String::from_iter((0..120).map(row))
        ),
    );
    desk.write("new.txt", "own0 all\n");
    let confidence = |options: &str| {
        desk.run(&format!("train logistic d.csv --folds 2 {options}-o l.slm"));
        probability(&desk.json("predict l.slm new.txt")[0], "c0")
    };
    let leaky = confidence("");
    let grouped = confidence("--group-by author ");
    assert!(leaky > 0.999 && grouped < 0.99, "{leaky} and {grouped}");
}
