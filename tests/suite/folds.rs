//! Cross-validation: what each fold may learn from, and the intervals of its scores.

use serde_json::{Value, json};

use crate::support::*;

fn sample_desk() -> Desk {
    let desk = Desk::new();
    desk.write("d.csv", std::fs::read(SAMPLE).unwrap());
    desk
}

fn number(row: &Value, name: &str) -> f64 {
    row[name].as_f64().unwrap()
}

#[test]
fn leaving_one_out_gives_the_labels_of_models_trained_without_each_document() {
    let rows = [
        "a,ant ant bee",
        "a,ant cow",
        "a,bee elk elk",
        "a,ant dog fox",
        "b,bee bee cow",
        "b,cow dog",
        "b,ant ant dog gnu",
        "b,dog dog elk",
    ];
    let desk = Desk::new();
    desk.write("d.csv", format!("label,text\n{}\n", rows.join("\n")));
    for kind in ["nb", "svm", "logistic"] {
        let mut confusion = [[0; 2]; 2];
        for (at, row) in rows.iter().enumerate() {
            let others = [&rows[..at], &rows[at + 1..]].concat().join("\n");
            desk.write("rest.csv", format!("label,text\n{others}\n"));
            desk.write("one.csv", format!("label,text\n{row}\n"));
            desk.run(&format!("train {kind} rest.csv -o c.slm"));
            let given = &desk.json("predict c.slm one.csv")[0]["label"];
            confusion[at / 4][usize::from(given == "b")] += 1;
        }
        let scores = &desk.json(&format!("train {kind} d.csv --folds 8 -o c.slm"))[0];
        assert_eq!(scores["confusion"], json!(confusion), "{kind}");
        assert_eq!(scores["exposure"], "held out");
    }
}

#[test]
fn the_seed_decides_the_folds_and_the_saved_model_has_learned_from_all() {
    let desk = Desk::new();
    let row = |at: usize| format!("{},w{} v{} u{at}\n", at % 3, at % 7, at * at % 11);
    desk.write(
        "d.csv",
        format!("label,text\n{}", String::from_iter((0..90).map(row))),
    );
    let scores =
        |options: &str| desk.json(&format!("train nb d.csv --folds 4 {options} -o folded.slm"));
    assert_ne!(scores("--seed 2"), scores("--seed 3"));
    assert_eq!(scores("--threads 1"), scores("--threads 3"));
    desk.run("train nb d.csv -o plain.slm");
    assert_eq!(desk.read("folded.slm"), desk.read("plain.slm"));
}

#[test]
fn every_fold_has_its_share_of_each_label() {
    // The texts say nothing, so each fold gets the commoner label, and is right for its share of that.
    let row = |at: usize| format!("{},word{at}\n", if at < 15 { "rare" } else { "common" });
    let desk = Desk::new();
    let rows = String::from_iter((0..60).map(row));
    desk.write("d.csv", format!("label,text\n{rows},no label\n"));
    let scores = &desk.json("train nb d.csv --folds 5 -o c.slm")[0];
    assert_eq!(numbers(&scores["fold_accuracies"]), [0.75; 5]);
    assert_eq!(scores["documents"], 60);
}

#[test]
fn copies_pieces_and_groups_never_teach_their_own_fold() {
    // A text's words are in no other, so only a leak can do better than a guess.
    let table = |row: &dyn Fn(usize, &str) -> String| {
        let rows = (0..40).map(|at| row(at, ["a", "b"][at % 2]));
        format!("label,thread,text\n{}", String::from_iter(rows))
    };
    let desk = Desk::new();
    let thrice = |at, label: &str| format!("{label},{at},w{at} v{at}\n").repeat(3);
    desk.write("copies.csv", table(&thrice));
    let parts = |at| Vec::from_iter((0..4).map(|part| format!("w{at} p{part}")));
    let long = |at, label: &str| format!("{label},{at},{}\n", parts(at).join(" "));
    desk.write("long.csv", table(&long));
    let thread = |at, label: &str| {
        String::from_iter(
            parts(at)
                .iter()
                .map(|part| format!("{label},{at},{part}\n")),
        )
    };
    desk.write("threads.csv", table(&thread));
    let scores = |input: &str| {
        let command = format!("train nb {input} --text-column text --folds 5 -o c.slm");
        desk.json(&command).remove(0)
    };
    for input in [
        "copies.csv",
        "long.csv --pieces 4",
        "threads.csv --group-by thread",
    ] {
        let scores = scores(input);
        assert_eq!(scores["accuracy"], 0.5, "{input}");
        // Forty texts are the evidence, however many documents they make.
        let width = number(&scores, "accuracy_high") - number(&scores, "accuracy_low");
        assert!((0.35..0.45).contains(&width), "{input}: {width}");
    }
    for input in ["long.csv --pieces 4 --split-pieces", "threads.csv"] {
        assert!(number(&scores(input), "accuracy") > 0.9, "{input}");
    }
}

#[test]
fn a_feature_model_that_has_met_the_documents_is_reported() {
    let desk = sample_desk();
    desk.run("train lsa d.csv --dimensions 6 -o lsa.slm");
    let (row, summary) = desk.run("train svm d.csv --features lsa.slm --folds 3 --json -o c.slm");
    assert_mentions(&row, &[r#""exposure":"trained on""#]);
    assert_mentions(&summary, &["flatters its scores"]);

    desk.run("transform lsa.slm d.csv -o own.npy");
    let own = &desk.json("train svm d.csv --vectors own.npy --folds 3 -o c.slm")[0];
    assert_eq!(own["exposure"], "held out");
    assert_eq!(
        own["confusion"],
        serde_json::from_str::<Value>(&row).unwrap()["confusion"]
    );
}

#[test]
fn folds_that_cannot_be_made_are_refused_with_the_cause() {
    let desk = Desk::new();
    desk.write(
        "d.csv",
        "label,text\na,ant one\na,ant two\nb,bee one\nb,bee one\n",
    );
    let cases: [(&str, i32, &[&str]); 5] = [
        ("--folds 1", 2, &["--folds", "at least 2"]),
        (
            "--folds 2 --holdout 0.2",
            2,
            &["--folds cannot be used with --holdout"],
        ),
        ("--folds 4", 1, &["3 different documents"]),
        ("--folds 4 --pieces 2", 1, &["3 texts", "--split-pieces"]),
        ("--folds 2", 1, &["two labels that each have two"]),
    ];
    for (options, status, parts) in cases {
        let error = desk.error(&format!("train nb d.csv {options} -o c.slm"), status);
        assert_mentions(&error, parts);
        assert!(!desk.path("c.slm").exists());
    }
    desk.write(
        "d.csv",
        "label,text\n1,ant\n1.0,ant ant\nb,bee\nb,bee bee\nlone,cow\n",
    );
    let (row, summary) = desk.run("train nb d.csv --folds 2 --json -o c.slm");
    assert_mentions(&summary, &["`lone`", "can only be scored as wrong"]);
    assert_mentions(&row, &[r#""accuracy":0.8"#]);
}

#[test]
fn a_filter_that_only_a_fold_cannot_meet_is_refused_as_the_folds_fault() {
    let desk = Desk::new();
    desk.write(
        "d.csv",
        "label,text\na,all ant\na,all asp\nb,all bee\nb,all bat\n",
    );
    desk.run("train nb d.csv --min-df 3 -o whole.slm");
    let error = desk.error("train nb d.csv --min-df 3 --folds 2 -o c.slm", 1);
    assert_mentions(&error, &["without the documents of one fold", "--min-df 3"]);
}
