//! Naive Bayes, SVMs, their scores, and the pieces and splits that they are trained on.

use std::collections::BTreeSet;

use semlat::models::classifier::Classifier;
use semlat::{Corpus, Silent, Tokenizer};
use serde_json::{Value, json};

use crate::support::*;

const SPORTS: &str = "label,text\nSports,a great game\nOther,the election was over\nSports,very clean match\n\
    Sports,a clean but forgettable game\nOther,it was a close election\n";

fn raw_scores(desk: &Desk, text: &str) -> Vec<f64> {
    let model = Classifier::open(desk.path("c.slm")).unwrap();
    let corpus = Corpus::from_texts([text], Tokenizer::Unicode);
    model
        .raw_scores(&corpus, &cpu(), &Silent)
        .unwrap()
        .scores
        .row(0)
        .to_vec()
}

#[test]
fn naive_bayes_gives_the_worked_examples_probabilities() {
    let desk = Desk::new();
    desk.write("d.csv", SPORTS);
    desk.run("train nb d.csv --keep-all --smoothing 1 -o c.slm");
    let joint = raw_scores(&desk, "a very close game");
    assert!(
        (joint[0].exp() - 5.7175e-6).abs() < 1e-10 && (joint[1].exp() - 2.7648e-5).abs() < 1e-12,
        "{joint:?}"
    );
    desk.write("new.txt", "A very close game\nzebra\n");
    let rows = desk.json("predict c.slm new.txt");
    assert_eq!(rows[0]["label"], "Sports");
    assert!((rows[0]["scores"]["Sports"].as_f64().unwrap() - 2.7648 / 3.33655).abs() < 1e-5);
    assert!(
        (rows[1]["scores"]["Other"].as_f64().unwrap() - 0.4).abs() < 1e-12
            && rows[1]["tokens"] == 0
    );

    // Drawing from Polya's urn, each word adds to its own count and to the total.
    desk.run("train nb d.csv --keep-all --smoothing 1 --method bayesian -o c.slm");
    let expected = [
        0.4 * (1.0 * 2.0 * 2.0) / (23.0 * 24.0 * 25.0),
        0.6 * (3.0 * 4.0 * 1.0) / (25.0 * 26.0 * 27.0),
    ];
    let joint = raw_scores(&desk, "game game close");
    assert!(
        joint
            .iter()
            .zip(expected)
            .all(|(found, expected)| (found.exp() / expected - 1.0).abs() < 1e-9),
        "{joint:?}"
    );
}

#[test]
fn the_svms_weights_leave_no_gradient_in_its_objective() {
    let desk = Desk::with_model();
    for (classes, cost) in [("", 1.0), (" --where label=baking,football", 0.2)] {
        desk.run(&format!(
            "train svm sample.csv --cost {cost}{classes} -o c.slm"
        ));
        let rows = desk.json(&format!(
            "predict c.slm sample.csv --keep-columns label{classes}"
        ));
        let vectors = desk.json(&format!("transform c.slm sample.csv{classes}"));
        // At the least of |w|^2 / 2 + C sum(slack^2), w is the sum of 2 C slack y x, and so for the bias.
        for class in ["baking", "football"] {
            let margin = |row: &Value| row["scores"][class].as_f64().unwrap();
            let pull = |row: &Value| {
                let sign = if row["label_original"] == class {
                    1.0
                } else {
                    -1.0
                };
                2.0 * cost * sign * (1.0 - sign * margin(row)).max(0.0)
            };
            let dot = |a: &Value, b: &Value| {
                let terms = a["vector"].as_object().unwrap().iter();
                terms
                    .map(|(term, x)| {
                        x.as_f64().unwrap() * b["vector"][term].as_f64().unwrap_or(0.0)
                    })
                    .sum::<f64>()
            };
            for (row, vector) in rows.iter().zip(&vectors) {
                let implied: f64 = rows
                    .iter()
                    .zip(&vectors)
                    .map(|(other, of_other)| pull(other) * (dot(vector, of_other) + 1.0))
                    .sum();
                assert!(
                    (implied - margin(row)).abs() < 0.02,
                    "{class}: {implied} for {row}"
                );
            }
        }
    }
}

#[test]
fn scores_are_as_counted_by_hand_with_labels_that_are_missing_or_new() {
    let desk = Desk::new();
    desk.write("d.csv", "label,text\n=b,bee\n a ,ant\n,cow\n");
    desk.write(
        "test.csv",
        "label,text\na,ant\na,ant ant bee\na,bee\n=b,bee bee\n=b,bee\nc,ant\n,bee\n",
    );
    assert_mentions(
        &desk.run("train nb d.csv -o c.slm").1,
        &["1 document with no label"],
    );
    let scores = &desk.json("evaluate c.slm test.csv --roc roc.csv")[0];
    assert_eq!(
        (&scores["labels"], &scores["confusion"]),
        (
            &json!(["=b", "a", "c"]),
            &json!([[2, 0, 0], [1, 2, 0], [0, 1, 0]])
        )
    );
    assert_eq!(scores["f1"], json!({"=b": 0.8, "a": 2.0 / 3.0, "c": 0.0}));
    assert_eq!(
        (&scores["precision"]["=b"], &scores["recall"]["=b"]),
        (&json!(2.0 / 3.0), &json!(1.0))
    );
    assert_eq!(
        (&scores["accuracy"], &scores["macro_f1"]),
        (&json!(4.0 / 6.0), &json!((0.8 + 2.0 / 3.0) / 3.0))
    );
    // Of `=b`'s eight pairs with other documents, one is a tie.
    assert_eq!(
        desk.json("evaluate c.slm test.csv --by-class")[0]["auc"],
        7.5 / 8.0
    );
    assert!(
        desk.text("roc.csv")
            .starts_with("label,threshold,false_positive_rate,true_positive_rate\n'=b,,0,0\n")
    );
    assert_mentions(
        &desk.run("evaluate c.slm test.csv").1,
        &["never met 1 label", "`c`"],
    );
}

#[test]
fn a_classifier_contains_its_feature_model_of_any_kind() {
    let desk = Desk::with_model();
    for (kind, learners) in [
        ("lda -k 5", "nb svm"),
        ("tfidf --stem --ngrams 2", "nb svm"),
        ("pca -k 6", "svm"),
        ("fasttext --language en --buckets 1000 --half", "svm"),
    ] {
        for learner in learners.split(' ') {
            desk.run(&format!("train {kind} sample.csv -o f.slm"));
            let vectors = desk.json("transform f.slm sample.csv");
            let train = |threads| {
                desk.run(&format!(
                    "train {learner} sample.csv --features f.slm --threads {threads} -o c.slm"
                ));
                desk.read("c.slm")
            };
            assert_eq!(train(1), train(7));
            std::fs::remove_file(desk.path("f.slm")).unwrap();
            assert_eq!(desk.json("transform c.slm sample.csv"), vectors);
            assert!(
                desk.json("evaluate c.slm sample.csv")[0]["accuracy"].as_f64() > Some(0.9),
                "{learner} on {kind}"
            );
            let class = &desk.json("topics c.slm")[1];
            assert!(
                class["label"] == "baking"
                    && class["words"].as_array().unwrap().contains(&"dough".into()),
                "{class}"
            );
        }
    }
}

/// `--holdout` knows its own split, but so few documents may be more than `evaluate` can clear.
fn assert_same_scores(mut held: Vec<Value>, mut evaluated: Vec<Value>) {
    assert_eq!(held[0]["exposure"].take(), "held out");
    evaluated[0]["exposure"].take();
    assert_eq!(held, evaluated);
}

#[test]
fn a_holdout_is_the_split_and_teaches_the_model_nothing() {
    let desk = Desk::with_model();
    let held = desk.json("train svm sample.csv --holdout 0.25 --seed 3 -o c.slm");
    desk.run("split sample.csv --holdout 0.25 --seed 3 -o parts");
    desk.run("train svm parts/train.slc --seed 3 -o alone.slm");
    assert_eq!(desk.read("c.slm"), desk.read("alone.slm"));
    assert_same_scores(held, desk.json("evaluate alone.slm parts/test.slc"));
    assert!(
        desk.json("evaluate c.slm parts/test.slc --by-class")
            .iter()
            .all(|class| class["documents"] == 3)
    );
}

#[test]
fn a_holdout_is_the_split_with_unlabelled_rows_too_and_training_documents_draw_a_warning() {
    let desk = Desk::with_model();
    desk.write(
        "d.csv",
        desk.text("sample.csv")
            .replace("2,baking,", "2,,")
            .replace("3,astronomy,", "3,,"),
    );
    let held = desk.json("train nb d.csv --holdout 0.25 -o c.slm");
    desk.run("split d.csv --holdout 0.25 -o parts");
    desk.run("train nb parts/train.slc -o alone.slm");
    assert_eq!(desk.read("c.slm"), desk.read("alone.slm"));
    assert_same_scores(held, desk.json("evaluate c.slm parts/test.slc"));
    assert!(
        !desk
            .run("evaluate c.slm parts/test.slc")
            .1
            .contains("warning")
    );
    assert_mentions(
        &desk.run("evaluate c.slm d.csv").1,
        &["with no label", "trained on about"],
    );
}

#[test]
fn scoring_goes_by_the_label_column_of_training_and_counts_its_guesses() {
    let desk = Desk::new();
    desk.write("d.csv", "label,kind,text\n1,0,ant\n0,1,bee\n");
    desk.write("mixed.csv", "kind,text\n0,ant\n1,yak\n");
    desk.write("foreign.csv", "kind,text\n1,yak\n");
    desk.run("train nb d.csv --label-column kind -o c.slm");
    assert_eq!(desk.json("evaluate c.slm d.csv")[0]["accuracy"], 1.0);
    assert_eq!(
        desk.json("evaluate c.slm d.csv --label-column label")[0]["accuracy"],
        0.0
    );
    assert_mentions(
        &desk.run("evaluate c.slm mixed.csv").1,
        &["1 document with no known word"],
    );
    assert_mentions(
        &desk.error("evaluate c.slm foreign.csv", 1),
        &["--text-column"],
    );
}

#[test]
fn naive_bayes_ranks_by_log_odds_where_probabilities_round_to_1() {
    let desk = Desk::new();
    desk.write("d.csv", "label,text\na,ant\nb,bee\nc,cow\n");
    desk.write(
        "test.csv",
        format!(
            "label,text\na,{}\nb,{}\nc,bee\n",
            "ant ".repeat(2000),
            "ant ".repeat(1500)
        ),
    );
    desk.run("train nb d.csv --smoothing 1 -o c.slm");
    assert_eq!(
        desk.json("evaluate c.slm test.csv --by-class --roc roc.jsonl")[0]["auc"],
        1.0
    );
    // Each `ant` doubles the odds of `a` against each of the two others. One `bee` gives 1 to 2 + 1.
    let expected = [1999.0 * 2f64.ln(), -3f64.ln()];
    for (line, expected) in desk.text("roc.jsonl").lines().skip(1).zip(expected) {
        let point: Value = serde_json::from_str(line).unwrap();
        assert!(
            (point["threshold"].as_f64().unwrap() - expected).abs() < 1e-3,
            "{point}"
        );
    }
}

#[test]
fn pieces_keep_their_tokens_and_columns_and_can_stay_together() {
    let desk = Desk::with_model();
    desk.write(
        "d.csv",
        "id,source,text\nx,web,a b c d e\ny,print,\nz,print,f\n",
    );
    let pieces = |option| {
        let rows = desk
            .run(&format!(
                "export d.csv --format jsonl --keep-columns source,source_original {option}"
            ))
            .0;
        let spell = |row: Value| {
            format!(
                "{} {} {} {}",
                row["id"], row["source"], row["source_original"], row["tokens"]
            )
            .replace(['"', ','], "")
        };
        Vec::from_iter(
            rows.lines()
                .map(|line| spell(serde_json::from_str(line).unwrap())),
        )
        .join("; ")
    };
    assert_eq!(
        pieces("--pieces 2"),
        "x#1 x web [ab]; x#2 x web [cde]; y#1 y print []; z#1 z print [f]"
    );
    assert_eq!(
        pieces("--chunk-tokens 4"),
        "x#1 x web [abcd]; x#2 x web [e]; y#1 y print []; z#1 z print [f]"
    );

    desk.run("split sample.csv --pieces 3 --group-by source --holdout 0.25 -o parts");
    let [train, test] = ["train", "test"].map(|side| {
        let corpus = Corpus::open(desk.path(&format!("parts/{side}.slc"))).unwrap();
        BTreeSet::from_iter(
            corpus
                .column("source", "")
                .unwrap()
                .values
                .iter()
                .map(str::to_owned),
        )
    });
    assert_eq!(
        (train.len(), test.len(), train.is_disjoint(&test)),
        (45, 15, true)
    );
}

#[test]
fn each_failure_names_its_cause_and_changes_no_file() {
    let desk = Desk::with_model();
    desk.run("train lsa sample.csv -o lsa.slm");
    desk.run("train svm sample.csv -o c.slm");
    desk.write("plain.txt", "dough oven\ngoal match\n");
    desk.write("same.txt", "dough oven\ndough oven\n");
    desk.write("blank.csv", "label,text\n,dough\n");
    desk.write("coded.csv", "label,text\n1,dough\n");
    desk.write("none.txt", "\n");
    desk.write("counts.ldac", "1 0:2\n");
    let before = crate::failures::snapshot(&desk);
    let cases: &[(&str, i32, &[&str])] = &[
        (
            "train lsa sample.csv --dimensions 61 -o m.slm",
            1,
            &["rank of only 60"],
        ),
        ("train pca same.txt -o m.slm", 1, &["documents that differ"]),
        (
            "train lsa sample.csv --dimensions 0 -o m.slm",
            2,
            &["--dimensions"],
        ),
        (
            "select pca sample.csv --dimensions 2,55",
            1,
            &["--dimensions"],
        ),
        (
            "train nb plain.txt -o m.slm",
            1,
            &["`label`", "--label-column"],
        ),
        ("train nb blank.csv -o m.slm", 1, &["empty"]),
        (
            "train svm sample.csv --where label=baking -o m.slm",
            1,
            &["two classes"],
        ),
        (
            "train nb sample.csv --features lsa.slm -o m.slm",
            2,
            &["signs", "train svm"],
        ),
        (
            "train svm sample.csv --features c.slm -o m.slm",
            2,
            &["classifier"],
        ),
        (
            "train svm sample.csv --features lsa.slm -o lsa.slm",
            2,
            &["is an input"],
        ),
        (
            "train nb sample.csv --smoothing 0 -o m.slm",
            2,
            &["--smoothing"],
        ),
        (
            "train svm sample.csv --holdout 0.2 --group-by book -o m.slm",
            1,
            &["`book`", "--group-by"],
        ),
        (
            "train svm sample.csv --holdout 0.2 --group-by label -o m.slm",
            1,
            &["`label`", "hold"],
        ),
        ("predict m.slm sample.csv", 1, &["a classifier"]),
        ("evaluate c.slm plain.txt", 1, &["--label-column"]),
        ("evaluate c.slm coded.csv", 1, &["`1`", "`astronomy`"]),
        ("evaluate m.slm sample.csv --by-class", 2, &["classifier"]),
        (
            "cluster lsa.slm sample.csv --clusters 61",
            1,
            &["too few documents", "(60)"],
        ),
        (
            "cluster m.slm sample.csv --clusters 2 --metric kl",
            2,
            &["--metric"],
        ),
        (
            "cluster m.slm sample.csv --seeds none.txt",
            1,
            &["no seeds"],
        ),
        (
            "transform m.slm sample.csv --map mds --metric kl",
            2,
            &["distance"],
        ),
        (
            "prepare counts.ldac --pieces 2 -o c.slc",
            1,
            &["word order"],
        ),
    ];
    for &(arguments, status, parts) in cases {
        assert_mentions(&desk.error(arguments, status), parts);
    }
    assert!(crate::failures::snapshot(&desk) == before);
}

#[test]
fn both_classifiers_do_as_well_as_scikit_learn_on_five_newsgroups() {
    let (desk, Some(folder)) = (Desk::new(), real_data("20newsgroups")) else {
        return;
    };
    for part in ["train", "test"] {
        desk.write(
            &format!("{part}.jsonl.gz"),
            std::fs::read(folder.join(format!("{part}.jsonl.gz"))).unwrap(),
        );
    }
    for (learner, peer) in [("nb", 0.952), ("svm", 0.966)] {
        desk.run(&format!("train {learner} train.jsonl.gz --where label={FIVE_GROUPS} --weighting tfidf --ngrams 2 --max-df 0.5 --min-df 2 -o c.slm"));
        let scores = &desk.json(&format!(
            "evaluate c.slm test.jsonl.gz --where label={FIVE_GROUPS}"
        ))[0];
        assert!(scores["macro_f1"].as_f64() >= Some(peer - 0.01), "{scores}");
    }
}
