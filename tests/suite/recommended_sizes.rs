//! `select` weighs coherence, and finds the size that was planted.

use serde_json::Value;

use crate::generated::Story;
use crate::support::*;

fn recommended(rows: &[Value]) -> &Value {
    rows.iter().find(|row| row["recommended"] == true).unwrap()
}

fn planted(topics: usize, seed: u64) -> Desk {
    let texts = Story::new(topics, 400, seed).texts(400, 50, &vec![0.1; topics]);
    let desk = Desk::new();
    desk.write("d.txt", texts.join("\n"));
    desk
}

#[test]
fn the_size_that_predicts_enron_best_and_reads_worst_is_not_recommended() {
    let Some(mail) = real_data("enron/berkeley.jsonl.gz") else {
        return;
    };
    let desk = Desk::new();
    desk.write("mail.jsonl.gz", std::fs::read(mail).unwrap());
    let rows = desk.json("select lda mail.jsonl.gz -k 10,100 --iterations 100 --device cpu");
    let [few, many] = [&rows[0], &rows[1]];
    assert!(many["perplexity"].as_f64() < few["perplexity"].as_f64());
    for score in ["umass", "uci", "npmi", "c_v"] {
        assert!(many[score].as_f64() < few[score].as_f64(), "{rows:?}");
    }
    assert_eq!(recommended(&rows)["topics"], 10);
}

#[test]
fn planted_topics_are_found_in_text_and_in_counts() {
    for (truth, seed) in [(3, 1), (6, 2), (12, 3)] {
        let desk = planted(truth, seed);
        desk.run("export d.txt --format lda-c -o d.ldac");
        for input in ["lda d.txt --iterations 150", "plsi d.ldac"] {
            let rows = desk.json(&format!("select {input} -k 2,3,6,12,24 --device cpu"));
            assert_eq!(recommended(&rows)["topics"], truth, "{input}: {rows:?}");
        }
    }
}

#[test]
fn the_error_is_that_of_the_topics_mean_and_the_summary_gives_the_reason() {
    let desk = planted(4, 4);
    let command = "select lda d.txt -k 2,4 --iterations 50 --holdout 0.2";
    assert_mentions(
        &desk.run(command).1,
        &["4: the sizes whose NPMI", "4 topics, the most coherent"],
    );
    desk.run("split d.txt --holdout 0.2 -o parts");
    desk.run("train lda parts/train.slc -k 2 --iterations 50 -o m.slm");
    let topics = desk.json("evaluate m.slm d.txt --by-topic");
    let [first, second] = [0, 1].map(|topic| topics[topic]["npmi"].as_f64().unwrap());
    let error = desk.json(command)[0]["coherence_error"].as_f64().unwrap();
    assert!((error - (first - second).abs() / 2.0).abs() < 1e-12);
}

#[test]
fn planted_dimensions_are_found_without_labels() {
    for (truth, seed) in [(4, 1), (7, 2)] {
        let desk = planted(truth, seed);
        // Centring takes one dimension away, since the shares sum to 1.
        for (kind, rank) in [("lsa", truth), ("pca", truth - 1)] {
            let rows = desk.json(&format!("select {kind} d.txt --device cpu"));
            assert_eq!(recommended(&rows)["dimensions"], rank, "{kind}: {rows:?}");
        }
    }
}
