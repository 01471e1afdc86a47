//! `relevance` and `compare`.

use serde_json::Value;

use crate::generated::Story;
use crate::search::{desk, number};
use crate::support::*;

#[test]
fn a_document_is_known_in_the_reference_by_its_tokens_and_ties_are_owned_up_to() {
    let desk = Desk::new();
    desk.write("d.txt", "eel\nant bee\ncow\n");
    desk.write("r.txt", "Ant, bee!\ndog\nfox\ngnu\nhen\n");
    desk.run("train tfidf r.txt d.txt -o t.slm");
    let filter = "relevance t.slm d.txt --reference r.txt --recall 0.5";
    assert_eq!(desk.json(filter)[1]["score"], 0.0);
    assert_mentions(&desk.run(filter).1, &["recall 0.833", "more is kept"]);
}

#[test]
fn a_reference_may_be_laid_out_like_the_documents_or_in_the_usual_way() {
    let desk = desk();
    desk.write(
        "named.csv",
        desk.text("sample.csv")
            .replacen("id,label,text", "key,kind,body", 1),
    );
    desk.run("prepare sample.csv -o sample.slc");
    let named = "--text-column body --id-column key --label-column kind";
    let picked = "--reference-where label=baking";
    let expected = desk.json(&format!("relevance m.slm sample.csv {picked} --sort"));
    for (documents, reference) in [
        ("named.csv", "named.csv"),
        ("named.csv", "sample.csv"),
        ("named.csv", "sample.slc"),
        ("sample.slc", "named.csv"),
    ] {
        assert_eq!(
            desk.json(&format!(
                "relevance m.slm {documents} --reference {reference} {named} {picked} --sort"
            )),
            expected
        );
    }
    assert!(
        expected
            .windows(2)
            .all(|pair| number(&pair[0]["score"]) >= number(&pair[1]["score"]))
    );
}

#[test]
fn compare_tests_one_score_for_each_document() {
    let desk = desk();
    let common = "m.slm docs.csv --reference-where label=baking";
    let rows = desk.json(&format!("relevance {common} --keep-columns label"));
    let scores = |label: &Value| {
        Vec::from_iter(
            rows.iter()
                .filter(|row| row["label"] == *label)
                .filter_map(|row| row["score"].as_f64()),
        )
    };
    let pairs = desk.json(&format!("compare {common} --by label --curves curves.csv"));
    assert_eq!(
        (pairs.len(), desk.text("curves.csv").lines().count()),
        (10, 1 + 5 * 200)
    );
    for pair in &pairs {
        let a = scores(&pair["group"]);
        let b = scores(&pair["other"]);
        let test = semlat::testing::kolmogorov_smirnov(&a, &b);
        assert_eq!(
            [&pair["ks"], &pair["ks_p"], &pair["documents"]].map(number),
            [test.statistic, test.p, 12.0]
        );
        assert!((number(&pair["other_mean"]) - b.iter().sum::<f64>() / 12.0).abs() < 1e-12);
    }
    assert_mentions(
        &desk.run(&format!("compare {common}")).0,
        &["mean_low", "welch_p", "Anderson-Darling", "p at most 0.001"],
    );
}

const MOTORCYCLES: &str =
    "m.slm test.slc --reference train.slc --reference-where label=rec.motorcycles --min-tokens 20";

/// With the five groups as `train.slc` and `test.slc`.
fn newsgroups() -> Option<Desk> {
    let desk = Desk::new();
    let folder = real_data("20newsgroups")?;
    for part in ["train", "test"] {
        let raw = std::fs::read(folder.join(format!("{part}-stripped.jsonl.gz"))).unwrap();
        desk.write("raw.jsonl.gz", &raw);
        desk.run(&format!(
            "prepare raw.jsonl.gz --where label={FIVE_GROUPS} -o {part}.slc"
        ));
    }
    Some(desk)
}

/// The recall reached and the AUC.
fn filter(desk: &Desk, recall: f64) -> (f64, f64) {
    desk.run(&format!(
        "relevance {MOTORCYCLES} --relevant-label rec.motorcycles --recall {recall} --summary s.jsonl"
    ));
    let summary: Value = serde_json::from_str(&desk.text("s.jsonl")).unwrap();
    (number(&summary["recall"]), number(&summary["auc"]))
}

#[test]
fn the_filter_separates_newsgroups_at_the_recall_asked_for() {
    let Some(desk) = newsgroups() else { return };
    let mut auc = 0.0;
    let mut low_recall = 0.0;
    for seed in 1..=5 {
        desk.run(&format!(
            "train lda train.slc --topics 100 --min-tokens 20 --seed {seed} -o m.slm"
        ));
        let (recall, area) = filter(&desk, 0.95);
        assert!((0.9..1.0).contains(&recall), "{recall}");
        auc += area / 5.0;
        low_recall += filter(&desk, 0.8).0 / 5.0;
        let pairs = desk.json(&format!("compare {MOTORCYCLES}"));
        let ks = |a: &str, b: &str| {
            let pair = pairs
                .iter()
                .find(|pair| pair["group"] == a && pair["other"] == b);
            number(&pair.unwrap()["ks"])
        };
        assert!(
            ks("rec.motorcycles", "talk.politics.mideast") > ks("rec.autos", "rec.motorcycles")
        );
    }
    assert!(auc >= 0.83, "{auc}");
    assert!((low_recall - 0.8).abs() <= 0.05, "{low_recall}");
}

/// The model's own metric. Naming it has a model score even if it knows only the reference.
fn metric_for(training: &str) -> &'static str {
    match training.starts_with("lda") || training.starts_with("plsi") {
        true => "--metric jensen-shannon",
        false => "--metric cosine",
    }
}

#[test]
fn the_recall_holds_whichever_side_a_model_was_trained_on() {
    let Some(desk) = newsgroups() else { return };
    let trainings = [
        "lda half/train.slc --topics 20 --method variational",
        "plsi half/test.slc --topics 20",
        "lda half/test.slc --topics 20",
        "lsa half/train.slc --dimensions 50",
        "pca half/test.slc --dimensions 50",
        "tfidf half/train.slc",
        "tfidf half/test.slc",
    ];
    for (training, seed) in trainings.into_iter().zip(1..) {
        // A random split, since the promise is for documents like the reference.
        desk.run(&format!(
            "split train.slc --dedupe --holdout 0.5 --seed {seed} -o half"
        ));
        desk.run(&format!("train {training} -o m.slm"));
        let metric = metric_for(training);
        desk.run(&format!(
            "relevance m.slm half/test.slc --reference half/train.slc {metric} --relevant-label {FIVE_GROUPS} --recall 0.8 --summary s.jsonl"
        ));
        let summary: Value = serde_json::from_str(&desk.text("s.jsonl")).unwrap();
        let [reached, promised, references, relevant] =
            ["recall", "expected_recall", "references", "relevant"]
                .map(|name| number(&summary[name]));
        // Both the threshold and the share that passes it are sampled. Three errors are under 0.05.
        let error = (0.8 * 0.2 * (1.0 / references + 1.0 / relevant)).sqrt();
        // A Gibbs chain also differs from its refits by chance, which moves the recall about this much.
        let is_gibbs = training.starts_with("lda") && !training.contains("--method");
        let error = error.hypot(if is_gibbs { 0.03 } else { 0.0 });
        assert!(
            (reached - promised).abs() <= 3.0 * error,
            "{training}: {reached}"
        );
    }
}

#[test]
fn no_recall_is_promised_where_the_model_cannot_be_refitted() {
    let desk = Desk::new();
    desk.write("sample.csv", std::fs::read(SAMPLE).unwrap());
    desk.write("new.txt", "flour and yeast make the dough rise\n");
    desk.run("prepare sample.csv --where label=baking,banking -o part.slc");
    let promised = |reference: &str| {
        let filter = format!(
            "relevance m.slm new.txt --reference {reference} --metric cosine --summary s.jsonl"
        );
        let messages = desk.run(&filter).1;
        let summary: Value = serde_json::from_str(&desk.text("s.jsonl")).unwrap();
        let is_promised = messages.contains("95% interval");
        assert_eq!(messages.contains("no recall can be promised"), !is_promised);
        for name in [
            "expected_recall",
            "expected_recall_low",
            "expected_recall_high",
        ] {
            assert_eq!(summary[name].is_number(), is_promised);
        }
        is_promised
    };
    for kind in ["lsa", "tfidf", "lda --iterations 5", "plsi --iterations 5"] {
        desk.run(&format!("train {kind} sample.csv -o m.slm"));
        assert!(promised("sample.csv") && !promised("part.slc"), "{kind}");
    }
    desk.run("train lda sample.csv -k 40 --iterations 5 -o m.slm");
    assert!(!promised("sample.csv"));
    let vectors = "train word2vec --dimensions 4 --epochs 1 -o m.slm";
    desk.run(&format!("{vectors} sample.csv"));
    assert!(!promised("sample.csv"));
    desk.run(&format!("{vectors} part.slc new.txt"));
    assert!(promised("part.slc"));
}

#[test]
fn a_refit_leaves_the_common_direction_in_if_the_model_does() {
    let desk = Desk::new();
    desk.write("sample.csv", std::fs::read(SAMPLE).unwrap());
    desk.write("new.txt", "flour and yeast make the dough rise\n");
    desk.run("train word2vec sample.csv --dimensions 10 --epochs 20 -o m.slm");
    let threshold = || {
        let filter =
            "relevance m.slm new.txt --reference sample.csv --metric cosine --summary s.jsonl";
        assert_mentions(&desk.run(filter).1, &["refitted"]);
        let summary: Value = serde_json::from_str(&desk.text("s.jsonl")).unwrap();
        summary["threshold"].as_f64().unwrap()
    };
    assert!(threshold() < 0.5);
    // As in format 1, the file then names no direction. Whole vectors are nearly parallel.
    desk.edit_header("m.slm", "common_direction", "an_unknown_field");
    assert!(threshold() > 0.8);
}

#[test]
fn a_reference_piece_is_not_scored_against_its_own_text() {
    let desk = Desk::new();
    desk.write(
        "r.txt",
        "ant bee bee ant\ncow dog dog cow\neel fox fox eel\n",
    );
    desk.run("train tfidf r.txt -o t.slm");
    desk.run("relevance t.slm r.txt --reference r.txt --pieces 2 --nearest 1 --summary s.jsonl");
    let summary: Value = serde_json::from_str(&desk.text("s.jsonl")).unwrap();
    assert_eq!(summary["threshold"], 0.0);
}

#[test]
fn a_refit_takes_a_reference_of_any_size_and_is_the_same_on_any_threads() {
    let desk = desk();
    desk.write(
        "new.txt",
        "flour and yeast make the dough rise in the oven\n",
    );
    for kind in ["lda", "lda --method online", "plsi", "lsa", "pca"] {
        desk.run(&format!("train {kind} sample.csv -o m.slm"));
        for picked in ["label=baking", "id=baking-1,baking-2"] {
            let run = |threads: u8| {
                let (_, summary) = desk.run(&format!(
                    "relevance m.slm new.txt --reference sample.csv --reference-where {picked} --threads {threads} --summary s.csv"
                ));
                assert_mentions(&summary, &["refitted"]);
                desk.text("s.csv")
            };
            assert_eq!(run(1), run(3), "{kind}");
        }
    }
}

#[test]
fn the_references_own_rows_are_kept_as_promised_by_a_model_that_was_trained_on_them() {
    let Some(desk) = newsgroups() else { return };
    let autos = "label=rec.autos";
    for kind in ["tfidf", "lda --topics 10 --iterations 100"] {
        desk.run(&format!("train {kind} train.slc --where {autos} -o m.slm"));
        let metric = metric_for(kind);
        desk.run(&format!(
            "relevance m.slm train.slc --reference-where {autos} {metric} --relevant-label rec.autos --summary s.jsonl"
        ));
        let summary: Value = serde_json::from_str(&desk.text("s.jsonl")).unwrap();
        let reached = number(&summary["recall"]);
        assert!((reached - 0.95).abs() < 0.01, "{kind}: {reached}");
    }
}

#[test]
fn terms_score_in_place_of_a_dense_model_that_knows_little_but_the_reference() {
    let desk = Desk::new();
    let texts = Story::new(4, 100, 1).texts(180, 20, &[0.3; 4]);
    desk.write("reference.txt", texts[..60].join("\n"));
    desk.write("mostly.txt", texts[..75].join("\n"));
    desk.write("wider.txt", texts[..120].join("\n"));
    desk.write("new.txt", texts[120..].join("\n"));
    desk.write(
        "both.txt",
        [&texts[..60], &texts[120..]].concat().join("\n"),
    );
    desk.run("train tfidf both.txt -o terms.slm");
    let by_terms = desk.json("relevance terms.slm new.txt --reference reference.txt");
    let ids = Vec::from_iter((1..=60).map(|id: u8| id.to_string())).join(",");
    for (training, options, is_narrow, is_replaced) in [
        ("lsa reference.txt --dimensions 2", "", true, true),
        ("lda mostly.txt -k 2 --iterations 5", "", true, true),
        (
            "lsa mostly.txt --dimensions 2",
            " --metric cosine",
            true,
            false,
        ),
        ("lsa wider.txt --dimensions 2", "", false, false),
        ("tfidf reference.txt", "", false, false),
    ] {
        desk.run(&format!("train {training} -o m.slm"));
        let source = training.split(' ').nth(1).unwrap();
        let filter = format!(
            "relevance m.slm new.txt --reference {source} --reference-where id={ids}{options}"
        );
        let summary = desk.run(&filter).1;
        let says = |words: &str| summary.contains(words);
        assert_eq!(says("of the model's training text"), is_narrow, "{summary}");
        assert_eq!(says("by TF-IDF instead"), is_replaced, "{summary}");
        assert_eq!(says("refitted"), !is_replaced, "{summary}");
        assert_eq!(desk.json(&filter) == by_terms, is_replaced, "{training}");
    }
}

#[test]
fn a_model_of_the_reference_alone_still_ranks_its_subject_first() {
    let Some(desk) = newsgroups() else { return };
    let picked = "label=rec.motorcycles";
    for kind in ["lda --iterations 20", "lsa", "word2vec --epochs 1"] {
        desk.run(&format!("train {kind} train.slc --where {picked} -o m.slm"));
        desk.run(&format!(
            "relevance m.slm test.slc --reference train.slc --reference-where {picked} --relevant-label rec.motorcycles --summary s.jsonl"
        ));
        let summary: Value = serde_json::from_str(&desk.text("s.jsonl")).unwrap();
        assert!(number(&summary["auc"]) > 0.8, "{kind}: {summary}");
    }
}
